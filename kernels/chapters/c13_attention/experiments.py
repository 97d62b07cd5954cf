"""The measurements of the chapter on attention. Every result is checked before it is timed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ... import nn
from ...course.bench.racing import Row, Run, free_bytes, race
from ...course.progress_bar import track
from ...gpu.arrays import host_array, memory_for
from ...gpu.cards import current_card
from ...gpu.device import compute_capability, cuda
from ...nn.attending import attend_by
from ...nn.flash.plans import LONG_MMA, plans_for
from . import one_thread, one_warp, three_kernels

HEADS, SIZE, TOKENS = 32, 64, 4096
LENGTHS = (256, 512, 1024, 2048, 4096, 8192, 16_384)
LONGEST_MATRIX = 8192
CHECKED_QUERIES = 200
LARGEST_ERROR = 2e-3
OURS, FLASH, DEFAULT = "nn.attention", "FlashAttention-2", "PyTorch's default"
UNFUSED = "three PyTorch calls"


def _inputs(length: int) -> list[np.ndarray]:
    rng = np.random.default_rng(length)
    shape = 1, HEADS, length, SIZE
    return [rng.standard_normal(shape, np.float32).astype(np.float16) for _ in "qkv"]


def _error(arrays: list[np.ndarray], result: Any, causal: bool = False) -> float:
    """The relative error against float64, for queries from all along the last head."""
    q, k, v = (array[0, -1].astype(np.float64) for array in arrays)
    rows = np.linspace(0, len(q) - 1, CHECKED_QUERIES).astype(int)
    scores = q[rows] @ k.T / np.sqrt(SIZE)
    if causal:
        scores[np.arange(len(k)) > rows[:, None]] = -np.inf
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    exact = weights @ v / weights.sum(axis=1, keepdims=True)
    found = host_array(result).reshape(HEADS, -1, SIZE)[-1, rows]
    return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))


def _race(runs: dict[str, Run], arrays: list[np.ndarray], causal: bool = False) -> list[Row]:
    error_of = partial(_error, arrays, causal=causal)
    return race(runs, arrays[0].shape[2], error_of, largest_error=LARGEST_ERROR)


def _into(out: Any, launch: Callable[..., None], arrays: list[Any], *scratch: Any) -> Any:
    launch(*arrays, out, *scratch)
    return out


def time_kernels() -> list[Row]:
    """The chapter's four ways. The first three read float32, and get their arrays ready made."""
    import cupy

    rows = []
    for length in track([length for length in LENGTHS if length <= TOKENS]):
        arrays = _inputs(length)
        wide = [cuda.to_device(array[0].astype(np.float32)) for array in arrays]
        blank = partial(cuda.device_array, wide[0].shape, np.float32)
        runs: dict[str, Run] = {}
        if 4 * HEADS * length**2 < free_bytes() / 2:
            scores = cuda.device_array((HEADS, length, length), np.float32)
            runs["three kernels"] = partial(_into, blank(), three_kernels.launch, wide, scores)
        runs["a thread a query"] = partial(_into, blank(), one_thread.launch, wide)
        runs["a warp for 16"] = partial(_into, blank(), one_warp.launch, wide)
        runs[OURS] = partial(nn.attention, *map(cupy.asarray, arrays))
        rows += _race(runs, arrays)
    return rows


def time_plans() -> list[Row]:
    """Each plan that the card can follow, and the first with only its instruction changed."""
    import cupy

    arrays = _inputs(TOKENS)
    q, k, v = map(cupy.asarray, arrays)
    first, *later = plans_for(current_card(), SIZE)
    plans = [first, replace(first, instruction=LONG_MMA), *later] if later else [first]
    runs: dict[str, Run] = {
        f"{plan.instruction}, {plan.queries} queries by {plan.keys} keys": partial(
            attend_by, plan, memory_for(q), q, k, v, False
        )
        for plan in plans
    }
    return _race(runs, arrays)


def time_masks() -> list[Row]:
    """A causal mask, between no mask and no mask over half as many keys."""
    import cupy

    q, k, v = _inputs(2 * TOKENS)
    rows = []
    for label, arrays, causal in (
        ("no mask", [q, k, v], False),
        ("causal", [q, k, v], True),
        ("no mask, half of the keys", [q, k[:, :, :TOKENS].copy(), v[:, :, :TOKENS].copy()], False),
    ):
        queries, keys, values = map(cupy.asarray, arrays)
        rows += _race({label: partial(nn.attention, queries, keys, values, causal)}, arrays, causal)
    return rows


def unfused(q: Any, k: Any, v: Any) -> Any:
    return ((q * q.shape[-1] ** -0.5) @ k.mT).softmax(-1) @ v


def _peak_bytes(run: Run) -> int:
    """The most that one call holds of PyTorch's pool, its result included."""
    import torch

    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    run()
    return torch.cuda.max_memory_allocated() - before


def _against_pytorch(length: int, causal: bool) -> list[Row]:
    import torch

    from ...course.bench.layers import flash_attention

    arrays = _inputs(length)
    q, k, v = (torch.from_numpy(array).cuda() for array in arrays)
    default = partial(torch.nn.functional.scaled_dot_product_attention, q, k, v, is_causal=causal)
    runs: dict[str, Run] = {DEFAULT: default, OURS: partial(nn.attention, q, k, v, causal)}
    if compute_capability() >= (8, 0):  # FlashAttention-2 does not run on a T4
        runs[FLASH] = partial(flash_attention, q, k, v, is_causal=causal)
    room = torch.cuda.mem_get_info()[0] / 2
    if not causal and length <= LONGEST_MATRIX and 2 * 2 * HEADS * length**2 < room:
        runs[UNFUSED] = partial(unfused, q, k, v)
    rows = [
        {**row, "causal": causal, "bytes": _peak_bytes(runs[row["label"]])}
        for row in _race(runs, arrays, causal)
    ]
    torch.cuda.empty_cache()
    return rows


def against_pytorch() -> list[Row]:
    """Time, memory and error at each length with no mask, and at two with a causal mask."""
    cases = [*((length, False) for length in LENGTHS), (TOKENS, True), (LENGTHS[-1], True)]
    return [row for case in track(cases) for row in _against_pytorch(*case)]
