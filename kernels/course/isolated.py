"""Runs a faulty kernel in a child process: a GPU fault ruins the process that caused it."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from .fingerprints import PACKAGE


def child_environment() -> dict[str, str]:
    """A checkout that is not installed is importable only through the path."""
    path = [*filter(None, [os.environ.get("PYTHONPATH")]), str(PACKAGE.parent)]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(path)}


def run_isolated(function: Callable[..., Any], *args: Any, timeout: float = 180) -> Any:
    """Call a module-level function in a new Python. Arguments and result travel as JSON."""
    if function.__module__ == "__main__" or function.__qualname__ != function.__name__:
        raise ValueError(f"{function.__qualname__} must be defined at the top of a module")
    with tempfile.TemporaryDirectory() as scratch:
        answer = Path(scratch, "answer.json")
        child = subprocess.run(
            [sys.executable, "-m", __name__, function.__module__, function.__name__, str(answer)],
            input=json.dumps(args),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            env=child_environment(),
        )
        # After a fault, CUDA's own clean-up may fail although the answer is there.
        if answer.exists():
            return json.loads(answer.read_text(encoding="utf-8"))
    raise RuntimeError(
        f"{function.__name__} ended with status {child.returncode}:\n{child.stderr[-3000:]}"
    )


if __name__ == "__main__":
    module, name, destination = sys.argv[1:]
    result = getattr(import_module(module), name)(*json.load(sys.stdin))
    text = json.dumps(result, default=lambda array: array.tolist())
    Path(destination).write_text(text, encoding="utf-8")
