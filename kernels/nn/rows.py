"""How a team of threads shares a row: who reads which columns, and how they pool what they find.

Each thread keeps its share in registers. A row too wide for that is taken in pieces.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import int32, uint32, uint64

from ..gpu.device import cuda
from ..gpu.hints import Array
from ..reductions.collectives import ALL_LANES, WARP
from .chunks import STORES, loader

FEWEST_BYTES = 32  # for a thread to load, or too few are under way at once
LARGEST_TEAM, SMALLEST_BLOCK = 1024, 128
MOST_REGISTERS = 64  # for a thread, so that a multiprocessor holds at least 1,024


@dataclass(frozen=True)
class Team:
    """`size` threads, each holding `slots` chunks of `items` numbers that lie side by side.

    A chunk starts on a multiple of its own size in memory. Where the rows do not, the team is
    `skewed`: its first chunk starts before the row, and the chunks at both ends are cut short.
    """

    size: int
    slots: int
    items: int
    in_pieces: bool
    skewed: bool

    @property
    def threads(self) -> int:
        """In a block, which small teams share."""
        return self.size if self.size > WARP else SMALLEST_BLOCK

    @property
    def share(self) -> int:
        return self.slots * self.items


def _power_of_two(least: float) -> int:
    return 1 << (math.ceil(least) - 1).bit_length()


def team_for(width: int, itemsize: int, items: int, share: int, piece_share: int) -> Team:
    """A team whose threads hold at most `share` numbers, or `piece_share` if it needs pieces."""
    skewed = width % items > 0
    chunks = math.ceil((width + skewed * (items - 1)) / items)
    for_narrow_rows = min(_power_of_two(width * itemsize / FEWEST_BYTES), SMALLEST_BLOCK)
    size, pieces = max(_power_of_two(chunks / (share // items)), for_narrow_rows), 1
    if size > LARGEST_TEAM:
        size, pieces = LARGEST_TEAM, math.ceil(chunks / (LARGEST_TEAM * piece_share // items))
    return Team(size, math.ceil(chunks / (size * pieces)), items, pieces > 1, skewed)


def seating(team: Team) -> tuple[Any, Any, Any]:
    """Device functions for this thread's row, its first piece's column, and a chunk's column."""
    size, items, threads, skewed = team.size, team.items, team.threads, team.skewed

    @cuda.jit(device=True, forceinline=True)
    def own_row() -> int:
        return cuda.blockIdx.x * (threads // size) + uint32(cuda.threadIdx.x) // size

    @cuda.jit(device=True, forceinline=True)
    def row_start(row: int, width: int) -> int:
        return int32(-(row * width & items - 1) if skewed else 0)

    @cuda.jit(device=True, forceinline=True)
    def column(first: int, slot: int) -> int:
        return int32(first + items * (uint32(cuda.threadIdx.x) % size + slot * size))

    return own_row, row_start, column


def mover(team: Team, dtype: np.dtype) -> tuple[Any, Any]:
    """The device functions that fill `mine` from a piece of a row, and that write it to one."""
    slots, items, skewed = team.slots, team.items, team.skewed
    load, store, (_, row_start, column) = loader(items, dtype), STORES[items], seating(team)

    # Compared unsigned, a column before the row is a huge one.

    @cuda.jit(device=True, forceinline=True)
    def read(mine: Array, x: Array, row: int, first: int, width: int, padding: float) -> None:
        first_whole, last_whole = uint32(row_start(row, width) & items - 1), uint32(width - items)
        for slot in range(slots):
            # Always a load: a branch would make each wait for the one before.
            at = uint32(column(first, slot))
            chunk = load(x, (row, at if at <= last_whole else first_whole))
            for j in range(items):
                mine[slot * items + j] = chunk[j]
        for slot in range(slots):
            col = column(first, slot)
            if uint32(col) > last_whole:
                for j in range(items):
                    mine[slot * items + j] = padding
                    if skewed and uint64(col + j) < uint64(width):
                        mine[slot * items + j] = x[row, uint64(col + j)]

    @cuda.jit(device=True, forceinline=True)
    def write(mine: Array, out: Array, row: int, first: int, width: int) -> None:
        for slot in range(slots):
            col = column(first, slot)
            if uint32(col) <= uint32(width - items):
                store(out, (row, uint32(col)), mine, slot * items)
            if skewed and uint32(col) > uint32(width - items):
                for j in range(items):
                    if uint64(col + j) < uint64(width):
                        out[row, uint64(col + j)] = mine[slot * items + j]

    return read, write


@cuda.jit(device=True, forceinline=True)
def plus(x: float, y: float) -> float:
    return x + y


def pooling(team: Team, combine: Any) -> Any:
    """The device function that combines a value from each of the team, and gives it to all."""
    lane_steps = min(team.size, WARP).bit_length() - 1
    warps = team.size // WARP
    warp_steps = warps.bit_length() - 1

    @cuda.jit(device=True, forceinline=True)
    def pool(value: float, by_warp: Array) -> float:
        """`by_warp` is shared memory, a cell for each warp, and serves one call."""
        for step in range(lane_steps):
            value = combine(value, cuda.shfl_xor_sync(ALL_LANES, value, 1 << step))
        if warps > 1:
            if cuda.laneid == 0:
                by_warp[uint32(cuda.threadIdx.x) // WARP] = value
            cuda.syncthreads()  # every warp's value is written before any is read
            value = by_warp[uint32(cuda.laneid) % warps]
            for step in range(warp_steps):
                value = combine(value, cuda.shfl_xor_sync(ALL_LANES, value, 1 << step))
        return value

    return pool
