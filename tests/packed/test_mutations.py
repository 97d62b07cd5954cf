import numpy as np

from kernels.packed import original, subtract
from kernels.packed.linked import subtract_linked
from tests.mutation import assert_mutations_caught, outcomes


def test_mutations():
    def run():
        data = np.random.default_rng(0).integers(0, 256, 48, np.uint8)
        words = data.view(np.uint32)
        for kernel, items in (
            (subtract.subtract_each_byte, data),
            (subtract.subtract_packed, words),
            (subtract_linked, words),
            (subtract.subtract_wide, words.reshape(3, 4)),
        ):
            kernel[1, 64](items, 10, np.zeros_like(items))
        subtract.subtract_pairs[1, 64](data.view(np.int32).reshape(6, 2))

    assert_mutations_caught(run)


def test_the_original_kernels_have_no_guard_to_remove():
    def run():
        original.subtract_ten[1, 4](np.arange(4, dtype=np.int32))
        original.subtract_y[1, 4](np.arange(8, dtype=np.int32).reshape(4, 2))

    assert outcomes(run) == {}
