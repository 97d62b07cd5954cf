"""Runs Python under Nsight Compute, and cuts its report into launches and sections."""

import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from textwrap import TextWrapper, dedent

from .isolated import child_environment

# Without this the profiler sets the card's clocks, which a shared machine may not allow.
COMMAND = ("ncu", "--clock-control", "none")
_LAUNCH = re.compile(r"^  \S.*, Context \d+, Stream .*$", re.MULTILINE)
_SECTION = re.compile(r"^    Section: (.+)\n", re.MULTILINE)
_ADVICE = TextWrapper(80, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)


def _run(script: str, *options: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*COMMAND, *options, sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=child_environment(),
    )


def parse(output: str) -> list[dict[str, str]]:
    """Each launch's sections by title, without the lines that name the process and its files."""
    launches = []
    for launch in _LAUNCH.split(re.sub(r"(?m)^==\w+==.*\n", "", output))[1:]:
        _, *parts = _SECTION.split(launch)
        bodies = (dedent(body).strip() for body in parts[1::2])
        launches.append(dict(zip(parts[::2], bodies, strict=True)))
    return launches


def excerpt(launch: Mapping[str, str], *wanted: str) -> str:
    """The metrics whose names start with any of `wanted`, and the advice that mentions one."""
    parts = []
    for title, body in launch.items():
        table, *advice = re.split(r"\n(?=(?:OPT|INF|WRN) )", body)
        lines = [line.rstrip() for line in table.splitlines() if line.startswith(wanted)]
        for words in (" ".join(each.split()) for each in advice):
            if any(name in words for name in wanted):
                lines.append(_ADVICE.fill(words))
        if lines:
            parts.append("\n".join([f"Section: {title}", *lines]))
    return "\n\n".join(parts)


@cache
def can_read_counters() -> bool:
    """Many machines have `ncu` and forbid it the counters, and only a launch tells."""
    # Choosing the device launches a kernel.
    done = _run("from kernels import cuda", "--section", "SpeedOfLight")
    return done.returncode == 0 and bool(parse(done.stdout))


def profile(script: str, *options: str) -> list[dict[str, str]]:
    """Run `script` in a new Python under ``ncu`` with these options, and parse its report."""
    done = _run(script, *options)
    if done.returncode or not (launches := parse(done.stdout)):
        raise RuntimeError(f"ncu profiled nothing:\n{done.stdout[-3000:]}")
    return launches
