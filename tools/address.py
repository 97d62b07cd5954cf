"""Stamps the project's public address into the book's setting, Colab buttons and setup cells.

python -m tools.address https://github.com/OWNER/REPOSITORY
python -m tools.address ""    # back to no address
python -m tools.address       # stamp the current setting again, as for a new notebook
"""

import argparse
import re
from pathlib import Path

import nbformat
import yaml

from . import ROOT, setup_cell

_GITHUB = re.compile(r"https://github\.com/([A-Za-z0-9-]+/[A-Za-z0-9._-]+?)(?:\.git)?/?")
_SETTING = re.compile(r"^(repository:\n  url: ).*$", re.MULTILINE)
_BUTTON_ID = "open-in-colab"


def normalize(address: str) -> str:
    if not address:
        return ""
    if not (match := _GITHUB.fullmatch(address.strip())):
        raise ValueError(
            f"Colab opens notebooks from https://github.com/OWNER/REPOSITORY, not {address!r}"
        )
    return f"https://github.com/{match[1]}"


def current(root: Path = ROOT) -> str:
    config = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))
    return normalize(config["repository"]["url"])


def colab_link(address: str, notebook_name: str) -> str:
    repository = address.removeprefix("https://github.com/")
    folder = f"https://colab.research.google.com/github/{repository}/blob/main/notebooks"
    return f"{folder}/{notebook_name}"


def _stamped(file: Path, address: str) -> nbformat.NotebookNode:
    notebook = nbformat.read(file, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if cell.get("id") != _BUTTON_ID]
    first = next((cell for cell in notebook.cells if cell.cell_type == "code"), None)
    if first is None or not first.source.startswith("# Setup"):
        raise ValueError(f"the first code cell of {file.name} must begin with '# Setup'")
    first.source = setup_cell.source(address)
    if address:
        # For those who meet the notebook on GitHub. The book draws its own button.
        button = nbformat.v4.new_markdown_cell(
            f"[Open in Colab]({colab_link(address, file.name)})",
            id=_BUTTON_ID,
            metadata={"tags": ["remove-cell"]},
        )
        notebook.cells.insert(1, button)
    return notebook


def stamp(address: str, root: Path = ROOT) -> None:
    address = normalize(address)
    config = root / "_config.yml"
    text, found = _SETTING.subn(rf'\g<1>"{address}"', config.read_text(encoding="utf-8"))
    if not found:
        raise ValueError("_config.yml has no `url` on the line after `repository:`")
    notebooks = {file: _stamped(file, address) for file in (root / "notebooks").glob("*.ipynb")}
    config.write_text(text, encoding="utf-8", newline="\n")
    for file, notebook in notebooks.items():
        nbformat.write(notebook, file)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("address", nargs="?")
    address = parser.parse_args().address
    try:
        stamp(current() if address is None else address)
    except ValueError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
