"""The emulator against outputs recorded on a real GPU. `corpus/record.py` says how to re-record."""

import json

import numpy as np
import pytest

from kernels.emulator import check
from tests.emulator.interpreter.corpus.cases import CASES, Given, blank_outputs, make_inputs
from tests.emulator.interpreter.corpus.record import FORMAT, RECORDING


@pytest.fixture(scope="module")
def recorded():
    with np.load(RECORDING) as arrays:
        assert json.loads(str(arrays["about"]))["format"] == FORMAT
        return dict(arrays)


@pytest.mark.parametrize("name", CASES)
def test_matches_the_gpu(name, recorded):
    case, (ints, reals) = CASES[name], blank_outputs()
    given = make_inputs()
    for field, array in zip(Given._fields, given, strict=True):
        array[...] = recorded[f"given.{field}"]
    report = check(case.kernel)[case.configuration](given, ints, reals)
    assert report.ok, report
    assert ints.any() or reals.any()
    np.testing.assert_array_equal(ints, recorded[f"{name}.ints"])
    np.testing.assert_allclose(reals, recorded[f"{name}.reals"], case.tolerance, case.tolerance)
