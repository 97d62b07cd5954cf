import pytest
from numba import int16, int64, uint8

from kernels.reductions.histograms import count_bytes, count_in_global, count_in_shared
from tests.assembly import CARDS, assemble


@pytest.mark.parametrize("cc", CARDS)
@pytest.mark.parametrize(
    ("kernel", "inputs"),
    [
        (count_bytes, (uint8[::1], int64)),
        (count_in_shared, (int16[:, :, :], int64, int64)),
        (count_in_global, (int64[::1],)),
    ],
)
def test_assembles_the_histograms(kernel, inputs, cc):
    built = assemble(kernel, (*inputs, int64[::1]), cc)
    assert built.stack_bytes == 0
    assert built.registers <= 64  # or a block of 1,024 could not start
    assert ("ld.global.v4" in built.ptx) == (kernel is count_bytes)
