"""Take turns with the GPU

This host function squares a matrix on the GPU, divides the square by its largest entry
on the host, and multiplies by the matrix once more on the GPU. It never waits. Add the
waits that it needs.

Hint: Find each line where the host touches a managed array after a launch that uses it.

Hint: There are two. A launch that follows host code needs no wait: that code has finished.
"""

from collections.abc import Iterator

import numpy as np

from ....course.exercises import Case, wrong
from ....course.exercises.demands import launches, sized_grid
from ....gpu.device import cuda
from ....matmul.managed import Matrix, matmul_flat

SORT, MINUTES = "host flow", 5


def stub(values):
    n = len(values)
    a = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    square = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    out = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    a.elements[:] = values.ravel()
    matmul_flat[n, n](a, a, square)
    square.elements[:] /= square.elements.max()
    matmul_flat[n, n](square, a, out)
    return np.copy(out.elements).reshape(n, n)


def solution(values):
    n = len(values)
    a = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    square = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    out = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    a.elements[:] = values.ravel()
    matmul_flat[n, n](a, a, square)
    cuda.synchronize()  # the square is complete before the host scales it
    square.elements[:] /= square.elements.max()
    matmul_flat[n, n](square, a, out)
    cuda.synchronize()  # the result is complete before the host copies it
    return np.copy(out.elements).reshape(n, n)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for n in (2, 5, 17, 35):
        values = rng.random((n, n), np.float32)
        square = values.astype(np.float64) @ values
        expected = (square / square.max() @ values).astype(np.float32)
        demands = [launches("matmul_flat", 2, writes=2 * n * n)] + [sized_grid()] * (n * n > 1024)
        yield Case(f"{n} x {n}", {"values": values}, returns=expected, demands=demands)


def another(values):
    n, stream = len(values), cuda.stream()
    a, square, out = (Matrix(n, n, cuda.managed_array(n * n, np.float32)) for _ in range(3))
    a.elements[:] = values.ravel()
    for left, product in ((a, square), (square, out)):
        matmul_flat[n, n, stream](left, a, product)
        stream.synchronize()
        if product is square:
            square.elements[:] = square.elements / square.elements.max()
    return np.array(out.elements).reshape(n, n)


@wrong("missing-sync")
def scales_too_early(values):
    n = len(values)
    a = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    square = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    out = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    a.elements[:] = values.ravel()
    matmul_flat[n, n](a, a, square)
    square.elements[:] /= square.elements.max()
    matmul_flat[n, n](square, a, out)
    cuda.synchronize()
    return np.copy(out.elements).reshape(n, n)


@wrong("missing-sync")
def copies_too_early(values):
    n = len(values)
    a = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    square = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    out = Matrix(n, n, cuda.managed_array(n * n, np.float32))
    a.elements[:] = values.ravel()
    matmul_flat[n, n](a, a, square)
    cuda.synchronize()
    square.elements[:] /= square.elements.max()
    matmul_flat[n, n](square, a, out)
    return np.copy(out.elements).reshape(n, n)


@wrong("wrong-result", says="read before the host waited")
def waits_after_copying(values):
    n = len(values)
    a, square, out = (Matrix(n, n, cuda.managed_array(n * n, np.float32)) for _ in range(3))
    a.elements[:] = values.ravel()
    matmul_flat[n, n](a, a, square)
    cuda.synchronize()
    square.elements[:] /= square.elements.max()
    matmul_flat[n, n](square, a, out)
    result = np.array(out.elements)
    cuda.synchronize()
    return result.reshape(n, n)


EQUIVALENT = {
    "a block is a row, so n is never above 1,024": [
        "matmul_flat[1024, n](a, a, square)",
        "matmul_flat[1024, n](square, a, out)",
    ]
}
