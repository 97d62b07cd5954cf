"""The last, partly filled block sums shared slots that no thread wrote."""

import numpy as np
from numba import cuda, float32

KIND = "uninitialized"
BLOCK = 32


@cuda.jit
def faulty(src, out):
    part = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)
    if i < src.size:
        part[t] = src[i]
    cuda.syncthreads()
    half = BLOCK // 2
    while half > 0:
        if t < half:
            part[t] += part[t + half]
        cuda.syncthreads()
        half //= 2
    if t == 0:
        out[cuda.blockIdx.x] = part[0]


@cuda.jit
def fixed(src, out):
    part = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)
    if i < src.size:
        part[t] = src[i]
    else:
        part[t] = 0
    cuda.syncthreads()
    half = BLOCK // 2
    while half > 0:
        if t < half:
            part[t] += part[t + half]
        cuda.syncthreads()
        half //= 2
    if t == 0:
        out[cuda.blockIdx.x] = part[0]


def launch(kernel):
    src = np.arange(1, 51, dtype=np.float32)
    out = np.zeros(2, np.float32)
    kernel[2, BLOCK](src, out)
    return out


def expected():
    return np.add.reduceat(np.arange(1, 51, dtype=np.float32), [0, BLOCK])
