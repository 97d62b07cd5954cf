"""Launches a kernel straight through the driver, for code where every microsecond counts.

`kernel[grid, block](*args)` works out the type of each argument and repacks it on every call,
which takes longer than a small kernel runs. Here Numba compiles as usual, and that work is cached.
"""

import ctypes
import struct
import sys
import threading
import warnings
from functools import cache, lru_cache
from typing import Any

import numba
import numpy as np

from ..emulator.model.budget import limits
from ..emulator.runtime.watching import watching
from . import driver
from .cards import current_card
from .device import ON_GPU, cuda, current_device
from .view import View

Dimensions = int | tuple[int, ...]

_DEFAULT_SHARED_LIMIT = 48 * 1024
_MAX_DYNAMIC_SHARED_BYTES = 8  # the driver's number for this attribute

# Each parameter gets an 8-byte slot, whatever its size.
_SLOTS: dict[type, str] = {
    bool: "?7x",
    int: "q",
    float: "d",
    complex: "dd",
    np.bool_: "?7x",
    np.int8: "b7x",
    np.uint8: "B7x",
    np.int16: "h6x",
    np.uint16: "H6x",
    np.int32: "i4x",
    np.uint32: "I4x",
    np.int64: "q",
    np.uint64: "Q",
    np.float32: "f4x",
    np.float64: "d",
    np.complex64: "f4xf4x",
    np.complex128: "dd",
}
_COMPLEX = (complex, np.complex64, np.complex128)
_ADDRESS_SLOT = 4  # of an array's, which go on with its shape and its strides


def _slots(kind: Any) -> str:
    return "q" * (_ADDRESS_SLOT + 1 + 2 * kind[1]) if isinstance(kind, tuple) else _SLOTS[kind]


class _Compiled:
    """One kernel compiled for one list of argument types, and a buffer for its parameters."""

    def __init__(self, handle: Any, kinds: tuple[Any, ...]) -> None:
        self.layout = struct.Struct("=" + "".join(map(_slots, kinds)))
        self.buffer = (ctypes.c_int64 * (self.layout.size // 8))()
        self.bytes = memoryview(self.buffer).cast("B")
        start = ctypes.addressof(self.buffer)
        addresses = range(start, start + self.layout.size, 8)
        self.parameters = (ctypes.c_void_p * len(addresses))(*addresses)
        self.lock = threading.Lock()
        self.shared_limit = _DEFAULT_SHARED_LIMIT
        self.is_function = type(handle).__name__ != "CUkernel"  # it varies with numba-cuda
        self.handle = ctypes.c_void_p(int(handle))

    def allow_shared(self, size: int) -> None:
        if self.is_function:
            driver.call("cuFuncSetAttribute", self.handle, _MAX_DYNAMIC_SHARED_BYTES, int(size))
        else:
            card = current_device()
            driver.call(
                "cuKernelSetAttribute", _MAX_DYNAMIC_SHARED_BYTES, int(size), self.handle, card
            )
        self.shared_limit = size


def _numba_type(kind: Any) -> Any:
    # numba-cuda has its own copy of Numba's types.
    typeof = sys.modules.get("numba.cuda.typing.typeof", numba).typeof
    if not isinstance(kind, tuple):
        return typeof(kind(0))
    dtype, ndim, contiguous = kind
    return typeof(np.empty((0,) * ndim, dtype)).copy(layout="C" if contiguous else "A")


@cache
def _compile(kernel: Any, kinds: tuple[Any, ...], device: int) -> _Compiled | None:
    """`device` is the current one, on which Numba loads the code."""
    if kernel.targetoptions.get("debug"):  # only Numba's launch reports a failed assert
        return None
    compiled = kernel.compile(tuple(map(_numba_type, kinds)))
    try:
        handle = compiled._codelibrary.get_cufunc().handle
    except AttributeError as error:
        message = f"Launches will be slower: this numba-cuda keeps its handles elsewhere ({error})."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
        return None
    return _Compiled(handle, kinds)


class Bundle:
    """Arguments that are flattened once, for several launches or while the host would only wait."""

    def __init__(self, *args: Any) -> None:
        self.args, self.flat = args, _flatten(args) if ON_GPU else None


def _flatten(args: tuple[Any, ...]) -> tuple[tuple[Any, ...], list[Any]] | None:
    """The arguments' types, and their values in the order that Numba's kernels take them."""
    cupy_array = getattr(sys.modules.get("cupy"), "ndarray", None)
    kinds: list[Any] = []
    values: list[Any] = []
    for arg in args:
        kind = type(arg)
        if kind is cupy_array:
            kinds.append((arg.dtype, arg.ndim, arg._c_contiguous))
            values += (0, 0, arg.size, arg.itemsize, arg.data.ptr, *arg.shape, *arg.strides)
        elif kind is Bundle and arg.flat:
            kinds += arg.flat[0]
            values += arg.flat[1]
        elif kind is View:
            kinds.append((arg.dtype, arg.ndim, arg.contiguous))
            values += (0, 0, arg.size, arg.dtype.itemsize, arg.address, *arg.shape, *arg.strides)
        elif kind in _SLOTS:
            kinds.append(kind)
            values += (arg.real, arg.imag) if kind in _COMPLEX else (arg,)
        elif kind is cuda.devicearray.DeviceNDArray:
            kinds.append((arg.dtype, arg.ndim, arg.is_c_contiguous() and 0 not in arg.strides))
            start = arg.device_ctypes_pointer.value or 0
            values += (0, 0, arg.size, arg.dtype.itemsize, start, *arg.shape, *arg.strides)
        else:
            return None
    return tuple(kinds), values


@lru_cache(maxsize=1024)
def _configuration(grid: Dimensions, block: Dimensions, shared_bytes: int) -> tuple[int, ...]:
    """The seven sizes that the driver takes."""
    grid, block = (size if isinstance(size, tuple) else (size,) for size in (grid, block))
    return tuple(map(int, (*(*grid, 1, 1)[:3], *(*block, 1, 1)[:3], shared_bytes)))


def _for_numba(args: tuple[Any, ...]) -> list[Any]:
    spread = (one for arg in args for one in (arg.args if type(arg) is Bundle else (arg,)))
    return [arg.numba if type(arg) is View else arg for arg in spread]


def launch(
    kernel: Any,
    grid: Dimensions,
    block: Dimensions,
    args: tuple[Any, ...],
    stream: int = 0,
    shared_bytes: int = 0,
    device: int | None = None,
) -> None:
    """The same as `kernel[grid, block, stream, shared_bytes](*args)`, given a stream's handle."""
    if not ON_GPU or watching():
        with limits(shared_bytes=current_card().shared_bytes):  # as `allow_shared` asks of a GPU
            kernel[grid, block, 0, shared_bytes](*_for_numba(args))
        return
    device = current_device() if device is None else device
    if (flat := _flatten(args)) and (compiled := _compile(kernel, flat[0], device)):
        if shared_bytes > compiled.shared_limit:
            compiled.allow_shared(shared_bytes)
        shape = _configuration(grid, block, shared_bytes)
        with compiled.lock:
            compiled.layout.pack_into(compiled.buffer, 0, *flat[1])
            failed = driver.library().cuLaunchKernel(
                compiled.handle, *shape, ctypes.c_void_p(stream), compiled.parameters, None
            )
        if not failed:
            return
    # Numba's own launch takes every kind of argument, and explains a failure.
    kernel[grid, block, cuda.external_stream(stream) if stream else 0, shared_bytes](
        *_for_numba(args)
    )


class Prepared:
    """A launch that lacks only its arrays' addresses. For now, each has one of `stand_ins`."""

    def __init__(
        self,
        kernel: Any,
        grid: Dimensions,
        block: Dimensions,
        args: tuple[Any, ...],
        stand_ins: list[int],
        shared_bytes: int = 0,
    ) -> None:
        flat = _flatten(args)
        self.compiled = compiled = flat and _compile(kernel, flat[0], current_device())
        if not (flat and compiled):
            return
        if shared_bytes > compiled.shared_limit:
            compiled.allow_shared(shared_bytes)
        self.shape = _configuration(grid, block, shared_bytes)
        self.contents = compiled.layout.pack(*flat[1])
        self.places, slot = [], 0
        for arg, kind in zip(args, flat[0], strict=True):
            if type(arg) is View:
                self.places.append((slot + _ADDRESS_SLOT, stand_ins.index(arg.address)))
            slot += struct.calcsize("=" + _slots(kind)) // 8

    def __call__(self, addresses: list[int], stream: ctypes.c_void_p) -> bool:
        """Whether it was launched."""
        if not (compiled := self.compiled):
            return False
        with compiled.lock:
            compiled.bytes[:] = self.contents
            for slot, array in self.places:
                compiled.buffer[slot] = addresses[array]
            return not driver.library().cuLaunchKernel(
                compiled.handle, *self.shape, stream, compiled.parameters, None
            )
