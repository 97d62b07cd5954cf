import ast
import json
import sys

import numpy as np
import pytest

from kernels.course import fingerprints, recorded, recording

ABSENT = "no-such-compiler"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("KERNELS_RECORDINGS", str(tmp_path))
    monkeypatch.setenv("KERNELS_RECORD", "1")
    return tmp_path


def noise():
    return {"values": np.random.default_rng().random(3), 7: (np.float32(1.5), np.bool_(True))}


def test_a_replay_equals_the_live_run_and_says_that_it_is_one(store, capsys):
    live = recorded("00_noise", noise, needs=())
    replay = recorded("00_noise", noise, needs=ABSENT)
    assert (live.live, replay.live) == (True, False)
    assert replay.data == live.data and replay.data["7"] == [1.5, True]
    label = capsys.readouterr().out.splitlines()[-1]
    assert f"no {ABSENT} program" in label and live.date in label and "Stale" not in label


def test_nothing_is_saved_unless_asked(store, monkeypatch):
    monkeypatch.delenv("KERNELS_RECORD")
    recorded("00_noise", noise, needs=())
    with pytest.raises(FileNotFoundError, match="make record"):
        recorded("00_noise", noise, needs=ABSENT)


def test_changed_code_is_stale_but_changed_prose_is_not(store, monkeypatch, capsys):
    package = store / "package"
    package.mkdir()
    monkeypatch.setattr(fingerprints, "PACKAGE", package)
    (package / "k.py").write_text("def f(x):\n    return x + 1\n")
    recorded("00_noise", noise, needs=(), sources=["k.py"])
    (package / "k.py").write_text('def f(x: int):\n    """Doc."""\n    return (x+1)  # why\n')
    assert recording.load("00_noise").changed_sources() == []
    (package / "k.py").write_text("def f(x):\n    return x + 2\n")
    recorded("00_noise", noise, needs=ABSENT, sources=["k.py"])
    assert "Stale: k.py" in capsys.readouterr().out


def test_an_edited_measuring_function_is_stale(store, capsys):
    def measure():
        return 1

    recorded("00_one", measure, needs=())

    def measure():
        return 2

    assert recorded("00_one", measure, needs=ABSENT).data == 1
    assert "Stale: measure" in capsys.readouterr().out


def test_a_machine_path_is_refused_and_the_old_recording_survives(store):
    recorded("00_path", lambda: "fine", needs=())
    with pytest.raises(ValueError, match="path of this machine"):
        recorded("00_path", lambda: f"{sys.prefix}/lib: error", needs=())
    assert recording.load("00_path").data == "fine"


def test_format_1_opens_and_a_later_one_is_refused(store):
    origin = {"card": "T4", "processor": "x", "date": "2026-01-01", "versions": {}}
    stored = {"format_version": 1, "data": [1], **origin, "sources": {}, "functions": {}}
    (store / "old.json").write_text(json.dumps(stored))
    (store / "new.json").write_text(json.dumps({**stored, "format_version": 2}))
    (store / "cut.json").write_text(json.dumps(stored)[:30])
    assert recording.load("old").data == [1]
    with pytest.raises(ValueError, match="format version 2"):
        recording.load("new")
    with pytest.raises(ValueError, match="cut.json is not a recording"):
        recording.load("cut")


def test_bad_names_are_refused(store):
    with pytest.raises(ValueError, match="letters, digits"):
        recorded("../elsewhere", noise, needs=())
    with pytest.raises(ValueError, match="no source 'typo.py'"):
        recorded("00_noise", noise, needs=(), sources=["typo.py"])


def test_fingerprints_tell_programs_apart():
    sources = ["x = 0", "x = 0.0", "x = False", "x = None", "x = ''", "x = []", "y = 0"]
    sources += ["f('')", "f()", "f('', 1)", "f(1, '')", "x = f'{a}'", "x = f'{a:3}'"]
    assert len({fingerprints.of_tree(ast.parse(source)) for source in sources}) == len(sources)
