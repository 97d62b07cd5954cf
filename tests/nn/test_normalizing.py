import numpy as np
import pytest
import scipy.special

from kernels import cuda, nn
from kernels.emulator import watch
from kernels.nn.layer_norm_rows import layer_norm_team
from kernels.nn.softmax_rows import softmax_team

TOLERANCE = {np.float32: 1e-5, np.float16: 1e-3}
SHAPES = [(1,), (131, 3), (2, 3, 36), (5, 128), (3, 513), (2, 3000), (2, 33_001), (1, 131_072)]
each_type = pytest.mark.parametrize("dtype", TOLERANCE)


def numbers(shape, dtype=np.float32, seed=0):
    return (3 * np.random.default_rng([seed, *shape]).standard_normal(shape)).astype(dtype)


def check_softmax(x, out):
    assert out.dtype == x.dtype
    with np.errstate(invalid="ignore"):
        expected = scipy.special.softmax(x.astype(np.float64), axis=-1)
    tiny = 6e-8 if x.dtype == np.float16 else 1e-37
    np.testing.assert_allclose(out, expected, rtol=TOLERANCE[x.dtype.type], atol=tiny)


def check_layer_norm(x, parameter_type=None, eps=1e-5):
    weight, bias = (numbers(x.shape[-1:], parameter_type or x.dtype, seed) for seed in (1, 2))
    out, exact = nn.layer_norm(x, weight, bias, eps), x.astype(np.float64)
    unit = (exact - exact.mean(-1, keepdims=True)) / np.sqrt(exact.var(-1, keepdims=True) + eps)
    assert out.dtype == x.dtype
    tolerance = TOLERANCE[x.dtype.type]
    np.testing.assert_allclose(out, unit * weight + bias, rtol=tolerance, atol=5 * tolerance)


@each_type
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_any_shape(shape, dtype):
    x = numbers(shape, dtype)
    check_softmax(x, nn.softmax(x))
    check_layer_norm(x)


@each_type
@pytest.mark.parametrize("width", [6, 15, 33, 516, 1023])
def test_rows_that_start_at_every_offset(width, dtype):
    x = numbers((9, width), dtype)
    x[:, [0, -1]] += 9  # which a neighbouring row would notice
    check_softmax(x, nn.softmax(x))
    check_layer_norm(x)


@each_type
def test_every_team_covers_its_row_and_fits_a_block(dtype):
    rng, dtype = np.random.default_rng(0), np.dtype(dtype)
    near_powers = (2**power + step for power in range(4, 30) for step in range(-8, 9))
    for width in [*range(1, 1100), *near_powers, *map(int, rng.integers(1, 10**5, 500))]:
        for team in softmax_team(width, dtype), layer_norm_team(width, dtype):
            skew = max(row * width % team.items for row in range(team.items))
            assert team.skewed == (skew > 0) and width >= team.items + skew
            assert team.in_pieces or team.size * team.share >= width + skew
            assert team.threads <= 1024 and team.share <= 32


@pytest.mark.parametrize("width", [36, 33_001])
def test_masked_huge_and_broken_rows(width):
    x = numbers((7, width))
    x[0, :-2], x[1], x[2, 1], x[3, -1] = -np.inf, -np.inf, np.inf, np.nan
    x[4], x[5], x[6, ::2] = np.finfo(np.float32).min, x[5] + 1e6, 3e38
    check_softmax(x, nn.softmax(x))


@pytest.mark.parametrize("width", [36, 33_001])
def test_large_means_constant_rows_and_outliers(width):
    x = numbers((4, width))
    x[0], x[1], x[2], x[3, 0] = x[0] + 1e6, x[1] / 100 - 1e4, 12345.678, 1e7
    check_layer_norm(x)


@pytest.mark.parametrize("types", [(np.float16, np.float32), (np.float32, np.float16)])
def test_the_parameters_may_be_of_the_other_type(types):
    check_layer_norm(numbers((3, 40), types[0]), types[1], eps=0.5)


@each_type
def test_strided_inputs(dtype):
    x = numbers((3, 6, 72), dtype)
    check_softmax(x.T, nn.softmax(x.T))
    check_softmax(x[::2, 1:, ::2], nn.softmax(cuda.to_device(x)[::2, 1:, ::2]).copy_to_host())
    check_softmax(x[0, 0, 1:37], nn.softmax(cuda.to_device(x[0, 0])[1:37]).copy_to_host())


@pytest.mark.parametrize("shape", [(0, 4), (3, 0)])
def test_nothing_gives_nothing(shape):
    x, one = np.empty(shape, np.float32), np.ones(shape[1], np.float32)
    assert nn.softmax(x).shape == nn.layer_norm(x, one, one).shape == shape


def test_the_checker_finds_nothing():
    with watch() as report:
        for shape in (131, 3), (3, 513), (1, 40_000), (2, 33_001):
            x = numbers(shape)
            nn.layer_norm(x, x[0], x[0])
            x[0, 1:] = -np.inf
            nn.softmax(x)
    assert not report.findings, report


@pytest.mark.parametrize(
    "call, says",
    [
        (lambda x: nn.softmax(x.astype(np.float64)), "float32 or float16, not float64"),
        (lambda x: nn.softmax(x[0, 0]), "at least one axis"),
        (lambda x: nn.layer_norm(x, x[0, 1:], x[0]), "weight must have the shape"),
        (lambda x: nn.layer_norm(x, x[0], x), "bias must have the shape"),
        (lambda x: nn.layer_norm(x, x[0], None), "bias must be float32"),
        (lambda x: nn.layer_norm(x, x[0], x[0], -1), "eps"),
        (lambda x: nn.layer_norm(x, x[0], x[0], np.nan), "eps"),
    ],
)
def test_bad_arguments_are_refused_before_any_launch(call, says):
    with watch() as report, pytest.raises(ValueError, match=says):
        call(numbers((2, 5)))
    assert not report.timeline
