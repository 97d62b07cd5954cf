import pytest
from numba import int32, int64, uint8, uint32

from kernels.packed import linked, original, subtract
from tests.assembly import CARDS, assemble

WORDS, QUADS, PAIRS = uint32[::1], uint32[:, ::1], int32[:, ::1]


@pytest.mark.parametrize("cc", CARDS)
@pytest.mark.parametrize(
    ("kernel", "signature", "instruction"),
    [
        (original.subtract_ten, (int32[::1],), "st.global.u32"),
        (original.subtract_y, (PAIRS,), "ld.global.v2.u32"),
        (subtract.subtract_pairs, (PAIRS,), "ld.global.v2.u32"),
        (subtract.subtract_each_byte, (uint8[::1], int64, uint8[::1]), "ld.global.u8"),
        (subtract.subtract_packed, (WORDS, int64, WORDS), "ld.global.u32"),
        (subtract.subtract_wide, (QUADS, int64, QUADS), "ld.global.v4.u32"),
        (linked.subtract_linked, (WORDS, int64, WORDS), "subtract_four_in_c"),
    ],
)
def test_assembles(kernel, signature, instruction, cc):
    assembly = assemble(kernel, signature, cc)
    assert instruction in assembly.ptx.replace(".b32", ".u32").replace(".b8", ".u8")
    assert assembly.spill_bytes == 0
