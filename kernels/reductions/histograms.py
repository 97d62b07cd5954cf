"""Counts how often each value occurs, with counters of each block's own where they fit."""

import numbers
from typing import Any

import numpy as np
from numba import int32, int64, uint32, uint64

from ..gpu.arrays import Memory, is_packed, reshaped
from ..gpu.calls import call
from ..gpu.cards import card_of
from ..gpu.device import cuda
from ..gpu.hints import Array
from ..gpu.ptx import load4
from .collectives import WARP

THREADS = 1024
MOST_COUNTERS = 12_288  # as int32, the 48 KiB that every card gives a block
BYTE_VALUES = 256
BYTE_COUNTERS = BYTE_VALUES * WARP
QUAD_BYTES = 16
BATCH = 4  # loads that a thread has under way at once


@cuda.jit(device=True, forceinline=True)
def clear(counters: Array) -> None:
    for i in range(cuda.threadIdx.x, counters.size, THREADS):
        counters[i] = 0


@cuda.jit(device=True, forceinline=True)
def hand_in(counters: Array, copies: int, bins: int, counts: Array) -> None:
    """Each thread adds up a bin's copies, from one of its own so that lanes use different banks."""
    for value in range(cuda.threadIdx.x, bins, THREADS):
        total = 0
        for copy in range(copies):
            total += counters[uint32(value * copies + ((copy + value) & (copies - 1)))]
        if total:
            cuda.atomic.add(counts, value, total)


@cuda.jit(device=True, forceinline=True)
def count_byte(counters: Array, bits: int) -> None:
    cuda.atomic.add(counters, uint32((bits & 255) * WARP + cuda.threadIdx.x % WARP), 1)


@cuda.jit(launch_bounds=THREADS)  # so that the compiler leaves registers for a whole block
def count_bytes(values: Any, bins: int, counts: Array) -> None:
    """Each thread reads 16 bytes at a time, and counts in its lane's own column of counters."""
    counters = cuda.shared.array(BYTE_COUNTERS, int32)
    i = cuda.grid(1)
    clear(counters)
    cuda.syncthreads()  # the counters are zero before anyone counts
    whole = values.size // QUAD_BYTES * QUAD_BYTES
    words = values[:whole].view(uint32)
    for at in range(4 * i, words.size, 4 * cuda.gridsize(1)):
        a, b, c, d = load4(words, at)
        for shift in range(0, 32, 8):
            count_byte(counters, a >> shift)
            count_byte(counters, b >> shift)
            count_byte(counters, c >> shift)
            count_byte(counters, d >> shift)
    if whole + i < values.size:
        count_byte(counters, values[whole + i])
    cuda.syncthreads()  # everyone has counted before the counters are read
    hand_in(counters, WARP, bins, counts)


@cuda.jit(launch_bounds=THREADS)
def count_in_shared(values: Any, bins: int, copies: int, counts: Array) -> None:
    """Each thread counts many values, in one of the block's `copies` (a power of two) of a bin."""
    counters, batch = cuda.shared.array(0, int32), cuda.local.array(BATCH, uint64)
    copy, step = uint32(cuda.laneid & (copies - 1)), cuda.gridsize(1)
    clear(counters)
    cuda.syncthreads()  # the counters are zero before anyone counts
    for first in range(cuda.grid(1), values.size, BATCH * step):
        for k in range(BATCH):
            i = first + k * step
            batch[k] = uint64(values.flat[i]) if i < values.size else uint64(bins)
        for k in range(BATCH):
            if batch[k] < uint64(bins):  # a negative value has become a huge one
                cuda.atomic.add(counters, uint32(uint32(batch[k]) * uint32(copies) + copy), 1)
    cuda.syncthreads()  # everyone has counted before the counters are read
    hand_in(counters, copies, bins, counts)


@cuda.jit(launch_bounds=THREADS)
def count_in_global(values: Any, counts: Array) -> None:
    """Each thread counts many values, with one atomic for each run of equal ones that it meets."""
    last, run = uint64(0), int64(0)
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        value = uint64(values.flat[i])
        if value < uint64(counts.size):
            if run and value != last:
                cuda.atomic.add(counts, last, run)
                run = 0
            last, run = value, run + 1
    if run:
        cuda.atomic.add(counts, last, run)


def _count(memory: Memory, values: Any, bins: int) -> Any:
    kind = values.dtype.kind
    if kind not in "iub":
        raise ValueError(f"values must be integers, not {values.dtype}")
    counts = memory.zeros((bins,), np.int64)
    if not (bins and values.size):
        return counts
    if isinstance(values, np.ndarray):
        values = memory.put(values.ravel("K"))
    if packed := is_packed(values):
        values = reshaped(values, (values.size,), values.dtype)

    card = card_of(memory.device)
    resident = card.multiprocessors * (card.threads // THREADS)
    blocks = min(-(-values.size // (QUAD_BYTES * THREADS)), resident)
    bins = min(bins, 2 if kind == "b" else np.iinfo(values.dtype).max + 1)  # the rest stay 0
    if packed and values.dtype.itemsize == 1 and kind != "b":
        memory.launch(count_bytes, blocks, THREADS, values, bins, counts)
    elif bins <= MOST_COUNTERS:
        copies = min(WARP, 1 << (MOST_COUNTERS // bins).bit_length() - 1)
        arguments = values, bins, copies, counts
        memory.launch(count_in_shared, blocks, THREADS, *arguments, shared_bytes=4 * bins * copies)
    else:
        memory.launch(count_in_global, blocks, THREADS, values, counts)
    return counts


def histogram(values: Any, bins: int) -> Any:
    """Count each of ``range(bins)``, as ``np.bincount(values.ravel(), minlength=bins)``.

    Values outside that range are not counted.

    Args:
        values: A NumPy, Numba, CuPy or PyTorch array of integers or booleans, of any shape and
            strides.
        bins: How many counts to return.

    Returns:
        The int64 counts, in the same kind of array.

    Raises:
        ValueError: The values are not integers, or `bins` is not a whole number from 0 up.
    """
    if isinstance(bins, bool) or not isinstance(bins, numbers.Integral) or bins < 0:
        raise ValueError(f"bins must be a whole number, 0 or more, not {bins!r}")
    return call(_count, (values,), int(bins))
