import pytest
from numba import float32, uint32

from kernels.stencils.strips import strip_for, strip_kernel
from tests.assembly import CARDS, assemble


@pytest.mark.parametrize("cc", CARDS)
@pytest.mark.parametrize("sides", [(9, 9), (15, 31), (17, 3), (31, 31)])
def test_assembles_the_strips_with_every_total_in_a_register(sides, cc):
    kernel, matrix = strip_kernel(*sides, strip_for(sides[0], cc)), float32[:, ::1]
    assert assemble(kernel, (matrix, matrix, uint32, matrix), cc).stack_bytes == 0
