"""What the notebooks teach with: listings, timing, plots, pictures, exercises and recordings."""

from importlib import import_module
from typing import Any

__all__ = [
    "EXERCISES",
    "Verdict",
    "grade",
    "listing",
    "pictures",
    "plots",
    "progress",
    "recorded",
    "show",
    "timing",
]

_HOMES = {
    "EXERCISES": ".exercises",
    "Verdict": ".grading",
    "grade": ".grading",
    "progress": ".grading",
    "listing": ".listings",
    "recorded": ".recording",
}


def __getattr__(name: str) -> Any:
    # Imported on first use: grading needs no Matplotlib, and plotting no exercises.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    if name in __all__:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
