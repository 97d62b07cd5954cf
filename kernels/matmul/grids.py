"""Sizes a grid from the matrix that it computes."""

from typing import Any


def grid_over(matrix: Any, height: int, width: int) -> tuple[int, int]:
    """Enough blocks of `height` x `width` entries to cover it: x across, then y down."""
    rows, cols = matrix.shape
    return (cols + width - 1) // width, (rows + height - 1) // height
