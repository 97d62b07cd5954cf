"""Launches whose counters are compared with Nsight Compute's.

`python -m tests.emulator.nsight.record` profiles them on a GPU.
"""

import numpy as np
from numba import float32, float64

from kernels import cuda
from kernels.ptx import load4, store4

THREADS = 64
CELLS = 1024
SKIP = -1


@cuda.jit
def gather(places, src, out):
    t = cuda.threadIdx.x
    place = places[t]
    if place != SKIP:
        out[t] = src[place]


@cuda.jit
def scatter(places, src, out):
    t = cuda.threadIdx.x
    place = places[t]
    if place != SKIP:
        out[place] = src[t]


def through_shared(dtype):
    @cuda.jit
    def kernel(writes, reads, out):
        tile = cuda.shared.array(CELLS, dtype)
        t = cuda.threadIdx.x
        write, read = writes[t], reads[t]
        if write != SKIP:
            tile[write] = t
        cuda.syncthreads()
        if read != SKIP:
            out[t] = tile[read]

    return kernel


@cuda.jit
def through_shared_by_fours(writes, reads, out):
    tile = cuda.shared.array(0, float32)
    t = cuda.threadIdx.x
    write, read = writes[t], reads[t]
    x = float32(t)
    if write != SKIP:
        store4(tile, 4 * write, (x, x, x, x))
    cuda.syncthreads()
    if read != SKIP:
        store4(out, 4 * t, load4(tile, 4 * read))


def transpose(padding):
    width = 32 + padding

    @cuda.jit
    def kernel(src, out):
        tile = cuda.shared.array((32, width), float32)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        left, top = cuda.blockIdx.x * 32, cuda.blockIdx.y * 32
        tile[y, x] = src[top + y, left + x]
        cuda.syncthreads()
        out[left + y, top + x] = tile[x, y]

    return kernel


def patterns():
    t = np.arange(THREADS)
    scattered = np.random.RandomState(0).permutation(CELLS)[:THREADS]
    return {
        "consecutive": t,
        "shifted": t + 1,
        "stride 2": t * 2,
        "stride 3": t * 3,
        "stride 8": t * 8,
        "stride 16": t * 16,
        "broadcast": t * 0,
        "pairs": t // 2,
        "pairs, stride 4": t // 2 * 4,
        "alternating": t % 2 * 32,
        "eights": t // 8 * 8,
        "repeating": t % 8,
        "random": scattered,
        "random, some idle": np.where(scattered % 3, scattered, SKIP),
        "half a warp": np.where(t < 16, t * 2, SKIP),
    }


def launches():
    """Name -> (kernel, configuration, NumPy arguments)."""
    found = {}
    shared = {4: through_shared(float32), 8: through_shared(float64), 16: through_shared_by_fours}
    for name, places in patterns().items():
        for dtype in (np.uint8, np.float32, np.float64):
            arrays = places, np.zeros(CELLS, dtype), np.zeros(CELLS, dtype)
            for kernel in (gather, scatter):
                found[f"{kernel.__name__} {dtype.__name__}, {name}"] = kernel, (1, THREADS), arrays
        for width, kernel in shared.items():
            out = np.zeros(4 * THREADS, np.float64 if width == 8 else np.float32)
            configuration = 1, THREADS, 0, 16 * CELLS if width == 16 else 0
            idle = np.full(THREADS, SKIP)
            for verb, tables in (("read", (idle, places)), ("write", (places, idle))):
                found[f"shared {verb} of {width}, {name}"] = kernel, configuration, (*tables, out)
    for padding in (0, 1):
        arrays = np.zeros((64, 64), np.float32), np.zeros((64, 64), np.float32)
        found[f"transpose, padding {padding}"] = transpose(padding), ((2, 2), (32, 32)), arrays
    return found
