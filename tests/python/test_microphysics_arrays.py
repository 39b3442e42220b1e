"""pileus.microphysics on plain arrays."""

import os
import tracemalloc
from pathlib import Path

import numpy as np
import pileus
import pytest
import xarray as xr

pytestmark = pytest.mark.filterwarnings("ignore::pileus.Notice")

SWEEP = Path(os.environ["DATA"]) / "morrison/sweep6_sharp.nc"
MASSES = dict(qv="QVAPOR", qc="QCLOUD", qr="QRAIN", qi="QICE", qs="QSNOW")


@pytest.fixture
def masses():
    kept = ["T", "P", "PB", "PH", "PHB", *MASSES.values()]
    return xr.load_dataset(SWEEP, decode_times=False)[kept]


@pytest.fixture
def arrays(masses):
    data = {name: masses[name].values[0] for name in masses}
    heights = (data["PH"] + data["PHB"]) / np.float32(9.81)
    return {
        "theta": data["T"] + np.float32(300),
        "pressure": data["P"] + data["PB"],
        "thickness": np.diff(heights, axis=0),
        **{name: data[wrfs].copy() for name, wrfs in MASSES.items()},
    }


def step(data, **options):
    return pileus.microphysics(data, **{"dt": 20, "steps": 3, "device": "cpu", **options})


def assert_same(found, expected):
    assert set(found) == set(expected)
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], name)


@pytest.mark.parametrize("scheme, steps", [("wsm5", 3), ("wsm6", 0), ("morrison", 3)])
def test_it_has_the_bits_of_the_command(masses, arrays, command, monkeypatch, scheme, steps):
    masses.to_netcdf("in.nc")
    words = f"--dt 20 --steps {steps} --scheme {scheme} --rates --diagnostics -o out.nc"
    command("microphysics", "in.nc", *words.split())
    expected = xr.load_dataset("out.nc", decode_times=False).isel(Time=0)
    options = dict(scheme=scheme, steps=steps, rates=True, diagnostics=True)
    after = step(arrays, **options)
    rates = {name: name for name in expected if "to" in expected[name].attrs}
    assert len(rates) > 10
    for name, wrfs in {**MASSES, **rates, "rain": "RAINNC", "reflectivity": "REFL_10CM"}.items():
        assert after[name].tobytes() == expected[wrfs].values.tobytes(), name
    np.testing.assert_array_equal(after["theta"] - np.float32(300), expected["T"])

    monkeypatch.setenv("PILEUS_CUDA_MODULE", os.environ["SIM"])
    monkeypatch.setenv("PILEUS_SIM_DEVICES", "1")
    assert_same(step(arrays, device="gpu", **options), after)


@pytest.mark.parametrize("part", [{}, {"Time": 0}, {"Time": 0, "south_north": 1, "west_east": 2}])
def test_the_arrays_may_be_wrfs_variables(masses, part):
    dataset = step(masses, scheme="wsm5").isel(part)
    after = step({name: dataset[name].values for name in dataset})
    assert_same(after, {name: variable.values for name, variable in step(dataset).items()})


def test_wrfs_variables_change_in_place_too(masses):
    own = {name: masses[name].values.astype(float) for name in masses}
    data, expected = dict(own), step(own)
    assert step(data, inplace=True) is data
    assert_same(data, expected)
    assert all(data[name] is array for name, array in own.items())


def test_a_result_is_the_next_start(arrays):
    arrays["density"] = arrays["pressure"] / 9e4
    with pytest.warns(pileus.Notice, match="no qg; starting from zero"):
        first = step(arrays, scheme="wsm6", steps=1, rates=True)
    assert_same(step(first, scheme="wsm6", steps=2), step(arrays, scheme="wsm6", steps=3))


def test_an_edit_of_a_results_pressure_counts(arrays):
    lifted = {"pressure": arrays["pressure"] * 0.9}
    assert_same(step({**step(arrays, steps=0), **lifted}), step({**arrays, **lifted}))


@pytest.mark.parametrize("name, unit", [("pressure", 100), ("thickness", 1000)])
def test_other_units_get_a_notice(recwarn, name, unit):
    z = np.arange(250, 5000, 500)
    column = dict(theta=300 + z / 250, pressure=1e5 * np.exp(-z / 8400), thickness=500 + 0 * z)
    column.update(dict.fromkeys(MASSES, 0 * z))
    step(column)
    assert not recwarn
    with pytest.warns(pileus.Notice, match="pressure is in Pa and thickness in m"):
        step({**column, name: column[name] / unit})


@pytest.mark.parametrize(
    "convert",
    [
        np.copy,
        np.asfortranarray,
        np.ma.array,
        lambda array: array.astype(">f8"),
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    ],
)
def test_any_layout_gives_the_same_and_changes_only_in_place(arrays, convert):
    expected = step(arrays)
    data = {name: convert(array.copy()) for name, array in arrays.items()}
    own = dict(data)
    assert_same(step(data), expected)
    assert_same(data, arrays)
    assert step(data, inplace=True) is data
    assert_same(data, expected)
    assert all(data[name] is array for name, array in own.items())


def test_stepping_in_place_copies_nothing(arrays):
    arrays.update(density=arrays["pressure"] / 9e4, exner=(arrays["pressure"] / 1e5) ** (2 / 7))
    data = step({name: np.tile(array, (1, 4, 4)) for name, array in arrays.items()}, steps=0)
    tracemalloc.start()
    step(data, inplace=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data["theta"].nbytes


@pytest.mark.parametrize("part", [np.s_[..., 1, :], np.s_[..., 1, 2]])
def test_a_section_or_a_column_will_do(arrays, part):
    after = step({name: array[part].tolist() for name, array in arrays.items()})
    assert_same(after, {name: array[part] for name, array in step(arrays).items()})


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda a: a.pop("thickness"), "there is no thickness"),
        (lambda a: a.update(QRAIN=a["qr"]), "no field 'QRAIN', but it has qr"),
        (lambda a: a.update(qg=a["qr"]), "WSM5 has no field 'qg'"),
        (lambda a: a.update(qr=a["qr"][1:]), "qr has the shape"),
        (lambda a: a.update(rain=a["qr"] * 0), "rain has the shape"),
        (lambda a: a.update(theta=a["theta"][None]), r"it must be \(z, y, x\)"),
        (lambda a: a.update({n: v[:1] for n, v in a.items()}), "needs 2 to"),
        (lambda a: a["qr"].__setitem__((1, 2, 3), np.nan), "qr is nan kg/kg at z=1, y=2, x=3"),
        (lambda a: a.update(qr=np.ma.masked_greater(a["qr"], 0)), "masked"),
        (lambda a: a.update(qr=a["qr"] * 1j), "real numbers"),
        (lambda a: a.update(qr=xr.DataArray(a["qr"])), "named dimensions"),
        (lambda a: a.update(qv=a["qv"] * 1000), "qv is .* impossible"),
        (lambda a: a.update(theta=a["theta"] * 10), "the temperature .* impossible"),
        (lambda a: a.update({n: v[::-1] for n, v in a.items()}), "first level must be the lowest"),
        (lambda a: a["qr"].setflags(write=False), "qr is read-only"),
        (lambda a: a.update(qr=a["qr"].tolist()), "NumPy array of floats"),
        (lambda a: a.update(qr=a["qc"][::-1]), "qc and qr share memory"),
    ],
)
def test_bad_arrays_are_refused_and_left_alone(arrays, change, cause):
    change(arrays)
    before = {name: np.array(array) for name, array in arrays.items()}
    with pytest.raises(pileus.InputError, match=cause):
        step(arrays, inplace=True)
    assert_same(arrays, before)
