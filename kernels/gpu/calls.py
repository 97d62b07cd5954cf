"""Runs the work of a public function on any library's arrays, and gives the result in that kind.

Packed tensors and CuPy arrays take a short cut. The work is rehearsed once for each shape, and a
later call only allocates its result and launches.
"""

import sys
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from operator import methodcaller
from typing import Any

import numpy as np

from ..emulator.runtime.watching import watching
from .arrays import ALIGNMENT, take, torch_type
from .device import ON_GPU, current_device
from .foreign import is_cupy, is_tensor, numpy_type
from .rehearsal import Stage

Work = Callable[..., Any]
Kind = tuple[Sequence[int], Any]  # a shape, and the library's own type


@lru_cache(maxsize=1024)
def _rehearse(work: Work, kinds: tuple[Kind, ...], options: tuple, device: int) -> tuple:
    """The launches on the current `device`, and a function to allocate for a first argument."""
    stage, for_cupy = Stage(), isinstance(kinds[0][1], np.dtype)
    arrays = [stage.empty(tuple(shape), of if for_cupy else numpy_type(of)) for shape, of in kinds]
    out = work(stage, *arrays, *options)
    shape, zeroed = out.shape, out in stage.zeroed
    if for_cupy:
        allocate = getattr(sys.modules["cupy"], "zeros" if zeroed else "ndarray")
        return stage, lambda _: allocate(shape, out.dtype)
    torch, dtype = sys.modules["torch"], torch_type(out.dtype)
    if not zeroed and (shape, dtype) == kinds[0]:
        return stage, torch.empty_like  # the quickest way
    return stage, methodcaller("new_zeros" if zeroed else "new_empty", shape, dtype=dtype)


def _on_tensors(work: Work, tensors: Sequence[Any], options: tuple) -> Any:
    torch, device = sys.modules["torch"], current_device()
    kinds, addresses = [], []
    for tensor in tensors:
        if (
            not (isinstance(tensor, torch.Tensor) and tensor.layout is torch.strided)
            or not (tensor.is_cuda and tensor.get_device() == device and tensor.is_contiguous())
            or (tensor.requires_grad and torch.is_grad_enabled())
            or tensor.is_neg()
            or (start := tensor.data_ptr()) % ALIGNMENT
        ):
            return None
        kinds.append((tensor.shape, tensor.dtype))
        addresses.append(start)
    stage, allocate = _rehearse(work, tuple(kinds), options, device)
    out = allocate(tensors[0])
    addresses.append(out.data_ptr())
    return out if stage.play(addresses, torch._C._cuda_getCurrentRawStream(device)) else None


def _on_cupy_arrays(work: Work, arrays: Sequence[Any], options: tuple) -> Any:
    cupy = sys.modules["cupy"]
    device = cupy.cuda.runtime.getDevice()
    kinds, addresses = [], []
    for array in arrays:
        if (
            not (isinstance(array, cupy.ndarray) and array._c_contiguous)
            or array.data.device_id != device
            or (start := array.data.ptr) % ALIGNMENT
        ):
            return None
        kinds.append((array.shape, array.dtype))
        addresses.append(start)
    stage, allocate = _rehearse(work, tuple(kinds), options, device)
    out = allocate(arrays[0])
    addresses.append(out.data.ptr)
    return out if stage.play(addresses, cupy.cuda.get_current_stream(device).ptr) else None


def call(work: Work, arrays: Sequence[Any], *options: Hashable) -> Any:
    """What `work(memory, *arrays, *options)` returns, as an array of the caller's library.

    Given packed arrays, the work may only check them, allocate its result and launch.
    """
    if ON_GPU and not watching():
        first = arrays[0]
        short_cut = _on_tensors if is_tensor(first) else _on_cupy_arrays if is_cupy(first) else None
        if short_cut and (out := short_cut(work, arrays, options)) is not None:
            return out
    memory, arrays = take(*arrays)
    return memory.result(work(memory, *arrays, *options))
