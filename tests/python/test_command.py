"""pileus plot: its options, and the hand-over from the program to the package."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pileus
import pytest
from matplotlib.figure import Figure
from pileus.plot import _storm_pictures
from pileus.plot._command.options import make_request

PACKAGE = Path(pileus.__file__).parent
STATS = "time_min,w_max_ms,note\n0,0,calm\n30,40,wet\n"


@pytest.fixture(autouse=True)
def with_table(in_scratch):
    Path("a.csv").write_text(STATS)


def request(*inputs, **options):
    return make_request({"output": "a.png", **options}, list(inputs))


def test_options_become_a_request():
    made = request("run", along="Y", at=" 4", window="0, 1e1,-2,3", motion="12,-3", labels="a, b")
    assert (made.along, made.at, made.labels) == ("y", 4, ["a", "b"])
    assert (made.window, made.motion) == ((0, 10, -2, 3), (12, -3))


def test_a_case_is_a_sounding_until_it_has_history():
    Path("case").mkdir()
    Path("case/input_sounding").touch()
    assert request("case").kind == "sounding"
    Path("case/wrfout_d01_0001").touch()
    assert request("case").kind == "auto"


def test_a_studys_own_files_are_no_inputs():
    Path("study/1_a").mkdir(parents=True)
    for name in "pileus-study.txt", "members.csv", "1_a.log":
        Path("study", name).touch()
    made = request(*map(str, Path("study").iterdir()))
    assert (made.kind, made.inputs) == ("auto", [Path("study/1_a")])


@pytest.mark.parametrize(
    "name, text, kind",
    [
        ("b.TXT", "time_s\tw\n", "series"),
        ("b.csv", "t,w\n0,1\n", "series"),
        ("b.json", "{}", "bench"),
        ("parcels.nc", "\0", "parcels"),
        ("wrfout", "CDF\1\0", "auto"),
        ("moist.txt", " 1000. 300. 14.\n250 300.4 14 -7.9 1e-1\n", "sounding"),
        ("oun.html", "<pre>\n   PRES   HGHT   TEMP\n", "sounding"),
        ("oun.csv", "time,longitude,pressure_hPa\n", "sounding"),
        ("top.txt", "%TITLE%\n%RAW%\n", "sounding"),
    ],
)
def test_the_input_chooses_the_kind(name, text, kind):
    Path(name).write_text(text)
    assert request(name).kind == kind


@pytest.mark.parametrize(
    "path, options, cause",
    [
        ("a.csv", {"kind": "radar"}, "a.csv can be drawn only with --kind series"),
        ("a.csv", {"minutes": "0"}, "--minutes has no meaning for a time series"),
        ("a.csv", {"relative": "on"}, "--relative has no meaning"),
        ("a.csv", {"field": "a,,b"}, "--field takes 1 to 12 names"),
        ("a.csv", {"output": "a.gif"}, "series cannot be a movie"),
        ("a.csv", {"output": ".gif"}, "must end in .png"),
        ("input_sounding", {"kind": "sounding", "plain": "on"}, "--plain has no meaning"),
        ("a.json", {"range": "0,1"}, "--range has no meaning for a benchmark chart"),
        ("run", {"field": "W,U"}, "--field with several names"),
        ("run", {"kind": "radar", "field": "W"}, "--field has no meaning for a radar map"),
        ("run", {"height": "0", "at": "0"}, "--height has no meaning for a section"),
        ("run", {"time": "0", "minutes": "5"}, "both choose the frame"),
        ("run", {"height": "1,5"}, "--height must be a number of km"),
        ("run", {"range": "3,3"}, "--range must be two rising numbers"),
        ("run", {"range": "0,nan"}, "--range must be two rising numbers"),
        ("run", {"window": "0,1,2"}, "--window must be LEFT,RIGHT"),
        ("run", {"motion": "5"}, "--motion must be two numbers"),
        ("run", {"along": "z"}, "--along must be x or y"),
        ("run", {"title": "x" * 201}, "the limit is 200"),
        ("run", {"fps": "5"}, "only for a movie"),
        ("run", {"output": "a.jpg"}, "must end in .png or .svg"),
    ],
)
def test_misunderstandings_are_refused(path, options, cause):
    with pytest.raises(pileus.InputError, match=cause):
        made = request(path, **options)
        _storm_pictures.draw(made, Figure())


def test_the_users_surroundings_change_nothing(command):
    words = ["plot", "a.csv", "--title", "$x^$ `ls` ;\udcff", "--labels", "_a", "-o", "a.svg"]
    first = command(*words)
    assert (first.stdout, first.stderr) == ("Wrote a.svg\n", "")
    picture = Path("a.svg").read_bytes()
    assert "$x^$ `ls` ;\ufffd".encode() in picture

    Path("pileus").mkdir()
    for name in "pileus/__init__.py", "numpy.py", "signal.py":
        Path(name).write_text("raise SystemExit(9)")
    Path("matplotlibrc").write_bytes(b"text.usetex: True\nlines.linewidth: 9\n\xff")
    hostile = {"MPLBACKEND": "absent", "MATPLOTLIBRC": "matplotlibrc", "PYTHONPATH": ":/absent"}
    second = command(*words, "--quiet", HOME="/dev/null", XDG_CACHE_HOME="/dev/null", **hostile)
    assert (second.stdout, second.stderr) == ("", "")
    assert Path("a.svg").read_bytes() == picture


def test_only_the_first_rank_draws():
    Path("a.csv").write_text(STATS.replace("w_max_ms", "w"))
    words = [os.environ["MPIEXEC"], "-n", "2", os.environ["PILEUS"], "plot", "a.csv", "-o", "a.pdf"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert done.stdout == "Wrote a.pdf\n" and Path("a.pdf").read_bytes().startswith(b"%PDF")
    assert done.stderr == "pileus: notice: a.csv, line 2: note holds words, so it is left out\n"


def test_a_failure_is_one_line_and_leaves_no_file(command):
    Path("link.png").symlink_to("a.csv")
    for words, cause in [
        (["a.csv", "-o", "link.png"], "-o link.png would replace a.csv"),
        (["a.csv", "-o", "absent/a.png"], "its folder does not exist"),
        (["a.csv", "--kind", "pie", "-o", "a.png"], "--kind must be one of auto|radar"),
        (["a.csv", "--time", "0", "-o", "a.png"], "--time has no meaning"),
        (["-o", "a.png", "--", "-b\n.csv"], "cannot read -b .csv: No such file"),
    ]:
        (line,) = command("plot", *words, status=2).stderr.splitlines()
        assert line.startswith("pileus: error: ") and cause in line
    assert sorted(os.listdir()) == ["a.csv", "link.png"] and Path("a.csv").read_text() == STATS


def test_ctrl_c_ends_it_in_silence():
    os.mkfifo("pipe.csv")
    process = subprocess.Popen(
        [os.environ["PILEUS"], "plot", "pipe.csv", "-o", "a.png"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open("pipe.csv", "w"):  # which waits until the command reads it
        process.send_signal(signal.SIGINT)
    assert process.communicate()[1] == b"" and process.returncode == -signal.SIGINT
    assert sorted(os.listdir()) == ["a.csv", "pipe.csv"]


def bare_python(folder):
    """A python3 that sees no packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return Path(folder, "bin/python3").absolute()


def test_it_says_what_to_install(command):
    for python, cause in ("/absent", "cannot start"), (bare_python("bare"), "lacks cffi, matplot"):
        done = command("plot", "a.csv", "-o", "a.png", status=2, PILEUS_PYTHON=python)
        (line,) = done.stderr.splitlines()
        assert cause in line and "apt-get install python3-" in line and "pip install" in line
    assert "--fps N" in command("plot", "--help", PILEUS_PYTHON="/absent").stdout


def test_a_wheels_program_finds_its_package_and_a_python_with_the_packages():
    shutil.copytree(PACKAGE, "site/pileus", ignore=shutil.ignore_patterns("_native", "__pycache__"))
    Path("site/pileus/_native").mkdir()
    Path("site/numpy.py").write_text("raise SystemExit(9)")
    Path("own").mkdir()  # for a package that its installer has not compiled
    Path("own/textwrap.py").write_text(Path(textwrap.__file__).read_text())
    program = shutil.copy(os.environ["PILEUS"], "site/pileus/_native")
    path = f"{bare_python('bare').parent}:{sysconfig.get_path('scripts')}"
    environment = {
        "PATH": path,
        "PYTHONPATH": str(Path("own").absolute()),
        "PYTHONDONTWRITEBYTECODE": "",
        "PILEUS_PYTHON": "",
    }
    words = [program, "plot", "a.csv", "--dpi", "30", "-o", "a.png"]
    subprocess.run(words, env=os.environ | environment, check=True)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert not list(Path("site").rglob("__pycache__")) and Path("own/__pycache__").is_dir()
