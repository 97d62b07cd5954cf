"""Streams and events, with the methods of Numba's."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

from numba.cuda.cudadrv.driver import CudaAPIError

from ..model.findings import explain
from ..model.timeline import Operation, caller
from ..model.times import EmulatedTime
from .scheduling import DEFAULT, HOST, Queue, Work, drain, enqueue, host_waits
from .watching import publish

INVALID_HANDLE = 400

# Handles 0 to 2 are CUDA's three spellings of the default stream.
_handles = count(3)
_streams: "WeakValueDictionary[int, Stream]" = WeakValueDictionary()


class Stream:
    """A queue of work that runs in order."""

    def __init__(self, queue: Queue | None = None) -> None:
        self.queue = queue or Queue()
        self.handle = 0 if queue is DEFAULT else next(_handles)
        self.answer_to(self.handle)

    def answer_to(self, handle: int) -> None:
        """Be what `external_stream` gives for this handle."""
        _streams[handle] = self

    def __int__(self) -> int:
        return self.handle

    def __repr__(self) -> str:
        return f"<CUDA stream {self.handle}>" if self.handle else "<Default CUDA stream>"

    def synchronize(self) -> None:
        drain(self.queue, "stream")

    @contextmanager
    def auto_synchronize(self) -> Iterator["Stream"]:
        yield self
        self.synchronize()

    def add_callback(self, callback: Callable[["Stream", int, Any], None], arg: Any = None) -> None:
        self.synchronize()
        callback(self, 0, arg)

    def async_done(self) -> "asyncio.Future[Stream]":
        future = asyncio.get_running_loop().create_future()
        self.add_callback(lambda stream, status, arg: future.set_result(stream))
        return future


DEFAULT_STREAM = Stream(DEFAULT)


def external_stream(ptr: int) -> Stream:
    if not isinstance(ptr, int):
        raise TypeError("ptr for external stream must be an int")
    return _streams.get(ptr, DEFAULT_STREAM)


def emulated_for(thing: Any) -> Any:
    """The double of a real stream or event that has one, or else the thing itself."""
    return getattr(thing, "emulated", thing)


def queue_of(stream: Any) -> Queue:
    """A real stream with no double counts as the default one, which is ordered with everything."""
    if isinstance(stream := emulated_for(stream), Stream):
        return stream.queue
    if stream is None or (isinstance(stream, int) and stream == 0):
        return DEFAULT
    if hasattr(stream, "synchronize"):
        return DEFAULT
    raise TypeError(
        f"A stream must be 0 or come from cuda.stream(), not {stream!r}. A launch is written "
        "kernel[blocks, threads, stream, shared_bytes]."
    )


class Event:
    """A marker in a stream."""

    def __init__(self, timing: bool = True) -> None:
        self._timing = timing
        self._recorded: list[Work] = []
        self._seconds = 0.0

    def record(self, stream: Any = 0) -> None:
        self._recorded = [enqueue(queue_of(stream), Operation("record", "event", ""))]
        self._seconds = time.perf_counter()

    def wait(self, stream: Any = 0) -> None:
        enqueue(queue_of(stream), Operation("wait", "event", ""), waits_for=self._recorded)

    def synchronize(self) -> None:
        host_waits("event", self._recorded)

    def query(self) -> bool:
        """Always true, so a polling loop ends. The host then knows that the work is done."""
        self.synchronize()
        return True

    def elapsed_time(self, evtend: "Event") -> float:
        """Milliseconds that the emulator took, which say nothing about a GPU."""
        if not all(event._timing and event._recorded for event in (self, evtend)):
            message = "CUDA_ERROR_INVALID_HANDLE: both events must be recorded, with timing=True"
            raise CudaAPIError(INVALID_HANDLE, message)
        for work in self._recorded + evtend._recorded:
            if not work.precedes(HOST):
                publish(
                    explain(
                        "missing-sync",
                        True,
                        (caller(), work.location),
                        summary="The host asks for an event's time while it is still queued.",
                        why="An event gets its time only when the GPU reaches it. Until then "
                        "this call fails with CUDA_ERROR_NOT_READY.",
                        fix="Call `synchronize()` on the later event first.",
                    )
                )
                break
        return EmulatedTime((evtend._seconds - self._seconds) * 1000)
