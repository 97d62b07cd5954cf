"""Threads read a shared slot that another warp may not have filled yet: no barrier after the
load.
"""

import numpy as np
from numba import cuda, float32

KIND = "race"

BLOCK = 64


@cuda.jit
def faulty(src, out):
    tile = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)
    tile[t] = src[i]
    out[i] = tile[BLOCK - 1 - t]


@cuda.jit
def fixed(src, out):
    tile = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)
    tile[t] = src[i]
    cuda.syncthreads()
    out[i] = tile[BLOCK - 1 - t]


def launch(kernel):
    src = np.arange(1, 129, dtype=np.float32)
    out = np.zeros_like(src)
    kernel[2, BLOCK](src, out)
    return out


def expected():
    return np.arange(1, 129, dtype=np.float32).reshape(2, BLOCK)[:, ::-1].ravel()
