"""A correct warp sum with shfl_down_sync, which Numba's simulator does not have."""

import numpy as np
from numba import cuda

KIND = "clean"


@cuda.jit
def fixed(src, out):
    i = cuda.grid(1)
    total = src[i]
    gap = 16
    while gap > 0:
        total += cuda.shfl_down_sync(0xFFFFFFFF, total, gap)
        gap //= 2
    if cuda.laneid == 0:
        out[i // 32] = total


def launch(kernel):
    src = np.arange(128, dtype=np.float32)
    out = np.zeros(4, np.float32)
    kernel[2, 64](src, out)
    return out


def expected():
    return np.arange(128, dtype=np.float32).reshape(4, 32).sum(axis=1)
