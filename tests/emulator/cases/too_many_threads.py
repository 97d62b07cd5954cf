"""One 36x36 block asks for 1,296 threads, over the limit of 1,024 (launch picks the shape by
kernel name).
"""

import numpy as np
from numba import cuda

KIND = "bad-launch"


@cuda.jit
def faulty(image, out):
    col, row = cuda.grid(2)
    if row < out.shape[0] and col < out.shape[1]:
        out[row, col] = image[row, col] + 1


@cuda.jit
def fixed(image, out):
    col, row = cuda.grid(2)
    if row < out.shape[0] and col < out.shape[1]:
        out[row, col] = image[row, col] + 1


def launch(kernel):
    image = np.arange(36 * 36, dtype=np.float32).reshape(36, 36)
    out = np.zeros_like(image)
    if kernel.__name__ == "faulty":
        grid, block = (1, 1), (36, 36)
    else:
        grid, block = (3, 3), (12, 12)
    kernel[grid, block](image, out)
    return out


def expected():
    return np.arange(36 * 36, dtype=np.float32).reshape(36, 36) + 1
