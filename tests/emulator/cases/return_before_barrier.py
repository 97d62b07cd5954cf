"""Spare threads in the last block return before a barrier that the others wait at."""

import numpy as np
from numba import cuda, float32

KIND = "barrier-divergence"

BLOCK = 32


@cuda.jit
def faulty(src, out):
    tile = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)
    if i >= src.size:
        return
    tile[t] = src[i]
    cuda.syncthreads()
    out[i] = tile[t] + tile[0]


@cuda.jit
def fixed(src, out):
    tile = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)
    if i < src.size:
        tile[t] = src[i]
    cuda.syncthreads()
    if i < src.size:
        out[i] = tile[t] + tile[0]


def launch(kernel):
    src = np.arange(1, 51, dtype=np.float32)
    out = np.zeros_like(src)
    kernel[2, BLOCK](src, out)
    return out


def expected():
    src = np.arange(1, 51, dtype=np.float32)
    return src + src[np.arange(50) // BLOCK * BLOCK]
