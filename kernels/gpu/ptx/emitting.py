"""What the intrinsics share: types, addresses and inline assembly."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

Lanes = np.ndarray  # a twin's view of a number: one entry for each thread
Typed = tuple[Any, Callable[..., Any]] | None  # None: the arguments have the wrong types

F32, I32, I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
I16 = ir.IntType(16)
FLOAT2, FLOAT4 = types.UniTuple(types.float32, 2), types.UniTuple(types.float32, 4)
WIDEST_ACCESS = 16  # bytes


def inline_asm(
    builder: Any, code: str, constraints: str, inputs: Sequence[Any], *outputs: Any
) -> list:
    """Write PTX by hand. `constraints` names the registers: h, r, l by width, f float32."""
    several = len(outputs) > 1  # NVVM rejects a struct of one
    result = ir.LiteralStructType(outputs) if several else next(iter(outputs), ir.VoidType())
    shape = ir.FunctionType(result, [value.type for value in inputs])
    # Unpinned, a warp's instruction may be copied into both sides of a branch, where it hangs.
    pinned = "{memory}" in constraints or ".sync" in code
    call = builder.call(ir.InlineAsm(shape, code, constraints, pinned), inputs)
    return items_of(builder, call) if several else [call] * len(outputs)


def items_of(builder: Any, aggregate: Any) -> list:
    return [builder.extract_value(aggregate, i) for i in range(len(aggregate.type))]


def words_of(builder: Any, fragment: Any) -> list:
    return [builder.bitcast(value, I32) for value in items_of(builder, fragment)]


def one_access_fits(array: Any, index: Any, count: int) -> bool:
    """Whether one access can move `count` items of this array, starting from this index."""
    axes = tuple(index) if isinstance(index, types.BaseTuple) else (index,)
    return (
        isinstance(array, types.Array)
        and isinstance(array.dtype, types.Integer | types.Float)
        and count * array.dtype.bitwidth <= 8 * WIDEST_ACCESS
        and len(axes) == array.ndim
        and all(isinstance(axis, types.Integer) for axis in axes)
    )


def pointer_to(context: Any, builder: Any, kinds: Sequence[Any], values: Sequence[Any]) -> Any:
    """The address of array[index], given those two. A negative index does not wrap."""
    array = context.make_array(kinds[0])(context, builder, values[0])
    several = isinstance(kinds[1], types.BaseTuple)
    axes = zip(items_of(builder, values[1]), kinds[1], strict=True) if several else None
    index = [context.cast(builder, *axis, types.intp) for axis in axes or [(values[1], kinds[1])]]
    offset = index[0]
    if kinds[0].layout == "C":
        for extent, position in zip(items_of(builder, array.shape)[1:], index[1:], strict=True):
            offset = builder.add(builder.mul(offset, extent), position)
        return builder.gep(array.data, [offset], inbounds=True)
    address = builder.bitcast(array.data, ir.IntType(8).as_pointer())
    for stride, position in zip(items_of(builder, array.strides), index, strict=True):
        address = builder.gep(address, [builder.mul(stride, position)])
    return builder.bitcast(address, array.data.type)


def shared_address(builder: Any, pointer: Any) -> Any:
    in_shared = builder.addrspacecast(pointer, F32.as_pointer(addrspace=3))
    return builder.ptrtoint(in_shared, I32)


def since_sm_80(builder: Any) -> Any:
    """A constant to the compiler: whether it is compiling for sm_80 or later."""
    module, name = builder.module, "cuda_arch_query"
    if name not in module.globals:
        text = ir.Constant(ir.ArrayType(ir.IntType(8), 12), bytearray(b"__CUDA_ARCH\0"))
        query = ir.GlobalVariable(module, text.type, name)
        query.initializer, query.global_constant, query.linkage = text, True, "private"
        ir.Function(module, ir.FunctionType(I32, [ir.IntType(8).as_pointer()]), "__nvvm_reflect")
    question = module.globals[name].gep([I32(0), I32(0)])
    return builder.icmp_signed(
        ">=", builder.call(module.globals["__nvvm_reflect"], [question]), I32(800)
    )
