"""pileus.microphysics on datasets: the bits of the command, however the dataset is laid out."""

import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pileus
import pytest
import xarray as xr
from pileus._microphysics import reflectivity

pytestmark = pytest.mark.filterwarnings("ignore::pileus.Notice")

SWEEP = Path(os.environ["DATA"]) / "morrison/sweep6_sharp.nc"
WRF_FILES = Path(os.environ["SHARED"]) / "wrf-files"
SHORT_NAMES = dict(bottom_top="z", bottom_top_stag="z_stag", south_north="y", west_east="x")


def load(path):
    return xr.load_dataset(path, decode_times=False)


@pytest.fixture(scope="module")
def sweep():
    return load(SWEEP)


@pytest.fixture
def by_command(command):
    def run(path, *words):
        done = command("microphysics", path, "--device", "cpu", "-o", "out.nc", *words)
        return load("out.nc"), done.stderr

    return run


def step(data, **options):
    return pileus.microphysics(data, **{"dt": 20, "steps": 3, "device": "cpu", **options})


def assert_same_bits(found, expected):
    assert set(found.data_vars) == set(expected.data_vars)
    for name, variable in expected.data_vars.items():
        assert (found[name].dims, found[name].dtype) == (variable.dims, variable.dtype), name
        assert found[name].values.tobytes() == variable.values.tobytes(), name


@pytest.mark.parametrize(
    "options, words",
    [
        ({}, ""),
        ({"scheme": "wsm5", "rates": True}, "--scheme wsm5 --rates"),
        ({"scheme": "wsm6", "diagnostics": True}, "--scheme wsm6 --diagnostics"),
        (
            dict(scheme="WSM6", hail=True, conserve=False, RAIN_INTERCEPT=xr.DataArray(4e6)),
            "--scheme wsm6 --hail on --no-conserve --set rain_intercept=4e6",
        ),
        (
            {"scheme": "morrison", "rates": True, "diagnostics": True, "morr_rimed_ice": 0},
            "--scheme morrison --rates --diagnostics --set morr_rimed_ice=0",
        ),
    ],
)
def test_it_gives_what_the_command_does(sweep, by_command, monkeypatch, options, words):
    expected, _ = by_command(SWEEP, "--dt", 20, "--steps", 3, *words.split())
    after = step(sweep, **options)
    assert_same_bits(after, expected)
    for name in after.data_vars:
        for key in ("units", "from", "to"):
            assert after[name].attrs.get(key) == expected[name].attrs.get(key), name
    of_the_file = {"PILEUS_FORMAT_VERSION", "PILEUS_VERSION", "PILEUS_CONTENTS"}
    assert after.attrs == {k: v for k, v in expected.attrs.items() if k not in of_the_file}

    monkeypatch.setenv("PILEUS_CUDA_MODULE", os.environ["SIM"])
    monkeypatch.setenv("PILEUS_SIM_DEVICES", "1")
    assert_same_bits(step(sweep, device="gpu", **options), expected)


@pytest.mark.skipif(not WRF_FILES.exists(), reason="needs WRF's own files")
@pytest.mark.parametrize(
    "name, scheme",
    [("katrina_v381_wsm3_4t.nc", "morrison"), ("supercell_2km_60min_restart_subset.nc", "wsm6")],
)
def test_it_reads_wrfs_own_files_as_the_command_does(by_command, name, scheme):
    expected, said = by_command(WRF_FILES / name, "--dt", 20, "--steps", 3, "--scheme", scheme)
    with xr.open_dataset(WRF_FILES / name, decode_times=False) as data:
        with pytest.warns(pileus.Notice) as notices:
            after = step(data.isel(Time=[-1]), scheme=scheme)
        assert_same_bits(after, expected)
    for notice in notices:
        assert str(notice.message).split(name)[-1] in said


def test_the_input_changes_only_in_place(sweep):
    data = sweep.copy(deep=True)
    after = step(data, scheme="wsm5")
    xr.testing.assert_identical(data, sweep)
    assert not after["QVAPOR"].equals(sweep["QVAPOR"]) and "QGRAUP" not in after
    assert step(data, scheme="wsm5", inplace=True) is data
    xr.testing.assert_identical(data, after)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.transpose(*list(data.dims)[::-1]),
        lambda data: data.isel(Time=0).rename(SHORT_NAMES),
        lambda data: data.isel(Time=0, south_north=1, west_east=2),
        lambda data: data.isel(west_east=slice(None, None, -2)),
        lambda data: data.isel(
            bottom_top=slice(None, None, -1), bottom_top_stag=slice(None, None, -1)
        ),
        lambda data: data.expand_dims("member"),
        lambda data: data.isel(Time=0).expand_dims(member=2),
        lambda data: data.stack(column=["south_north", "west_east"]),
        lambda data: data.isel(south_north=("site", [0, 3, 1]), west_east=("site", [2, 0, 1])),
        lambda data: data.set_coords([name for name in ("T", "QGRAUP") if name in data]),
    ],
)
def test_a_result_lies_as_its_input_does(sweep, change):
    after, expected = step(change(sweep), scheme="wsm5"), change(step(sweep, scheme="wsm5"))
    xr.testing.assert_identical(after, expected)


def test_doubles_and_other_units_are_converted(sweep):
    data = sweep.assign(T=sweep["T"].astype(float), QRAIN=sweep["QRAIN"] * 0)
    expected = step(data)
    data["PB"] = sweep["PB"] * 0 + 8
    data["P"] = sweep["P"] + sweep["PB"] - 800
    data["PB"].attrs["units"] = "hPa"
    with pytest.warns(pileus.Notice, match="PB in hPa; it is converted to Pa"):
        after = step(data)
    assert after["T"].dtype == np.float32
    np.testing.assert_allclose(after["T"], expected["T"], atol=1e-2)


def test_each_time_is_stepped_by_itself(sweep):
    first, second = step(sweep), step(sweep, dt=5)
    both = step(xr.concat([first, second], "Time"))
    assert_same_bits(both.isel(Time=[0]), step(first))
    assert_same_bits(both.isel(Time=[1]), step(second))


def test_a_member_of_a_study_has_its_own_scheme(sweep):
    own = step(sweep, scheme="wsm6", hail=True)
    member = own.assign(QNRAIN=own["QRAIN"] * np.nan).assign_coords(mp_physics=6, hail_opt=1)
    del member.attrs["MP_PHYSICS"], member.attrs["HAIL_OPT"]
    assert_same_bits(step(member), step(own))


def test_threads_may_step_at_once(sweep):
    with ThreadPoolExecutor(3) as pool:
        for after in pool.map(step, [sweep] * 3):
            assert_same_bits(after, step(sweep))


def test_reflectivity_needs_no_step(sweep, by_command):
    words = "--dt 1 --steps 0 --diagnostics --scheme wsm6 --hail on --set rain_intercept=4e6"
    expected, _ = by_command(SWEEP, *words.split())
    part = dict(Time=0, south_north=slice(1, 4))
    echo = reflectivity(expected.drop_vars("REFL_10CM").isel(part))
    assert echo.attrs["scheme"] == "WSM6" and echo.max() > 30
    np.testing.assert_allclose(echo, expected["REFL_10CM"].isel(part), atol=1e-3)
    assert reflectivity(sweep.assign_attrs(MP_PHYSICS=8)).attrs["scheme"] == "WSM5"


def test_earlier_parameters_are_a_record_and_no_setting(sweep):
    tuned = step(sweep, scheme="wsm6", rain_intercept=4e6)
    with pytest.warns(pileus.Notice, match="made with rain_intercept=4"):
        assert "PILEUS_PARAMETERS" not in step(tuned).attrs
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        step(tuned, rain_intercept=4e6)


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda d: d.drop_vars(["P", "PHB"]), "has no P, PHB"),
        (lambda d: d.assign(QRAIN=d.QRAIN.where(d.west_east != 2)), "QRAIN is NaN at .*east=2"),
        (lambda d: d.assign(T=d["T"].astype(float) + 1e300), "T is infinite"),
        (lambda d: d.assign(T=d["T"] + 3000), "the temperature .* impossible"),
        (lambda d: d.assign(T=d["T"].assign_attrs(units="degC")), "T has the units 'degC'"),
        (lambda d: d.isel(bottom_top=slice(3)), "cut both vertical dimensions together$"),
        (lambda d: d.isel(bottom_top=0), "no such levels"),
        (lambda d: d.isel(Time=slice(0)), "no time at all"),
        (lambda d: d.isel(west_east=slice(0)), "at least one column"),
        (lambda d: d.expand_dims(member=2), "the dimension 'member'"),
        (
            lambda d: d.isel(Time=0)
            .expand_dims(hail_opt=2)
            .assign_coords(folder=("hail_opt", ["a", "b"])),
            "the dimension 'hail_opt'",
        ),
        (lambda d: d.assign(QRAIN=d.QRAIN.expand_dims(member=2)), "keep one index$"),
        (lambda d: d.assign(QRAIN=d.QRAIN.astype(str)), "QRAIN is not a field of numbers"),
    ],
)
def test_a_bad_dataset_is_refused_and_left_alone(sweep, change, cause):
    data = change(sweep.copy(deep=True))
    before = data.copy(deep=True)
    with pytest.raises(pileus.InputError, match=cause):
        step(data, inplace=True)
    xr.testing.assert_identical(data, before)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"dt": 0}, "dt is 0 s"),
        ({"dt": 1e9}, "at most 86400"),
        ({"dt": float("nan")}, "dt is nan"),
        ({"dt": "6"}, "must be a number"),
        ({"steps": -1}, "steps is -1"),
        ({"steps": 2.5}, "whole number"),
        ({"scheme": "thompson"}, "the schemes are wsm5, wsm6, morrison"),
        ({"scheme": "wsm5", "hail": True}, "cannot have hail"),
        ({"hail": "off"}, "True or False"),
        ({"scheme": "wsm6", "hail": False, "hail_opt": 1}, "contradict"),
        ({"scheme": "wsm6", "n0_rain": 1}, "no parameter 'n0_rain'; it has .*rain_intercept"),
        ({"scheme": "wsm6", "rain_intercept": 1}, "rain_intercept is 1; it must be"),
    ],
)
def test_bad_options_are_refused(sweep, options, cause):
    with pytest.raises(pileus.InputError, match=cause):
        step(sweep, **options)


def test_a_failure_to_load_comes_through(sweep):
    sweep.to_netcdf("gone.nc")
    data = xr.open_dataset("gone.nc", decode_times=False)
    data.close()
    os.remove("gone.nc")
    with pytest.raises(FileNotFoundError):
        step(data)
