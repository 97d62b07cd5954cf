"""Streams and events that are made in a watch beside a GPU. Without one, the real are pretended."""

from unittest.mock import MagicMock

import numpy as np
import pytest
from numba import cuda

from kernels.emulator import cuda as emulated
from kernels.emulator import watch
from kernels.emulator.runtime.doubles import doubled
from kernels.emulator.standing_in import has_gpu


@cuda.jit
def add_one(values):
    values[cuda.grid(1)] += 1


def make(name):
    return getattr(cuda, name)() if has_gpu() else doubled(MagicMock, getattr(emulated, name))()


@pytest.mark.parametrize("ordered", [False, True])
def test_in_the_watch_they_are_checked(ordered):
    with watch() as report:
        first, second, done = make("stream"), make("stream"), make("event")
        values = cuda.to_device(np.zeros(4))
        add_one[1, 4, first](values)
        done.record(first)
        if ordered:
            done.wait(second)
        add_one[1, 4, second](values)
        second.synchronize()
    assert report.kinds == (set() if ordered else {"missing-sync"})


def test_afterwards_only_the_real_one_is_asked():
    real = MagicMock()
    record, elapsed_time = real.record, real.elapsed_time
    with watch():
        event = doubled(lambda: real, emulated.event)()
        event.record()
        event.synchronize()
        assert event.elapsed_time(event) == 0
    assert record.call_count == 1 and event.elapsed_time(event) is elapsed_time.return_value


@pytest.mark.gpu
def test_they_serve_real_launches_afterwards():
    with watch():
        stream, start, end, called = cuda.stream(), cuda.event(), cuda.event(), []
        start.record(stream)
        stream.add_callback(lambda *given: called.append(given), 7)
    values = cuda.to_device(np.zeros(4), stream)
    add_one[1, 4, stream](values)
    end.record(stream)
    end.synchronize()
    assert cuda.event_elapsed_time(start, end) > 0 and called == [(stream, 0, 7)]
    assert (values.copy_to_host(stream=cuda.default_stream()) == 1).all()
