"""Progress in a terminal or a notebook, where it leaves one output however many steps it had."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from html import escape
from typing import TypeVar

from tqdm import tqdm

from . import show

Step = TypeVar("Step")

_line: ContextVar[Callable[[str], None] | None] = ContextVar("line", default=None)


@contextmanager
def status_line(kind: str) -> Iterator[Callable[[str], None]]:
    """A line that bars inside the block draw on. Yields a function that sets its last words."""
    if not show.in_notebook():
        yield print
        return
    replace = show.replaceable(show.small_print("Running…"), kind)
    token = _line.set(replace)
    try:
        yield lambda words: replace(show.small_print(words))
    except BaseException:
        replace(show.small_print("Stopped."))
        raise
    finally:
        _line.reset(token)


def track(steps: Sequence[Step], title: str = "Timing") -> Iterator[Step]:
    """Yield each step, showing how many are done."""
    if not show.in_notebook():
        yield from tqdm(steps, desc=title, leave=False)
        return
    replace = _line.get() or show.replaceable("", "progress")
    for done, step in enumerate(steps):
        bar = f'<progress value="{done}" max="{len(steps)}"></progress>'
        replace(f"{bar} {escape(title)}: {escape(str(step))}")
        yield step
    replace("")
