import numpy as np
import pytest

from kernels.emulator import watch
from kernels.matmul import multiply, pipelined
from kernels.matmul.pipelined import LARGE, MEDIUM, SMALL, choose_tiling


@pytest.fixture(params=[LARGE, MEDIUM, SMALL], ids=["large", "medium", "small"])
def tiling(request, monkeypatch):
    monkeypatch.setattr(pipelined, "choose_tiling", lambda rows, cols: request.param)
    return request.param


def test_every_tiling_is_right_for_any_shape(tiling):
    rng = np.random.default_rng(0)
    for m, k, n in [(1, 1, 1), (tiling.height + 3, 2 * tiling.depth + 1, tiling.width + 5)]:
        a, b = rng.standard_normal((m, k), np.float32), rng.standard_normal((k, n), np.float32)
        np.testing.assert_allclose(multiply(a, b), a.astype(float) @ b, atol=1e-4)


def test_the_checker_finds_nothing_in_any_tiling(tiling):
    rng = np.random.default_rng(1)
    with watch() as report:
        multiply(rng.random((5, 3 * tiling.depth), np.float32), rng.random((3 * tiling.depth, 8)))
    assert report.counters["barriers"] and not report.findings


def test_larger_products_get_larger_tiles():
    assert choose_tiling(64, 64) is SMALL
    assert choose_tiling(8192, 8192) is LARGE


def test_a_thin_product_gets_tiles_that_it_can_fill():
    assert choose_tiling(3, 10_000_000) is SMALL
    assert choose_tiling(10_000_000, 3) is SMALL
