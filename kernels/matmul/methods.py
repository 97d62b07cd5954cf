"""The public entry point: checks the arguments, then hands plain device arrays to one method."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from ..gpu.arrays import (
    Memory,
    as_array,
    is_cupy,
    is_packed,
    is_read_only,
    is_tensor,
    may_overlap,
    memory_for,
    on_device,
)
from .auto import multiply_auto
from .conflict_free import multiply_conflict_free
from .double_buffered import multiply_double_buffered
from .grids import MOST_BLOCKS_DOWN, Method, in_bands
from .managed import multiply_managed
from .naive import multiply_naive
from .pipelined import multiply_pipelined
from .register_tiled import multiply_register_tiled
from .tensor_cores import multiply_tensor_cores
from .tiled import multiply_tiled
from .uncoalesced import multiply_uncoalesced
from .vectorized import multiply_vectorized

#: Every method of :func:`multiply`, by name, in the order in which the book builds them.
METHODS: Mapping[str, Method] = MappingProxyType(
    {
        "managed": multiply_managed,
        "uncoalesced": multiply_uncoalesced,
        "naive": multiply_naive,
        "tiled": multiply_tiled,
        "register_tiled": multiply_register_tiled,
        "vectorized": multiply_vectorized,
        "conflict_free": multiply_conflict_free,
        "double_buffered": multiply_double_buffered,
        "pipelined": multiply_pipelined,
        "tensor_cores": multiply_tensor_cores,
        "auto": multiply_auto,
    }
)

FLOAT32 = np.dtype(np.float32)
MOST_ENTRIES = 2**31 - 1
BAND = MOST_BLOCKS_DOWN * 16  # the ladder's lowest block covers 16 rows


def multiply(a: Any, b: Any, method: str = "auto", out: Any = None) -> Any:
    """Multiply two matrices in float32.

    NumPy arguments give a NumPy result. If any argument is on the device, so is the result: a CuPy
    array if any is CuPy's, and otherwise Numba's, for PyTorch's tensors too. The work is then only
    queued: after whatever made the arguments, and before whatever their streams are given next.

    ``"tensor_cores"`` scales each row of ``a`` and column of ``b`` to fit float16, which has two
    limits. Range: an entry over 2**16 times smaller than the largest in its row or column keeps
    fewer than 22 bits, and from about 2**40 times it is lost. Infinities: one infinity or
    NaN can make that whole row or column of the result NaN. No other method has either limit.

    Args:
        a: An m x k matrix, with any strides. Other real types are converted to float32.
        b: A k x n matrix, likewise.
        method: A name in ``METHODS``. ``"auto"`` picks a kernel for the shape and the card, off
            the tensor cores. On one card, the same inputs always give it the same bits.
        out: An m x n float32 array or tensor for the result. It may overlap ``a`` or ``b``.

    Returns:
        ``a @ b``, in ``out`` if that was given.

    Raises:
        ValueError: The method is unknown, the shapes do not fit, the entries are not real
            numbers, or a matrix has 2**31 entries or more. Nothing has been launched.
        TypeError: An array has a mask, or a tensor needs gradients or holds bfloat16.
    """
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    if method == "auto" and out is None and _is_ready(a) and _is_ready(b):
        memory = memory_for(a, b)
        c = memory.empty(_product_shape(a.shape, b.shape), FLOAT32)
        multiply_auto(a, b, c, memory)
        return c
    a, b = _checked("a", a), _checked("b", b)
    shape = _product_shape(a.shape, b.shape)
    target = None if out is None else _checked_out(out, shape)
    memory = memory_for(a, b, target)

    if not (a.size and b.size):
        c = np.zeros(shape, FLOAT32) if memory.on_host else memory.zeros(shape, FLOAT32)
    elif method == "managed" and memory.on_host:  # its point is that nothing is copied by hand
        c = np.empty(shape, FLOAT32)
        multiply_managed(np.asarray(a, FLOAT32, "C"), np.asarray(b, FLOAT32, "C"), c, memory)
    else:
        a, b = _put(a, memory), _put(b, memory)
        c = target if _can_write_directly(target, a, b) else memory.empty(shape, FLOAT32)
        # "auto" knows how high its own blocks are, and so needs fewer bands.
        in_bands(METHODS[method], MOST_ENTRIES if method == "auto" else BAND, a, b, c, memory)
        if memory.on_host:
            c = memory.to_host(c)

    if target is None:
        return c if memory.on_host else memory.result(c, tensors=False)
    if isinstance(target, np.ndarray):
        target[...] = c if memory.on_host else memory.to_host(c)
    elif c is not target:
        memory.copy(c, target)
    return out


def _is_ready(matrix: Any) -> bool:
    """The common case on a GPU, where the general steps would take longer than a small product."""
    is_plain = is_cupy(matrix) and matrix.dtype == FLOAT32 and matrix.ndim == 2
    return is_plain and matrix.size > 0 and is_packed(matrix)


def _checked(name: str, matrix: Any) -> Any:
    array = as_array(matrix)
    if array.ndim != 2:
        kind = type(matrix).__name__
        raise ValueError(f"{name} must be a dense 2-D matrix, not a {array.ndim}-D {kind}")
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _product_shape(a: tuple[int, int], b: tuple[int, int]) -> tuple[int, int]:
    (m, k), (rows, n) = a, b
    if k != rows:
        raise ValueError(f"the shapes do not fit: a is {m} x {k} and b is {rows} x {n}")
    if (entries := max(m * k, k * n, m * n)) > MOST_ENTRIES:
        raise ValueError(f"a matrix must have fewer than 2**31 entries, and one has {entries:,}")
    return m, n


def _checked_out(out: Any, shape: tuple[int, int]) -> Any:
    if not (isinstance(out, np.ndarray) or is_tensor(out) or on_device(out)):
        raise ValueError(f"out must be an array, not a {type(out).__name__}")
    target = as_array(out)
    if target.shape != shape:
        raise ValueError(f"out must have the product's shape {shape}, not {target.shape}")
    if target.dtype != FLOAT32:
        raise ValueError(f"out must be float32, not {target.dtype}")
    if is_read_only(target):
        raise ValueError("out is read-only")
    axes = zip(shape, target.strides, strict=True)
    if 0 in target.strides and target.size and any(size > 1 and not step for size, step in axes):
        raise ValueError("out is a broadcast array, whose entries share memory")
    return target


def _put(matrix: Any, memory: Memory) -> Any:
    if matrix.dtype == FLOAT32:
        return memory.put(matrix)
    if isinstance(matrix, np.ndarray):
        return memory.put(matrix.astype(FLOAT32))
    converted = memory.empty(matrix.shape, FLOAT32)
    memory.copy(matrix, converted)
    return converted


def _can_write_directly(target: Any, a: Any, b: Any) -> bool:
    if target is None or isinstance(target, np.ndarray):
        return False
    return is_packed(target) and not (may_overlap(target, a) or may_overlap(target, b))
