"""The host side of the filters."""

from typing import Any

import numpy as np

from ..gpu.arrays import Memory
from ..gpu.calls import call
from ..gpu.cards import card_of
from .strips import launch_strips, strip_for

LONGEST_SIDE = 31


def _check(image: Any, weights: Any) -> None:
    for name, array in (("image", image), ("weights", weights)):
        if array.ndim != 2:
            raise ValueError(f"{name} must have two axes, but its shape is {array.shape}")
    if image.dtype.type is not np.float32:
        raise ValueError(f"image must be float32, not {image.dtype}")
    if weights.dtype.kind not in "fiub":
        raise ValueError(f"weights must be real numbers, not {weights.dtype}")
    if any(side % 2 == 0 or side > LONGEST_SIDE for side in weights.shape):
        raise ValueError(
            f"the sides of weights must be odd and at most {LONGEST_SIDE}, not {weights.shape}"
        )


def _correlate(memory: Memory, image: Any, weights: Any) -> Any:
    _check(image, weights)
    if isinstance(weights, np.ndarray):
        weights = weights.astype(np.float32)
    out = memory.empty(image.shape, np.float32)
    if image.size:
        strip = strip_for(weights.shape[0], card_of(memory.device).generation)
        launch_strips(memory, memory.put(image), memory.put(weights), out, strip)
    return out


def correlate(image: Any, weights: Any) -> Any:
    """Filter an image, as ``scipy.ndimage.correlate(image, weights, mode="constant")``.

    Each output is the weighted sum, in float32, of the pixels around it. Those outside the image
    are 0. The first call with each shape of weights compiles a kernel.

    Args:
        image: A 2-D NumPy, Numba, CuPy or PyTorch array of float32, with any strides.
        weights: A 2-D array of real numbers, whose sides are odd and at most 31.

    Returns:
        A new float32 image, in the same kind of array.

    Raises:
        ValueError: A shape or a type is not as above.
    """
    return call(_correlate, (image, weights))
