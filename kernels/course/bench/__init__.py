"""The benchmark behind ``python -m kernels bench`` and the results page."""
