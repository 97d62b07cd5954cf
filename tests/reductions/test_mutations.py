import numpy as np

from kernels.reductions import METHODS, count_above, total
from tests.mutation import assert_mutations_caught


def test_mutations():
    def run():
        values = np.arange(1.0, 301.0)
        for method in METHODS:
            total(values, method)
        count_above(values, 7)

    assert_mutations_caught(run)
