"""Loads and stores a few neighbouring numbers of a row at once, as float32 in registers."""

from typing import Any

import numpy as np

from ..gpu.device import cuda
from ..gpu.hints import Array
from ..gpu.ptx import WIDEST_ACCESS, load2, load4, load8, store2, store4, store8

Chunk = tuple[Any, ...]


@cuda.jit(device=True, forceinline=True)
def load1(array: Array, index: tuple[int, int]) -> Chunk:
    return (array[index],)


@cuda.jit(device=True, forceinline=True)
def load4_twice(array: Array, index: tuple[int, int]) -> Chunk:
    return load4(array, index) + load4(array, (index[0], index[1] + 4))


def loader(items: int, dtype: np.dtype) -> Any:
    """The device function that reads `items` numbers from an index."""
    if items * dtype.itemsize > WIDEST_ACCESS:  # float32 weights, for rows of float16
        return load4_twice
    return {1: load1, 2: load2, 4: load4, 8: load8}[items]


@cuda.jit(device=True, forceinline=True)
def store_one(array: Array, index: tuple[int, int], mine: Array, at: int) -> None:
    array[index] = mine[at]


@cuda.jit(device=True, forceinline=True)
def store_two(array: Array, index: tuple[int, int], mine: Array, at: int) -> None:
    store2(array, index, (mine[at], mine[at + 1]))


@cuda.jit(device=True, forceinline=True)
def four(mine: Array, at: int) -> Chunk:
    return mine[at], mine[at + 1], mine[at + 2], mine[at + 3]


@cuda.jit(device=True, forceinline=True)
def store_four(array: Array, index: tuple[int, int], mine: Array, at: int) -> None:
    store4(array, index, four(mine, at))


@cuda.jit(device=True, forceinline=True)
def store_eight(array: Array, index: tuple[int, int], mine: Array, at: int) -> None:
    store8(array, index, four(mine, at) + four(mine, at + 4))


STORES = {1: store_one, 2: store_two, 4: store_four, 8: store_eight}
