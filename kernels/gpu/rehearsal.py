"""Works out a function's launches once for each shape, and from then on only fills in addresses.

A small product takes the card a few microseconds, and Python longer than that to describe it.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..emulator.runtime.watching import watching
from .arrays import ALIGNMENT, Memory, address
from .device import ON_GPU
from .launch import Dimensions, Prepared
from .view import View


class Stage(Memory):
    """Hands out arrays with no memory under them, and keeps the launches instead of making them."""

    def __init__(self) -> None:
        super().__init__()
        self.arrays: list[View] = []
        self.zeroed: list[View] = []
        self.launches: list[Prepared] = []

    def empty(self, shape: Any, dtype: Any) -> View:
        self.arrays.append(View(ALIGNMENT * len(self.arrays), shape, np.dtype(dtype), None))
        return self.arrays[-1]

    def zeros(self, shape: Any, dtype: Any) -> View:
        self.zeroed.append(self.empty(shape, dtype))
        return self.zeroed[-1]

    def launch(
        self, kernel: Any, grid: Dimensions, block: Dimensions, *args: Any, shared_bytes: int = 0
    ) -> None:
        stand_ins = [array.address for array in self.arrays]
        self.launches.append(Prepared(kernel, grid, block, args, stand_ins, shared_bytes))

    def play(self, addresses: list[int], stream: int) -> bool:
        """Make the launches, given an address for each array handed out. False if one failed."""
        handle = ctypes.c_void_p(stream)
        for launch in self.launches:  # noqa: SIM110, as a generator would cost half a microsecond
            if not launch(addresses, handle):
                return False
        return True


class Rehearsal:
    """`work(*arrays, memory)`, for packed arrays of these shapes on the current device.

    The work may only allocate, and launch on whole arrays. Doing it twice must do no harm.
    """

    def __init__(self, work: Callable[..., None], shapes: Sequence[Any], dtype: Any) -> None:
        self.work, self.shapes, self.dtype = work, shapes, dtype
        self.stage: Stage | None = None

    def _rehearse(self) -> Stage:
        stage = Stage()
        self.work(*[stage.empty(shape, self.dtype) for shape in self.shapes], stage)
        del stage.arrays[: len(self.shapes)]  # what is left is scratch
        self.stage = stage
        return stage

    def __call__(self, *args: Any) -> None:
        *arrays, memory = args
        if ON_GPU and not watching():
            stage = self.stage or self._rehearse()
            for scratch in stage.arrays:
                arrays.append(memory.empty(scratch.shape, scratch.dtype))
            if stage.play([*map(address, arrays)], memory.stream):
                memory.hold_others_back()
                return
        self.work(*args)  # which also explains a failure
