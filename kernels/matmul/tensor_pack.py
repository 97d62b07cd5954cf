"""Scales, splits and reorders both inputs into the fragments that tensor cores read.

A *strip* is 16 rows of A or 16 columns of B, and a *tile* is 16 values of k in a strip. `packed`
has one row for each strip, A's first. In it each tile is 128 high words and then 128 low words.
"""

import math

from numba import float32, int32, uint32

from ..device import cuda
from ..hints import Array
from ..ptx import split_halves, store4
from .tensor_first import Four

TILE = 16
LOW = 128  # where a tile's low words begin
TILE_WORDS = 2 * LOW
STEP_WORDS = 2 * TILE_WORDS  # the products take two tiles at a time

TOP_EXPONENT = 15  # each line is scaled to just under 2**15; float16 ends at 65,504
NO_EXPONENT = -149  # lower than that of any float32


@cuda.jit(device=True, forceinline=True)
def entry(lines: Array, line: int, k: int) -> float:
    inside = line < lines.shape[0] and k < lines.shape[1]
    return lines[uint32(line), uint32(k)] if inside else float32(0)


@cuda.jit(device=True, forceinline=True)
def lane_entries(lines: Array, line: int, k: int) -> Four:
    """The four entries of one line of a tile that belong to one lane."""
    return (
        entry(lines, line, k),
        entry(lines, line, k + 1),
        entry(lines, line, k + 8),
        entry(lines, line, k + 9),
    )


@cuda.jit(device=True, forceinline=True)
def largest(so_far: float, x: Four) -> float:
    return max(so_far, abs(x[0]), abs(x[1]), abs(x[2]), abs(x[3]))


@cuda.jit(device=True, forceinline=True)
def scale_and_split(x: Four, root: float) -> Four:
    high, low = split_halves(x[0] * root * root, x[1] * root * root)
    far_high, far_low = split_halves(x[2] * root * root, x[3] * root * root)
    return high, far_high, low, far_low


@cuda.jit(device=True, forceinline=True)
def scale_root(exponent: int) -> float:
    """The power of two whose square takes 2**exponent to 2**14 or 2**15.

    The scale itself can be too large for a float32. Its square root never is.
    """
    return math.ldexp(float32(1), int32((TOP_EXPONENT - exponent) >> 1))


@cuda.jit(device=True, forceinline=True)
def pack_strip(lines: Array, first: int, words: Array, undo: Array, order: int) -> None:
    exponents = cuda.shared.array(TILE, int32)
    thread = cuda.threadIdx.x
    warp, lane, warps = thread >> 5, thread & 31, cuda.blockDim.x >> 5
    line, k = lane >> 2, 2 * (lane & 3)
    tiles = words.size // TILE_WORDS
    if thread < TILE:
        exponents[thread] = NO_EXPONENT
    cuda.syncthreads()  # the exponents have their starting value

    upper = lower = float32(0)
    for tile in range(warp, tiles, warps):
        upper = largest(upper, lane_entries(lines, first + line, tile * TILE + k))
        lower = largest(lower, lane_entries(lines, first + line + 8, tile * TILE + k))
    if upper > 0:
        cuda.atomic.max(exponents, line, math.frexp(upper)[1])
    if lower > 0:
        cuda.atomic.max(exponents, line + 8, math.frexp(lower)[1])
    cuda.syncthreads()  # every warp's share of the strip is counted

    if thread < TILE:
        undo[thread] = float32(1) / scale_root(exponents[thread])
    upper_root, lower_root = scale_root(exponents[line]), scale_root(exponents[line + 8])
    # Backwards, because the tiles read last are still in the cache.
    for tile in range(tiles - 1 - warp, -1, -warps):
        x = scale_and_split(lane_entries(lines, first + line, tile * TILE + k), upper_root)
        y = scale_and_split(lane_entries(lines, first + line + 8, tile * TILE + k), lower_root)
        store_fragment(words, tile * TILE_WORDS, lane, x[0], x[1], y[0], y[1], order)
        store_fragment(words, tile * TILE_WORDS + LOW, lane, x[2], x[3], y[2], y[3], order)


A_FRAGMENTS, B_FRAGMENTS, B_SQUARES = range(3)


@cuda.jit(device=True, forceinline=True)
def store_fragment(
    words: Array, at: int, lane: int, x0: float, x1: float, y0: float, y1: float, order: int
) -> None:
    if order == A_FRAGMENTS:
        store4(words, at + 4 * lane, (x0, y0, x1, y1))
    elif order == B_FRAGMENTS:
        store4(words, at + 4 * lane, (x0, x1, y0, y1))
    else:
        to = uint32(at + lane)
        words[to], words[to + 32], words[to + 64], words[to + 96] = x0, x1, y0, y1


@cuda.jit(max_registers=64)
def pack(a: Array, b: Array, packed: Array, undo: Array, b_order: int) -> None:
    """One block packs one strip, and notes the power of two that scaled each of its lines."""
    strip, a_strips = cuda.blockIdx.x, (a.shape[0] + TILE - 1) // TILE
    if strip < a_strips:
        pack_strip(a, strip * TILE, packed[strip], undo[strip], A_FRAGMENTS)
    else:
        pack_strip(b.T, (strip - a_strips) * TILE, packed[strip], undo[strip], b_order)
