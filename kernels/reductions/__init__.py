"""Turning many values into one: sums, and counts by ballot."""

from .methods import METHODS, count_above, total

__all__ = ["METHODS", "count_above", "total"]
