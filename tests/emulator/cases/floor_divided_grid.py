"""The block count is rounded down, so the last four outputs get no thread (fixed strides over
the grid).
"""

import numpy as np
from numba import cuda

KIND = "unwritten-output"


@cuda.jit
def faulty(src, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = src[i] * 2


@cuda.jit
def fixed(src, out):
    for i in range(cuda.grid(1), out.size, cuda.gridsize(1)):
        out[i] = src[i] * 2


def launch(kernel):
    src = np.arange(1, 101, dtype=np.float32)
    out = np.zeros_like(src)
    kernel[src.size // 32, 32](src, out)
    return out


def expected():
    return np.arange(1, 101, dtype=np.float32) * 2
