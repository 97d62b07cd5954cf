"""Softmax in Triton, for a packed float32 matrix. Importing this needs Triton."""

from typing import Any

import triton
import triton.language as tl


@triton.jit
def softmax_row(x, out, width, PADDED: tl.constexpr):
    """One program, which is a whole block, holds one row."""
    start, cols = tl.program_id(0).to(tl.int64) * width, tl.arange(0, PADDED)
    values = tl.load(x + start + cols, mask=cols < width, other=-float("inf"))
    weights = tl.exp(values - tl.max(values, 0))
    tl.store(out + start + cols, weights / tl.sum(weights, 0), mask=cols < width)


def softmax(x: Any) -> Any:
    (rows, width), out = x.shape, x.new_empty(x.shape)
    padded = triton.next_power_of_2(width)
    warps = min(max(padded // 512, 1), 32)  # 16 values for a thread, where a block allows
    softmax_row[(rows,)](x, out, width, padded, num_warps=warps)
    return out
