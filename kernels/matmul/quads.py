"""Moves a quad, four neighbours in a row, as one 16-byte access wherever a matrix allows it."""

from ..device import cuda
from ..hints import Array
from ..ptx import load4, store4
from .tiled import read_or_zero

Quad = tuple[float, float, float, float]


@cuda.jit(device=True, forceinline=True)
def read_quad(matrix: Array, row: int, col: int) -> Quad:
    """matrix[row, col : col + 4], with zeros past the edges. `col` is a multiple of 4."""
    rows_aligned = matrix.shape[1] % 4 == 0
    if rows_aligned and row < matrix.shape[0] and col < matrix.shape[1]:
        return load4(matrix, (row, col))
    return (
        read_or_zero(matrix, row, col),
        read_or_zero(matrix, row, col + 1),
        read_or_zero(matrix, row, col + 2),
        read_or_zero(matrix, row, col + 3),
    )


@cuda.jit(device=True, forceinline=True)
def write_quad(matrix: Array, row: int, col: int, quad: Quad) -> None:
    """matrix[row, col : col + 4] = quad, dropping whatever lies past the edges."""
    if row < matrix.shape[0] and col < matrix.shape[1]:
        if matrix.shape[1] % 4 == 0:
            store4(matrix, (row, col), quad)
        else:
            for i in range(min(4, matrix.shape[1] - col)):
                matrix[row, col + i] = quad[i]
