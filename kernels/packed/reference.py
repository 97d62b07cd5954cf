"""The C++ references, built by the system's compiler and called through ctypes."""

import atexit
import ctypes
from contextlib import ExitStack
from functools import cache

import numpy as np
from numpy.ctypeslib import ndpointer

from .build import run, workshop
from .subtract import as_amount, as_bytes


def load_library() -> ctypes.CDLL:
    """Build reference.cpp as a shared library, load it, and declare its functions' types."""
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    folder = cleanup.enter_context(workshop())
    run(
        ["c++", "-std=c++17", "-O2", "-shared", "-fPIC", "reference.cpp", "-o", "reference.so"],
        folder,
    )
    library = ctypes.CDLL(str(folder / "reference.so"))

    # A library holds names but no types. Without these lines ctypes would have to guess.
    bytes_, pairs = ndpointer(np.uint8, flags="C"), ndpointer(np.int32, ndim=2, flags="C")
    library.reference_bytes.argtypes = [bytes_, ctypes.c_size_t, ctypes.c_uint8]
    library.reference_pairs.argtypes = [pairs, ctypes.c_size_t]
    library.reference_bytes.restype = library.reference_pairs.restype = None
    return library


_library = cache(load_library)


def reference_bytes(data: bytes, amount: int) -> bytes:
    """Every byte minus `amount`, modulo 256."""
    result = as_bytes(data).copy()
    _library().reference_bytes(result, result.size, as_amount(amount))
    return result.tobytes()


def reference_pairs(pairs: np.ndarray) -> np.ndarray:
    """A copy of an (n, 2) array of int32, with each (x, y) replaced by (x - y, y)."""
    if pairs.dtype != np.int32 or pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError(f"pairs must be int32 of shape (n, 2), not {pairs.dtype} {pairs.shape}")
    result = pairs.copy(order="C")
    _library().reference_pairs(result, len(result))
    return result
