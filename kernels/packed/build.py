"""Runs the system's compilers on our C++ and CUDA sources, always in a temporary folder."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).with_name("sources")
TIME_LIMIT = 300  # seconds for one command

_WHERE_TO_GET = {
    "c++": "It is the system's C++ compiler: install g++ on Linux, run `xcode-select --install` "
    "on macOS, or use WSL on Windows.",
    "nm": "It lists a file's symbols, and comes with the C++ compiler (package binutils on Linux).",
    "nvcc": "It is NVIDIA's compiler: install the CUDA Toolkit and add its bin folder to PATH.",
}


class MissingTool(RuntimeError):
    """A compiler, or a program that comes with one, is not installed."""


@dataclass(frozen=True)
class Outcome:
    """A command, its exit status, and all that it printed."""

    command: str
    status: int
    output: str

    def __str__(self) -> str:
        ending = f"(exit status {self.status})\n" if self.status else ""
        return f"$ {self.command}\n{self.output}{ending}"


@contextmanager
def workshop() -> Iterator[Path]:
    """A temporary folder that holds a copy of every source."""
    # Windows cannot delete a library that is still loaded.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for source in SOURCES.iterdir():
            shutil.copyfile(source, Path(folder, source.name))
        yield Path(folder)


def _find(program: str, folder: Path) -> str:
    found = shutil.which(str(folder / program) if program.startswith("./") else program)
    if found is None:
        raise MissingTool(f"`{program}` was not found. {_WHERE_TO_GET.get(program, '')}".strip())
    return found


def attempt(command: Sequence[str], folder: Path) -> Outcome:
    """Run a command in a folder, without a shell, whether or not it succeeds."""
    done = subprocess.run(
        [_find(command[0], folder), *command[1:]],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=TIME_LIMIT,
    )
    # Folders differ from machine to machine: ours, and the one that the linker names itself by.
    output = re.sub(r"(?m)^/\S*/(?=[^/\s]+: )", "", done.stdout.replace(f"{folder}{os.sep}", ""))
    return Outcome(" ".join(command), done.returncode, output)


def run(command: Sequence[str], folder: Path) -> Outcome:
    """Run a command that must succeed."""
    outcome = attempt(command, folder)
    if outcome.status:
        raise RuntimeError(f"A build step failed:\n{outcome}")
    return outcome


def build_program(folder: Path, cc: tuple[int, int]) -> list[Outcome]:
    """Compile the three files one by one, for compute capability `cc`, and link `./hello`."""
    arch = "-arch=sm_{}{}".format(*cc)
    commands = [
        ["c++", "-std=c++17", "-O2", "-c", "main.cpp"],
        ["c++", "-std=c++17", "-O2", "-c", "reference.cpp"],
        ["nvcc", arch, "-c", "device.cu"],
        ["nvcc", arch, "main.o", "reference.o", "device.o", "-o", "hello"],
    ]
    return [run(command, folder) for command in commands]


def list_symbols(folder: Path, extern_c: bool) -> Outcome:
    """Compile the references, with or without their `extern "C"`, and ask `nm` what is in them."""
    name = "reference" if extern_c else "without_extern_c"
    text = (SOURCES / "reference.cpp").read_text(encoding="utf-8")
    text = text if extern_c else text.replace('extern "C" ', "")
    (folder / f"{name}.cpp").write_text(text, encoding="utf-8")
    run(["c++", "-std=c++17", "-O2", "-c", f"{name}.cpp"], folder)
    return run(["nm", "-g", f"{name}.o"], folder)
