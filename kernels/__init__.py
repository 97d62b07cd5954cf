"""The kernels, emulator and teaching tools of the GPU course."""

from importlib import import_module
from typing import Any

__all__ = ["KernelFault", "check", "cuda"]
__version__ = "1.0.0"

# The setup cell and `doctor` read this to tell us from PyPI's unrelated `kernels`.
DISTRIBUTION = "numba-gpu-course"

_HOMES = {"cuda": ".device", "check": ".emulator", "KernelFault": ".emulator"}
_PACKAGES = ("ascend", "course", "emulator", "matmul", "packed", "reductions", "sparse")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `doctor` still starts when Numba is broken.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    if name in _PACKAGES:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES, *_PACKAGES])
