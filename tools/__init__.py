"""Commands that maintain the book. They are not installed with the package."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
