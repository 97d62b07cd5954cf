import numpy as np
import pytest
from scipy import ndimage

from kernels import cuda
from kernels.emulator import watch
from kernels.gpu.cards import CARDS
from kernels.stencils import correlate, filtering

rng = np.random.default_rng(11)


def noise(*shape):
    return rng.standard_normal(shape, np.float32)


def assert_right(result, image, weights):
    exact = ndimage.correlate(image.astype(float), np.array(weights, float), mode="constant")
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, exact, rtol=1e-5, atol=2e-4)


@pytest.mark.parametrize(
    ("shape", "sides"),
    [
        ((1, 1), (1, 1)),
        ((33, 241), (3, 3)),
        ((32, 120), (5, 3)),
        ((70, 1), (9, 1)),
        ((2, 99), (1, 31)),
        ((5, 3), (7, 9)),
        ((35, 19), (31, 31)),
    ],
)
def test_any_shape(shape, sides):
    image, weights = noise(*shape), noise(*sides)
    assert_right(correlate(image, weights), image, weights)


@pytest.mark.parametrize("rows", [9, 11, 31])
def test_the_shorter_strips_of_later_cards(rows, monkeypatch):
    later = next(card for card in CARDS.values() if card.generation == (12, 0))
    monkeypatch.setattr(filtering, "card_of", lambda _: later)
    image, weights = noise(37, 19), noise(rows, 3)
    assert_right(correlate(image, weights), image, weights)


def test_it_is_clean_under_the_checker():
    with watch() as report:
        correlate(noise(33, 37), noise(3, 5))
    assert not report.findings


def test_strided_device_arrays_stay_on_the_device():
    image, weights = noise(41, 80), rng.integers(-9, 9, (6, 3))
    result = correlate(cuda.to_device(image)[1:, ::2], cuda.to_device(weights)[::2])
    assert_right(result.copy_to_host(), image[1:, ::2], weights[::2])


def test_host_arrays_of_any_layout_and_weights_in_a_list():
    image, weights = noise(9, 40).astype(">f4").T[::-1], [[1, 2, 3], [0, 5, 0], [-1, 0, 7]]
    assert_right(correlate(image, weights), image, weights)


def test_a_pixel_with_no_weight_is_left_out_as_in_scipy():
    image, weights = noise(9, 9), [[0, 1, 0], [1, -4, 1], [0, 1, 0]]
    image[2, 2], image[6, 6] = np.nan, np.inf
    assert_right(correlate(image, weights), image, weights)


@pytest.mark.parametrize("shape", [(0, 5), (5, 0)])
def test_an_empty_image(shape):
    assert correlate(noise(*shape), noise(3, 3)).shape == shape


@pytest.mark.parametrize(
    ("image", "weights", "says"),
    [
        (noise(4), noise(3, 3), "image must have two axes"),
        (noise(4, 4, 3), noise(3, 3), "image must have two axes"),
        (noise(4, 4), noise(3), "weights must have two axes"),
        (np.ones((4, 4)), noise(3, 3), "float32, not float64"),
        (noise(4, 4), noise(3, 3) * 1j, "real numbers"),
        (noise(4, 4), noise(3, 4), r"odd and at most 31, not \(3, 4\)"),
        (noise(4, 4), noise(0, 3), "odd"),
        (noise(4, 4), noise(33, 3), "at most 31"),
    ],
)
def test_bad_arguments_are_refused_before_any_launch(image, weights, says):
    with watch() as report, pytest.raises(ValueError, match=says):
        correlate(image, weights)
    assert not report.timeline


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_tensors_give_a_tensor(device):
    torch = pytest.importorskip("torch")
    image, weights = noise(50, 37), noise(3, 3).astype(np.float16)
    result = correlate(torch.tensor(image, device=device).T, torch.tensor(weights, device=device))
    assert result.device.type == device
    assert_right(result.cpu().numpy(), image.T, weights)


@pytest.mark.gpu
def test_cupy_on_its_own_stream_and_more_rows_than_a_grid_has():
    cupy = pytest.importorskip("cupy")
    image, weights = noise(2_200_001, 2), noise(3, 3)
    with cupy.cuda.Stream(non_blocking=True):
        result = correlate(cupy.asarray(image)[::-1] * 2, weights).get()
    assert_right(result, image[::-1] * 2, weights)
