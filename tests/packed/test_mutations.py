import numpy as np

from kernels.packed import subtract
from kernels.packed.linked import subtract_linked
from tests.mutation import assert_mutations_caught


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
