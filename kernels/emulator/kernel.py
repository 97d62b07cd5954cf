"""`cuda.jit` for the emulator."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import cuda as real
from numba import types
from numba.core import sigutils
from numba.cuda.dispatcher import CUDADispatcher

from .launching import Configuration, launch


class Launchable:
    """Numba's ways of writing a launch, for anything that has a `configure`."""

    configure: Callable[..., Callable[..., Any]]

    def __getitem__(self, configuration: Any) -> Callable[..., Any]:
        if not isinstance(configuration, tuple) or len(configuration) not in (2, 3, 4):
            raise ValueError(
                "must specify at least the griddim and blockdim: kernel[blocks, threads](...)"
            )
        return self.configure(*configuration)

    def forall(
        self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0
    ) -> Callable[..., Any]:
        if ntasks < 0:
            raise ValueError(f"Can't create ForAll with negative task count: {ntasks}")
        if ntasks == 0:
            return lambda *args: None
        threads = tpb or 256
        return self.configure(-(-ntasks // threads), threads, stream, sharedmem)


class Kernel(Launchable, CUDADispatcher):
    """A real dispatcher, so that Numba can compile calls to it, whose launches are emulated."""

    declared_signatures: tuple[Any, ...] = ()
    _can_compile: bool

    def configure(self, *configuration: Any, **named: Any) -> Callable[..., None]:
        return partial(launch, self, Configuration.parse(*configuration, **named))

    def specialize(self, *args: Any) -> "Kernel":
        return self

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Declared signatures need a compiler, so they wait until a caller is compiled.
        if self.declared_signatures and self._can_compile:
            for signature in self.declared_signatures:
                self.compile_device(*sigutils.normalize_signature(signature))
            self._can_compile = False
        return super().get_call_template(args, kws)


def jit(func_or_sig: Any = None, device: bool = False, **options: Any) -> Any:
    """Like `numba.cuda.jit`, but always lazy. A kernel that is already decorated is accepted."""
    if isinstance(func_or_sig, CUDADispatcher):
        return _emulated(func_or_sig)
    if func_or_sig is None or isinstance(func_or_sig, list):
        return partial(_decorate, tuple(func_or_sig or ()), device, options)
    if isinstance(func_or_sig, str | tuple) or hasattr(func_or_sig, "return_type"):
        return partial(_decorate, (func_or_sig,), device, options)
    return _decorate((), device, options, func_or_sig)


def _emulated(dispatcher: Any) -> Kernel:
    """The emulated counterpart of a dispatcher, which keeps it for the next time."""
    if isinstance(dispatcher, Kernel):
        return dispatcher
    if "_emulated" not in vars(dispatcher):
        kernel = Kernel(dispatcher.py_func, targetoptions=dispatcher.targetoptions)
        if not dispatcher._can_compile:
            kernel.declared_signatures = tuple(types.void(*args) for args in dispatcher.overloads)
        dispatcher._emulated = kernel
    return dispatcher._emulated


def _decorate(
    signatures: tuple[Any, ...], device: bool, options: dict[str, Any], function: Any
) -> Kernel:
    for signature in signatures:
        result = sigutils.normalize_signature(signature)[1]
        if result and not device and result != types.void:
            raise TypeError("CUDA kernel must have void return type.")
    # Numba checks the options and fills in its defaults. Nothing is compiled, so nothing is cached.
    lazy = real.jit(function, device=device, **{**options, "cache": False})
    kernel = Kernel(function, targetoptions=lazy.targetoptions)
    kernel.declared_signatures = signatures
    return kernel
