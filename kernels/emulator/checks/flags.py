"""A flag per byte of memory, set and tested a whole access at a time."""

from typing import Any

import numpy as np

_WORDS = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}
_ALL_SET = {size: word(int.from_bytes(b"\1" * size)) for size, word in _WORDS.items()}


def _words(flags: np.ndarray, width: int) -> tuple[np.ndarray, int]:
    """The flags as overlapping words, one starting at each byte, so offsets need no alignment."""
    size = min(width & -width, 8)
    return np.ndarray(len(flags) - size + 1, _WORDS[size], flags, 0, (1,)), size


def set_flags(flags: np.ndarray, offsets: Any, width: int) -> None:
    words, size = _words(flags, width)
    for start in range(0, width, size):
        words[start:][offsets] = _ALL_SET[size]


def any_unset(flags: np.ndarray, offsets: Any, width: int) -> np.ndarray:
    words, size = _words(flags, width)
    unset = words[offsets] != _ALL_SET[size]
    for start in range(size, width, size):
        unset |= words[start:][offsets] != _ALL_SET[size]
    return unset
