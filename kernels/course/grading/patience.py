"""Stops a reader's host code that never ends. The emulator does the same for kernels."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

MAX_LINES = 200_000
# Lines that launch kernels are slow, so there is a clock too. It starts late, to leave out
# imports, and counts processor time, so that a busy machine does not change a verdict.
CLOCK_STARTS_AT_LINE = 200
MAX_PROCESSOR_SECONDS = 2.0
MAX_SECONDS = 30.0  # for a loop that sleeps


class OutOfPatience(BaseException):
    """Not an `Exception`, so that the answer's own `except Exception` lets it through."""


class _Tracer:
    def __init__(self, is_readers: Callable[[FrameType], bool]) -> None:
        self.is_readers = is_readers
        self.lines = 0
        self.processor_deadline = float("inf")
        self.deadline = time.monotonic() + MAX_SECONDS

    def on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        return self.on_line if self.is_readers(frame) else None

    def on_line(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "line":
            self.lines += 1
            if self.lines == CLOCK_STARTS_AT_LINE:
                self.processor_deadline = time.thread_time() + MAX_PROCESSOR_SECONDS
            late = time.thread_time() > self.processor_deadline or time.monotonic() > self.deadline
            if late or self.lines > MAX_LINES:
                sys.setprofile(self.resume)
                raise OutOfPatience
        return self.on_line

    def resume(self, frame: FrameType, event: str, arg: Any) -> None:
        # Python drops a tracer that raises. If a bare `except` swallows that, start again.
        if self.is_readers(frame):
            sys.settrace(self.on_call)
            frame.f_trace = self.on_line


@contextmanager
def patience(is_readers: Callable[[FrameType], bool]) -> Iterator[None]:
    """Raise `OutOfPatience` inside the reader's frames once they have run for too long."""
    tracer, profiler = sys.gettrace(), sys.getprofile()
    ours = _Tracer(is_readers)
    sys.settrace(ours.on_call)
    try:
        yield
    finally:
        if sys.getprofile() == ours.resume:
            sys.setprofile(profiler)
        sys.settrace(tracer)
