"""Many threads do += on the same histogram bin, so updates are lost."""

import numpy as np
from numba import cuda

KIND = "race"


@cuda.jit
def faulty(labels, counts):
    i = cuda.grid(1)
    if i < labels.size:
        counts[labels[i]] += 1


@cuda.jit
def fixed(labels, counts):
    i = cuda.grid(1)
    if i < labels.size:
        cuda.atomic.add(counts, labels[i], 1)


def launch(kernel):
    labels = (np.arange(250) ** 2 % 7).astype(np.int32)
    counts = np.zeros(7, np.int32)
    kernel[4, 64](labels, counts)
    return counts


def expected():
    return np.bincount(np.arange(250) ** 2 % 7, minlength=7).astype(np.int32)
