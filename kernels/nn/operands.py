"""Gives a kernel an array of any strides, and any number of axes, as a packed matrix."""

from typing import Any

import numpy as np

from ..gpu.arrays import Memory, is_packed, reshaped
from ..gpu.foreign import as_array, is_cupy, is_tensor
from ..gpu.view import View


def _copy_by_planes(memory: Memory, source: Any, target: Any) -> None:
    if target.ndim <= 2:
        memory.copy(source, target)
    else:
        for i in range(target.shape[0]):
            _copy_by_planes(memory, source[i], target[i])


def _packed(memory: Memory, array: Any) -> Any:
    """`memory.put`, for more than two axes as well. `array` has been through `as_array`."""
    if isinstance(array, np.ndarray):
        return memory.put(array)
    if is_packed(array):
        return array
    if is_cupy(array):
        return array.copy(order="C")
    target = memory.empty(array.shape, array.dtype)
    if type(target) is View and type(array) is View and is_tensor(array.owner):
        return as_array(target.owner.copy_(array.owner))
    _copy_by_planes(memory, array, target)
    return target


def as_matrix(memory: Memory, array: Any, rows: int, dtype: np.dtype) -> Any:
    """The bytes of the array once it is packed, seen as this many rows of `dtype`."""
    columns = array.size * array.dtype.itemsize // (rows * dtype.itemsize)
    return reshaped(_packed(memory, array), (rows, columns), dtype)
