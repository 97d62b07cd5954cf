"""Runs every method once on awkward sizes, for compute-sanitizer to watch.

compute-sanitizer --tool memcheck --report-api-errors no python -m tools.every_method
compute-sanitizer --tool racecheck python -m tools.every_method

Name some of the functions below, as in `every_method add reduce`, to run only those.
"""

import sys
from itertools import product

import numpy as np
import scipy.ndimage
import scipy.sparse
import scipy.special
from numpy.testing import assert_allclose

from kernels import ascend, matmul, nn, packed, reductions, sparse, stencils
from kernels.gpu.arrays import Memory
from kernels.gpu.cards import current_card
from kernels.gpu.device import compute_capability
from kernels.matmul import tensor_cores
from kernels.matmul.auto import Plan
from kernels.matmul.pipelined import pipelined_kernel
from kernels.matmul.thin import thin_kernel
from kernels.matmul.tilings import LARGE, MEDIUM, SMALL, SPEEDS, is_aligned, usable
from kernels.nn.attending import attend_by
from kernels.nn.flash.plans import plans_for

# NumPy inputs get allocations of their exact size. CuPy's pool would hide a small overrun.
rng = np.random.default_rng(0)


def factors(m: int, k: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    return rng.standard_normal((m, k), np.float32), rng.standard_normal((k, n), np.float32)


def follow(plan: Plan, m: int, k: int, n: int) -> None:
    (a, b), memory = factors(m, k, n), Memory()
    c = memory.empty((m, n), np.float32)
    plan.launch(memory.put(a), memory.put(b), c, memory)
    assert_allclose(memory.to_host(c), a @ b, atol=1e-3)


def whole_tiles() -> None:
    for tiling, (k, n) in product((LARGE, MEDIUM, SMALL), ((116, 132), (115, 133))):
        if usable([tiling], aligned := is_aligned(k, n), current_card()):
            kernel = pipelined_kernel(tiling, aligned)
            follow(Plan(kernel, tiling[:2], tiling.threads, share=None), 131, k, n)


def _split_tiles(k: int, n: int) -> None:
    for tiling in SPEEDS.keys() - {LARGE}:
        kernel = pipelined_kernel(tiling, is_aligned(k, n))
        follow(Plan(kernel, tiling[:2], tiling.threads, share=48), 131, k, n)


def split_aligned() -> None:
    _split_tiles(116, 132)


def split_unaligned() -> None:
    _split_tiles(115, 133)


def thin() -> None:
    for patch, block in product(product((1, 4, 8), (1, 2, 4)), ((2, 32, 4), (64, 1, 4))):
        tile = patch[0] * block[2], patch[1] * block[0]
        follow(Plan(thin_kernel(patch), tile, block, share=256), 37, 4099, 11)


def multiply() -> None:
    for shape in ((1, 1, 1), (199, 293, 139), (132, 68, 260)):
        a, b = factors(*shape)
        for method in matmul.METHODS:
            assert_allclose(matmul.multiply(a, b, method=method), a @ b, atol=1e-3)
        for plan in tensor_cores.plans_for(compute_capability()):
            memory = Memory()
            c = memory.empty((len(a), b.shape[1]), np.float32)
            tensor_cores.multiply_tensor_cores(memory.put(a), memory.put(b), c, memory, plan)
            assert_allclose(memory.to_host(c), a @ b, atol=1e-3)
    a, b = factors(37, 21, 50)
    assert_allclose(ascend.matmul(a, b), a @ b, atol=1e-3)


def add() -> None:
    for shape, density in (((3, 9001), 0.4), ((9001, 7), 0.02), ((301, 307), 0.1)):
        a, b = (scipy.sparse.random_array(shape, density=density, rng=rng).tocsr() for _ in "ab")
        for method in sparse.METHODS:
            assert_allclose(sparse.add(a, b, method=method).toarray(), (a + b).toarray())
    # A longer path takes other kernels.
    a, b = (scipy.sparse.random_array((9_000_001, 7), density=0.002, rng=rng).tocsr() for _ in "ab")
    assert (sparse.add(a, b) != a + b).nnz == 0


def reduce() -> None:
    for length in (1, 70_001):
        values = rng.integers(-9, 9, length).astype(np.float32)
        for method in reductions.METHODS:
            assert reductions.total(values, method=method) == values.sum()
        assert reductions.count_above(values, 2) == (values > 2).sum()


def images() -> None:
    for shape, sides in (((35, 131), (3, 5)), ((5, 40), (31, 31))):
        image, weights = rng.random(shape, np.float32), rng.random(sides)
        exact = scipy.ndimage.correlate(image, weights, mode="constant")
        assert_allclose(stencils.correlate(image, weights), exact, rtol=1e-4)
    for dtype, bins in (("u1", 256), ("i4", 100), ("i4", 20_000)):
        values = rng.integers(0, bins, 40_003).astype(dtype)
        assert (reductions.histogram(values, bins) == np.bincount(values, minlength=bins)).all()


def subtract() -> None:
    data = rng.bytes(4099)
    assert packed.subtract_bytes(data, 10) == bytes((byte - 10) % 256 for byte in data)


def layers() -> None:
    for width, dtype in product((36, 1023, 1024, 33_001), (np.float16, np.float32)):
        x = rng.standard_normal((3, width)).astype(dtype)
        exact = x.astype(np.float64)
        assert_allclose(nn.softmax(x), scipy.special.softmax(exact, -1), rtol=2e-3, atol=1e-7)
        unit = (exact - exact.mean(-1, keepdims=True)) / exact.std(-1, keepdims=True)
        assert_allclose(nn.layer_norm(x, x[0], x[1]), unit * x[0] + x[1], atol=1e-2)


def attend() -> None:
    q, k, v = (rng.standard_normal((1, 2, n, 72)).astype(np.float16) for n in (139, 201, 201))
    scores = np.where(np.tri(139, 201), q.astype(float) @ k.swapaxes(2, 3) / 72**0.5, -np.inf)
    for plan in plans_for(current_card(), 72):
        out = attend_by(plan, Memory(), q, k, v, True).copy_to_host()
        assert_allclose(out, scipy.special.softmax(scores, -1) @ v, atol=3e-3)


if __name__ == "__main__":
    parts = (
        multiply,
        whole_tiles,
        split_aligned,
        split_unaligned,
        thin,
        add,
        reduce,
        images,
        subtract,
        layers,
        attend,
    )
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
        print(f"{name}: right", flush=True)
