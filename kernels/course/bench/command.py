"""``python -m kernels bench``: measure, print the tables, and save the JSON and plots."""

import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

from .. import machine, recording, show
from ..recording import Recording
from . import summary

NAME = "bench"
_SOURCES = ("arrays.py", "launch.py", "ptx.py", "matmul", "reductions", "sparse")


def measure(only: str | None = None) -> Recording:
    from .measurements import PARTS  # imports CuPy

    def every_part() -> dict[str, Any]:
        return {name: list(rows()) for name, rows in PARTS.items() if only in (None, name)}

    own = ("course/bench/measurements.py", "course/sparse_families.py")
    return recording.capture(every_part, [*_SOURCES, *own])


def _print_tables(results: Recording, only: str | None) -> None:
    for part in results.data:
        if only in (None, part):
            lines = summary.speed_table(results, part)
            print(f"\n{summary.TITLES[part]}: speed as a multiple of {summary.PEERS[part]}'s")
            print(show.plain_table(lines, ["left"] + ["right"] * (len(lines[0]) - 1)))


def save(results: Recording, folder: Path) -> None:
    recording.write(results, folder / f"{NAME}.json")
    for part in results.data:
        (folder / f"{part}.png").write_bytes(show.png_bytes(summary.figure(results, part)))


def run(out: Path, only: str | None) -> int:
    if missing := machine.first_missing(["cupy"]):
        results = recording.load(NAME)
        print(f"This machine has no {missing}, so nothing was timed or saved.")
        print(f"This is a recording from {results.origin()}")
        if changed := results.changed_sources():
            print(f"Stale: {', '.join(changed)} changed since.")
        _print_tables(results, only)
        return 0
    try:  # before the minutes of measuring, and never over an earlier run
        out.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M}-", dir=out))
    except OSError as error:
        print(f"Cannot write results to {out}: {error.strerror}", file=sys.stderr)
        return 2
    results = measure(only)
    print(f"Measured on {results.origin()}")
    _print_tables(results, only)
    save(results, folder)
    print(f"\nThe JSON and plots are in {folder}")
    return 0
