"""One launch on the emulator, with every check attached."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from numba.cuda.errors import normalize_kernel_dimensions

from .arguments import Arguments
from .checks.barriers import Barriers
from .checks.collector import Check
from .checks.counting import Counting
from .checks.indexing import Indexing
from .checks.launch_limits import bad_launch
from .checks.promotion import Promotion
from .checks.races import Races
from .checks.uninitialized import Uninitialized
from .checks.usage import Usage
from .errors import LimitExceeded
from .events import Observer, Triple
from .report import Finding, Report
from .scheduling import DEFAULT, enqueue
from .streams import queue_of
from .timeline import Operation
from .watching import current_watch, publish


class Configuration(NamedTuple):
    """What stands in a launch's square brackets."""

    grid: Triple
    block: Triple
    stream: Any
    shared_bytes: int

    @classmethod
    def parse(
        cls, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: int = 0
    ) -> "Configuration":
        sizes = normalize_kernel_dimensions(griddim, blockdim)
        grid, block = ((int(x), int(y), int(z)) for x, y, z in sizes)
        queue_of(stream)
        return cls(grid, block, stream, operator.index(sharedmem))


def launch(kernel: Any, configuration: Configuration, *args: Any) -> None:
    """A plain launch. It raises for an error finding, unless a `watch` is open."""
    arguments = Arguments(args)
    arguments.require_contiguous()
    publish(*emulate(kernel, configuration, arguments).findings)


def emulate(
    kernel: Any,
    configuration: Configuration,
    arguments: Arguments,
    observers: Sequence[Observer] = (),
    checked: bool = False,
) -> Report:
    """Run a kernel. A `checked` launch is always counted, and the host waits for it."""
    from .interpreter import prepare, run

    grid, block, stream, shared_bytes = configuration
    program = prepare(kernel, arguments.values)
    bounds = getattr(kernel, "targetoptions", {}).get("launch_bounds")
    shared = program.static_shared_bytes, shared_bytes
    if refusal := bad_launch(program.location, grid, block, shared, bounds):
        return Report([refusal])

    report, watch, queue = Report(), current_watch.get(), queue_of(stream)
    usage = Usage(track_reads=queue is not DEFAULT)
    checks: list[Check] = [Barriers(), Indexing(), Races(), Uninitialized(), usage, Promotion()]
    everyone = [*checks, *observers, *(watch.observers if watch else ())]
    if checked or watch:
        everyone.append(Counting(report.counters))

    arguments.copy_in(stream)
    try:
        run(kernel, grid, block, arguments.values, shared_bytes, everyone, arguments.device_address)
    except LimitExceeded as error:
        # An endless loop is often the result of an earlier bad read.
        for finding in _findings(checks):
            if finding.is_error:
                error.add_note(f"\nFound before it was stopped:\n{finding}")
        raise
    findings = _findings(checks)
    operation = Operation("launch", program.location.function, "", blocking=checked)
    enqueue(queue, operation, usage.uses(arguments.device_address), findings=findings)
    arguments.copy_out(stream)

    for finding in findings:
        report.add(finding)
    if watch:
        watch.report.counters.absorb(report.counters)
    return report


def _findings(checks: list[Check]) -> list[Finding]:
    return [finding for check in checks for finding in check.findings()]
