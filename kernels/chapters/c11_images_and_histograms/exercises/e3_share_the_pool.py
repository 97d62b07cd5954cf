"""Two arrays, one pool

This should compute `out = np.correlate(signal, weights, "valid")` with blocks of 32 threads. The
grader gives it just enough dynamic shared memory for the weights and a block's stretch of the
signal, which is `31 + weights.size` long. Mend it. A block may read each of its inputs from global
memory only once.

Hint: Where does `taps` start? Where does `stretch`?

Hint: Declare the pool once, and cut it in two: `pool[:n]` and `pool[n:]`.
"""

from collections.abc import Iterator

import numpy as np
from numba import float32

from ....course.exercises import Case, blank, wrong
from ....course.exercises.demands import thread_each
from ....gpu.device import cuda

SORT, MINUTES = "find the bug", 5


@cuda.jit(device=True)
def smooth(signal, weights, stretch, taps, out):
    i, thread = cuda.grid(1), cuda.threadIdx.x
    first = i - thread
    for k in range(thread, weights.size, 32):
        taps[k] = weights[k]
    for k in range(thread, min(31 + weights.size, signal.size - first), 32):
        stretch[k] = signal[first + k]
    cuda.syncthreads()
    if i < out.size:
        total = float32(0)
        for k in range(weights.size):
            total += taps[k] * stretch[thread + k]
        out[i] = total


@cuda.jit
def stub(signal, weights, out):
    taps = cuda.shared.array(0, float32)
    stretch = cuda.shared.array(0, float32)
    smooth(signal, weights, stretch, taps, out)


@cuda.jit
def solution(signal, weights, out):
    pool = cuda.shared.array(0, float32)
    taps, stretch = pool[: weights.size], pool[weights.size :]
    smooth(signal, weights, stretch, taps, out)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for n, width in ((1, 1), (33, 4), (70, 131)):
        signal, weights = (rng.random(size, np.float32) for size in (n + width - 1, width))
        floats = width + 31 + width
        yield Case(
            f"n = {n}, with a window of {width}",
            {"signal": signal, "weights": weights, "out": blank(n)},
            {"out": np.correlate(signal.astype(np.float64), weights, "valid").astype(np.float32)},
            shared_bytes=4 * floats,
            budget={"global_reads": -(-n // 32) * floats},
            **thread_each(n),
        )


@cuda.jit
def another(signal, weights, out):
    stretch = cuda.shared.array(0, float32)
    smooth(signal, weights, stretch, stretch[31 + weights.size :], out)


@wrong("out-of-bounds")
@cuda.jit
def halves(signal, weights, out):
    pool = cuda.shared.array(0, float32)
    smooth(signal, weights, pool[pool.size // 2 :], pool[: pool.size // 2], out)


@wrong("out-of-bounds")
@cuda.jit
def guesses_a_size(signal, weights, out):
    taps, stretch = cuda.shared.array(64, float32), cuda.shared.array(0, float32)
    smooth(signal, weights, stretch, taps, out)
