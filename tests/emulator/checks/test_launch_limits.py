import numpy as np
import pytest
from numba import uint8

from kernels.emulator import check, cuda


def marking(shared_bytes, **options):
    @cuda.jit(**options)
    def mark(out):
        tile = cuda.shared.array(shared_bytes, uint8)
        if cuda.grid(3) == (0, 0, 0):
            tile[0] = 1
            out[0] = tile[0]

    return mark


@pytest.mark.parametrize(
    ("static", "configuration", "limit"),
    [
        (1, (1, 1025), "1,024"),
        (1, (1, (16, 16, 5)), "1,024"),
        (1, (1, (1, 1, 65)), "limit of 64"),
        (1, (2**31, 1), "2,147,483,647"),
        (1, ((1, 65536), 1), "65,535"),
        (1, ((1, 1, 65536), 1), "65,535"),
        (1, (0, 32), "limit of 1"),
        (1, (1, (-2, -2)), "limit of 1"),
        (49153, (1, 1), "49,152"),
        (1024, (1, 1, 0, 48129), "49,152"),
    ],
)
def test_the_limit_is_named_and_nothing_runs(static, configuration, limit):
    out = np.zeros(1)
    (finding,) = check(marking(static))[configuration](out).findings
    assert (finding.kind, finding.is_error) == ("bad-launch", True)
    assert limit in finding.summary
    assert out[0] == 0


@pytest.mark.parametrize("configuration", [(1, 1024), (1, (4, 4, 64)), (1, 1, 0, 48128)])
def test_the_limit_itself_is_allowed(configuration):
    out = np.zeros(1)
    assert not check(marking(1024))[configuration](out).findings
    assert out[0] == 1


def test_launch_bounds():
    kernel = marking(1, launch_bounds=(128, 2))
    assert check(kernel)[1, 128](np.zeros(1)).ok
    assert "launch_bounds" in check(kernel)[1, 129](np.zeros(1)).findings[0].summary
