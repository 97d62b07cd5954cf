import numpy as np
import pytest
from numba import float64

from kernels import cuda
from tests.mutation import CAUGHT, DIFFERENT, SAME, assert_mutations_caught, outcomes


@cuda.jit(device=True)
def fetch(src, i):
    return 0.0 if i >= src.size else src[i]


@cuda.jit
def reverse(src, out):
    tile = cuda.shared.array(64, float64)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    tile[t] = fetch(src, i)
    cuda.syncthreads()
    cuda.syncwarp()
    if not 0 <= i < out.size:
        return
    out[i] += tile[63 - t] * (1 if t < 5 else -1)


def run():
    src, out = np.arange(100.0), np.zeros(100)
    reverse[2, 64](src, out)
    assert out[0] == 63


def test_outcomes():
    assert outcomes(run) == {
        "reverse: cuda.syncthreads()": CAUGHT,
        "reverse: cuda.syncwarp()": SAME,
        "reverse: 0 <= i": SAME,
        "reverse: i < out.size": CAUGHT,
        "reverse: t < 5": DIFFERENT,
        "fetch: i >= src.size": CAUGHT,
    }


@cuda.jit
def smooth(src, out):
    i = min(cuda.grid(1), 99)
    out[i] = src[min(i + 1, src.size - 1)] + min(src[i], 2.0)


def test_clamps_are_guards():
    assert outcomes(lambda: smooth[1, 5](np.arange(5.0), np.zeros(5))) == {
        "smooth: min(cuda.grid(1), 99)": SAME,
        "smooth: min(i + 1, src.size - 1)": CAUGHT,
        "smooth: min(src[i], 2.0)": DIFFERENT,
    }


def test_survivors_must_be_listed_and_nothing_else_may_be():
    redundant = {"reverse: cuda.syncwarp()": "follows a barrier", "reverse: 0 <= i": "always true"}
    sign = {"reverse: t < 5": "picks the sign"}
    assert_mutations_caught(run, redundant=redundant, not_guards=sign)
    with pytest.raises(AssertionError, match="t < 5"):
        assert_mutations_caught(run, redundant=redundant | sign)
    with pytest.raises(AssertionError, match="no such removal"):
        assert_mutations_caught(run, redundant=redundant | {"gone": "stale"}, not_guards=sign)
