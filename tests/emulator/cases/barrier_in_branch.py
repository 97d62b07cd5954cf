"""A reduction's barrier is indented under the thread test, so only half the block reaches it."""

import numpy as np
from numba import cuda, float32

KIND = "barrier-divergence"

WIDTH = 128


@cuda.jit
def faulty(src, out):
    part = cuda.shared.array(WIDTH, float32)
    t = cuda.threadIdx.x
    part[t] = src[t]
    cuda.syncthreads()
    if t < 64:
        part[t] += part[t + 64]
        cuda.syncthreads()
        if t < 32:
            out[t] = part[t] + part[t + 32]


@cuda.jit
def fixed(src, out):
    part = cuda.shared.array(WIDTH, float32)
    t = cuda.threadIdx.x
    part[t] = src[t]
    cuda.syncthreads()
    if t < 64:
        part[t] += part[t + 64]
    cuda.syncthreads()
    if t < 32:
        out[t] = part[t] + part[t + 32]


def launch(kernel):
    src = np.arange(WIDTH, dtype=np.float32)
    out = np.zeros(32, np.float32)
    kernel[1, WIDTH](src, out)
    return out


def expected():
    return np.arange(WIDTH, dtype=np.float32).reshape(4, 32).sum(axis=0)
