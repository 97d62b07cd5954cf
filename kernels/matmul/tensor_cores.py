"""float32 accuracy from three float16 products: packs the inputs, then picks a kernel."""

from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from ..arrays import Memory
from ..device import ON_GPU, compute_capability
from . import tensor_warpgroups, tensor_warps
from .tensor_pack import B_FRAGMENTS, B_SQUARES, STEP_WORDS, TILE, pack

PACK_WARPS = 16


@dataclass(frozen=True)
class Plan:
    """A product kernel, the strips of A and of B that one block covers, and how B is packed."""

    kernel: Any
    a_strips: int
    b_strips: int
    warps: int
    b_order: int

    def blocks(self, m: int, n: int) -> int:
        return -(-m // (self.a_strips * TILE)) * -(-n // (self.b_strips * TILE))


BY_WARPGROUPS = Plan(
    tensor_warpgroups.multiply_by_warpgroups,
    tensor_warpgroups.A_STRIPS,
    tensor_warpgroups.B_STRIPS,
    tensor_warpgroups.WARPS,
    B_SQUARES,
)


@cache
def by_warps(rows: int, cols: int, short: bool) -> Plan:
    """Each warp covers `rows` by `cols` strips. `short` means m16n8k8, all that a T4 has."""
    kernel = tensor_warps.warp_kernel(rows, cols, short)
    return Plan(kernel, 2 * rows, 2 * cols, tensor_warps.WARPS, B_FRAGMENTS)


@cache
def compiles_wgmma() -> bool:
    """Whether Numba compiles for sm_90a, as `wgmma` needs. Older releases compile for sm_90."""
    installed = next(iter(metadata.distributions(name="numba-cuda")), None)
    return installed is not None and [*map(int, installed.version.split(".")[:2])] >= [0, 30]


def choose_plan(m: int, n: int, cc: tuple[int, int]) -> Plan:
    """The largest blocks that are still numerous enough to fill a card."""
    if cc < (7, 5):
        raise RuntimeError(
            "The tensor_cores method needs compute capability 7.5 (a T4 or an RTX 20) or later, "
            f"and this card has {cc[0]}.{cc[1]}. Use method='pipelined'."
        )
    if cc == (9, 0) and BY_WARPGROUPS.blocks(m, n) >= 48 and (compiles_wgmma() or not ON_GPU):
        return BY_WARPGROUPS
    large = by_warps(2, 4, cc < (8, 0))
    return large if large.blocks(m, n) >= 128 else by_warps(1, 2, cc < (8, 0))


def multiply_tensor_cores(a: Any, b: Any, c: Any, memory: Memory, plan: Plan | None = None) -> None:
    (m, k), n = a.shape, b.shape[1]
    plan = plan or choose_plan(m, n, compute_capability())
    strips, steps = -(-m // TILE) + -(-n // TILE), -(-k // (2 * TILE))
    packed = memory.empty((strips, steps * STEP_WORDS), np.float32)
    undo = memory.empty((strips, TILE), np.float32)
    memory.launch(pack, strips, 32 * min(2 * steps, PACK_WARPS), a, b, packed, undo, plan.b_order)
    memory.launch(plan.kernel, plan.blocks(m, n), 32 * plan.warps, packed, undo, c)
