"""Corpus: the Python that Numba accepts in a kernel."""

import enum
import math
from collections import namedtuple

import numpy as np
from numba import cuda, float32, int32, njit, uint32, uint64

from .cases import case

OFFSETS = ((-1, 0), (0, 1), (2, 2))
TABLE = np.array([[3, 1, 4], [1, 5, 9]], np.int16)
FAST, NARROW = False, np.int8(100)
Span = namedtuple("Span", "low high")


class Colour(enum.IntEnum):
    RED = 1
    BLUE = 4


@case()
@cuda.jit
def branches(given, ints, reals):
    t = cuda.grid(1)
    n = given.small[t]
    if n < 0:
        kind = -1
        if t % 2:
            return
    elif n in (2, 3) or (t > 0 and given.small[t - 1] > n):
        kind = 2
    else:
        kind = n * t
    ints[t, 0] = kind
    if not (0 <= n < 6 and given.grid[t, n] > 0):
        ints[t, 1] = 1
    if 2 * n > 5 > t % 9:
        ints[t, 2] = n
    match n:
        case 0 | 1:
            ints[t, 3] = 10
        case 5 if t > 60:
            ints[t, 3] = 20
        case _:
            ints[t, 3] = 30


@case()
@cuda.jit
def loops(given, ints, reals):
    t = cuda.grid(1)
    n, total, k = given.small[t], 0, -7
    for k in range(n):
        if k == t % 5:
            continue
        if k * t > 400:
            break
        total += k
    else:
        total += 1000
    ints[t, 0], ints[t, 1] = total, k
    value, steps = t + 1, 0
    while value != 1:
        value = 3 * value + 1 if value % 2 else value // 2
        steps += 1
        if steps > 40:
            break
    else:
        steps = -steps
    ints[t, 2] = steps
    for i in range(n, -4, -3):
        for j in range(i, 4):
            if j == 2:
                break
            ints[t, 3] += i * j
        else:
            continue
        if i < 0:
            return
    while True:
        n += 3
        if n > 9:
            break
    ints[t, 4] = n


@cuda.jit(device=True)
def _find(row, wanted, start=0):
    for position in range(start, len(row)):
        if row[position] > wanted:
            return position, True
    return -1, False


@cuda.jit(device=True)
def _sign(x):
    if x > 0:
        return 1
    elif x <= 0:
        return -0.5


@cuda.jit(device=True)
def _scaled(x, factor=None):
    if factor is None:
        return x
    return x * factor


@cuda.jit(device=True)
def _last(*values):
    return values[-1]


@njit
def _gcd(a, b):
    while b:
        a, b = b, a % b
    return a


@cuda.jit(device=True)
def _twice(function, x):
    return function(function(x))


@case()
@cuda.jit
def device_functions(given, ints, reals):
    t = cuda.grid(1)
    n = given.small[t]
    ints[t, 0], ints[t, 1] = _find(given.grid[t], 50)
    if t % 3:
        ints[t, 2] = _find(given.grid[t], start=2, wanted=n)[0]
    ints[t, 3] = _scaled(n) + _scaled(n, 10) + _last(1, 2.5, t) + _last(*(t, n))
    ints[t, 4] = _gcd(t, 36)
    reals[t, 0] = _sign(n)
    reals[t, 1] = _twice(_scaled, given.f32[t])

    def shifted(x):
        return x + t

    ints[t, 5] = shifted(n)


@case()
@cuda.jit
def tuples_and_iterators(given, ints, reals):
    t = cuda.grid(1)
    row = given.grid[t]
    for position, value in enumerate(row, 1):
        ints[t, 0] += position * value
    for a, b, c in zip(row, range(given.small[t]), (5, 6, 7, 8)):  # noqa: B905
        ints[t, 1] += a * b - c
    for down, across in OFFSETS:
        ints[t, 2] += down * t + across
    (first, second), third = OFFSETS[t % 3], OFFSETS[-1][0]
    first, second = second, first
    ints[t, 3] = 100 * first + 10 * second + third
    span = Span(high=t, low=given.small[t]) if t % 2 else Span(given.small[0], 3)
    ints[t, 4] = span.high - span[0] + len(span) + len(((1, 2) + (t,))[1:])
    x, y, z = row[:3]
    ints[t, 5] = x - y * z + sum((1, 2, t))
    for i, j in np.ndindex(t % 3, 2):
        ints[t, 6] += 10 * i + j + ((4, 5) * 2)[i + j] + ord("a")
    for (i, j), value in np.ndenumerate(row.reshape(3, 2)):
        ints[t, 7] += value * i - j


def _make_closure(scale, weights):
    @cuda.jit
    def globals_and_closures(given, ints, reals):
        t = cuda.grid(1)
        ints[t, 0] = scale * TABLE[t % 2, t % 3] + NARROW + NARROW
        ints[t, 1] = Colour.BLUE + t if given.small[t] == Colour.RED else 0
        reals[t, 0] = cuda.const.array_like(weights)[t % weights.size] * math.pi
        if FAST:
            ints[t, 2] = given.grid[t, 0, 0, 0]
        if ints.ndim == 2:
            ints[t, 2] = given.grid[t, 0]
        else:
            ints[t] = given.grid[t, 0, 0]

    return globals_and_closures


case()(_make_closure(7, np.linspace(0, 1, 5, dtype=np.float32)))


@case()
@cuda.jit
def variables_of_two_types(given, ints, reals):
    t = cuda.grid(1)
    x = given.f32[t]
    reals[t, 0] = x / float32(3)
    if t % 2:
        x = 0
    reals[t, 1] = x / float32(3)
    x = given.f32[t]
    reals[t, 2] = x / float32(3)
    for _ in range(2):
        reals[t, 3] += x / float32(7)
        x = x + 1
    y = given.u64[t]
    if t % 3 == 0:
        y = -1
    reals[t, 4] = y
    z = uint32(t)
    for _ in range(2):
        reals[t, 5] = z - uint32(200)
        z = z + 1
    w = uint64(t)
    w -= uint64(200)
    reals[t, 6] = w
    narrow = int32(2**30)
    narrow += narrow
    ints[t, 0] = narrow
    for i in range(uint32(t % 3)):
        reals[t, 7] = i - uint32(5)


@case()
@cuda.jit
def views_and_slices(given, ints, reals):
    t = cuda.grid(1)
    n, row = given.small[t], given.grid[t]
    part = row[n:]
    ints[t, 0], ints[t, 1] = part.size, len(row[:n:-2])
    for value in row[-n : t % 7 : 2]:
        ints[t, 2] += value
    ints[t, 3] = given.grid[:, 2][t] + given.grid.T[4, t] + row[::-1][1] + row[-1]
    ints[t, 4] = row.reshape(2, 3)[1, t % 3] + given.grid[(t, 1)] + given.grid.flat[t]
    ints[t, 5] = given.i32.view(np.uint8)[t] + given.grid.strides[0] + row.itemsize
    ints[t, 6:9] = n
    ints[t, 9:12] = (t, t + 1, t + 2)
    ints[t, 12] = row.sum() + row.argmax() + max(row) + (7 in row) + row.any()
    either = given.i32 if n > 2 else given.small
    ints[t, 13] = either[t]
    here, there = ints[t, 14:16], ints[t, 16:18]
    for k in range(n):
        here[0] += k
        here, there = there, here
    reals[t, 0] = given.c64.imag[t]


@case()
@cuda.jit
def records(given, ints, reals):
    t = cuda.grid(1)
    particle = given.particles[t]
    particle.mass += 1
    given.particles[t]["at"][1] = t
    ints[t, 0] = particle.id + given.particles["id"][t] + given.particles.id[t]
    reals[t, 0], reals[t, 1] = given.particles[t].mass, particle.at[t % 3]
    ints[t, 1] = given.packed[t].count + given.packed[t]["flag"]
    mine = cuda.local.array(2, given.particles.dtype)
    mine[1] = particle
    particle.id = 0
    mine[0].at = particle.at
    reals[t, 2] = mine[0].at[2]
    ints[t, 2] = mine[1].id


@cuda.jit(device=True)
def _checked(n):
    if n == 4:
        raise ValueError("four")
    return n


@case()
@cuda.jit
def assertions_without_debug(given, ints, reals):
    t = cuda.grid(1)
    ints[t, 0] = 1
    assert given.small[t] > 0, "positive"
    ints[t, 1] = 1
    ints[t, 2] = _checked(given.small[t]) + 1
    ints[t, 3] = 1
