"""Correlation from a tile in shared memory, with a strip of outputs for each thread."""

from functools import cache
from typing import Any

import numpy as np
from numba import float32, uint32, uint64

from ..gpu.arrays import Memory
from ..gpu.device import cuda
from ..gpu.hints import Array

THREADS = 128  # one for each column of a tile, halo included
SECTOR = 8  # float32 in the least that memory moves


def strip_for(rows: int, generation: tuple[int, int]) -> int:
    """A thread's outputs, down its column. They stay in registers only if their loops unroll."""
    most_products = 256 if generation < (10, 0) else 144  # the later cards' compiler unrolls less
    return next(strip for strip in (16, 8, 3) if strip * rows <= most_products)


def output_columns(cols: int) -> int:
    """What is left of a tile without its halo, in whole sectors."""
    return (THREADS - cols + 1) // SECTOR * SECTOR


@cache
def strip_kernel(rows: int, cols: int, strip: int) -> Any:
    """The kernel for weights of this shape."""
    tall, wide, count = strip + rows - 1, output_columns(cols), rows * cols

    @cuda.jit
    def correlate_strips(image: Array, weights: Any, across: int, out: Array) -> None:
        """One thread loads a column of the tile, and computes a strip of outputs."""
        tile, taps = cuda.shared.array((tall, THREADS), float32), cuda.shared.array(count, float32)
        totals, column = cuda.local.array(strip, float32), cuda.local.array(tall, float32)
        height, width = uint64(image.shape[0]), uint64(image.shape[1])
        block, x = uint32(cuda.blockIdx.x), uint32(cuda.threadIdx.x)
        top, mine = uint32(block // across) * strip, uint32(block % across) * wide + x
        for r in range(tall):  # to registers first, so that all the loads are under way at once
            row, col = uint64(top + r - rows // 2), uint64(mine - cols // 2)
            column[r] = image[row, col] if row < height and col < width else float32(0)
        for first in range(0, count, THREADS):
            if first + x < count:
                taps[first + x] = weights.flat[first + x]
        for r in range(tall):
            tile[r, x] = column[r]
        cuda.syncthreads()  # the tile and the taps are whole before anyone reads them
        if x < wide and uint64(mine) < width:
            for k in range(strip):
                totals[k] = 0
            for dx in range(cols):
                for r in range(tall):
                    column[r] = tile[r, uint32(x + dx)]
                for dy in range(rows):
                    tap = taps[uint32(dy * cols + dx)]
                    if tap != float32(0):  # as in SciPy, a NaN with no weight is left out
                        for k in range(strip):
                            totals[k] += column[k + dy] * tap
            for k in range(strip):
                if uint64(top + k) < height:
                    out[uint64(top + k), uint64(mine)] = totals[k]

    return correlate_strips


def launch_strips(memory: Memory, image: Array, weights: Array, out: Array, strip: int) -> None:
    """The tiles are all numbered along x, since a grid's y ends at 65,535."""
    (height, width), (rows, cols) = image.shape, weights.shape
    down, across = -(-height // strip), -(-width // output_columns(cols))
    kernel = strip_kernel(rows, cols, strip)
    memory.launch(kernel, down * across, THREADS, image, weights, np.uint32(across), out)
