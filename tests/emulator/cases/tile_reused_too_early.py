"""A tiled matmul refills its tiles while slower threads still read them: the second barrier is
missing.
"""

import numpy as np
from numba import cuda, float32

KIND = "race"
TILE = 8
N = 16


@cuda.jit
def faulty(a, b, out):
    left = cuda.shared.array((TILE, TILE), float32)
    right = cuda.shared.array((TILE, TILE), float32)
    col, row = cuda.grid(2)
    c = cuda.threadIdx.x
    r = cuda.threadIdx.y
    acc = float32(0)
    for start in range(0, N, TILE):
        left[r, c] = a[row, start + c]
        right[r, c] = b[start + r, col]
        cuda.syncthreads()
        for k in range(TILE):
            acc += left[r, k] * right[k, c]
    out[row, col] = acc


@cuda.jit
def fixed(a, b, out):
    left = cuda.shared.array((TILE, TILE), float32)
    right = cuda.shared.array((TILE, TILE), float32)
    col, row = cuda.grid(2)
    c = cuda.threadIdx.x
    r = cuda.threadIdx.y
    acc = float32(0)
    for start in range(0, N, TILE):
        left[r, c] = a[row, start + c]
        right[r, c] = b[start + r, col]
        cuda.syncthreads()
        for k in range(TILE):
            acc += left[r, k] * right[k, c]
        cuda.syncthreads()
    out[row, col] = acc


def launch(kernel):
    a = (np.arange(N * N) % 7).astype(np.float32).reshape(N, N)
    b = (np.arange(N * N) % 5).astype(np.float32).reshape(N, N)
    out = np.zeros((N, N), np.float32)
    kernel[(2, 2), (TILE, TILE)](a, b, out)
    return out


def expected():
    a = (np.arange(N * N) % 7).astype(np.float32).reshape(N, N)
    b = (np.arange(N * N) % 5).astype(np.float32).reshape(N, N)
    return a @ b
