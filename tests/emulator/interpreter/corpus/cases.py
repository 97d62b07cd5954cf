"""The shape of a corpus kernel: `kernel(given, ints, reals)`, with a row of output per thread."""

from collections import namedtuple
from dataclasses import dataclass

import numpy as np

THREADS, COLUMNS = 128, 24
PARTICLE = np.dtype([("id", "i2"), ("mass", "f8"), ("at", "f4", 3)], align=True)
PACKED = np.dtype([("count", "i4"), ("flag", "u1"), ("spare", "u1", 3)])
Given = namedtuple(
    "Given", "i8 u8 i32 u32 i64 u64 f16 f32 f64 c64 c128 small grid particles packed"
)


@dataclass(frozen=True)
class Case:
    kernel: object
    configuration: tuple
    tolerance: float


CASES = {}


def case(grid=2, block=64, shared_bytes=0, tolerance=0.0, name=None):
    """`tolerance` allows for fused multiply-adds and for the last bits of CUDA's math library."""

    def register(kernel):
        CASES[name or kernel.__name__] = Case(kernel, (grid, block, 0, shared_bytes), tolerance)
        return kernel

    return register


def make_inputs():
    rng = np.random.default_rng(2026)

    def integers(dtype):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = rng.integers(low, high, THREADS, dtype, endpoint=True)
        values[:4] = 0, 1, low + 1, high
        return rng.permutation(values)

    def reals(*shape):
        return rng.normal(0, 10, shape or THREADS)

    particles, packed = np.zeros(THREADS, PARTICLE), np.zeros(THREADS, PACKED)
    particles["id"], particles["mass"], particles["at"] = integers("i2"), reals(), reals(THREADS, 3)
    packed["flag"], packed["count"] = integers("u1"), integers("i4")
    return Given(
        *[integers(dtype) for dtype in ("i1", "u1", "i4", "u4", "i8", "u8")],
        *[reals().astype(dtype) for dtype in ("f2", "f4", "f8")],
        *[(reals() + 1j * reals()).astype(dtype) for dtype in ("c8", "c16")],
        small=rng.integers(-6, 12, THREADS, np.int32),
        grid=rng.integers(-99, 99, (THREADS, 6), np.int32),
        particles=particles,
        packed=packed,
    )


def blank_outputs():
    return np.zeros((THREADS, COLUMNS), np.int64), np.zeros((THREADS, COLUMNS))
