"""What must hold for every exercise of the book."""

import ast
import os
import pickle
import platform
import re
import subprocess
import sys
from collections import Counter
from copy import deepcopy
from dataclasses import replace

import numba
import numpy as np
import pytest

from kernels.course import EXERCISES, grade
from kernels.course.exercises import Run
from kernels.course.exercises.exercise import SORTS
from kernels.course.grading.compare import check_results
from kernels.course.grading.grader import cases_of, judge
from tests.assembly import CARDS, assemble
from tools import ROOT

NOTEBOOKS = ROOT / "notebooks"
ONE_PLURAL = re.compile(r"(?<![\d,.x] )(?<![\d,.])\b1 (?!is|has|was|reads|writes)[a-z-]+s\b")
WRONG = [(name, wrong) for name in EXERCISES for wrong in EXERCISES.file(name).wrong_answers]


def test_every_notebook_has_four_exercises_and_the_book_has_every_sort():
    assert {exercise.sort for exercise in EXERCISES.values()} == set(SORTS)
    per_chapter = Counter(exercise.chapter for exercise in EXERCISES.values())
    assert set(per_chapter) == {int(path.name[:2]) for path in NOTEBOOKS.glob("*.ipynb")}
    assert min(per_chapter.values()) >= 4


@pytest.mark.parametrize("name", EXERCISES)
def test_solution_passes_and_stub_does_not(name):
    exercise = EXERCISES[name]
    verdict = grade(name, exercise.build(exercise.solution), record=False)
    assert verdict.passed, verdict.message
    stub = exercise.build(exercise.stub)
    assert grade(name, stub, record=False).reason == "not-attempted"
    # A harmless edit to the stub must not be enough to pass.
    verdict = judge(replace(exercise, stub=exercise.solution), stub)
    assert not verdict.passed and verdict.reason != "not-attempted", verdict.message
    if exercise.sort == "make it cheaper":
        assert verdict.reason in ("over-budget", "requirement", *exercise.forbid), verdict


@pytest.mark.parametrize("name", EXERCISES)
def test_a_right_answer_written_differently_passes(name):
    exercise, another = EXERCISES[name], EXERCISES.file(name).source("another")
    assert ast.dump(ast.parse(another)) != ast.dump(ast.parse(exercise.solution))
    verdict = grade(name, exercise.build(another), record=False, seed=1)
    assert verdict.passed, verdict.message


def test_every_exercise_has_two_wrong_answers():
    counts = Counter(name for name, _ in {(name, wrong.source) for name, wrong in WRONG})
    assert [name for name in EXERCISES if counts[name] < 2] == []


@pytest.mark.parametrize("name, wrong", WRONG, ids=[f"{n}-{wrong.name}" for n, wrong in WRONG])
def test_wrong_answer_fails(name, wrong):
    verdict = grade(name, EXERCISES[name].build(wrong.source), record=False)
    assert (verdict.passed, verdict.reason) == (False, wrong.reason), verdict.message
    assert wrong.says in verdict.message
    assert not ONE_PLURAL.search(verdict.message)


@pytest.mark.parametrize("name", EXERCISES)
def test_several_inputs_that_are_the_same_every_time(name):
    first, second = cases_of(EXERCISES[name]), cases_of(EXERCISES[name])
    assert len({case.label for case in first}) == len(first) >= 2
    assert not any(ONE_PLURAL.search(case.label) for case in first)
    for ours, theirs in zip(first, second, strict=True):
        for key, value in ours.args.items():
            if isinstance(value, np.ndarray):
                assert value.tobytes() == theirs.args[key].tobytes()


def expected_floats():
    return {
        f"{name}, {case.label}: {key}": value
        for name, exercise in EXERCISES.items()
        for case in cases_of(exercise)
        for key, value in {**case.expected, "result": case.returns}.items()
        if isinstance(value, np.ndarray) and value.dtype.kind == "f"
    }


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_expected_values_are_the_same_on_an_old_processor():
    old = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 AVX2 FMA3"}
    script = (
        "import pickle, sys; from tests.chapters.test_exercises import expected_floats;"
        "pickle.dump(expected_floats(), sys.stdout.buffer)"
    )
    theirs = pickle.loads(
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | old, cwd=ROOT)
    )
    for where, ours in expected_floats().items():
        np.testing.assert_allclose(ours, theirs[where], rtol=1e-10, atol=1e-12, err_msg=where)


@pytest.mark.parametrize("name", EXERCISES)
def test_a_seed_changes_the_inputs(name):
    def inputs(seed):
        return [pickle.dumps(dict(case.args)) for case in cases_of(EXERCISES[name], seed)]

    assert inputs(1) == inputs(1) != inputs(2)


@pytest.mark.parametrize("name", [n for n, e in EXERCISES.items() if cases_of(e)[0].grid])
def test_assembles_every_solution(name):
    exercise = EXERCISES[name]
    kernel = exercise.build(exercise.solution)
    kernel = exercise.harness(kernel) if exercise.harness else kernel
    signature = tuple(map(numba.typeof, cases_of(exercise)[-1].args.values()))
    for cc in CARDS:
        assert assemble(kernel, signature, cc).registers > 0


@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore::numba.core.errors.NumbaPerformanceWarning")
@pytest.mark.parametrize("which", ["solution", "another"])
@pytest.mark.parametrize("name", EXERCISES)
def test_what_the_grader_passes_is_right_on_a_gpu(name, which):
    exercise = EXERCISES[name]
    answer = exercise.build(EXERCISES.file(name).source(which))
    for case in cases_of(exercise):
        args = deepcopy(dict(case.args))
        call = answer if case.grid is None else answer[case.grid, case.block, 0, case.shared_bytes]
        check_results(case, Run(args, call(*args.values()), report=None))
