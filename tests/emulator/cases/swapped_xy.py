"""The grid is sized (columns, rows) but the kernel unpacks (row, column), so most of a wide
image is skipped.
"""

import numpy as np
from numba import cuda

KIND = "unwritten-output"


@cuda.jit
def faulty(image, out):
    row, col = cuda.grid(2)
    if row < out.shape[0] and col < out.shape[1]:
        out[row, col] = image[row, col] + 1


@cuda.jit
def fixed(image, out):
    col, row = cuda.grid(2)
    if row < out.shape[0] and col < out.shape[1]:
        out[row, col] = image[row, col] + 1


def launch(kernel):
    image = np.arange(6 * 20, dtype=np.float32).reshape(6, 20)
    out = np.zeros_like(image)
    kernel[(3, 1), (8, 8)](image, out)
    return out


def expected():
    return np.arange(6 * 20, dtype=np.float32).reshape(6, 20) + 1
