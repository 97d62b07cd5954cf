"""`softmax` and `layer_norm`: check their arguments, and launch a team for each row."""

import math
from numbers import Real
from typing import Any

import numpy as np

from ..gpu.arrays import Memory
from ..gpu.calls import call
from .layer_norm_rows import layer_norm_kernel, layer_norm_team
from .operands import as_matrix
from .rows import Team
from .softmax_rows import softmax_kernel, softmax_team

WIDEST = 2**30  # columns are 32-bit
_TYPES: dict[int, np.dtype] = {2: np.dtype(np.float16), 4: np.dtype(np.float32)}


def _type_of(name: str, array: Any) -> np.dtype:
    if array.dtype.kind != "f" or array.dtype.itemsize not in _TYPES:
        raise ValueError(f"{name} must be float32 or float16, not {array.dtype}")
    if not array.ndim:
        raise ValueError(f"{name} needs at least one axis")
    if array.shape[-1] > WIDEST:
        raise ValueError(f"{name}'s last axis is {array.shape[-1]:,}, and the limit is {WIDEST:,}")
    return _TYPES[array.dtype.itemsize]


def _launch(memory: Memory, kernel: Any, team: Team, arrays: list, *more: Any) -> None:
    width = arrays[0].shape[-1]
    matrices = [
        as_matrix(memory, each, each.size // width, _TYPES[each.dtype.itemsize]) for each in arrays
    ]
    blocks = -(-matrices[0].shape[0] * team.size // team.threads)
    memory.launch(kernel, blocks, team.threads, *matrices, np.int32(width), *more)


def _softmax(memory: Memory, x: Any) -> Any:
    dtype = _type_of("x", x)
    out = memory.empty(x.shape, dtype)
    if out.size:
        team = softmax_team(x.shape[-1], dtype)
        _launch(memory, softmax_kernel(team, dtype), team, [x, out])
    return out


def _layer_norm(memory: Memory, x: Any, weight: Any, bias: Any, eps: float) -> Any:
    dtypes = tuple(map(_type_of, ("x", "weight", "bias"), (x, weight, bias)))
    for name, array in ("weight", weight), ("bias", bias):
        if array.shape != x.shape[-1:]:
            raise ValueError(f"{name} must have the shape {x.shape[-1:]}, not {array.shape}")
    out = memory.empty(x.shape, dtypes[0])
    if out.size:
        team = layer_norm_team(x.shape[-1], dtypes[0])
        kernel = layer_norm_kernel(team, dtypes)
        _launch(memory, kernel, team, [x, weight, bias, out], np.float32(eps))
    return out


def softmax(x: Any) -> Any:
    """``exp(x) / exp(x).sum(axis=-1, keepdims=True)``, without overflow.

    An entry of ``-inf`` gets 0. A row of nothing else, or one that holds ``inf`` or NaN, gives NaN,
    as in PyTorch. It computes in float32, and does not record gradients.

    Args:
        x: float32 or float16, with any strides and at least one axis.

    Returns:
        An array like `x`: NumPy, CuPy, Numba or PyTorch.

    Raises:
        ValueError: The type or the shape does not fit.
    """
    return call(_softmax, (x,))


def layer_norm(x: Any, weight: Any, bias: Any, eps: float = 1e-5) -> Any:
    """``(x - mean) / sqrt(variance + eps) * weight + bias``, over the last axis.

    The variance is the mean of the squared distances, as in PyTorch. It computes in float32, loses
    nothing to a large mean, and does not record gradients.

    Args:
        x: float32 or float16, with any strides and at least one axis.
        weight: float32 or float16, with one number for each column of `x`.
        bias: Likewise.
        eps: Added to the variance. Zero or more.

    Returns:
        An array like `x`: NumPy, CuPy, Numba or PyTorch, as the arguments are.

    Raises:
        ValueError: A type, a shape or `eps` does not fit.
    """
    if not (isinstance(eps, (float, Real)) and 0 <= float(eps) < math.inf):
        raise ValueError(f"eps must be a finite number, 0 or more, not {eps!r}")
    return call(_layer_norm, (x, weight, bias), float(eps))
