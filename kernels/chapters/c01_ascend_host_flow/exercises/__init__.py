"""What the exercises of chapter 1 share."""

from collections.abc import Callable, Iterator

import numpy as np

from ....ascend import Input, Output, acl, launch, ok
from ....ascend.programs import program
from ....ascend.programs.square import square
from ....course.exercises import Case, Demand
from ....course.exercises.demands import launches, without

_FROM_PROGRAM = ("open_stream", "to_pinned", "from_pinned")
_CONSTANTS = ("HOST_TO_DEVICE", "DEVICE_TO_HOST", "NORMAL_ONLY")
GIVEN = {name: getattr(program, name) for name in (*_FROM_PROGRAM, *_CONSTANTS)} | {
    "acl": acl,
    "ok": ok,
    "launch": launch,
    "Input": Input,
    "Output": Output,
    "square": square,
}


def powers(times: int, *more: Demand) -> Callable[[np.random.Generator], Iterator[Case]]:
    """Cases for a program that squares a vector this many times."""

    def cases(rng: np.random.Generator) -> Iterator[Case]:
        for n in (1, 37, 601, 5003):
            x = rng.uniform(-3, 3, n).astype(np.float32)
            demands = [launches("square", times, writes=times * n), without("cuda"), *more]
            expected = (x.astype(np.float64) ** 2**times).astype(np.float32)
            yield Case(f"n = {n:,}", {"x": x}, returns=expected, demands=demands)

    return cases
