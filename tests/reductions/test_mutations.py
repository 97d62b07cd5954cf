import numpy as np

from kernels.reductions import METHODS, count_above, total
from kernels.reductions.collectives import block_sum
from tests.mutation import assert_mutations_caught


def test_mutations():
    def run():
        values = np.arange(1.0, 1101.0)
        for method in METHODS:
            total(values, method)
        count_above(values, 7)

    # Its guard matters only in blocks of under 32 warps, so the scan's test covers it.
    assert_mutations_caught(run, skip=[block_sum])
