"""Lays out an array's cells, leaving gaps where it is cropped."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod
from typing import TypeVar

from .frame import counted

Index = tuple[int, ...]
T = TypeVar("T")

GAP = '<span class="kp-gap">…</span>'

# The most indices drawn along an axis.
_LINE, _SIDE, _DEPTH = 128, 20, 3


def axis_limits(ndim: int) -> tuple[int, ...]:
    if ndim <= 2:
        return ((), (_LINE,), (_SIDE, _SIDE))[ndim]
    return (1,) * (ndim - 3) + (_DEPTH, _SIDE // 2, _SIDE)


def both_ends(items: Sequence[T], limit: int) -> list[T]:
    """At most `limit` items, from the two ends, which is where kernels go wrong."""
    if len(items) <= limit:
        return list(items)
    tail = limit // 2
    return [*items[: limit - tail], *items[len(items) - tail :]]


def with_gaps(numbers: Sequence[int]) -> Iterator[int | None]:
    """The ascending numbers, with None wherever some are skipped."""
    for place, number in enumerate(numbers):
        if place and number != numbers[place - 1] + 1:
            yield None
        yield number


def grid_html(axes: Sequence[Sequence[int]], cell: Callable[[Index], str]) -> str:
    """The cells at these indices of each axis. `cell` is called in row-major order.

    A 1-D array wraps like text. Any other has a row for each combination of leading indices.
    """
    if not axes:
        return f'<div class="kp-strip">{cell(())}</div>'
    columns = list(with_gaps(axes[-1]))
    if len(axes) == 1:
        cells = "".join(GAP if col is None else cell((col,)) for col in columns)
        return f'<div class="kp-strip">{cells}</div>'
    parts = ["<u></u>", *(f"<u>{'' if col is None else col}</u>" for col in columns)]
    for leading in product(*axes[:-2]):
        for row in with_gaps(axes[-2]):
            if row is None:
                parts.append('<span class="kp-gap kp-across">⋮</span>')
                continue
            parts.append(f"<u>{','.join(map(str, (*leading, row)))}</u>")
            parts += (GAP if col is None else cell((*leading, row, col)) for col in columns)
    template = f"grid-template-columns:repeat({len(columns) + 1},max-content)"
    return (
        f'<div class="kp-scroll"><div class="kp-grid" style="{template}">'
        f"{''.join(parts)}</div></div>"
    )


def shape_words(shape: Sequence[int]) -> str:
    if len(shape) > 1:
        return " × ".join(f"{side:,}" for side in shape)
    return counted(prod(shape), "cell")
