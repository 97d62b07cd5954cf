import pytest
from numba import float32, int64, types

from kernels.matmul.managed import Matrix, matmul_flat
from tests.assembly import CARDS, assemble


@pytest.mark.parametrize("cc", CARDS)
def test_assembles_without_float64(cc):
    matrix = types.NamedTuple((int64, int64, float32[::1]), Matrix)
    assembly = assemble(matmul_flat, (matrix,) * 3, cc)
    assert assembly.spill_bytes == 0
    assert ".f64" not in assembly.ptx
