"""64 threads work on 61 elements with no guard, so three read and write past the end."""

import numpy as np
from numba import cuda

KIND = "out-of-bounds"


@cuda.jit
def faulty(src, out):
    i = cuda.grid(1)
    out[i] = src[i] * 3


@cuda.jit
def fixed(src, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = src[i] * 3


def launch(kernel):
    src = np.arange(1, 62, dtype=np.float32)
    out = np.zeros_like(src)
    kernel[2, 32](src, out)
    return out


def expected():
    return np.arange(1, 62, dtype=np.float32) * 3
