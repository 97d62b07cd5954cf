"""Thread 0 of a stencil reads index -1, which silently wraps to the last element."""

import numpy as np
from numba import cuda

KIND = "negative-index"


@cuda.jit
def faulty(src, out):
    i = cuda.grid(1)
    if i < src.size:
        out[i] = src[i] - src[i - 1]


@cuda.jit
def fixed(src, out):
    i = cuda.grid(1)
    if i == 0:
        out[i] = src[i]
    elif i < src.size:
        out[i] = src[i] - src[i - 1]


def launch(kernel):
    src = np.arange(1, 41, dtype=np.float32) ** 2
    out = np.zeros_like(src)
    kernel[2, 32](src, out)
    return out


def expected():
    return np.diff(np.arange(41, dtype=np.float32) ** 2)
