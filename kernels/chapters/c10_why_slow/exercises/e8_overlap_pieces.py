"""A pipeline that does not overlap

This returns the cubes of `values`, a piece at a time, but three things stop the pieces from
overlapping. Mend them: give each piece a stream of its own for its copy in, its launch and its copy
out, copy only to and from pinned memory, and let the host wait only when everything is queued.

Hint: Which stream does the launch go to? What kind of memory are `values` and `result` in?

Hint: Copy `values` into a `cuda.pinned_array_like(values)`, and use a second one, or the same, for
the result. Wait once, after the loop.
"""

from collections.abc import Iterator

import numpy as np

from ....course.exercises import Case, Demand, Run, wrong
from ....course.exercises.demands import launches
from ....gpu.device import cuda

SORT, MINUTES = "host flow", 15
FORBID = ("blocking-copy",)


@cuda.jit
def cube(piece):
    i = cuda.grid(1)
    if i < piece.size:
        piece[i] = piece[i] ** 3


def stub(values, pieces):
    result, work = np.empty_like(values), cuda.device_array_like(values)
    for number in range(pieces):
        part = slice(number * values.size // pieces, (number + 1) * values.size // pieces)
        piece, stream = work[part], cuda.stream()
        piece.copy_to_device(values[part], stream=stream)
        cube.forall(piece.size)(piece)
        piece.copy_to_host(result[part], stream=stream)
        stream.synchronize()
    return result


def solution(values, pieces):
    host, work = cuda.pinned_array_like(values), cuda.device_array_like(values)
    host[:] = values
    for number in range(pieces):
        part = slice(number * values.size // pieces, (number + 1) * values.size // pieces)
        piece, stream = work[part], cuda.stream()
        piece.copy_to_device(host[part], stream=stream)
        cube.forall(piece.size, stream=stream)(piece)
        piece.copy_to_host(host[part], stream=stream)
    cuda.synchronize()
    return host


STAGES = ["copy-in", "launch", "copy-out"]


def shares_streams(run: Run) -> str | None:
    queues: dict[str, list[str]] = {}
    for step in run.report.timeline:
        if step.kind in STAGES:
            queues.setdefault(step.stream, []).append(step.kind)
    for stream, kinds in queues.items():
        if stream in ("host", "default"):
            return f"A {kinds[0]} is given no stream."
        if kinds != STAGES:
            return f"One stream gets: {', '.join(kinds)}."
    return None if len(queues) == run.args["pieces"] else f"The streams used come to {len(queues)}."


def waits_early(run: Run) -> str | None:
    steps = run.report.timeline
    queued = [place for place, step in enumerate(steps) if step.kind in STAGES]
    early = any(step.kind == "synchronize" for step in steps[queued[0] : queued[-1]])
    return "The host waits before that." if early else None


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for n, pieces in ((2, 2), (100, 3), (1001, 4)):
        values = rng.uniform(2, 5, n).astype(np.float32)
        demands = [
            launches("cube", pieces, reads=n),
            Demand("queue each piece's three stages on a stream of its own", shares_streams),
            Demand("wait only when everything is queued", waits_early),
        ]
        args = {"values": values, "pieces": pieces}
        cubes = (values.astype(np.float64) ** 3).astype(np.float32)
        yield Case(f"n = {n:,} in {pieces} pieces", args, returns=cubes, demands=demands)


def another(values, pieces):
    streams = [cuda.stream() for _ in range(pieces)]
    hosts = [cuda.pinned_array_like(part) for part in np.array_split(values, pieces)]
    for host, part in zip(hosts, np.array_split(values, pieces), strict=True):
        host[:] = part
    work = [cuda.to_device(host, stream) for host, stream in zip(hosts, streams, strict=True)]
    for piece, host, stream in zip(work, hosts, streams, strict=True):
        cube[piece.size // 64 + 1, 64, stream](piece)
        piece.copy_to_host(host, stream)
    for stream in streams:
        stream.synchronize()
    return np.concatenate(hosts)


@wrong("requirement", says="The host waits")
def waits_for_each(values, pieces):
    host = cuda.pinned_array_like(values)
    host[:] = values
    for part in np.array_split(host, pieces):
        stream = cuda.stream()
        piece = cuda.to_device(part, stream)
        cube.forall(piece.size, stream=stream)(piece)
        piece.copy_to_host(part, stream)
        stream.synchronize()
    return host


@wrong("requirement", says="gets: copy-in, copy-out")
def launches_on_the_default_stream(values, pieces):
    host = cuda.pinned_array_like(values)
    host[:] = values
    for part in np.array_split(host, pieces):
        stream = cuda.stream()
        piece = cuda.to_device(part, stream)
        cube.forall(piece.size)(piece)
        piece.copy_to_host(part, stream)
    cuda.synchronize()
    return host
