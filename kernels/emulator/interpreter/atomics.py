"""Atomic updates. Threads that meet at one address take their turns in lane order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.core import types

from ..errors import KernelRefused
from ..events import per_lane
from . import memory
from .constants import constant, pack
from .indexing import element_at
from .machine import Frame
from .memory import Site
from .operators import counted
from .registry import Call, implements, in_cuda
from .scope import Expr, cast
from .values import Choice, View, take

_UNSIGNED = (types.uint32, types.uint64)
_INTEGERS = (types.int32, types.int64, *_UNSIGNED)
_NUMBERS = (types.float32, types.float64, *_INTEGERS)


@dataclass(frozen=True)
class _Atomic:
    """`update` gives the new contents from the old and the operands."""

    update: Callable[..., Any]
    kinds: tuple[Any, ...]
    operands: int = 1

    def run(self, frame: Frame, site: Site, view: View, index: Any, operands: Any) -> Any:
        if type(view.array) is Choice:
            return memory.for_each_array(self.run, frame, site, view, index, operands)
        access, positions = memory.locate(frame, site, "atomic", view, index)
        if access is None:
            return view.dtype.type(0)
        buffer, at = memory.perform(frame, access)
        operands = operands if positions is None else take(operands, positions)
        columns = [per_lane(operand, access.lanes) for operand in operands]
        old = self._in_turn(buffer.typed(view.dtype), per_lane(at, access.lanes), columns)
        return old if positions is None else memory.spread(frame, old, positions, view.dtype)

    def _in_turn(self, items: np.ndarray, at: np.ndarray, operands: list[np.ndarray]) -> np.ndarray:
        order = np.argsort(at, kind="stable")
        addresses, starts, counts = np.unique(at[order], return_index=True, return_counts=True)
        old = np.empty(len(at), items.dtype)
        if isinstance(self.update, np.ufunc) and len(addresses) < counts.max():
            for address, start, count in zip(addresses, starts, counts, strict=True):
                queue = order[start : start + count]
                terms = np.concatenate([items[address : address + 1], operands[0][queue]])
                running = self.update.accumulate(terms, dtype=items.dtype)
                old[queue], items[address] = running[:-1], running[-1]
            return old
        for turn in range(counts.max()):
            waiting = counts > turn
            addresses, starts, counts = addresses[waiting], starts[waiting], counts[waiting]
            now = order[starts + turn]
            old[now] = before = items[addresses]
            items[addresses] = self.update(before, *[operand[now] for operand in operands])
        return old


def _swap_if_equal(old: Any, expected: Any, new: Any) -> Any:
    return np.where(old == expected, new, old)


_ATOMICS = {
    "add": _Atomic(np.add, _NUMBERS),
    "sub": _Atomic(np.subtract, _NUMBERS),
    "max": _Atomic(lambda old, new: np.where(old < new, new, old), _NUMBERS),
    "min": _Atomic(lambda old, new: np.where(old > new, new, old), _NUMBERS),
    "nanmax": _Atomic(np.fmax, _NUMBERS),
    "nanmin": _Atomic(np.fmin, _NUMBERS),
    "and_": _Atomic(np.bitwise_and, _INTEGERS),
    "or_": _Atomic(np.bitwise_or, _INTEGERS),
    "xor": _Atomic(np.bitwise_xor, _INTEGERS),
    "exch": _Atomic(lambda old, new: new, _INTEGERS),
    "inc": _Atomic(lambda old, top: np.where(old >= top, 0, old + 1), _UNSIGNED),
    "dec": _Atomic(lambda old, top: np.where((old == 0) | (old > top), top, old - 1), _UNSIGNED),
    "cas": _Atomic(_swap_if_equal, _INTEGERS, operands=2),
    "compare_and_swap": _Atomic(_swap_if_equal, _INTEGERS, operands=2),
}


@implements(*in_cuda(*[f"atomic.{name}" for name in _ATOMICS]))
def _atomic(call: Call, array: Expr, *given: Expr) -> Expr:
    name = call.target.__name__
    atomic, rest = _ATOMICS[name], [constant(0)] * (name == "compare_and_swap") + list(given)
    if len(rest) != 1 + atomic.operands or not isinstance(array.type, types.Array):
        hint = "Give it the array and the index apart, as in `cuda.atomic.add(counts, i, 1)`."
        raise call.mismatch(array, *given, hint=hint)
    if array.type.ndim == 1 and isinstance(rest[0].type, types.BaseTuple):
        raise call.mismatch(array, *given, hint="The index of a 1-D array must be a number.")
    element = element_at(call.scope, call.node, array, rest[0])
    if element.type not in atomic.kinds:
        names = ", ".join(map(str, atomic.kinds))
        raise KernelRefused(f"`{call.name}` works on arrays of {names}, not of {element.type}.")
    element.storer(element.type)  # refuses a read-only array
    operands, location = pack([cast(part, element.type) for part in rest[1:]]).run, call.location

    def run(frame: Frame) -> Any:
        view, index = element.find(frame)
        if type(view.array) is not Choice and view.array.allocation.space == "local":
            raise KernelRefused(
                "An atomic needs global or shared memory, not a local array.", location
            )
        return atomic.run(frame, element.site, view, index, operands(frame))

    result = Expr(element.type, run)
    return counted(call.scope, call.node, result) if name in ("add", "sub") else result
