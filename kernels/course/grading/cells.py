"""The four notebook cells that present an exercise."""

from textwrap import indent

from ..exercises import find

PARTS = ("task", "stub", "hints", "solution")


def notebook_cells(name: str) -> list[tuple[str, str]]:
    """The type and source of the cell for each of `PARTS`."""
    exercise = find(name)
    function = exercise.signature[0]
    sort = "write it" if exercise.sort == "write" else exercise.sort
    length = f"about {exercise.minutes} minute{'s' * (exercise.minutes != 1)}"
    title = exercise.title
    heading = title if title.startswith(("Challenge: ", "Project: ")) else f"Exercise: {title}"
    task = f"### {heading}\n\n*{sort.capitalize()}, {length}.*\n\n{exercise.task}"
    hints = "\n\n".join(
        f"<details><summary>Hint {number}</summary>\n\n{hint}\n\n</details>"
        for number, hint in enumerate(exercise.hints, 1)
    )
    # One blank line between nested functions, as a formatter leaves them.
    solution = indent(exercise.solution.replace("\n\n\n", "\n\n"), "    ")
    gap = "\n" * exercise.solution.startswith(("@", "def "))
    return [
        ("markdown", task),
        ("code", f'{exercise.stub}\n\n\ngrade("{name}", {function})'),
        ("markdown", hints),
        ("code", f'# @title Solution\nwith solution_of("{name}", globals()):\n{gap}{solution}'),
    ]


def percent_format(name: str) -> str:
    """The same cells as text, each under a `# %%` line."""
    parts = []
    for kind, source in notebook_cells(name):
        if kind == "markdown":
            lines = (f"# {line}".rstrip() for line in source.splitlines())
            parts.append("# %% [markdown]\n" + "\n".join(lines))
        else:
            parts.append(f"# %%\n{source}")
    return "\n\n".join(parts) + "\n"
