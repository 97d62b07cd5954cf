"""The short cut for packed tensors and CuPy arrays gives what the long way does."""

import numpy as np
import pytest

from kernels import nn
from kernels.gpu import calls
from kernels.reductions import histogram
from kernels.stencils import correlate

pytestmark = pytest.mark.gpu
rng = np.random.default_rng(0)


def noise(*shape, dtype=np.float32):
    return rng.standard_normal(shape).astype(dtype)


CASES = {
    "softmax": (nn.softmax, lambda: [noise(3, 5, 1021)]),
    "nothing": (nn.softmax, lambda: [noise(0, 4)]),
    "layer_norm": (nn.layer_norm, lambda: [noise(7, 40, dtype="f2"), noise(40), noise(40)]),
    "attention": (nn.attention, lambda: [noise(1, 2, n, 24, dtype="f2") for n in (9, 70, 70)]),
    "correlate": (correlate, lambda: [noise(33, 37), noise(3, 5, dtype="f8")]),
    "histogram": (lambda x: histogram(x, 200), lambda: [rng.integers(0, 256, (9, 99), "u1")]),
}


@pytest.fixture(params=["torch", "cupy"])
def library(request):
    """Functions to the device and back."""
    module = pytest.importorskip(request.param)
    if request.param == "cupy":
        return module.asarray, lambda array: array.get()
    return lambda array: module.tensor(array, device="cuda"), lambda tensor: tensor.cpu().numpy()


@pytest.mark.parametrize("function, draw", CASES.values(), ids=CASES)
def test_each_call_reads_its_own_arrays(function, draw, library):
    up, down = library
    calls._rehearse.cache_clear()
    inputs = [draw() for _ in range(3)]
    on_device = [[*map(up, arrays)] for arrays in inputs]
    results = [function(*arrays) for arrays in on_device]
    for arrays, result in zip(inputs, results, strict=True):
        np.testing.assert_array_equal(down(result), function(*arrays), strict=True)
    assert calls._rehearse.cache_info()[:2] == (2, 1)  # hits and misses


def test_a_known_shape_in_another_layout_or_with_other_options(library):
    (up, down), x = library, noise(17, 16)
    there = up(x)
    for pick in (
        lambda x: (x[:16], x[0], x[1], 1e-5),
        lambda x: (x[:16], x[0], x[1], 0.5),
        lambda x: (x[:16].T, x[0], x[1], 1e-5),
        lambda x: (x.reshape(-1)[1:257].reshape(16, 16), x[0], x[1], 1e-5),
        lambda x: (x[:16], x[1:, 0], x[1], 1e-5),
    ):
        np.testing.assert_array_equal(down(nn.layer_norm(*pick(there))), nn.layer_norm(*pick(x)))
    mixed = nn.layer_norm(there, x[0], x[1])
    np.testing.assert_array_equal(down(mixed), nn.layer_norm(x, x[0], x[1]))
    with pytest.raises(ValueError, match="bias must have the shape"):
        nn.layer_norm(there, there[0], there)


def test_tensors_that_are_more_than_their_numbers():
    torch = pytest.importorskip("torch")
    x = torch.tensor(noise(4, 16), device="cuda")
    expected, parameter = nn.softmax(x), torch.nn.Parameter(x)
    with pytest.raises(TypeError, match="gradients"):
        nn.softmax(parameter)
    with pytest.raises(TypeError, match="bfloat16"):
        nn.softmax(x.bfloat16())
    with pytest.raises(TypeError, match="dense"):
        nn.softmax(x.to_sparse_csr())
    with torch.no_grad():
        assert torch.equal(nn.softmax(parameter), expected)
    assert torch.equal(nn.softmax(torch._neg_view(-x)), expected)
