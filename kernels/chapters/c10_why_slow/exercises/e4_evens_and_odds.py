"""A branch that splits every warp

This takes the sine of the values at even places, and the cosine of those at odd places, so every
warp does both with half its lanes. Get the same result with at most 2 divergent branches in the
whole launch. There is a thread for each value, and a thread may read at most 2.

Hint: Nothing says that thread `i` must take value `i`.

Hint: Let thread `i` take the pair `2 * i` and `2 * i + 1`. The last pair may be incomplete.
"""

import math
from collections.abc import Iterator

import numpy as np

from ....course.exercises import Case, blank, wrong
from ....course.exercises.demands import each_thread
from ....gpu.device import cuda

SORT, MINUTES = "make it cheaper", 6


@cuda.jit
def stub(values, out):
    i = cuda.grid(1)
    if i < values.size:
        if i % 2 == 0:
            out[i] = math.sin(values[i])
        else:
            out[i] = math.cos(values[i])


@cuda.jit
def solution(values, out):
    even = 2 * cuda.grid(1)
    if even < values.size:
        out[even] = math.sin(values[even])
    if even + 1 < values.size:
        out[even + 1] = math.cos(values[even + 1])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for n in (1, 2, 77, 128, 1001):
        values = rng.uniform(-3, 3, n).astype(np.float32)
        exact = np.where(np.arange(n) % 2, np.cos(values, dtype=float), np.sin(values, dtype=float))
        yield Case(
            f"n = {n:,}",
            {"values": values, "out": blank(n)},
            {"out": exact.astype(np.float32)},
            grid=-(-n // 64),
            block=64,
            budget={"divergent_branches": 2},
            demands=[each_thread(global_reads=2)],
        )


@cuda.jit
def another(values, out):
    i, evens = cuda.grid(1), (values.size + 1) // 2
    if i < evens:
        out[2 * i] = math.sin(values[2 * i])
    elif i < values.size:
        odd = 2 * (i - evens) + 1
        out[odd] = math.cos(values[odd])


@wrong("over-budget", says="One thread")
@cuda.jit
def one_thread_does_all(values, out):
    if cuda.grid(1) == 0:
        for i in range(values.size):
            out[i] = math.cos(values[i]) if i % 2 else math.sin(values[i])


@wrong("out-of-bounds")
@cuda.jit
def whole_pairs_only(values, out):
    even = 2 * cuda.grid(1)
    if even < values.size:
        out[even] = math.sin(values[even])
        out[even + 1] = math.cos(values[even + 1])
