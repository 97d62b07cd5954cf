import numpy as np
import pytest

from kernels import primer

SIZES = (1, 7, 8, 61, 1031)


@pytest.mark.parametrize("n", SIZES)
def test_add(n):
    a, b = np.random.default_rng(n).standard_normal((2, n), np.float32)
    out = np.zeros_like(a)
    primer.add[-(-n // 32), 32](a, b, out)
    np.testing.assert_array_equal(out, a + b)


@pytest.mark.parametrize(("rows", "cols"), [(1, 1), (5, 7), (19, 3)])
def test_invert(rows, cols):
    image = np.random.default_rng(rows).integers(0, 256, (rows, cols), np.uint8)
    out = np.zeros_like(image)
    primer.invert[(-(-cols // 4), -(-rows // 3)), (4, 3)](image, out)
    np.testing.assert_array_equal(out, ~image)


@pytest.mark.parametrize("n", SIZES)
def test_reverse_blocks(n):
    a = np.random.default_rng(n).standard_normal(n, np.float32)
    stretches = [a[start : start + primer.BLOCK] for start in range(0, n, primer.BLOCK)]
    out = np.zeros_like(a)
    primer.reverse_blocks[len(stretches), primer.BLOCK](a, out)
    np.testing.assert_array_equal(out, np.concatenate([part[::-1] for part in stretches]))


@pytest.mark.parametrize("n", SIZES)
def test_count_positive(n):
    a = np.random.default_rng(n).integers(-3, 4, n).astype(np.float32)
    count = np.zeros(1, np.int32)
    primer.count_positive[-(-n // 32), 32](a, count)
    assert count[0] == (a > 0).sum()
