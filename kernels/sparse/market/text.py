"""A file, plain or gzipped, as numbered lines of text."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

BLOCK_LENGTH = 2**20
MAX_LINE_LENGTH = 2**20
_BEST_GZIP_RATIO = 1032
_COMMENT = re.compile(r"(?<![0-9])%|%(?=\s*\S)|#")  # but 50% is not 50
# Byte order marks left by joining files, zero-width spaces and DOS's end-of-file mark.
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")


class Refusal(ValueError):
    """What is wrong with a file, and where. `read` adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


class Text:
    """Decoded text. `line` is the number of the last line handed out."""

    def __init__(self, stream: io.TextIOWrapper, most_characters: float) -> None:
        self._stream = stream
        self.most_characters = most_characters
        self.line = 0

    def next_lines(self, length: int = 0) -> str:
        """One line, or about `length` characters of whole lines. Empty at the file's end."""
        block = self._stream.read(length)
        rest = self._stream.readline(MAX_LINE_LENGTH + 1)
        if len(rest) > MAX_LINE_LENGTH:
            line = self.line + block.count("\n") + 1
            raise Refusal(line, f"the line is longer than {MAX_LINE_LENGTH:,} characters")
        block += rest
        if block and not block.endswith("\n"):
            block += "\n"
        self.line += block.count("\n")
        return block


@contextmanager
def open_text(path: Path) -> Iterator[Text]:
    with ExitStack() as stack:
        stream: Any = stack.enter_context(path.open("rb"))
        most_characters = path.stat().st_size if path.is_file() else float("inf")
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = stack.enter_context(gzip.open(stream))
            most_characters *= _BEST_GZIP_RATIO
        text = None
        try:
            start = stream.peek(512)
            if start[257:262] == b"ustar" or start.startswith((b"PK\x03\x04", b"BZh", b"\xfd7zXZ")):
                raise Refusal(1, "this is an archive; unpack it and read the .mtx file inside")
            # Numbers are ASCII, so only comments differ between one 8-bit encoding and another.
            decoded = io.TextIOWrapper(stream, json.detect_encoding(start), errors="replace")
            text = Text(stack.enter_context(decoded), most_characters)
            yield text
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            line = text.line + 1 if text else 1
            raise Refusal(line, f"the gzip data is damaged, here or further on ({error})") from None


def visible(line: str) -> str:
    return _INVISIBLE.sub("", line)


def fields(line: str, wanted: int) -> list[str]:
    """The numbers on a line, without its comment. `wanted` tells what a comma is for."""
    line = _COMMENT.split(visible(line), maxsplit=1)[0]
    words = line.replace(";", " ").replace(", ", " ").rstrip().rstrip(",").split()
    return words[0].split(",") if len(words) == 1 and wanted > 1 else words


def quoted(text: str) -> str:
    text = text.strip()
    return repr(text if len(text) <= 60 else text[:57] + "...")
