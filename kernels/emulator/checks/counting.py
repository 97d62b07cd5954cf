"""The counters: accesses, sectors, bank conflicts, divergent branches and arithmetic."""

from functools import lru_cache

import numpy as np

from ..counters import Counters
from ..events import WARP, Access, Barrier, Batch, Location, Observer

SECTOR_BYTES = 32
BANKS, BANK_BYTES = 32, 4
IDLE = -1


def _first_of_each(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row sorted, and where a value other than IDLE first appears in it."""
    rows = np.sort(rows, axis=1)
    first = rows != IDLE
    first[:, 1:] &= rows[:, 1:] != rows[:, :-1]
    return rows, first


def count_sectors(addresses: np.ndarray, width: int) -> int:
    """`addresses` has a row of 32 per warp request, with IDLE for lanes that take no part."""
    sectors = addresses // SECTOR_BYTES
    if SECTOR_BYTES % width:
        ends = [*range(SECTOR_BYTES, width, SECTOR_BYTES), width - 1]
        more = [np.where(addresses < 0, IDLE, (addresses + end) // SECTOR_BYTES) for end in ends]
        sectors = np.hstack([sectors, *more])
    return int(np.count_nonzero(_first_of_each(sectors)[1]))


def _extra_passes(units: np.ndarray, banks: int) -> int:
    """Each row is served together. A bank delivers one unit per pass, to all who ask for it."""
    units, first = _first_of_each(units)
    slots = (np.arange(len(units))[:, None] * banks + units % banks)[first]
    passes = np.bincount(slots, minlength=len(units) * banks).reshape(-1, banks).max(axis=1)
    return int(passes.sum() - np.count_nonzero(passes))


def count_bank_conflicts(addresses: np.ndarray, width: int, is_read: bool) -> int:
    """Passes beyond the least that these requests could take. `addresses` is as for sectors."""
    if width not in (8, 16):
        return _extra_passes(addresses // BANK_BYTES, BANKS)
    # Wide accesses are served 128 bytes at a time: by half warps or by quarter warps. Twice as
    # many lanes read together if neighbours, or next neighbours, always want the same address.
    units, together = addresses // width, BANKS * BANK_BYTES // width
    paired = np.zeros(len(units), bool)
    for distance in (1, 2) if is_read else ():
        partner = units[:, np.arange(WARP) ^ distance]
        paired |= ((units == partner) | (units == IDLE) | (partner == IDLE)).all(axis=1)
    groups = units[paired].reshape(-1, 2 * together), units[~paired].reshape(-1, together)
    return sum(_extra_passes(group, together) for group in groups if len(group))


@lru_cache(maxsize=256)
def _remembered_conflicts(pattern: bytes, width: int, is_read: bool) -> int:
    return count_bank_conflicts(np.frombuffer(pattern, np.int64).reshape(-1, WARP), width, is_read)


def _runs(ascending: np.ndarray) -> int:
    return 1 + int(np.count_nonzero(ascending[1:] != ascending[:-1]))


class Counting(Observer):
    spaces = ("global", "shared")

    def __init__(self, counters: Counters) -> None:
        self._tally = counters.tally

    def begin_batch(self, batch: Batch) -> None:
        self._batch = batch
        self._whole_warps = batch.launch.threads_per_block % WARP == 0

    def _by_warp(self, lanes: np.ndarray, addresses: np.ndarray) -> np.ndarray:
        batch = self._batch
        if self._whole_warps and len(lanes) == batch.size:
            return addresses.reshape(-1, WARP)
        warps = batch.warp[lanes]
        row = np.cumsum(np.diff(warps, prepend=warps[0]) != 0)
        rows = np.full((row[-1] + 1, WARP), IDLE)
        rows[row, batch.lane_in_warp[lanes]] = addresses
        return rows

    def access(self, access: Access) -> None:
        if access.stage == "landed":
            return
        allocation, operation, lanes = access.array.allocation, access.operation, access.lanes
        tally = self._tally(access.location)
        tally[f"{allocation.space}_{operation}s"] += len(lanes)
        if allocation.space == "global" and operation == "atomic":
            return
        addresses = self._by_warp(lanes, np.add(access.offsets, allocation.base, dtype=np.int64))
        if allocation.space == "shared":
            tally["shared_requests"] += len(addresses)
            tally["bank_conflicts"] += self._conflicts(addresses, access)
            return
        sectors = count_sectors(addresses, access.width)
        tally[f"global_{operation}_bytes"] += len(lanes) * access.width
        for name, number in (("requests", len(addresses)), ("sectors", sectors)):
            tally[name] += number
            tally[f"global_{operation}_{name}"] += number

    def _conflicts(self, addresses: np.ndarray, access: Access) -> int:
        batch, is_read = self._batch, access.operation == "read"
        if len(access.lanes) == batch.size:
            # Blocks usually share one pattern, and a loop only moves it along.
            blocks = addresses.reshape(batch.blocks, -1)
            if (blocks == blocks[0]).all():
                pattern = (blocks[0] - max(blocks[0].min(), 0) // 16 * 16).tobytes()
                return batch.blocks * _remembered_conflicts(pattern, access.width, is_read)
        return count_bank_conflicts(addresses, access.width, is_read)

    def barrier(self, barrier: Barrier) -> None:
        self._tally(barrier.location)["barriers"] += _runs(self._batch.block[barrier.lanes])

    def branch(self, location: Location, lanes: np.ndarray, taken: np.ndarray) -> None:
        warps = self._batch.warp[lanes]
        splits = (taken[1:] != taken[:-1]) & (warps[1:] == warps[:-1])
        if splits.any():
            self._tally(location)["divergent_branches"] += _runs(warps[1:][splits])

    def flops(self, location: Location, lanes: np.ndarray, dtype: np.dtype, each: int) -> None:
        tally = self._tally(location)
        tally["flops"] += len(lanes) * each
        if dtype.char in "dD":
            tally["float64_flops"] += len(lanes) * each
