"""Matrix multiplication on a 1-D grid, in memory that host and device share."""

from typing import Any, NamedTuple

import numpy as np
from numba import float32

from ..device import cuda

THREADS = 256


class Matrix(NamedTuple):
    """A C struct's counterpart: the rows lie end to end in a 1-D array."""

    width: int
    height: int
    elements: Any


@cuda.jit(device=True)
def get_element(matrix: Matrix, row: int, col: int) -> float:
    return matrix.elements[row * matrix.width + col]


@cuda.jit(device=True)
def set_element(matrix: Matrix, row: int, col: int, value: float) -> None:
    matrix.elements[row * matrix.width + col] = value


@cuda.jit
def matmul_flat(a: Matrix, b: Matrix, c: Matrix) -> None:
    """One thread computes one entry of C, which it finds from its number alone."""
    i = cuda.grid(1)
    row, col = i // c.width, i % c.width
    if row < c.height:
        total = float32(0)
        for k in range(a.width):
            total += get_element(a, row, k) * get_element(b, k, col)
        set_element(c, row, col, total)


def managed_matrix(values: np.ndarray) -> Matrix:
    """A float32 copy of a 2-D array, in managed memory."""
    height, width = values.shape
    elements = cuda.managed_array(values.size, np.float32)
    elements[:] = values.ravel()  # an ordinary NumPy assignment
    return Matrix(width, height, elements)


def to_numpy(matrix: Matrix) -> np.ndarray:
    """A 2-D copy of a managed matrix. Synchronize first."""
    return np.array(matrix.elements[:]).reshape(matrix.height, matrix.width)


def launch_flat(a: Matrix, b: Matrix, c: Matrix) -> None:
    """Queue C = A @ B, with a thread for each entry of C."""
    blocks = (c.height * c.width + THREADS - 1) // THREADS
    matmul_flat[blocks, THREADS](a, b, c)
