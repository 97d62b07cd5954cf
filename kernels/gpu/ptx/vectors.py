"""Vector loads and stores.

The items must lie side by side, at an address that is a multiple of their size.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.cuda.extending import intrinsic

from ...emulator.model.twins import Memory, twin
from .emitting import I16, I32, Lanes, Typed, inline_asm, items_of, one_access_fits, pointer_to


def _vector_type(context: Any, array: Any, count: int) -> ir.VectorType:
    """An instruction moves at most four things, so eight items of 16 bits travel as four words."""
    return ir.VectorType(I32 if count == 8 else context.get_data_type(array.dtype), min(count, 4))


def _split(builder: Any, word: Any) -> list:
    return inline_asm(builder, "mov.b32 {$0, $1}, $2;", "=h,=h,r", [word], I16, I16)


def _join(builder: Any, *pair: Any) -> Any:
    return inline_asm(builder, "mov.b32 $0, {$1, $2};", "=r,h,h", pair, I32)[0]


def _vector_load(array: Any, index: Any, count: int) -> Typed:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = _vector_type(context, array, count)
        pointer = builder.bitcast(
            pointer_to(context, builder, signature.args, args), shape.as_pointer()
        )
        vector = builder.load(pointer, align=count * array.dtype.bitwidth // 8)
        items = [builder.extract_element(vector, I32(i)) for i in range(shape.count)]
        if count == 8:
            items = [item for word in items for item in _split(builder, word)]
        return context.make_tuple(builder, signature.return_type, items)

    if not one_access_fits(array, index, count):
        return None
    return types.UniTuple(array.dtype, count)(array, index), emit


def _vector_store(array: Any, index: Any, count: int) -> Typed:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = _vector_type(context, array, count)
        vector, items = ir.Constant(shape, ir.Undefined), items_of(builder, args[2])
        if count == 8:
            items = [_join(builder, *items[i : i + 2]) for i in range(0, count, 2)]
        for i, item in enumerate(items):
            vector = builder.insert_element(vector, item, I32(i))
        pointer = builder.bitcast(
            pointer_to(context, builder, signature.args, args), shape.as_pointer()
        )
        builder.store(vector, pointer, align=count * array.dtype.bitwidth // 8)
        return context.get_dummy_value()

    if not one_access_fits(array, index, count):
        return None
    return types.none(array, index, types.UniTuple(array.dtype, count)), emit


@intrinsic
def load2(_: Any, array: Any, index: Any) -> Typed:
    """array[index : index + 2] in one load, as CUDA C reads an `int2`."""
    return _vector_load(array, index, 2)


@twin(load2)
def _load2(array: Memory, index: Any) -> tuple[Lanes, ...]:
    return array.load(index, 2)


@intrinsic
def load4(_: Any, array: Any, index: Any) -> Typed:
    """array[index : index + 4] in one load, as CUDA C reads a `float4`."""
    return _vector_load(array, index, 4)


@twin(load4)
def _load4(array: Memory, index: Any) -> tuple[Lanes, ...]:
    return array.load(index, 4)


@intrinsic
def load8(_: Any, array: Any, index: Any) -> Typed:
    """array[index : index + 8] in one load, for items of 16 bits."""
    return _vector_load(array, index, 8)


@twin(load8)
def _load8(array: Memory, index: Any) -> tuple[Lanes, ...]:
    return array.load(index, 8)


@intrinsic
def store2(_: Any, array: Any, index: Any, values: Any) -> Typed:
    """array[index : index + 2] = values in one store."""
    return _vector_store(array, index, 2)


@intrinsic
def store4(_: Any, array: Any, index: Any, values: Any) -> Typed:
    """array[index : index + 4] = values in one store."""
    return _vector_store(array, index, 4)


@intrinsic
def store8(_: Any, array: Any, index: Any, values: Any) -> Typed:
    """array[index : index + 8] = values in one store, for items of 16 bits."""
    return _vector_store(array, index, 8)


@twin(store2)
@twin(store4)
@twin(store8)
def _store(array: Memory, index: Any, values: Sequence[Lanes]) -> None:
    array.store(index, values)
