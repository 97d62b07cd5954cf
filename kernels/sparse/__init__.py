"""Sparse matrices: checking them, reading them, and adding them on the GPU."""

from .csr import from_csr
from .market import read

__all__ = ["from_csr", "read"]
