"""Sparse matrices: checking them, reading them, and adding them on the GPU."""

from .addition import METHODS, add
from .csr import from_csr
from .market import read

__all__ = ["METHODS", "add", "from_csr", "read"]
