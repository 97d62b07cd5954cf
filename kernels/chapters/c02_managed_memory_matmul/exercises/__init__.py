"""What the exercises of chapter 2 share."""

import numpy as np

from ....course.exercises import Case, blank
from ....course.exercises.demands import thread_each


def one_thread_each(label: str, inputs: dict, out: np.ndarray, **budget: int) -> Case:
    """A case whose flat output, `out`, has a thread for each entry."""
    return Case(
        label,
        {name: blank(out.size) if value is None else value for name, value in inputs.items()},
        {"out": out.astype(np.float32).ravel()},
        budget=budget,
        atol=1e-4,
        **thread_each(out.size, block=32 if out.size < 200 else 96),
    )


def product(rng: np.random.Generator, m: int, k: int, n: int, **budget: int) -> Case:
    a, b = rng.standard_normal((m, k), np.float32), rng.standard_normal((k, n), np.float32)
    inputs = {"a": a.ravel(), "b": b.ravel(), "out": None, "height": m, "inner": k, "width": n}
    return one_thread_each(f"{m} x {k} times {k} x {n}", inputs, a.astype(np.float64) @ b, **budget)
