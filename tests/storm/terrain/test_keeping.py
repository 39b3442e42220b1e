"""A run keeps its ground and its pressure's depth, for resumes, replays and studies."""

import os
import re
import subprocess
from pathlib import Path

import netCDF4
import numpy as np
import pileus
import pytest
from small_ground import GROUND, make_case, write_ground

LAST = "wrfout_d01_2000-01-01_00:04:00"


def run(*words, **keys):
    return pileus.run(*words, threads=1, **keys)


def end_of(folder):
    with netCDF4.Dataset(Path(folder, LAST)) as file:
        assert np.abs(file["W"][:]).max() > 0.01
        return b"".join(file[name][:].tobytes() for name in ("HGT", "U", "W", "T"))


@pytest.fixture
def whole():
    """The end of an unbroken run, of a case that names its ground."""
    make_case("terrain_file = 'g.nc', terrain_blend_cells = 2, terrain_smoothing = 1")
    write_ground("case/g.nc")
    return end_of(run("case", "whole"))


def test_a_run_goes_on_without_its_file(whole, command):
    run("case", "alone", minutes=2)
    run("case", "named", minutes=2)
    os.remove("case/g.nc")
    command("run", "--resume", "-o", "alone", "--minutes", 4)
    run("case", "named", resume=True)
    run(output="replay", from_="whole", at=1)
    run(output="again", from_="replay", at=3)
    assert [end_of(folder) for folder in ("alone", "named", "replay", "again")] == [whole] * 4
    assert end_of(run(output="branch", from_="whole", at=1, side_damping_width=0)) != whole
    with netCDF4.Dataset("replay/input_terrain.nc") as kept:
        assert kept.PILEUS_TERRAIN_VERSION == 1 and np.array_equal(kept["HGT"][:], GROUND)
    assert Path("whole/pileus-run.txt").read_text().startswith("pileus-run 4\n")


def test_a_run_from_an_array_goes_on_over_other_ranks(whole):
    os.remove("case/g.nc")
    run("case", "array", terrain=GROUND, minutes=2)
    launcher = [os.environ["MPIEXEC"], "-n", "3", os.environ["PILEUS"]]
    resume = "run --resume -o array --minutes 4 --threads 1".split()
    subprocess.run(launcher + resume, check=True, capture_output=True)
    assert end_of("array") == whole


def test_other_heights_are_refused(whole):
    other = GROUND.copy()
    other[4, 5] += 1
    write_ground("case/g.nc", other)
    with pytest.raises(pileus.InputError, match="another case: terrain is heights with the hash"):
        run("case", "whole", resume=True, minutes=6)
    with pytest.raises(pileus.InputError, match="a branch cannot change.*terrain"):
        run(output="branch", from_="whole", at=2, terrain=other)
    write_ground("whole/input_terrain.nc", other)
    with pytest.raises(pileus.InputError, match="another case: terrain is"):
        run(output="whole", resume=True, minutes=6)


def test_a_hill_of_another_shape_is_refused():
    case = make_case("hill_shape = 'bell', hill_height = 300, hill_half_width = 4000")
    run(case, "hill", minutes=2)
    with pytest.raises(pileus.InputError, match="another case: terrain is"):
        run(output="hill", resume=True, minutes=4, hill_shape="agnesi")


def test_the_users_own_file_is_left_alone(whole):
    before = Path(write_ground("case/input_terrain.nc")).read_bytes()
    assert end_of(run("case", "case", terrain_file="case/input_terrain.nc")) == whole
    assert Path("case/input_terrain.nc").read_bytes() == before


def members(study):
    return [end_of(folder) for folder in sorted(Path(study).glob("[0-9]_*")) if folder.is_dir()]


def test_a_study_of_files_goes_on_without_them(whole):
    write_ground("flipped.nc", GROUND[::-1])
    run("case", "study", vary={"terrain_file": ["case/g.nc", "flipped.nc"]}, minutes=2)
    os.remove("case/g.nc")
    os.remove("flipped.nc")
    for member in Path("study").glob("1_*/checkpoint*"):
        member.unlink()
    run(output="study", resume=True, minutes=4)
    first, second = members("study")
    assert first == whole != second
    flipped = pileus.open("study").HGT.sel(terrain_file="flipped.nc")
    assert np.isfinite(flipped).all() and flipped.max() > 400


def test_a_study_over_an_array(whole):
    os.remove("case/g.nc")
    run("case", "study", terrain=GROUND, vary={"terrain_smoothing": [0, 1]}, minutes=2)
    with pytest.raises(pileus.InputError, match="terrain is"):
        run(output="study", resume=True, terrain=GROUND[::-1])
    run(output="study", resume=True, minutes=4)
    first, second = members("study")
    assert first != whole == second


def test_a_study_of_hills():
    case = make_case("hill_shape = 'bell', hill_half_width = 4000")
    run(case, "study", vary={"hill_height": [0, 300]})
    flat, hill = sorted(Path("study").glob(f"*/{LAST}"))
    with netCDF4.Dataset(flat) as file:
        assert not file["HGT"][:].any()
    assert end_of(hill.parent) == end_of(run(case, "alone", hill_height=300))


@pytest.mark.parametrize("way", ["folder", "namelist", "replay"])
def test_the_stored_depth_outranks_the_usual_one(way):
    """Without the line of its --set, the run is one from a release with another usual depth."""
    case = make_case("bubble_amplitude = 3")
    whole = end_of(run(case, "whole", pressure_depth=1))
    assert end_of(run(case, "direct")) != whole
    record = run(case, "old", pressure_depth=1, minutes=2) / "pileus-run.txt"
    text, count = re.subn("case.set = pressure_depth=1\n", "", record.read_text())
    assert count == 1
    record.write_text(text)
    ways = {
        "folder": dict(output="old", resume=True),
        "namelist": dict(case=case, output="old", restart=True),
        "replay": dict(output="new", from_="old", at=1),
    }
    assert end_of(run(**ways[way], minutes=4)) == whole
