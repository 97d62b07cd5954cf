"""A correct kernel that reads column -1 on purpose; a checker that flags every negative index
gets it wrong.
"""

import numpy as np
from numba import cuda

KIND = "clean"


@cuda.jit
def fixed(table, out):
    r = cuda.grid(1)
    if r < out.size:
        out[r] = table[r, -1] - table[r, 0]


def launch(kernel):
    table = np.arange(40, dtype=np.float32).reshape(10, 4) ** 2
    out = np.zeros(10, np.float32)
    kernel[1, 16](table, out)
    return out


def expected():
    table = np.arange(40, dtype=np.float32).reshape(10, 4) ** 2
    return table[:, -1] - table[:, 0]
