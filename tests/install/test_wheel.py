"""The wheel, made from the sdist and installed in a new environment, with its source removed.

Only two steps are cut short: the objects are those of the main build, and the dependencies are
those of the environment that runs this, so that nothing is downloaded.
"""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import pytest

SOURCE, VERSION = Path(os.environ["SOURCE"]), os.environ["VERSION"]
WITH_CUDA = os.environ["WITH_CUDA"] == "1"
BINARIES = ["pileus", "libpileus.so", "libpileus_lu.so", "libpileus_storm.so"]
BINARIES += ["libpileus_cuda.so"] * WITH_CUDA
SMALL = dict(e_we=13, e_sn=13, e_vert=13, dx=4000, dy=4000, history_interval=1)
PNG = b"\x89PNG"


def start(*words, status=0, **environment):
    inherited = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PILEUS_PYTHON")}
    done = subprocess.run(
        [str(word) for word in words],
        capture_output=True,
        text=True,
        env={**inherited, **{name: str(value) for name, value in environment.items()}},
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def build_wheel(source, folder, *definitions, **keywords):
    settings = [f"build-dir={folder}/build", f"cmake.define.PILEUS_CUDA={WITH_CUDA}"]
    settings += [f"cmake.define.{definition}" for definition in definitions]
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index"]
    options = [f"--config-settings={setting}" for setting in settings]
    return start(*pip, "--no-cache-dir", *options, "-w", folder, source, **keywords)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PILEUS_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    start(sys.executable, "-m", "build", "--sdist", "--no-isolation", "-o", folder, SOURCE)
    return folder / f"pileus-{VERSION}.tar.gz"


@pytest.fixture(scope="module")
def wheel(sdist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    launcher = Path(__file__).with_name("reuse-object")
    launchers = [f"CMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("C", "CUDA")]
    build_wheel(
        sdist, folder, *launchers, SECOND_BUILD=folder / "build", CMAKE_GENERATOR="Unix Makefiles"
    )
    shutil.rmtree(folder / "build")
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    root = tmp_path_factory.mktemp("new environment")
    start(sys.executable, "-m", "venv", "--without-pip", root)
    (packages,) = root.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    start(root / "bin/python", "-m", "pip", "install", "--no-index", wheel)
    return root


@pytest.fixture(scope="module")
def native(venv):
    (folder,) = venv.glob("lib/*/site-packages/pileus/_native")
    return folder


def test_sdist_has_every_header_and_no_build(sdist):
    with tarfile.open(sdist) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    folders = [path for path in SOURCE.iterdir() if (path / "CMakeLists.txt").exists()]
    for folder in [SOURCE / "include", *folders]:
        assert {str(path.relative_to(SOURCE)) for path in folder.rglob("*.h")} <= packed
    assert not [name for name in packed if name.startswith("build") or "__pycache__" in name]


def test_wheel_is_for_any_python_and_has_each_binary_once(wheel):
    assert re.fullmatch(rf"pileus-{VERSION}-py3-none-linux_\w+\.whl", wheel.name)
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        binaries = [name for name in names if archive.read(name).startswith(b"\x7fELF")]
    assert sorted(binaries) == sorted(f"pileus/_native/{name}" for name in BINARIES)
    assert {name.split("/")[0] for name in names} == {"pileus", f"pileus-{VERSION}.dist-info"}
    assert {"pileus/py.typed", "pileus/_native/input/supercell/namelist.input"} <= set(names)


def test_libraries_find_each_other_and_not_another_pileus(native):
    for name in BINARIES:
        dynamic = start("readelf", "--dynamic", native / name).stdout
        assert re.search(r"path: \[\$ORIGIN[]:]", dynamic) and "pytest" not in dynamic
    found = start("ldd", native / "libpileus_lu.so", LD_LIBRARY_PATH=os.environ["BUILD"]).stdout
    assert f"libpileus.so => {native}/libpileus.so" in found


def test_command_runs_a_storm_on_two_ranks_and_draws_it(venv):
    command = venv / "bin/pileus"
    settings = [f"--set={key}={value}" for key, value in SMALL.items()]
    start(os.environ["MPIEXEC"], "-n", 2, command, "run", *settings, "--minutes", 1, "-o", "storm")
    *_, last = csv.DictReader(Path("storm/stats.csv").read_text().splitlines())
    assert float(last["w_max_ms"]) > 0.1, "the bubble does not rise"
    start(command, "plot", "storm", "-o", "map.png")
    assert Path("map.png").read_bytes().startswith(PNG)


def test_package_runs_opens_and_solves(venv):
    program = f"""
import pileus, scipy.sparse
pileus.run(output="storm", minutes=1, **{SMALL})
assert pileus.open("storm").W.max() > 0.1
assert list(pileus.splu(scipy.sparse.diags([2.0, 4.0]).tocsc()).solve([1.0, 1.0])) == [0.5, 0.25]
print(pileus.__file__)
"""
    assert f"{venv}/lib/" in start(venv / "bin/python", "-c", program).stdout


def test_command_has_the_program_s_status_and_signals(venv):
    module = [venv / "bin/python", "-m", "pileus"]
    assert start(*module, "--version").stdout == f"pileus {VERSION}\n"
    assert "nonsense" in start(*module, "nonsense", status=2).stderr
    reading, writing = os.pipe()
    os.close(reading)
    ends = [
        subprocess.run([*command, "--help-all"], stdout=writing).returncode
        for command in (module, [os.environ["PILEUS"]])
    ]
    os.close(writing)
    assert ends == [-signal.SIGPIPE] * 2


def test_job_script_names_the_program_in_the_package(venv, native):
    script = start(venv / "bin/pileus", "submit", "--dry-run", "--", "run", "-o", "storm").stdout
    assert str(native / "pileus") in script


@pytest.mark.skipif(not WITH_CUDA, reason="built without the CUDA Toolkit")
def test_command_finds_the_cuda_module(venv, native):
    loaded = start(venv / "bin/pileus", "devices", LD_DEBUG="libs").stderr
    assert f"calling init: {native}/libpileus_cuda.so" in loaded


def test_pip_names_the_packages_of_missing_libraries(tmp_path):
    hidden = [f"CMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MPI", "NetCDFPar")]
    refusal = build_wheel(SOURCE, tmp_path, *hidden, status=1).stderr
    assert "apt-get install libopenmpi-dev openmpi-bin libnetcdf-mpi-dev\n" in refusal
