"""What must hold for the exercises as a whole."""

import ast
import json
import runpy
from collections import Counter
from functools import cache
from pathlib import Path

import numba
import numpy as np
import pytest

from kernels.course import EXERCISES
from kernels.course.grading.cells import notebook_cells
from kernels.course.grading.exercise import SORTS
from kernels.course.grading.grader import cases_of
from tests.assembly import CARDS, assemble

HERE = Path(__file__).parent
NOTEBOOKS = {int(path.name[:2]): path for path in HERE.parents[2].glob("notebooks/*.ipynb")}


@cache
def cells_of(chapter):
    return json.loads(NOTEBOOKS[chapter].read_text(encoding="utf-8"))["cells"]


def essence(kind, source):
    """Code is compared as a syntax tree, because the notebook's copy has been formatted."""
    return kind, ast.dump(ast.parse(source)) if kind == "code" else source.strip()


def test_forty_exercises_of_all_four_sorts_over_all_ten_notebooks():
    assert len(EXERCISES) >= 40
    assert {exercise.sort for exercise in EXERCISES.values()} == set(SORTS)
    per_chapter = Counter(exercise.chapter for exercise in EXERCISES.values())
    assert set(per_chapter) == set(NOTEBOOKS) == set(range(10))
    assert min(per_chapter.values()) >= 4


def test_every_exercise_has_two_tested_wrong_answers():
    tested = set()
    for path in set(HERE.glob("test_*.py")) - {Path(__file__)}:
        tested |= {(w.exercise, w.source()) for w in runpy.run_path(str(path)).get("WRONG", [])}
    counts = Counter(name for name, _ in tested)
    assert [name for name in EXERCISES if counts[name] < 2] == []


@pytest.mark.parametrize("name", EXERCISES)
def test_the_notebook_has_the_exercises_own_cells(name):
    cells, wanted = cells_of(EXERCISES[name].chapter), notebook_cells(name)
    (stub,) = (
        place
        for place, cell in enumerate(cells[:-2])
        if cell["cell_type"] == "code"
        and f'grade("{name}", {EXERCISES[name].signature[0]})' in "".join(cell["source"])
    )
    found = cells[stub - 1 : stub + 3]
    assert [essence(cell["cell_type"], "".join(cell["source"])) for cell in found] == [
        essence(*cell) for cell in wanted
    ], f"`python -m kernels.course.grading {name}` prints the right cells"
    solution = found[-1]
    assert solution["source"][0].replace("# @", "#@").startswith("#@title Solution")
    assert "hide-cell" in solution["metadata"]["tags"]


@pytest.mark.parametrize("name", EXERCISES)
def test_several_inputs_that_are_the_same_every_time(name):
    first, second = cases_of(EXERCISES[name]), cases_of(EXERCISES[name])
    assert len({case.label for case in first}) == len(first) >= 2
    for ours, theirs in zip(first, second, strict=True):
        for key, value in ours.args.items():
            if isinstance(value, np.ndarray):
                assert value.tobytes() == theirs.args[key].tobytes()


@pytest.mark.parametrize("name", [n for n, e in EXERCISES.items() if cases_of(e)[0].grid])
def test_assembles_every_solution(name):
    exercise = EXERCISES[name]
    kernel = exercise.build(exercise.solution)
    kernel = exercise.harness(kernel) if exercise.harness else kernel
    signature = tuple(map(numba.typeof, cases_of(exercise)[-1].args.values()))
    for cc in CARDS:
        assert assemble(kernel, signature, cc).registers > 0
