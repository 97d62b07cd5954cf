"""Runs any Numba CUDA kernel on the CPU, and says what is wrong with it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from numba import config as _config

if _config.ENABLE_CUDASIM:
    raise RuntimeError(
        "NUMBA_ENABLE_CUDASIM is set, which replaces Numba's compiler with its simulator. "
        "The emulator needs that compiler, and no GPU. Unset the variable and restart Python."
    )

if TYPE_CHECKING:
    from .budget import limits
    from .checking import check, watch
    from .errors import KernelRefused, LimitExceeded
    from .look_alike import cuda
    from .report import Finding, KernelFault, Report
    from .twins import twin

__all__ = [
    "Finding",
    "KernelFault",
    "KernelRefused",
    "LimitExceeded",
    "Report",
    "check",
    "cuda",
    "limits",
    "twin",
    "watch",
]

_HOMES = {
    "Finding": ".report",
    "KernelFault": ".report",
    "KernelRefused": ".errors",
    "LimitExceeded": ".errors",
    "Report": ".report",
    "check": ".checking",
    "cuda": ".look_alike",
    "limits": ".budget",
    "twin": ".twins",
    "watch": ".checking",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a program on a GPU pays nothing for declaring a twin.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
