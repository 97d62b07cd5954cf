"""`attention`: checks its arguments, and launches the fused kernel."""

from typing import Any

import numpy as np

from ..gpu.arrays import Memory
from ..gpu.calls import call
from ..gpu.cards import card_of
from .flash.fused import attention_kernel
from .flash.plans import Plan, plans_for
from .operands import as_matrix

LARGEST_SIZE, SIZE_STEP = 128, 8
LONGEST = 2**30  # positions are 32-bit
WORD = np.dtype(np.float32)  # what the kernel moves, which holds two float16


def _check(q: Any, k: Any, v: Any) -> None:
    for name, array in zip("qkv", (q, k, v), strict=True):
        if array.ndim != 4:
            raise ValueError(
                f"{name} needs the axes (batch, heads, length, size), not {array.shape}"
            )
        if array.dtype.kind != "f" or array.dtype.itemsize != 2:
            raise ValueError(f"{name} must be float16, not {array.dtype}")
        if array.shape[2] > LONGEST:
            raise ValueError(f"{name}'s length is {array.shape[2]:,}, and the limit is {LONGEST:,}")
    if k.shape != v.shape:
        raise ValueError(f"k and v must have one shape, not {k.shape} and {v.shape}")
    for axis, what in ((0, "batch size"), (1, "number of heads"), (3, "head size")):
        if q.shape[axis] != k.shape[axis]:
            raise ValueError(f"q and k differ in {what}: {q.shape[axis]} and {k.shape[axis]}")
    if q.shape[3] not in range(SIZE_STEP, LARGEST_SIZE + 1, SIZE_STEP):
        raise ValueError(
            f"head size {q.shape[3]} is not a multiple of {SIZE_STEP} up to {LARGEST_SIZE}"
        )
    if q.size and not k.size:
        raise ValueError("k has length 0, so there is nothing to attend to")


def attend_by(plan: Plan, memory: Memory, q: Any, k: Any, v: Any, causal: bool) -> Any:
    """Launch one plan's kernel, and return its result on the device."""
    out = memory.empty(q.shape, np.float16)
    if out.size:
        heads = q.shape[0] * q.shape[1]
        memory.launch(
            attention_kernel(plan, causal),
            heads * -(-q.shape[2] // plan.queries),
            32 * plan.warps,
            *(as_matrix(memory, array, heads, WORD) for array in (q, k, v, out)),
            shared_bytes=plan.shared_bytes,
        )
    return out


def _attend(memory: Memory, q: Any, k: Any, v: Any, causal: bool) -> Any:
    _check(q, k, v)
    return attend_by(plans_for(card_of(memory.device), q.shape[3])[-1], memory, q, k, v, causal)


def attention(q: Any, k: Any, v: Any, causal: bool = False) -> Any:
    """``softmax(q @ k.T / sqrt(size)) @ v`` for each head, as PyTorch's scaled dot product.

    It sums in float32 and needs no scratch memory, beyond a packed copy of any strided input.
    It needs a T4 or a later card, and does not record gradients.

    Args:
        q: float16, shaped (batch, heads, length, size). The size is a multiple of 8, up to 128.
        k: Like `q`, but of any length from 1.
        v: Like `k`.
        causal: Whether query i sees only keys 0 to i.

    Returns:
        An array like `q`: NumPy, CuPy, Numba or PyTorch, as the arguments are.

    Raises:
        ValueError: A shape or a type does not fit.
    """
    if not isinstance(causal, bool | np.bool_):
        raise ValueError(f"causal must be True or False, not a {type(causal).__name__}")
    return call(_attend, (q, k, v), bool(causal))
