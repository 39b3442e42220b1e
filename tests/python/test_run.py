"""pileus.run."""

import io
import os
import signal
import sys
import types
from pathlib import Path

import pileus
import pytest
from pileus._storm.run import _Bar
from small_storm import KEYS, SETS, assert_same_files, files


def small(output, **more):
    return pileus.run(output=output, **{**KEYS, "minutes": 4, "threads": 1, **more})


def ctrl_c_at(monkeypatch, reached):
    """Comes once the bar would show that much."""
    monkeypatch.setattr(
        _Bar,
        "show",
        lambda _, __, done, ___: done == reached and signal.raise_signal(signal.SIGINT),
    )


def test_the_folder_is_the_command_lines(command, capfd):
    case = Path(os.environ["SOURCE"]) / "input/supercell"
    command("run", case, *SETS, "--set", "mp_physics=10", "--minutes", 4, "-o", "program")
    run = small("python", case=case, mp_physics=10)
    assert_same_files("program", run)
    assert (run.folder, run.minutes, run.statistics["step"]) == (Path.cwd() / "python", 4, 16)
    assert capfd.readouterr() == ("", "")
    with pytest.raises(pileus.InputError, match="holds a run already"):
        small(run)
    assert pileus.run(output=run, resume=True).statistics == run.statistics
    assert small(run, overwrite=True, minutes=2).minutes == 2


def test_a_run_opens(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    run = small("~/run")
    data = pileus.open(run)
    assert data.sizes["time"] == 3 and run / "stats.csv" == Path.home() / "run/stats.csv"
    assert float(data.W[-1].max()) == pytest.approx(run.statistics["w_max_ms"], rel=1e-7)


def test_ctrl_c_leaves_a_run_that_either_can_resume(command, monkeypatch):
    small("whole")
    ctrl_c_at(monkeypatch, 5)
    for folder in "for python", "for program":
        with pytest.raises(KeyboardInterrupt, match=f"at 1.5 of 4.*--resume -o '.*{folder}'"):
            small(folder, progress=True)
    pileus.run(output="for python", resume=True)
    command("run", "--resume", "-o", "for program")
    assert_same_files("whole", "for python")
    assert_same_files("whole", "for program")


def test_ctrl_c_before_the_first_step_leaves_the_case(monkeypatch):
    small("whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="resume=True"):
        patch.setattr("pileus._storm.calls.LOG.info", lambda *_: signal.raise_signal(signal.SIGINT))
        small("stopped")
    assert_same_files("whole", pileus.run(output="stopped", resume=True))


def test_a_branch(command):
    original = small("original")
    command("run", "--from", "original", "--at", 2, "--set", "surface_drag=0.01", "-o", "program")
    assert_same_files("program", pileus.run(output="py", from_=original, at=2, surface_drag=0.01))


def test_a_study_that_is_stopped_and_resumed_has_the_command_lines_members(command, monkeypatch):
    varies = "--vary", "mp_physics=4,6", "--vary", "history_fields=(W,U),(DEFAULT)"
    command("run", *SETS, *varies, "--minutes", 4, "-o", "program")
    vary = {"mp_physics": range(4, 7, 2), "history_fields": [("W", "U"), ["DEFAULT"]]}
    ctrl_c_at(monkeypatch, 1.5)
    with pytest.raises(KeyboardInterrupt, match="study has stopped"):
        small("python", vary=vary, progress=True)
    assert Path("python/members.csv").read_text().count("waiting") == 2
    study = pileus.run(output="python", resume=True)
    assert files(study)["members.csv"] == files("program")["members.csv"]
    members = list(Path("program").glob("[1-4]_*/stats.csv"))
    assert len(members) == 4
    for member in members:
        assert_same_files(member.parent, study.folder / member.parent.name)


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"output": None}, "needs a folder"),
        ({"vary": {}}, "no key is varied"),
        ({"vary": ["dx"]}, "must map"),
        ({"vary": {"khdif": 3}}, "needs a list"),
        ({"vary": {"khdif": []}}, "empty"),
        ({"vary": {"dx": [1000, 500]}}, "same key"),
    ],
)
def test_bad_arguments_make_nothing(arguments, words):
    with pytest.raises(pileus.InputError, match=words):
        small(**{"output": "run", **arguments})
    assert not os.path.exists("run")


def test_a_failed_member_is_an_error():
    with pytest.warns(pileus.Notice), pytest.raises(pileus.ResultError, match="1 of 2 members"):
        small("study", vary={"mp_physics": [4, 99]})


@pytest.mark.parametrize("place", ["terminal", "notebook"])
def test_the_bar(place, monkeypatch, recwarn):
    screen = io.StringIO()
    monkeypatch.setattr(sys, "stderr", screen)
    if place == "terminal":
        screen.isatty = lambda: True
    else:
        shell = types.SimpleNamespace(kernel=None, config={})
        monkeypatch.setitem(
            sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell)
        )
    run = small("run")
    last = screen.getvalue().split("\r")[-1]
    assert last.startswith(f"4.0 min, updraft {run.statistics['w_max_ms']:.1f} m/s 100%|")
    assert not recwarn.list
