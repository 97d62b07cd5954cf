"""An accumulator started at 0.0 is float64 in Numba but float32 under NumPy 2, which loses the
small terms.
"""

import numpy as np
from numba import cuda

KIND = "clean"


@cuda.jit
def fixed(table, out):
    r = cuda.grid(1)
    if r < table.shape[0]:
        total = 0.0
        for c in range(table.shape[1]):
            total += table[r, c]
        out[r] = total


def launch(kernel):
    table = np.array([[2.0**30, k, -(2.0**30)] for k in range(1, 9)], np.float32)
    out = np.zeros(8, np.float32)
    kernel[1, 8](table, out)
    return out


def expected():
    return np.arange(1, 9, dtype=np.float32)
