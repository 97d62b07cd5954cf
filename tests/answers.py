"""Turns a list of plausible wrong answers into the tests of their exercises."""

from dataclasses import dataclass, replace
from textwrap import dedent

import pytest

from kernels.course.exercises import EXERCISES
from kernels.course.grading import grade
from kernels.course.grading.grader import judge


@dataclass(frozen=True)
class Wrong:
    """A wrong answer: edits `{old: new}` to the solution, or a whole source text."""

    exercise: str
    reason: str
    change: dict[str, str] | str
    says: str = ""

    def source(self):
        if isinstance(self.change, str):
            return dedent(self.change).strip()
        source = EXERCISES[self.exercise].solution
        for old, new in self.change.items():
            assert old in source, f"the solution of {self.exercise} has no {old!r}"
            source = source.replace(old, new)
        return source


def checks_for(wrong_answers):
    """Two tests: of each exercise's solution and stub, and of each wrong answer."""

    @pytest.mark.parametrize("name", dict.fromkeys(wrong.exercise for wrong in wrong_answers))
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

    @pytest.mark.parametrize("wrong", wrong_answers, ids=lambda w: f"{w.exercise}-{w.reason}")
    def test_wrong_answer_fails(wrong):
        answer = EXERCISES[wrong.exercise].build(wrong.source())
        verdict = grade(wrong.exercise, answer, record=False)
        assert not verdict.passed
        assert verdict.reason == wrong.reason, verdict.message
        assert wrong.says in verdict.message

    return test_solution_passes_and_stub_does_not, test_wrong_answer_fails
