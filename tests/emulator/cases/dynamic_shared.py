"""A correct kernel that splits dynamic shared memory, declared with a NumPy dtype, into two
slices.
"""

import numpy as np
from numba import cuda

KIND = "clean"

BLOCK = 32


@cuda.jit
def fixed(a, b, out):
    pool = cuda.shared.array(0, np.float32)
    n = cuda.blockDim.x
    first = pool[:n]
    second = pool[n : 2 * n]
    t = cuda.threadIdx.x
    i = cuda.grid(1)
    first[t] = a[i]
    second[t] = b[i]
    cuda.syncthreads()
    out[i] = first[n - 1 - t] + second[t]


def launch(kernel):
    a = np.arange(64, dtype=np.float32)
    b = a * 100
    out = np.zeros_like(a)
    kernel[2, BLOCK, 0, 2 * BLOCK * 4](a, b, out)
    return out


def expected():
    a = np.arange(64, dtype=np.float32)
    return a.reshape(2, BLOCK)[:, ::-1].ravel() + a * 100
