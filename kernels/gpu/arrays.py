"""One way to allocate, copy and launch, for NumPy, Numba, CuPy and PyTorch arrays and any mixture.

A public function passes each argument through `as_array`, and does all its work through one
`memory_for` them. That work then follows whatever made the arguments, on any stream, and comes
before whatever their owners queue next.
"""

import ctypes
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from . import driver
from .device import ON_GPU, cuda, current_device
from .foreign import as_array, check_device, is_cupy, is_tensor
from .foreign import on_device as on_device
from .hints import Array
from .launch import Dimensions, launch
from .view import View

ALIGNMENT = 16  # bytes in the widest load
_COPY_THREADS = 256


@cuda.jit
def copy_vector(source: Array, target: Array) -> None:
    """One thread copies one element. Either array may be strided."""
    i = cuda.grid(1)
    if i < target.size:
        target[i] = source[i]


@cuda.jit
def copy_matrix(source: Array, target: Array) -> None:
    """One thread copies one element. Either array may be strided."""
    i = cuda.grid(1)
    row, col = i // target.shape[1], i % target.shape[1]
    if row < target.shape[0]:
        target[row, col] = source[row, col]


def address(array: Any) -> int:
    """Where a device array's first element is."""
    if is_cupy(array):
        return array.data.ptr
    return array.address if type(array) is View else array.device_ctypes_pointer.value or 0


def is_packed(array: Any) -> bool:
    """Whether a device array is C-contiguous and starts on a 16-byte boundary."""
    if array.ndim > 1 and array.strides[-1] != array.dtype.itemsize:
        return False  # a last axis of length 1 counts as contiguous whatever its stride
    if is_cupy(array):
        return array._c_contiguous and array.data.ptr % ALIGNMENT == 0  # .flags is slow
    contiguous = array.is_c_contiguous() and 0 not in array.strides
    return contiguous and address(array) % ALIGNMENT == 0


def is_read_only(array: Any) -> bool:
    if isinstance(array, np.ndarray):
        return not array.flags.writeable
    return type(array) is View and array.read_only


def reshaped(packed: Any, shape: tuple[int, ...], dtype: np.dtype) -> Any:
    """The bytes of a packed device array, seen with another shape and type."""
    if packed.shape == shape and packed.dtype == dtype:
        return packed
    if type(packed) is View:  # whose own `reshape` is slow
        return View(packed.address, shape, dtype, packed.owner, None, packed.stream)
    line = packed.reshape(packed.size)
    return (line if line.dtype == dtype else line.view(dtype)).reshape(shape)


def may_overlap(first: Any, second: Any) -> bool:
    """Whether the spans of memory under two device arrays meet."""
    (low, high), (other_low, other_high) = _span(first), _span(second)
    return low < other_high and other_low < high


def _span(array: Any) -> tuple[int, int]:
    low = high = address(array)
    if is_cupy(array) and array._c_contiguous:
        return low, low + array.nbytes
    for size, stride in zip(array.shape, array.strides, strict=True):
        if stride < 0:
            low += (size - 1) * stride
        else:
            high += (size - 1) * stride
    return low, high + array.dtype.itemsize


class Memory:
    """Numba's device arrays (or the emulator's), on the default stream."""

    stream = 0  # the driver's handle
    _other_streams: Sequence[int | None] = ()

    def __init__(self, on_host: bool = False) -> None:
        self.on_host = on_host
        self.device = current_device()

    def empty(self, shape: Dimensions, dtype: Any) -> Any:
        return cuda.device_array(shape, dtype)

    def zeros(self, shape: Dimensions, dtype: Any) -> Any:
        return self._upload(np.zeros(shape, dtype))

    def launch(
        self, kernel: Any, grid: Dimensions, block: Dimensions, *args: Any, shared_bytes: int = 0
    ) -> None:
        """`kernel[grid, block](*args)` on the caller's stream, with little work on the host."""
        launch(kernel, grid, block, args, self.stream, shared_bytes, self.device)
        self.hold_others_back()

    def put(self, array: Any) -> Any:
        """A packed device array with these contents: the array itself if it is one already."""
        array = as_array(array)
        if isinstance(array, np.ndarray):
            plain = np.require(np.asarray(array), array.dtype.newbyteorder("="), ["C", "A", "W"])
            return self._upload(plain.ravel().reshape(plain.shape))  # with the usual strides
        if is_packed(array):
            return array
        packed = self.empty(array.shape, array.dtype)
        self.copy(array, packed)
        return packed

    def copy(self, source: Any, target: Any) -> None:
        """`target[...] = source` for 1-D or 2-D device arrays of one shape, with any strides."""
        if target.size:
            kernel = copy_vector if target.ndim == 1 else copy_matrix
            self.launch(kernel, -(-target.size // _COPY_THREADS), _COPY_THREADS, source, target)

    def to_host(self, array: Any) -> np.ndarray:
        """Wait for the queued work, and copy a packed device array into a NumPy array."""
        if not array.size:
            return np.empty(array.shape, array.dtype)
        if is_cupy(array):
            return array.get()
        if self.stream:
            self.wait()
        return array.copy_to_host()

    def wait(self) -> None:
        """Block the host until the queued work is done."""
        if ON_GPU:
            driver.call("cuStreamSynchronize", ctypes.c_void_p(self.stream))
        else:
            cuda.synchronize()

    def result(self, array: Any, tensors: bool = True) -> Any:
        """A device array as the caller's kind, unless that is a tensor and `tensors` is false."""
        return self.to_host(array) if self.on_host else array

    def share_with(self, arrays: Sequence[Any]) -> None:
        """Follow the work on these arrays' streams, and from now on make them follow ours."""
        self._borrowed = arrays  # a stream may live no longer than its array
        streams = {None if array.stream is None else int(array.stream) for array in arrays}
        self._other_streams = list(streams - {self.stream})
        for other in self._other_streams:
            _order(other or 0, self.stream)

    def hold_others_back(self) -> None:
        """Make those streams wait for all that has been queued so far."""
        for other in self._other_streams:
            if other is None:  # an unknown stream can only be held back by holding back the host
                self.wait()
            else:
                _order(self.stream, other)

    def _upload(self, array: np.ndarray) -> Any:
        return cuda.to_device(array) if array.size else self.empty(array.shape, array.dtype)


class CupyMemory(Memory):
    """CuPy's arrays, from its pool and on its current stream."""

    def __init__(self) -> None:
        self.on_host = False
        self.cupy = cupy = sys.modules["cupy"]
        self.device = cupy.cuda.runtime.getDevice()
        self.stream = cupy.cuda.get_current_stream(self.device).ptr

    def empty(self, shape: Dimensions, dtype: Any) -> Any:
        return self.cupy.ndarray(shape, dtype)

    def zeros(self, shape: Dimensions, dtype: Any) -> Any:
        array = self.cupy.zeros(shape, dtype)
        self.hold_others_back()
        return array

    def _upload(self, array: np.ndarray) -> Any:
        return self.cupy.asarray(array)


class TorchMemory(Memory):
    """Views of tensors, from PyTorch's pool and on its current stream, as `like` is."""

    def __init__(self, like: View) -> None:
        self.on_host = False
        self.torch, self._like = sys.modules["torch"], like.owner
        self.device, self.stream = like.owner.get_device(), like.stream or 0

    def empty(self, shape: Dimensions, dtype: Any) -> Any:
        dtype = np.dtype(dtype)
        return self._view(self._like.new_empty(shape, dtype=torch_type(dtype)), dtype)

    def zeros(self, shape: Dimensions, dtype: Any) -> Any:
        array = self.empty(shape, dtype)
        array.owner.zero_()
        self.hold_others_back()
        return array

    def result(self, array: Any, tensors: bool = True) -> Any:
        if tensors:
            whole = type(array) is View and is_tensor(array.owner)
            return array.owner if whole else self.torch.as_tensor(array, device=self.device)
        if self.stream:
            _order(self.stream, 0)  # where Numba's launches go, whatever the array's stream
        return array.numba

    def _upload(self, array: np.ndarray) -> Any:
        return self._view(self.torch.tensor(array, device=self.device), array.dtype)

    def _view(self, tensor: Any, dtype: np.dtype) -> View:
        return View(tensor.data_ptr(), tuple(tensor.shape), dtype, tensor, None, self.stream)


@cache
def torch_type(dtype: np.dtype) -> Any:
    return getattr(sys.modules["torch"], dtype.name)


class HostTensorMemory(Memory):
    """For tensors on the CPU, which are NumPy arrays until the result goes back."""

    def result(self, array: Any, tensors: bool = True) -> Any:
        on_host = self.to_host(array)
        return sys.modules["torch"].from_numpy(on_host) if tensors else on_host


def _order(first: int, then: int) -> None:
    """Make the stream `then` wait for what `first` holds now. The host does not wait."""
    event = cuda.event(timing=False)
    event.record(cuda.external_stream(first) if first else 0)
    event.wait(cuda.external_stream(then) if then else 0)


def memory_for(*arrays: Any) -> Memory:
    """CuPy's memory if any array is CuPy's, else PyTorch's, else Numba's. Make one for each call.

    The arrays may have been through `as_array`, but a tensor on the CPU then gives a NumPy result.
    """
    memory: Memory | None = None
    others = []
    for array in arrays:
        if is_cupy(array):
            memory = memory or CupyMemory()
            check_device(array.data.device_id, memory.device)
        elif array is not None and on_device(array):
            others.append(as_array(array))
    if memory is None:
        if not others:
            return (HostTensorMemory if any(map(is_tensor, arrays)) else Memory)(on_host=True)
        tensors = [view for view in others if type(view) is View and is_tensor(view.owner)]
        memory = TorchMemory(tensors[0]) if tensors else Memory()
    if others:
        memory.share_with(others)
    return memory


def take(*arguments: Any) -> tuple[Memory, list[Any]]:
    """The `memory_for` some arguments, and each through `as_array`, with no work done twice."""
    arrays = [as_array(each) for each in arguments]
    return memory_for(*(arrays if any(map(on_device, arrays)) else arguments)), arrays


def host_array(array: Any) -> np.ndarray:
    """Any library's array as NumPy's. One on the device is copied, once its producer is done."""
    array = as_array(array)
    if not on_device(array):
        return array
    memory = memory_for(array)
    return memory.to_host(memory.put(array))
