"""Records what the corpus gives on a real GPU.

python -m tests.emulator.interpreter.corpus.record [FILE]
"""

import json
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from numba import cuda

from . import hardware, language, numbers  # noqa: F401
from .cases import CASES, Given, blank_outputs, make_inputs

FORMAT = 1
RECORDING = Path(__file__).with_name("recorded.npz")


def run_on_gpu(name):
    warnings.simplefilter("ignore")
    given = Given(*map(cuda.to_device, make_inputs()))
    outputs = [cuda.to_device(blank) for blank in blank_outputs()]
    CASES[name].kernel[CASES[name].configuration](given, *outputs)
    return [output.copy_to_host() for output in outputs]


def record(path):
    card = cuda.get_current_device().name
    about = {
        "format": FORMAT,
        "card": card.decode() if isinstance(card, bytes) else card,
        "date": date.today().isoformat(),
        **{package: version(package) for package in ("numba", "numba-cuda", "numpy")},
    }
    arrays = {f"given.{name}": array for name, array in make_inputs()._asdict().items()}
    with ProcessPoolExecutor(5, get_context("spawn")) as pool:
        for name, (ints, reals) in zip(CASES, pool.map(run_on_gpu, CASES), strict=True):
            arrays[f"{name}.ints"], arrays[f"{name}.reals"] = ints, reals
    np.savez_compressed(path, about=json.dumps(about), **arrays)
    print(f"Recorded {len(CASES)} kernels on {about['card']}")


if __name__ == "__main__":
    record(sys.argv[1] if sys.argv[1:] else RECORDING)
