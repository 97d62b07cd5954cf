import numpy as np

from kernels.matmul.managed import Matrix, matmul_flat
from tests.mutation import assert_mutations_caught


def test_the_guard_is_needed():
    shapes = (4, 10), (5, 4), (5, 10)
    matrices = [Matrix(w, h, np.ones(w * h, np.float32)) for w, h in shapes]
    assert_mutations_caught(lambda: matmul_flat[7, 8](*matrices))
