import pytest
from numba import types

from kernels.sparse.by_row import count_row_entries, fill_rows
from tests.assembly import CARDS, assemble

INDICES = types.int32[::1]


@pytest.mark.parametrize("cc", CARDS)
def test_assembles_count(cc):
    assert assemble(count_row_entries, (INDICES,) * 5, cc).spill_bytes == 0


@pytest.mark.parametrize("cc", CARDS)
@pytest.mark.parametrize("value", [types.float32, types.complex128, types.int8], ids=str)
def test_assembles_fill(value, cc):
    matrix = INDICES, INDICES, value[::1]
    assembly = assemble(fill_rows, (value, *matrix, value, *matrix, *matrix), cc)
    assert assembly.spill_bytes == 0
    assert (".f64" in assembly.ptx) == (value == types.complex128)
