import shutil
import subprocess

import nbformat
import pytest

from tools import ROOT, address

SOMEWHERE = "https://github.com/OWNER/REPOSITORY"


@pytest.fixture
def checkout(tmp_path):
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "notebooks").mkdir()
    for file in sorted((ROOT / "notebooks").glob("*.ipynb"))[:2]:
        shutil.copy(file, tmp_path / "notebooks")
    address.stamp("", tmp_path)
    return tmp_path


def contents(root):
    return {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}


def test_stamping_reaches_every_notebook_and_can_be_undone(checkout):
    before = contents(checkout)
    address.stamp("https://github.com/OTHER/PLACE", checkout)
    address.stamp(f"{SOMEWHERE}.git/", checkout)
    assert address.current(checkout) == SOMEWHERE
    for file in checkout.glob("notebooks/*"):
        sources = [cell.source for cell in nbformat.read(file, 4).cells]
        assert f"github/OWNER/REPOSITORY/blob/main/notebooks/{file.name})" in sources[1]
        assert f'ADDRESS = "{SOMEWHERE}"' in sources[2]
        assert "OTHER/PLACE" not in "".join(sources)
    address.stamp("", checkout)
    assert contents(checkout) == before


@pytest.mark.parametrize("bad", ["OWNER/REPOSITORY", f'{SOMEWHERE}"; x="', f"{SOMEWHERE}/tree/x"])
def test_a_bad_address_changes_nothing(checkout, bad):
    before = contents(checkout)
    with pytest.raises(ValueError, match="Colab opens notebooks from"):
        address.stamp(bad, checkout)
    assert contents(checkout) == before


def test_make_hands_the_address_over_as_text(tmp_path):
    python = tmp_path / "python"
    python.write_text('#!/bin/sh\nprintf %s "$3"\n')
    python.chmod(0o755)
    text = 'a b"; `echo c` $(shell echo d) $HOME'
    command = ["make", "-s", "-C", ROOT, "address", f"URL={text}", f"BIN={tmp_path}", "READY=none"]
    assert subprocess.check_output([*command, "-o", "none"], text=True) == text
