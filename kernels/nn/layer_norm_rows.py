"""Layer norm in one kernel, with each row in its team's registers."""

import math
from functools import cache
from typing import Any

import numpy as np
from numba import float32, int32, uint32

from ..gpu.device import cuda
from ..gpu.hints import Array
from ..gpu.ptx import WIDEST_ACCESS
from .chunks import loader
from .rows import MOST_REGISTERS, WARP, Team, mover, plus, pooling, seating, team_for

Moments = tuple[Any, Any, Any]  # a count, a mean, and the sum of squared distances from that mean


@cuda.jit(device=True, forceinline=True)
def divide(x: float, count: float) -> float:
    """Within two units in the last place, in two instructions. The exact way takes about ten."""
    return cuda.libdevice.fast_fdividef(x, count)


@cuda.jit(device=True, forceinline=True)
def merge(old: Moments, new: Moments) -> Moments:
    """The moments of two sets of numbers together. Nothing large is ever subtracted."""
    count, gap = old[0] + new[0], new[1] - old[1]
    step = gap * divide(new[0], count)
    return count, old[1] + step, old[2] + new[2] + gap * step * old[0]


@cuda.jit(device=True, forceinline=True)
def median(a: float, b: float, c: float) -> float:
    return max(min(a, b), min(max(a, b), c))


@cache
def layer_norm_team(width: int, dtype: np.dtype) -> Team:
    """Never skewed: the weights would then be out of step with the chunks."""
    items = math.gcd(width, WIDEST_ACCESS // dtype.itemsize)
    share = {8: 32, 4: 24}.get(items, 16)  # the weights and biases need registers too
    return team_for(width, dtype.itemsize, items, share, piece_share=16)


@cache
def layer_norm_kernel(team: Team, dtypes: tuple[np.dtype, ...]) -> Any:
    """`dtypes` are those of the rows, the weight and the bias."""
    slots, items, share, in_pieces = team.slots, team.items, team.share, team.in_pieces
    piece = team.size * share
    load_weight, load_bias = (loader(items, each) for each in dtypes[1:])
    (read_plain, write), (own_row, _, column) = mover(team, dtypes[0]), seating(team)
    team_sum = pooling(team, plus)

    @cuda.jit(device=True, forceinline=True)
    def read(mine: Array, x: Array, row: int, first: int, width: int, origin: float) -> None:
        read_plain(mine, x, row, first, width, origin)
        for i in range(share):
            mine[i] -= origin

    @cuda.jit(device=True, forceinline=True)
    def moments_of(mine: Array, first: int, width: int) -> Moments:
        count = total = squares = float32(0)
        for slot in range(slots):
            count += float32(items if column(first, slot) < width else 0)
            for j in range(items):
                total += mine[slot * items + j]
        mean = divide(total, max(count, float32(1)))
        for slot in range(slots):
            if column(first, slot) < width:
                for j in range(items):
                    gap = mine[slot * items + j] - mean
                    squares += gap * gap
        return count, mean, squares

    @cuda.jit(max_registers=MOST_REGISTERS, lto=False)
    def layer_norm_rows(
        x: Array, weight: Array, bias: Array, out: Array, width: int, eps: float
    ) -> None:
        """One thread finds the moments of its share of a row, then writes that share."""
        by_warp = cuda.shared.array((2, WARP), float32)
        mine = cuda.local.array(share, float32)
        row = min(own_row(), x.shape[0] - 1)  # a spare team must still take part in the shuffles
        # Measured from a typical number, a large mean costs no digits. A median is no outlier.
        origin = median(float32(x[row, 0]), float32(x[row, width >> 1]), float32(x[row, -1]))

        first = int32(0)
        read(mine, x, row, first, width, origin)
        own = moments_of(mine, first, width)
        while in_pieces and first + piece < width:
            first = int32(first + piece)
            read(mine, x, row, first, width, origin)
            own = merge(own, moments_of(mine, first, width))

        mean = divide(team_sum(own[0] * own[1], by_warp[0]), float32(width))
        squares = team_sum(own[2] + own[0] * (own[1] - mean) * (own[1] - mean), by_warp[1])
        scale = cuda.libdevice.rsqrtf(divide(squares, float32(width)) + eps)
        shift = -mean * scale

        # Backwards: the last piece is still in registers, and those before it may be in the cache.
        while own_row() < x.shape[0]:
            for slot in range(slots):
                col, at = uint32(min(column(first, slot), int32(width - items))), slot * items
                weights, biases = load_weight(weight, (0, col)), load_bias(bias, (0, col))
                for j in range(items):
                    unit = mine[at + j] * scale + shift
                    mine[at + j] = unit * float32(weights[j]) + float32(biases[j])
            write(mine, out, row, first, width)  # apart, since no load may pass a store
            if not in_pieces or first == 0:
                break
            first = int32(first - piece)
            read(mine, x, row, first, width, origin)

    return layer_norm_rows
