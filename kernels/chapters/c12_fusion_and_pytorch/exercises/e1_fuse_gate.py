"""Three kernels in one

Language models *gate* one vector by another: `out = gate / (1 + exp(-gate)) * value`. This kernel
is right, but it is three kernels pasted together, and keeps what lies between them in `out`. Bring
it down to three trips. There is a thread for each value, in blocks of 32.

Hint: Every `gate[i]` or `out[i]` in the source is a trip. A variable is not.

Hint: Read `gate[i]` into a variable, and assign to `out[i]` once.
"""

import math
from collections.abc import Iterator

import numpy as np
from numba import float32

from ....course.exercises import Case, blank, wrong
from ....course.exercises.demands import thread_each
from ....gpu.device import cuda

SORT, MINUTES = "make it cheaper", 3


@cuda.jit
def stub(gate, value, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = float32(1) + math.exp(-gate[i])
        out[i] = gate[i] / out[i]
        out[i] = out[i] * value[i]


@cuda.jit
def solution(gate, value, out):
    i = cuda.grid(1)
    if i < out.size:
        g = gate[i]
        out[i] = g / (float32(1) + math.exp(-g)) * value[i]


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for n in (1, 37, 64, 333):
        gate, value = 3 * rng.standard_normal((2, n), np.float32)
        yield Case(
            f"n = {n}",
            {"gate": gate, "value": value, "out": blank(n)},
            {"out": (gate / (1 + np.exp(-gate, dtype=np.float64)) * value).astype(np.float32)},
            budget={"global_reads": 2 * n, "global_writes": n},
            **thread_each(n),
        )


@cuda.jit
def another(gate, value, out):
    for i in range(cuda.grid(1), out.size, cuda.gridsize(1)):
        half = gate[i] / 2
        out[i] = value[i] * half * (1 + math.tanh(half))


@wrong("over-budget")
@cuda.jit
def reads_the_gate_twice(gate, value, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = gate[i] / (1 + math.exp(-gate[i])) * value[i]


@wrong("wrong-result")
@cuda.jit
def drops_a_step(gate, value, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = value[i] / (1 + math.exp(-gate[i]))
