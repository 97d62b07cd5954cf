import numpy as np
import pytest
import scipy.sparse

from kernels.course.sparse_families import DESCRIPTIONS, FAMILIES, with_one_long_row


def on_host(matrix):
    matrix = matrix.get() if hasattr(matrix, "get") else matrix
    # Built afresh, so that SciPy looks at the columns and not at our flag.
    return scipy.sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), matrix.shape)


@pytest.mark.parametrize("scale", [1e-9, 0.002])
@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_pairs_are_sound_ordered_and_repeatable(name, scale):
    first, again = (FAMILIES[name](scale, np.float32) for _ in range(2))
    for matrix, same in zip(map(on_host, first), map(on_host, again), strict=True):
        matrix.check_format(full_check=True)
        assert matrix.has_canonical_format and matrix.nnz
        assert matrix.dtype == np.float32
        assert (matrix != same).nnz == 0


def test_stencils_share_three_of_five_diagonals():
    a, b = (set(m.todia().offsets) for m in FAMILIES["stencil"](0.0001, on_device=False))
    assert (len(a), len(b), a & b) == (5, 5, {-1, 0, 1})


@pytest.mark.parametrize(("name", "length"), [("short", 5), ("medium", 32)])
def test_even_rows_have_the_stated_length(name, length):
    a, b = FAMILIES[name](0.005, on_device=False)
    assert np.median(np.diff(a.indptr)) == length
    assert (a + b).nnz > 1.9 * a.nnz


def test_skewed_rows_are_skewed():
    lengths = np.diff(FAMILIES["skewed"](0.01, on_device=False)[0].indptr)
    assert np.median(lengths) <= 2 and lengths.max() > 1000


def test_one_long_row_leaves_the_total_alone():
    for matrix in map(on_host, with_one_long_row(700, rows=1000)):
        assert np.diff(matrix.indptr).max() == 700
        assert matrix.nnz == pytest.approx(5000, rel=0.01)
