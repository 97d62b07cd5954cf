"""Challenge: many products in one launch

Small products are too little work for a launch each. Here the flat array `a` holds several `height`
x `inner` matrices end to end, and `b` as many `inner` x `width` matrices. Multiply them pair by
pair into `out`, as `@` does with 3-D arrays. The grader launches a 1-D grid with a thread for each
entry of `out`, and some to spare.

Hint: Unflatten twice: first into which pair and where in its product, then into row and column.

Hint: Pair `p` starts at `p * height * inner` in `a`, and at `p * inner * width` in `b`.
"""

from collections.abc import Iterator

import numpy as np
from numba import float32

from ....course.exercises import Case, wrong
from ....gpu.device import cuda
from . import one_thread_each

SORT, MINUTES = "write", 15


@cuda.jit
def stub(a, b, out, height, inner, width):
    pass  # your code here


@cuda.jit
def solution(a, b, out, height, inner, width):
    i = cuda.grid(1)
    if i < out.size:
        pair, place = i // (height * width), i % (height * width)
        row, col = place // width, place % width
        a_start, b_start = pair * height * inner, pair * inner * width
        total = float32(0)
        for k in range(inner):
            total += a[a_start + row * inner + k] * b[b_start + k * width + col]
        out[i] = total


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for count, m, k, n in ((1, 1, 1, 1), (2, 1, 2, 3), (3, 4, 2, 3), (5, 3, 7, 5), (41, 2, 3, 4)):
        a = rng.standard_normal((count, m, k), np.float32)
        b = rng.standard_normal((count, k, n), np.float32)
        inputs = {"a": a.ravel(), "b": b.ravel(), "out": None, "height": m, "inner": k, "width": n}
        label = f"{count} of {m} x {k} times {k} x {n}"
        yield one_thread_each(label, inputs, a.astype(np.float64) @ b)


@cuda.jit
def another(a, b, out, height, inner, width):
    row, col = divmod(cuda.grid(1), width)  # counting the rows of all the pairs together
    if row * inner < a.size:
        total = float32(0)
        for k in range(inner):
            total += a[row * inner + k] * b[(row // height * inner + k) * width + col]
        out[row * width + col] = total


@wrong("wrong-result")
@cuda.jit
def always_the_first_b(a, b, out, height, inner, width):
    i = cuda.grid(1)
    if i < out.size:
        pair, place = i // (height * width), i % (height * width)
        row, col = place // width, place % width
        a_start = pair * height * inner
        total = float32(0)
        for k in range(inner):
            total += a[a_start + row * inner + k] * b[k * width + col]
        out[i] = total


@wrong("out-of-bounds")
@cuda.jit
def one_too_far(a, b, out, height, inner, width):
    i = cuda.grid(1)
    if i <= out.size:
        pair, place = i // (height * width), i % (height * width)
        row, col = place // width, place % width
        a_start, b_start = pair * height * inner, pair * inner * width
        total = float32(0)
        for k in range(inner):
            total += a[a_start + row * inner + k] * b[b_start + k * width + col]
        out[i] = total
