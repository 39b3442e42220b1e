"""pileus.Storm in one process."""

import copy
import csv
import gc
import logging
import os
import signal
import threading
import warnings
from pathlib import Path

import numpy as np
import pileus
import pytest
import xarray as xr
from pileus._storm import calls
from pileus._storm.namelist import setting, variation
from small_storm import KEYS, SETS, SIMULATED, assert_same_files, script


def small(output=None, **more):
    return pileus.Storm(output=output, **{**KEYS, "minutes": 4, "threads": 1, **more})


@pytest.fixture
def storm():
    with small() as made:
        yield made


def assert_same_state(a, b):
    assert a.step == b.step
    assert [name for name in a if a[name].tobytes() != b[name].tobytes()] == []


def on_progress(monkeypatch, work):
    """Calls work(step) from within the library, before each step."""
    turn = calls.turn
    monkeypatch.setattr(calls, "turn", lambda: turn(lambda _, step, __: work(step)))


def test_reading_all_the_while_leaves_the_command_lines_files(command):
    command("run", *SETS, "--set", "history_fields=DEFAULT,ZVORT", "--minutes", 4, "-o", "program")
    with small("python", history_fields=["DEFAULT", "ZVORT"]) as storm:
        held = []
        while storm.minutes < storm.end_minutes:
            held = [storm[name] for name in storm]
            storm["u"] = storm["u"].copy()
            statistics = storm.statistics()
            storm.advance(3 if storm.step < 15 else 1)
        assert len(held) == len(storm.fields) and "ZVORT" in storm
        statistics = storm.statistics()
    assert_same_files("program", "python")
    last = list(csv.DictReader(Path("program/stats.csv").read_text().splitlines()))[-1]
    assert statistics == {name: float(value) for name, value in last.items()}


def test_a_simulated_gpu_takes_edits_and_gives_the_same_bits():
    script(
        """
for device in "cpu", "gpu":
    with pileus.Storm(output=device, minutes=2, device=device, **KEYS) as storm:
        w = storm["w"]
        storm.advance(3)
        storm["theta"][2:4, 3:6] += 1
        w[3] *= 2
        storm.advance(until=2)
        assert w.max() == np.float32(storm.statistics()["w_max_ms"])
""",
        **SIMULATED,
    )
    assert_same_files("cpu", "gpu")


def test_the_three_ways_to_edit_agree(storm):
    z, y, x = storm.coordinates("theta")
    blob = 2 * np.exp(-((x - 9e3) ** 2 + (y - 9e3) ** 2) / 4e3**2 - (z - 2e3) ** 2 / 1e3**2)
    with small() as assigned, small() as written, small() as untouched:
        storm["theta"][...] += blob
        assigned["theta"] = assigned["theta"] + blob
        box = slice(None), slice(0, 7)
        written.write("theta", written.read("theta", box) + blob[..., :7], box)
        written["theta"][..., 7:] += blob[..., 7:]
        for each in storm, assigned, written, untouched:
            each.advance(minutes=1)
        assert_same_state(storm, assigned)
        assert_same_state(storm, written)
        assert storm["w"][2, 4, 4] > untouched["w"][2, 4, 4] + 0.1


def test_a_kept_view_follows_the_storm_and_its_edits_count(storm):
    lowest = storm["theta"][0]
    with small() as other:
        for _ in range(2):
            storm.advance(2)
            other.advance(2)
            assert np.array_equal(lowest, other["theta"][0])
            lowest -= 1
            other["theta"][0] -= 1
        storm.advance()
        other.advance()
        assert_same_state(storm, other)
    last = lowest.copy()
    storm.close()
    assert np.array_equal(lowest, last)


def test_a_kept_array_may_be_reshaped_or_locked(storm):
    w = storm["w"]
    w.shape, w.flags.writeable = -1, False
    storm.advance()
    assert np.array_equal(w.reshape(storm["w"].shape), storm.read("w")) and storm["w"].ndim == 3


def test_values_are_taken_by_their_dimensions_names_and_their_units(storm):
    warmer = pileus.theta(storm.to_xarray()) + 1
    storm["theta"] = warmer.transpose()
    assert np.array_equal(storm.read("theta"), warmer[0])
    storm["qc"] = xr.DataArray(np.arange(10) / 1024, dims="z")
    assert np.array_equal(storm.read("qc")[:, 3, 4], np.arange(10) / 1024)
    units = pytest.importorskip("metpy.units").units
    storm["qr"] = 2 * units("g/kg")
    assert storm.read("qr").min() == np.float32(2e-3)
    with pytest.raises(pileus.InputError, match="kelvin cannot be turned into kg kg-1"):
        storm["qr"] = 2 * units.K


def test_a_kept_wind_shows_the_projection(storm):
    u, v = storm["u"], storm["v"]
    before = v.copy()
    u[2, 4:6, 5] += 10
    assert storm.statistics()["u_max_ms"] == pytest.approx(u.max() + storm.motion[0])
    assert np.array_equal(u, storm.read("u")) and not np.array_equal(v, before)


def test_a_refused_edit_is_undone_and_the_others_stand(storm):
    theta, qv = storm["theta"], storm["qv"]
    warmer, moist = theta + 1, qv.copy()
    theta += 1
    qv[1, 2, 3] = np.nan
    with pytest.raises(pileus.InputError, match="qv would be nan at the point x = 3, y = 2, z = 1"):
        storm.advance()
    assert storm.step == 0 and np.array_equal(qv, moist)
    assert np.array_equal(storm.read("theta"), warmer)
    storm.advance()


@pytest.mark.parametrize(
    "values, words",
    [
        (np.ones((12, 16)), r"shape \(10, 12, 16\)"),
        (np.ones((16, 12, 10)), "shape"),
        ("warm", "real numbers"),
        (None, "real numbers"),
        (300 + 1j, "real numbers"),
        (np.ma.masked_equal(np.ones((10, 1, 1)), 1), "masked"),
        (-1, "above 0 K"),
    ],
)
def test_bad_values_change_nothing(storm, values, words):
    before = storm.read("theta")
    with pytest.raises(pileus.InputError, match=words):
        storm["theta"] = values
    assert np.array_equal(storm["theta"], before)


def test_fields_describe_themselves(storm):
    assert storm.fields["u"].dims == ("z", "y", "x_stag") and storm.fields["theta"].units == "K"
    for name, field in storm.fields.items():
        values = storm[name]
        assert values.shape == field.shape == np.broadcast(*storm.coordinates(name)).shape
        assert values.flags.writeable == field.writable
    ground = next(name for name, field in storm.fields.items() if field.dims == ("y", "x"))
    with pytest.raises(pileus.InputError, match="can only be read"):
        storm[ground] = 0
    with pytest.raises(KeyError, match="no field 'thetta'; it has u, v, w"):
        storm["thetta"]
    assert (storm.x[0], storm.x_stag[-1], storm.z_stag[-1]) == (1000, 32000, 12000)
    assert storm.box("u") == (slice(0, 12), slice(0, 17)) and storm.motion == (12.5, 3)
    assert repr(storm) == "<pileus.Storm: 16 x 12 x 10 cells, at 0 of 4 minutes>"


def test_time(storm):
    storm.advance()
    storm.advance(np.int64(2))
    storm.advance(minutes=0.25)
    assert (storm.step, storm.minutes, storm.dt) == (4, 1, 15)
    for bad in [{"steps": 1.5}, {"steps": -1}, {"steps": 2**70}, {"steps": 1, "until": 3}]:
        with pytest.raises(pileus.InputError, match="steps"):
            storm.advance(**bad)
    for bad in -0.01, np.nan, "1", 3.5:
        with pytest.raises(pileus.InputError, match="minutes"):
            storm.advance(minutes=bad)
    assert storm.step == 4


def test_an_edit_survives_a_checkpoint_and_a_change_of_folder(storm, monkeypatch, tmp_path):
    with small("run") as first:
        os.mkdir("elsewhere")
        monkeypatch.chdir("elsewhere")
        for each in storm, first:
            each.advance(3)
            each["qv"][0] *= 1.1
        first.checkpoint()
    assert os.listdir() == []
    with pileus.Storm(output=tmp_path / "run", resume=True) as second:
        assert_same_state(storm, second)


def test_the_dataset_is_the_historys_frame():
    with small("run") as storm:
        storm.advance(until=2)
        frame, history = storm.to_xarray(), pileus.open("run")
        assert np.array_equal(frame.W[0], storm["w"]) and np.array_equal(frame.x, storm.x)
        assert frame.equals(history.isel(time=[-1]))
        storm.advance(until=4)  # while its files are open
    assert pileus.open("run").sizes["time"] == 3


def test_a_written_frame_holds_the_edits(storm):
    storm["qv"] *= 0.5
    storm.write_history(Path("edited.nc"))
    assert np.array_equal(pileus.open("edited.nc").QVAPOR[0], storm["qv"])
    with pytest.raises(pileus.Error, match="missing"):
        storm.write_history("missing/edited.nc")


def test_values_become_namelist_text():
    assert setting("a", np.True_) == "a=.true." and setting("a", np.array(3)) == "a=3"
    assert setting("a", 0.1 + 0.2) == "a=0.30000000000000004"
    assert setting("a", np.array([1.5, 2])) == "a=1.5,2.0" and setting("a", (None, 2)) == "a=,2"
    speeds = xr.DataArray([1, 2])
    for values in speeds, speeds.to_series(), iter([1, 2]), {2, 1}:
        assert variation("a", values) == "a=1,2"
    assert variation("a", [["W", "U"], "it's, 2*x"]) == "a=(W,U),'it''s, 2*x'"


def test_a_path_keeps_its_marks():
    odd = Path('it\'s "2*b", = ü!')
    odd.write_bytes((Path(os.environ["SOURCE"]) / "input/squall_line/input_sounding").read_bytes())
    with small("run", sounding=odd) as storm:
        storm.checkpoint()
    assert Path("run/input_sounding").read_bytes() == odd.read_bytes()


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"mp_physic": 6}, "mp_physic.*mp_physics"),
        ({"dx": {1: 2}}, "dx is given"),
        ({"bubble_x": [[1, 2]]}, "bubble_x is given"),
        ({"dx=1,dy": 2}, "not the name of a key"),
        ({"sounding": "a\0b"}, "null character"),
        ({"case": "nowhere"}, "nowhere is not a folder"),
        ({"case": 3}, "nor a path"),
        ({"output": ""}, "empty"),
        ({"device": "tpu"}, "device"),
        ({"comm": 0}, "mpi4py"),
        ({"at": 3}, "together"),
        ({"overwrite": "no"}, "True or False"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises(pileus.InputError, match=f"(?s){words}"):
        small(**arguments)


def test_a_shipped_case_is_found_by_name_and_a_local_one_comes_first():
    for name in "density_current", "input/density_current":
        assert pileus.Storm(name, e_we=33, e_vert=9).y.size == 1
    assert (pileus.CASES / "density_current/namelist.input").is_file()
    os.mkdir("density_current")
    with pytest.raises(pileus.InputError, match="namelist.input"):
        pileus.Storm("density_current")


def test_ctrl_c_ends_an_advance_and_the_storm_goes_on(storm, monkeypatch):
    w = storm["w"]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="can go on"):
        on_progress(patch, lambda step: step == 3 and signal.raise_signal(signal.SIGINT))
        storm.advance(10)
    assert storm.step == 4 and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with small() as other:
        other.advance(4)
        assert np.array_equal(w, other["w"])
        storm.advance(2)
        other.advance(2)
        assert_same_state(storm, other)


def test_an_exception_in_a_callback_comes_out(storm, monkeypatch):
    on_progress(monkeypatch, lambda step: step == 2 and storm.close())
    with pytest.raises(pileus.InputError, match="from within"):
        storm.advance(10)
    assert storm.step == 3


def test_notices_are_warnings_at_the_users_line(caplog):
    with pytest.warns(pileus.Notice, match="no checkpoint") as heard, caplog.at_level(logging.INFO):
        small("run", resume=True).close()
    assert heard[0].filename == __file__ and "16 x 12 x 10 cells" in caplog.text
    with warnings.catch_warnings(), pytest.raises(pileus.Notice) as kept:
        warnings.simplefilter("error")
        small("run", resume=True)
    small("run").close()
    assert "no checkpoint" in str(kept.value)


def test_threads_take_turns(storm):
    threads = [threading.Thread(target=storm.advance, args=[2]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with small() as other:
        other.advance(8)
        assert_same_state(storm, other)


def test_a_storm_that_is_closed_or_dropped_frees_its_folder():
    storm = small("run")
    with pytest.raises(pileus.InputError, match="another run"):
        small("run")
    with pytest.raises(TypeError, match="checkpoint"):
        copy.copy(storm)
    del storm
    gc.collect()
    storm = small("run")
    storm.close()
    storm.close()
    for use in storm.advance, storm.statistics, storm.box, lambda: storm["w"]:
        with pytest.raises(pileus.InputError, match="closed"):
            use()


def test_a_storm_that_has_blown_up_says_so(storm):
    w = storm["w"]
    w[4, 5, 5] = 1e30
    with pytest.raises(pileus.ResultError):
        storm.advance(5)
    for use in storm.advance, lambda: storm["w"]:
        with pytest.raises(pileus.ResultError, match="failed earlier"):
            use()
