"""Takes in any library's array without a copy, and finds the stream that its owner works on."""

import sys
from functools import cache
from typing import Any

import numpy as np

from ..emulator.runtime.device_arrays import DeviceNDArray as EmulatedArray
from ..emulator.runtime.watching import watching
from . import dlpack
from .device import ON_GPU, cuda, current_device
from .view import View


def is_cupy(array: Any) -> bool:
    cupy = sys.modules.get("cupy")
    return cupy is not None and isinstance(array, cupy.ndarray)


def is_tensor(array: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(array, torch.Tensor)


def on_device(array: Any) -> bool:
    """Managed and mapped arrays are NumPy arrays too, and count as the host's."""
    if isinstance(array, np.ndarray):
        return False
    if type(array) is View or is_cupy(array) or hasattr(array, "copy_to_host"):
        return True
    if hasattr(array, "__dlpack_device__"):
        return array.__dlpack_device__()[0] in dlpack.CUDA_DEVICES
    return hasattr(array, "__cuda_array_interface__")


def as_array(array: Any) -> Any:
    """A NumPy, Numba or CuPy array, or a `View`, over the same data. Nothing leaves the device.

    Raises:
        TypeError: Its numbers alone would lose something, such as a mask or gradients, or this
            device cannot read them.
    """
    if is_cupy(array) or type(array) is View:
        return array
    if is_tensor(array):
        return _from_tensor(array)
    if not on_device(array):
        return _from_host(array)
    if isinstance(array, EmulatedArray) and ON_GPU and not watching():
        raise TypeError("the GPU cannot read an array of the emulator's; pass its .copy_to_host()")
    if hasattr(array, "copy_to_host"):
        return array
    interface = getattr(array, "__cuda_array_interface__", {})
    if "stream" not in interface and hasattr(array, "__dlpack__"):
        check_device(array.__dlpack_device__()[1], current_device())
        return dlpack.view_of(array)
    return _from_interface(interface, array)


def _from_interface(interface: dict[str, Any], owner: Any) -> View:
    if interface.get("mask") is not None:
        raise TypeError("a masked array's mask would be ignored")
    (start, read_only), strides = interface["data"], interface.get("strides")
    stream = interface.get("stream") or 0
    return View(
        start,
        tuple(interface["shape"]),
        np.dtype(interface["typestr"]),
        owner,
        strides and tuple(strides),
        0 if stream == dlpack.LEGACY_STREAM else stream,
        read_only,
    )


def _from_host(array: Any) -> np.ndarray:
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("a masked array's mask would be ignored; pass .filled(0) or .compressed()")
    if hasattr(type(array), "__cuda_array_interface__"):
        cuda.synchronize()  # managed or mapped memory, which a kernel may still be using
    if hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray):
        return np.asarray(array) if hasattr(array, "__array__") else np.from_dlpack(array)
    return np.asanyarray(array)


def _from_tensor(tensor: Any) -> Any:
    torch = sys.modules["torch"]
    if tensor.requires_grad:
        if torch.is_grad_enabled():
            raise TypeError("this tensor needs gradients, which would be lost; pass its .detach()")
        tensor = tensor.detach()
    if tensor.layout != torch.strided:
        raise TypeError(f"a tensor must be dense, not {tensor.layout}; pass its .to_dense()")
    dtype = numpy_type(tensor.dtype)
    if tensor.is_neg() or tensor.is_conj():  # PyTorch has put off changing the signs
        tensor = tensor.resolve_neg().resolve_conj()
    if not tensor.is_cuda:
        return tensor.numpy()
    device = tensor.get_device()
    check_device(device, current_device())
    strides = None
    if not tensor.is_contiguous():
        strides = tuple(stride * dtype.itemsize for stride in tensor.stride())
    stream = torch._C._cuda_getCurrentRawStream(device)  # as Triton does: the public way is slow
    return View(tensor.data_ptr(), tuple(tensor.shape), dtype, tensor, strides, stream)


@cache
def numpy_type(dtype: Any) -> np.dtype:
    try:
        return sys.modules["torch"].empty(0, dtype=dtype, device="cpu").numpy().dtype
    except TypeError:
        raise TypeError(f"NumPy and Numba have no {dtype}; pass the tensor's .float()") from None


def check_device(owner: int, current: int) -> None:
    if owner != current:
        raise ValueError(f"an array is on GPU {owner}, but the current one is GPU {current}")
