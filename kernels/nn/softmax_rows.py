"""Softmax in one kernel: the online form, with each row in its team's registers."""

import math
from functools import cache
from typing import Any

import numpy as np
from numba import float32, int32

from ..gpu.device import cuda
from ..gpu.hints import Array
from ..gpu.ptx import WIDEST_ACCESS, exp2, larger
from .rows import MOST_REGISTERS, WARP, Team, mover, plus, pooling, seating, team_for

LOG2_E = float32(math.log2(math.e))
MASKED = float32(-math.inf)
LOWEST = np.finfo(np.float32).min  # not -inf, which would leave inf - inf in a masked share


@cuda.jit(device=True, forceinline=True)
def exp(x: float) -> float:
    return exp2(x * LOG2_E)


@cache
def softmax_team(width: int, dtype: np.dtype) -> Team:
    items = WIDEST_ACCESS // dtype.itemsize
    if width % 4 == 0 or width < WARP:  # skewing would not pay
        items = math.gcd(width, items)
    share = 32 if items >= 4 else 6  # what the registers hold, or what keeps small loads close
    return team_for(width, dtype.itemsize, items, share, share)


@cache
def softmax_kernel(team: Team, dtype: np.dtype) -> Any:
    share, piece, in_pieces = team.share, team.size * team.share, team.in_pieces
    (read, write), (own_row, row_start, _) = mover(team, dtype), seating(team)
    team_max, team_sum = pooling(team, larger), pooling(team, plus)

    @cuda.jit(max_registers=MOST_REGISTERS, lto=False)
    def softmax_rows(x: Array, out: Array, width: int) -> None:
        """One thread finds the peak and the total of its share of a row, then writes that share."""
        by_warp = cuda.shared.array((2, WARP), float32)
        mine = cuda.local.array(share, float32)
        row = min(own_row(), x.shape[0] - 1)  # a spare team must still take part in the shuffles

        peak, total, first = LOWEST, float32(0), row_start(row, width)
        while True:
            read(mine, x, row, first, width, MASKED)
            old_peak = peak
            for i in range(share):
                peak = larger(peak, mine[i])
            total *= exp(old_peak - peak)
            for i in range(share):
                mine[i] = exp(mine[i] - peak)
                total += mine[i]
            if not in_pieces or first + piece >= width:
                break
            first = int32(first + piece)

        fade = exp(peak - team_max(peak, by_warp[0]))
        scale = fade / team_sum(total * fade, by_warp[1])

        # Backwards: the last piece is still in registers, and those before it may be in the cache.
        while own_row() < x.shape[0]:
            for i in range(share):
                mine[i] *= scale
            write(mine, out, row, first, width)
            if not in_pieces or first <= 0:
                break
            first = int32(first - piece)
            read(mine, x, row, first, width, MASKED)
            for i in range(share):
                mine[i] = exp(mine[i] - peak)

    return softmax_rows
