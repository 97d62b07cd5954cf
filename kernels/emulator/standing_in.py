"""Puts the emulator behind `numba.cuda` while a watch is open, and takes it away afterwards.

A program, its libraries and Numba's own (random numbers, ufuncs, `reduce`) all find the same
module, so none of them is edited. A thread that is not watched still gets Numba's functions.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache, partial, wraps
from typing import Any

from numba import cuda
from numba.cuda.cudadrv import devicearray, devices, driver
from numba.cuda.dispatcher import CUDADispatcher

from .kernel import jit, names_signatures
from .model.errors import KernelRefused
from .model.storage import find_storage, lock
from .model.timeline import caller, numba_calls
from .runtime.card import CARD_API, CONTEXT, DEVICES, current_context
from .runtime.device_arrays import DeviceNDArray, Pointer
from .runtime.doubles import MAKERS, doubled
from .runtime.host_api import HOST_API, array_over, device_memset
from .runtime.mirrors import on_real_gpu
from .runtime.refusals import ON_A_GPU
from .runtime.streams import Stream
from .runtime.ufuncs import with_a_name
from .runtime.watching import unwatched, watching

# Numba's kernels that assign to and transpose real device arrays.
_FOR_REAL_ARRAYS = ("numba.cuda.cudadrv.devicearray", "numba.cuda.kernels.transpose")
_ABSENT = object()

Change = tuple[Any, str, Any]
_undo = ExitStack()
_open = 0


@cache
def has_gpu() -> bool:
    return bool(cuda.is_available())


def _switch(original: Any, emulated: Any, applies: Callable[..., bool] | None = None) -> Any:
    """A function that outlives the watch, as an imported name may, is Numba's own again.

    `original` is None where this version of Numba has no such function.
    """

    @wraps(original or emulated, updated=())
    def either(*args: Any, **named: Any) -> Any:
        if original is None or (watching() and (applies is None or applies(*args, **named))):
            return emulated(*args, **named)
        with unwatched():
            return original(*args, **named)

    return either


def _not_on_real_gpu(obj: Any, *args: Any, **named: Any) -> bool:
    return not (has_gpu() and any(map(on_real_gpu, (obj, *args, *named.values()))))


def _describes_emulated(desc: Any, *args: Any, **named: Any) -> bool:
    return not has_gpu() or find_storage(desc["data"][0]) is not None


# Beside a GPU, its arrays from before the watch stay where they are.
_APPLIES = {
    "to_device": _not_on_real_gpu,
    "as_cuda_array": _not_on_real_gpu,
    "from_cuda_array_interface": _describes_emulated,
    "jit": lambda func_or_sig=None, *args, **named: names_signatures(func_or_sig),
}


def _jit_for_signatures(func_or_sig: Any, *args: Any, **options: Any) -> Any:
    """Numba compiles declared signatures at once. This waits for a launch outside the watch."""

    def decorate(function: Any) -> Any:
        kernel = jit(func_or_sig, *args, **options)(function)
        if has_gpu():
            kernel.configure = _switch(
                lambda *a, **k: kernel.real.configure(*a, **k), kernel.configure
            )
        return kernel

    return decorate


def _host_calls() -> Iterator[Change]:
    for name, emulated in (HOST_API | {"jit": _jit_for_signatures}).items():
        original = getattr(cuda, name, None)
        if name in MAKERS and has_gpu():
            emulated = doubled(original, emulated)
        yield cuda, name, _switch(original, emulated, _APPLIES.get(name))
    yield driver, "device_memset", _switch(driver.device_memset, device_memset, _not_on_real_gpu)
    yield devicearray, "DeviceNDArray", device_array_class()
    choose = devicearray.DeviceNDArrayBase._default_stream

    def real_stream(array: Any, stream: Any) -> Any:
        """A real array's copy cannot go on an emulated stream, so it is done at once."""
        return 0 if isinstance(stream, Stream) else choose(array, stream)

    yield devicearray.DeviceNDArrayBase, "_default_stream", real_stream
    if vectorizers := sys.modules.get("numba.cuda.vectorizers"):
        yield vectorizers.CUDAVectorize, "pyfunc", property(with_a_name)


@cache
def device_array_class() -> type:
    """Stands for Numba's class and for the emulator's, to `isinstance` and as a constructor."""
    real = devicearray.DeviceNDArray

    class Either(type(real)):  # type: ignore[misc]
        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, real | DeviceNDArray)

        def __call__(cls, *args: Any, **named: Any) -> Any:
            emulated = any(isinstance(value, Pointer) for value in (*args, *named.values()))
            return (array_over if emulated or not has_gpu() else real)(*args, **named)

    return Either(real.__name__, (real,), {})


def _launches() -> Iterator[Change]:
    def is_programs(kernel: Any, *args: Any, **named: Any) -> bool:
        return kernel.py_func.__module__ not in _FOR_REAL_ARRAYS

    def emulated(name: str, kernel: Any, *args: Any, **named: Any) -> Any:
        return getattr(jit(kernel), name)(*args, **named)

    for name in ("configure", "forall", "specialize", "compile", "disable_compile"):
        original = getattr(CUDADispatcher, name, None)
        yield CUDADispatcher, name, _switch(original, partial(emulated, name), is_programs)

    def overloads(kernel: Any) -> Any:
        own, counterpart = vars(kernel)["overloads"], vars(kernel).get("_emulated")
        return counterpart.overloads if counterpart and watching() and not own else own

    def keep(kernel: Any, value: Any) -> None:
        vars(kernel)["overloads"] = value

    yield CUDADispatcher, "overloads", property(overloads, keep)


def _absent_card() -> Iterator[Change]:
    """Beside a GPU, questions about the card are left to it: programs keep the answers."""
    for name, emulated in CARD_API.items():
        original = getattr(cuda, name, None)
        yield cuda, name, _switch(original, emulated) if callable(emulated) else emulated
    yield from _absent_driver()


def _absent_driver() -> Iterator[Change]:
    """Reaches names that were imported from `numba.cuda` before the watch, and refuses the rest."""
    yield devices, "gpus", DEVICES
    yield devices._runtime, "get_or_create_context", current_context
    yield devices._runtime, "ensure_context", nullcontext
    yield devices._runtime, "reset", CONTEXT.reset
    for name, emulated in HOST_API.items():
        # Numba wraps each of these in `require_context`, whose one free variable is the function.
        wrapper = getattr(cuda.api, name)
        if wrapper.__code__.co_freevars == ("fn",):
            yield wrapper.__closure__[0], "cell_contents", emulated

    class NeedsDriver(KernelRefused, cuda.CudaSupportError):
        pass

    def refuse() -> None:
        name = next((name for name in numba_calls() if not name.startswith("_")), "this call")
        reason = f"The emulator does not have `{name}`, which needs NVIDIA's driver. {ON_A_GPU}"
        raise NeedsDriver(reason, caller())

    yield devices.driver, "ensure_initialized", refuse


def _make(changes: list[Change]) -> None:
    for owner, name, value in changes:
        before = (
            vars(owner).get(name, _ABSENT) if hasattr(owner, "__dict__") else getattr(owner, name)
        )
        setattr(owner, name, value)
        if before is _ABSENT:
            _undo.callback(delattr, owner, name)
        else:
            _undo.callback(setattr, owner, name, before)


@contextmanager
def standing_in() -> Iterator[None]:
    global _open
    with lock:
        if not _open:
            _make([*_host_calls(), *_launches(), *(() if has_gpu() else _absent_card())])
        _open += 1
    try:
        yield
    finally:
        with lock:
            _open -= 1
            if not _open:
                _undo.close()
