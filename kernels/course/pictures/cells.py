"""The cells of a result that differ from the right answer."""

from html import escape
from typing import Any

import numpy as np

from .frame import counted, described, figure, legend, subscript
from .grids import Index, axis_limits, grid_html, shape_words

_EXAMPLES = 3


def _window(size: int, centre: int, limit: int) -> range:
    start = max(0, min(centre - limit // 2, size - limit))
    return range(start, min(size, start + limit))


def _differing(expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
    if "f" in (kinds := expected.dtype.kind + actual.dtype.kind) or "c" in kinds:
        return ~np.isclose(actual, expected, equal_nan=True)
    return actual != expected


def wrong_cells_html(expected: Any, actual: Any, name: str = "out", wrong: Any = None) -> str:
    """A map of the wrong cells, cropped round the first. `wrong` overrides the comparison."""
    expected, actual = np.asarray(expected), np.asarray(actual)
    title = f"Wrong cells of {name}"
    if expected.shape != actual.shape:
        words = f"{name} has shape {actual.shape}, and should have shape {expected.shape}."
        return figure("cells", title, words)
    wrong = np.asarray(_differing(expected, actual) if wrong is None else wrong, bool)
    if wrong.shape != expected.shape:
        raise ValueError(f"wrong has shape {wrong.shape}, but the arrays have {expected.shape}")
    if not wrong.any():
        return figure("cells", title, f"None: every cell of {name} is right.")

    places = np.flatnonzero(wrong)
    examples = [tuple(map(int, np.unravel_index(at, wrong.shape))) for at in places[:_EXAMPLES]]
    axes = list(map(_window, wrong.shape, examples[0], axis_limits(wrong.ndim)))
    key = {"kp-right": "right", "kp-error": "wrong"}

    def mistake(index: Index) -> str:
        return f"{subscript(name, index)} is {actual[index]!s} and should be {expected[index]!s}"

    def cell(index: Index) -> str:
        classes, mark, tip = "kp-right", "", ""
        if wrong[index]:
            classes, mark, tip = "kp-error", "✕", f' title="{escape(mistake(index))}"'
            if actual.dtype.kind in "fc" and np.isnan(actual[index]):
                classes, mark = "kp-error kp-unwritten", "?"
                key[classes] = "NaN: perhaps never written"
        label = f' data-i="{index[0]}"' if len(index) == 1 else ""
        return f'<i class="kp-box {classes}"{label}{tip}>{mark}</i>'

    verb = "is" if len(places) == 1 else "are"
    summary = f"{len(places):,} of {counted(wrong.size, 'cell')} {verb} wrong."
    drawing = described(grid_html(axes, cell), f"{summary} {mistake(examples[0])}.")
    notes = [f"{mistake(index)}." for index in examples]
    if tuple(map(len, axes)) != wrong.shape:
        notes.append(f"Cropped round the first wrong cell: {name} is {shape_words(wrong.shape)}.")
    return figure("cells", title, summary, drawing + legend(key), notes=notes, styles=["grids"])
