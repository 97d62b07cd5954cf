"""Pictures of what a kernel did on the emulator.

Put the picture where the kernel's name would go in a launch::

    pictures.accesses(add)[3, 8](a, b, out)

The kernel runs on the CPU, even beside a GPU, and its arguments are left as they were. A bug is
drawn, not raised. Each picture is self-contained HTML.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...emulator import Report, watch
from .. import show
from .access_map import accesses_html
from .cells import wrong_cells_html
from .frame import figure
from .races import race_html
from .streams import operations_html
from .tracing import Call, NotLaunched
from .warp_requests import Choice, banks_html, sectors_html

__all__ = ["accesses", "banks", "race", "sectors", "timeline", "wrong_cells"]


class _Picture:
    """Takes a launch configuration and then arguments, as a kernel does."""

    def __init__(self, kernel: Any, draw: Callable[[Call], str]) -> None:
        self._kernel, self._draw = kernel, draw

    def __getitem__(self, configuration: Any) -> Callable[..., None]:
        def launch(*args: Any) -> None:
            try:
                markup = self._draw(Call(self._kernel, configuration, args))
            except NotLaunched as reason:
                markup = figure("refused", "The kernel did not run", str(reason))
            show.html(markup, "picture")

        return launch

    def __call__(self, *args: Any) -> None:
        raise TypeError("a picture needs a grid and a block: picture(kernel)[grid, block](*args)")

    def __repr__(self) -> str:
        return "<a picture waiting for its launch: add [grid, block](*args)>"


def accesses(kernel: Any, arrays: Sequence[str] | None = None) -> Any:
    """Draw which thread and block touched which cell.

    The reader can pick a thread, a block or a cell, and step from barrier to barrier. Cells that
    are out of bounds or never written are marked. Large launches are cropped, with a note.

    Args:
        kernel: Any ``@cuda.jit`` kernel.
        arrays: The names, in the kernel, of the arrays to draw. By default all but local arrays.

    Returns:
        Something to launch, as ``[grid, block](*args)``.
    """
    names = [arrays] if isinstance(arrays, str) else arrays
    return _Picture(kernel, lambda call: accesses_html(call, names))


def sectors(
    kernel: Any,
    array: str,
    *,
    access: str | None = None,
    request: int = 0,
    warp: int = 0,
    block: int = 0,
) -> Any:
    """Draw one warp's request over the 32-byte sectors of global memory.

    Args:
        kernel: Any ``@cuda.jit`` kernel.
        array: The array's name in the kernel.
        access: ``"read"``, ``"write"`` or ``"atomic"``, to count only those requests.
        request: Which of the warp's requests to that array, counted from 0.
        warp: The warp's number in its block.
        block: The block's number in the grid, with x varying fastest.

    Returns:
        Something to launch, as ``[grid, block](*args)``. It raises ``ValueError`` if there is no
        such request.
    """
    choice = Choice(array, access, request, warp, block)
    return _Picture(kernel, lambda call: sectors_html(call, choice))


def banks(
    kernel: Any,
    array: str,
    *,
    access: str | None = None,
    request: int = 0,
    warp: int = 0,
    block: int = 0,
) -> Any:
    """Draw one warp's request over the 32 banks of shared memory.

    The arguments and the result are those of :func:`sectors`.
    """
    choice = Choice(array, access, request, warp, block)
    return _Picture(kernel, lambda call: banks_html(call, choice))


def race(kernel: Any, which: int = 0) -> Any:
    """Draw a race as two threads' accesses against the barriers, or say that there is none.

    Args:
        kernel: Any ``@cuda.jit`` kernel.
        which: The race to draw, counted from 0 in the checker's order.

    Returns:
        Something to launch, as ``[grid, block](*args)``.
    """
    return _Picture(kernel, lambda call: race_html(call, which))


@contextmanager
def timeline() -> Iterator[Report]:
    """Draw the copies, launches and waits of a ``with`` block, when it ends.

    Make the arrays and streams with ``kernels.emulator.cuda``: a real GPU's cannot be watched.

    Yields:
        The report of everything in the block, as from ``kernels.emulator.watch``.
    """
    with watch() as report:
        yield report
    show.html(operations_html(report.timeline), "picture")


def wrong_cells(expected: Any, actual: Any, name: str = "out") -> None:
    """Draw the cells of an array that differ from the right answer.

    Args:
        expected: The right answer.
        actual: The array to judge. Floats are compared as by ``numpy.isclose``.
        name: What to call it.
    """
    show.html(wrong_cells_html(expected, actual, name), "picture")
