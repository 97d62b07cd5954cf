"""uint8 sums and int32 products widen to 64 bits in Numba but wrap under NumPy 2."""

import numpy as np
from numba import cuda

KIND = "clean"


@cuda.jit
def fixed(pixels, sides, out):
    i = cuda.grid(1)
    if i < sides.size:
        out[0, i] = (pixels[i] + pixels[i + 1]) // 2
        out[1, i] = sides[i] * sides[i]


def launch(kernel):
    pixels = np.arange(200, 234, 2, dtype=np.uint8)
    sides = np.arange(70000, 70016, dtype=np.int32)
    out = np.zeros((2, 16), np.int64)
    kernel[1, 16](pixels, sides, out)
    return out


def expected():
    pixels = np.arange(200, 234, 2, dtype=np.int64)
    sides = np.arange(70000, 70016, dtype=np.int64)
    return np.stack([(pixels[:-1] + pixels[1:]) // 2, sides * sides])
