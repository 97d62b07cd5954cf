"""Times softmax, layer norm and attention beside PyTorch's, through the public functions."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import torch
from torch.nn import functional

from ... import nn
from ...gpu.device import compute_capability
from ..progress_bar import track
from .racing import Row, Run, race

WIDTHS = (128, 256, 768, 1024, 4096, 4097, 12_288, 32_768, 50_257, 131_072)
NUMBERS = 2**27
TOKENS, MODEL_WIDTH = 4096, 8192  # heads times head size
CHECKED = 2  # rows or heads, at each end
FLOAT16_ERROR = 3e-3  # the softmax of a wide row is too small for all of float16's digits


def _ends(tensor: Any) -> Any:
    return torch.cat([tensor[:CHECKED], tensor[-CHECKED:]]).double()


def _error(exact: Any, result: Any) -> float:
    return float((_ends(result.flatten(0, -exact.ndim)) - exact).norm() / exact.norm())


def _row_races(title: str, theirs: Callable[..., Any], ours: Callable[..., Any]) -> Iterator[Row]:
    for dtype, width in track(list(product(("float32", "float16"), WIDTHS)), title):
        random = partial(torch.randn, device="cuda", dtype=getattr(torch, dtype))
        x, weight, bias = random(NUMBERS // width, width), random(width), random(width)
        error_of = partial(_error, theirs(_ends(x), weight.double(), bias.double()))
        runs: dict[str, Run] = {
            "PyTorch": partial(theirs, x, weight, bias),
            title: partial(ours, x, weight, bias),
        }
        size = f"{dtype}, width {width:,}"
        (copy,) = race({"copy": x.clone}, size, partial(_error, _ends(x)))
        for row in race(runs, size, error_of, largest_error=FLOAT16_ERROR):
            yield {
                **row,
                "group": dtype,
                "column": width,
                "of_copy": copy["median"] / row["median"],
            }
    torch.cuda.empty_cache()


def softmax_rows() -> Iterator[Row]:
    return _row_races("softmax", lambda x, *_: torch.softmax(x, -1), lambda x, *_: nn.softmax(x))


def layer_norm_rows() -> Iterator[Row]:
    def theirs(x: Any, weight: Any, bias: Any) -> Any:
        return functional.layer_norm(x, weight.shape, weight, bias)

    return _row_races("layer_norm", theirs, nn.layer_norm)


def flash_attention(*arrays: Any, is_causal: bool) -> Any:
    """Called directly: choosing it with `sdpa_kernel` would add Python's time to its own."""
    return torch.ops.aten._scaled_dot_product_flash_attention(*arrays, is_causal=is_causal)[0]


def attention_rows() -> Iterator[Row]:
    if compute_capability() < (8, 0):  # FlashAttention-2 does not run on a T4
        return
    default = functional.scaled_dot_product_attention
    for size, causal in track(list(product((64, 96, 128), (False, True))), "attention"):
        shape = 1, MODEL_WIDTH // size, TOKENS, size
        q, k, v = (torch.randn(shape, device="cuda", dtype=torch.float16) for _ in "qkv")
        arrays = q, k, v
        exact = default(*(_ends(each[0]) for each in arrays), is_causal=causal)
        runs: dict[str, Run] = {
            "FlashAttention-2": partial(flash_attention, *arrays, is_causal=causal),
            "PyTorch's default": partial(default, *arrays, is_causal=causal),
            "attention": partial(nn.attention, *arrays, causal=causal),
        }
        case = f"head size {size}" + ", causal" * causal
        flops = 4 * shape[1] * TOKENS**2 * size // (2 if causal else 1)
        for row in race(runs, case, partial(_error, exact), 2, FLOAT16_ERROR):
            yield {**row, "flops": flops}
    torch.cuda.empty_cache()
