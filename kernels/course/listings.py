"""Shows code from its real source, so that a listing cannot drift from what runs."""

import inspect
import textwrap
from pathlib import Path
from typing import Any

from . import show
from .fingerprints import PACKAGE

_LANGUAGES = {".py": "python", ".cu": "cuda", ".cuh": "cuda", ".cpp": "cpp", ".h": "cpp"}


def _read(thing: Any) -> tuple[str, Path | None]:
    if isinstance(thing, Path):
        return thing.read_text(encoding="utf-8"), thing
    # Kernels keep their function in `py_func`, and intrinsics in `_defn`.
    plain = getattr(thing, "py_func", None) or getattr(thing, "_defn", thing)
    plain = inspect.unwrap(plain)
    try:
        source, file = inspect.getsource(plain), inspect.getsourcefile(plain)
    except (OSError, TypeError) as error:
        raise TypeError(
            f"listing needs a kernel, function, class, module or Path with source, not {thing!r}"
        ) from error
    return textwrap.dedent(source), Path(file) if file else None


def _caption(file: Path | None) -> str:
    if file is None or not file.resolve().is_relative_to(PACKAGE):
        return ""
    return file.resolve().relative_to(PACKAGE.parent).as_posix()


def listing(*things: Any) -> None:
    """Display the source of kernels, functions, classes, modules or files (given as ``Path``)."""
    blocks: dict[tuple[str, str], list[str]] = {}
    for thing in things:
        source, file = _read(thing)
        language = _LANGUAGES.get(thing.suffix, "text") if isinstance(thing, Path) else "python"
        blocks.setdefault((_caption(file), language), []).append(source.rstrip())
    for (caption, language), sources in blocks.items():
        show.text("\n\n\n".join(sources), language, caption)
