"""Matrix multiplication in float32, from the simplest kernel to ones that race cuBLAS."""

from .methods import METHODS, multiply

__all__ = ["METHODS", "multiply"]
