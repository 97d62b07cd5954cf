"""Stops a reader's host code that never ends. The emulator does the same for kernels."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

MAX_LINES = 100_000
# Lines that launch kernels are slow, so there is a clock too. It starts late, to leave out
# imports, and counts processor time, so that a busy machine does not change a verdict.
CLOCK_STARTS_AT_LINE = 200
MAX_PROCESSOR_SECONDS = 2.0
MAX_SECONDS = 30.0  # for a loop that sleeps


class OutOfPatience(BaseException):
    """Not an `Exception`, so that the answer's own `except Exception` lets it through."""

    def __init__(self, tracer: "_Tracer", frame: FrameType) -> None:
        self._tracer, self._frame = tracer, frame

    def __del__(self) -> None:
        # Python drops a tracer that raises. If a bare `except` swallowed this, start again.
        if self._tracer.active:
            sys.settrace(self._tracer.on_call)
            self._frame.f_trace = self._tracer.on_step


class _Tracer:
    def __init__(self, is_readers: Callable[[FrameType], bool]) -> None:
        self.is_readers = is_readers
        self.active = True
        self.lines = 0
        self.last_instruction = -1
        self.processor_deadline = float("inf")
        self.deadline = time.monotonic() + MAX_SECONDS

    def on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        if not self.is_readers(frame):
            return None
        # In Python 3.11 `while True: pass` is one instruction, and starts no new line.
        frame.f_trace_opcodes = sys.version_info < (3, 12)
        return self.on_step

    def on_step(self, frame: FrameType, event: str, arg: Any) -> Any:
        repeats = event == "opcode" and frame.f_lasti == self.last_instruction
        if event == "opcode":
            self.last_instruction = frame.f_lasti
        if (event == "line" or repeats) and self._is_one_too_many():
            raise OutOfPatience(self, frame)
        return self.on_step

    def _is_one_too_many(self) -> bool:
        self.lines += 1
        if self.lines == CLOCK_STARTS_AT_LINE:
            self.processor_deadline = time.thread_time() + MAX_PROCESSOR_SECONDS
        late = time.thread_time() > self.processor_deadline or time.monotonic() > self.deadline
        return late or self.lines > MAX_LINES


@contextmanager
def patience(is_readers: Callable[[FrameType], bool]) -> Iterator[None]:
    """Raise `OutOfPatience` inside the reader's frames once they have run for too long."""
    theirs, ours = sys.gettrace(), _Tracer(is_readers)
    sys.settrace(ours.on_call)
    try:
        yield
    finally:
        ours.active = False
        sys.settrace(theirs)
