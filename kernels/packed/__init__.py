"""Arithmetic on bytes packed into words, and the C++ and CUDA C that it is compared with."""

from .subtract import subtract_bytes

__all__ = ["subtract_bytes"]
