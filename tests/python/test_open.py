"""pileus.open, and the quantities that are derived from its datasets."""

import gc
import os
import pickle
import shutil
import warnings
from pathlib import Path

import netCDF4
import numpy as np
import pileus
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from pileus._open import files as open_files
from pileus._open import history
from pileus._open.frames import runs_in
from pileus._open.members import members

SOURCE = Path(__file__).parents[2]
RELEASED = SOURCE / "tests/released/v1/run"
WRF = SOURCE.parent / "shared/wrf-files"
SMALL = dict(e_we=9, e_sn=7, e_vert=9, dx=4000, dy=4000, time_step=12, history_interval_s=12)


@pytest.fixture(scope="module")
def make(command, tmp_path_factory):
    def run(minutes, *words, status=0, **keys):
        folder = tmp_path_factory.mktemp("runs") / "storm"
        keys = {**SMALL, "history_interval": 0, **keys}
        sets = [f"--set={key}={value}" for key, value in keys.items() if value is not None]
        options = ["--minutes", minutes, "--device", "cpu", "--threads", 1, "-o", folder]
        cache = folder.parent / "cache"
        command("run", *sets, *words, *options, status=status, PILEUS_CACHE_DIR=cache)
        return folder

    return run


@pytest.fixture(scope="module")
def storm(make):
    return make(2, parcel_top=4000, dz_lowest=1000)


@pytest.fixture(scope="module")
def study(make):
    varied = ["mp_physics=4,6", "shear_scale=1,5d-1,-1", "conserve=T"]
    return make(0.4, *(f"--vary={key}" for key in varied), status=1)


@pytest.fixture(scope="module")
def whole(storm):
    return xr.DataArray(stored(files_in(storm)[:9], "T"), dims=("time", "z", "y", "x"))


@pytest.fixture
def copy(storm):
    return Path(shutil.copytree(storm, "copy"))


@pytest.fixture
def opens(monkeypatch):
    """The files that NetCDF opens."""
    open_files.close(list(open_files._open))
    paths, check = [], open_files._check
    monkeypatch.setattr(open_files, "_check", lambda p, file: paths.append(p) or check(p, file))
    return paths


@pytest.fixture(autouse=True)
def notices_are_errors():
    warnings.simplefilter("error", pileus.Notice)


def files_in(folder):
    return sorted(folder.glob("wrfout*"))


def stored(paths, name):
    values = []
    for path in paths:
        with netCDF4.Dataset(path) as file:
            values.append(np.asarray(file[name][:]))
    return np.concatenate(values)


def saved_again(path, name, change=lambda data: data, **options):
    with xr.open_dataset(path, decode_times=False) as data:
        change(data[["Times", "T", "W"]].reset_coords(["XLAT", "XLONG"], drop=True)).to_netcdf(
            name, **options
        )
    return pileus.open(name)


def test_a_run_has_its_files_values_on_axes_in_metres(storm):
    data, files = pileus.open(storm), files_in(storm)
    assert data.W.dims == ("time", "z_stag", "y", "x")
    assert_array_equal(data.W, stored(files, "W"))
    assert_array_equal(data.FRAME_X, stored(files, "FRAME_X"))
    assert_array_equal(data.minutes, np.arange(11) / 5)
    assert data.time[5] == np.datetime64("2000-01-01T00:01")
    assert_array_equal(data.x_stag, 4000 * np.arange(9))
    assert_array_equal(data.z, stored(files[:1], "bottom_top"))
    assert data.W.sel(z_stag=900, method="nearest").z_stag == 1000
    assert all(data[name].attrs["units"] for name in data.variables if name != "time")


@pytest.mark.parametrize(
    "key",
    [
        dict(time=-1, z=2, y=3, x=4),
        dict(time=[7, 3, 3], x=slice(None, None, -2)),
        dict(time=slice(2, 9, 3), y=[5, 0, 1], x=[1, 7]),
        dict(time=slice(0, 0)),
        dict(time=4, y=xr.DataArray([1, 4], dims="p"), x=xr.DataArray([6, 2], dims="p")),
    ],
)
def test_any_selection_reads_the_same_values(storm, whole, key):
    data = pileus.open(files_in(storm)[:9])
    assert_array_equal(data["T"].isel(key), whole.isel(key))
    assert_array_equal(pileus.theta(data).isel(key), whole.isel(key) + np.float32(300))
    assert_array_equal(pileus.theta(data.isel(key)), whole.isel(key) + np.float32(300))


def test_only_what_is_selected_is_read(storm, opens, monkeypatch):
    shapes, read = [], history.read_block

    def counted(array, key):
        shapes.append(tuple(map(len, key)))
        return read(array, key)

    monkeypatch.setattr(history, "read_block", counted)
    data = pileus.open(storm)
    pressure, winds = pileus.pressure(data), pileus.winds(data, "grid")
    repr(data), repr(winds)
    assert len(opens) == 3 and not shapes
    pressure.isel(time=6, z=1, x=slice(2, 5)).load()
    assert opens[3:] == [files_in(storm)[6]] and shapes == [(1, 1, 6, 3)] * 2


def test_few_files_are_open_at_once_and_none_after_closing(storm, opens, monkeypatch):
    monkeypatch.setattr(open_files, "MOST_OPEN", 4)
    gc.collect()
    before = len(os.listdir("/proc/self/fd"))
    with pileus.open(storm) as data:
        data.RAINNC.load()
        assert len(os.listdir("/proc/self/fd")) == before + 4
    assert len(os.listdir("/proc/self/fd")) == before
    pileus.open(storm).W[-1].load(), pileus.open(storm, "stats")
    assert len(os.listdir("/proc/self/fd")) == before


def test_a_dataset_survives_pickling_and_a_change_of_folder(copy, storm):
    data = pileus.open("copy").isel(time=[3])
    os.chdir("/")
    data, theta = pickle.loads(pickle.dumps((data, pileus.theta(data))))
    assert_array_equal(theta, stored(files_in(storm)[3:4], "T") + np.float32(300))
    data.U[0, 0, 0, 0] = 99
    assert data.U[0, 0, 0, 0] == 99


def test_time_comes_from_the_files_and_not_their_names(copy, storm):
    files = files_in(copy)
    files[3].rename("spare")
    files[7].rename(files[3])
    Path("spare").rename(files[7])
    files[5].rename(copy / "wrfout_d01_kept")
    files[8].unlink()
    (copy / f"{files[4].name}.png").write_text("a picture")
    data = pileus.open(copy)
    assert_array_equal(data.minutes, np.delete(np.arange(11) / 5, 8))
    assert_array_equal(data.W, np.delete(stored(files_in(storm), "W"), 8, axis=0))


def test_files_may_be_listed_in_any_order_or_by_a_pattern(storm):
    files = files_in(storm)
    assert_array_equal(pileus.open(map(str, files[3::-1])).minutes, [0, 0.2, 0.4, 0.6])
    assert_array_equal(pileus.open(f"{storm}/wrfout*:00").minutes, [0, 1, 2])


def test_frames_between_whole_seconds_keep_their_time(make, opens):
    folder = make(
        0.6, time_step=1, time_step_fract_num=1, time_step_fract_den=2, history_interval_s=5
    )
    assert_allclose(60 * pileus.open(folder).minutes, [0, 6, 10.5, 15, 21, 25.5, 30, 36])
    assert len(opens) == 3


def test_several_frames_to_a_file_and_a_restart_that_repeats_them(make, storm):
    folder = make(1.2, frames_per_outfile=3, dz_lowest=1000)
    assert len(files_in(folder)) == 3
    assert_array_equal(pileus.open(folder).W, stored(files_in(storm)[:7], "W"))
    later = files_in(folder)[1]
    saved_again(later, "restart.nc", lambda data: data.assign(W=data.W + 1).isel(Time=[1, 2]))
    with pytest.warns(pileus.Notice, match="restart.nc repeats a time"):
        data = pileus.open(["restart.nc", later])
    assert_array_equal(data.W, stored([later], "W") + np.float32([0, 1, 1]).reshape(3, 1, 1, 1))


def test_files_of_different_runs_are_told_apart(storm, study):
    own, other = files_in(storm), files_in(members(study)[0].folder)
    alike = files_in(members(study)[1].folder)
    with pytest.raises(pileus.InputError, match="other grids"):
        pileus.open([own[5], other[0]])
    with pytest.raises(pileus.InputError, match="of two runs"):
        pileus.open([alike[0], other[0]])
    with pytest.warns(pileus.Notice, match="of other cases") as notices:
        pileus.open([alike[0], other[1]])
    assert notices[0].filename == __file__
    assert runs_in([*own[:2], *other, storm]) == [own[:2], other, [storm]]


def test_a_file_that_is_damaged_or_changed_is_named(copy):
    files, data = files_in(copy), pileus.open(copy)
    shutil.copy(files[8], files[9])
    with pytest.raises(pileus.InputError, match=f"{files[9].name} has changed"):
        data.W[9].load()
    os.truncate(files[4], files[4].stat().st_size - 500)
    with pytest.raises(pileus.InputError, match=f"cannot read .*{files[4].name}"):
        data.W[4].load()
    files[6].write_bytes(b"")
    with pytest.raises(pileus.InputError, match=f"cannot read .*{files[6].name}"):
        pileus.open(copy)


def test_a_damaged_attribute_is_bad_input(copy, monkeypatch):
    def fail(_):
        raise AttributeError("NetCDF: Can't open HDF5 attribute")  # as netCDF4 does

    monkeypatch.setattr(open_files, "attributes", fail)
    with pytest.raises(pileus.InputError, match="cannot read .*wrfout.*HDF5 attribute"):
        pileus.open(copy)


def test_a_pattern_for_a_member_passes_over_its_log(study):
    assert list(study.glob("1_*.log"))
    assert pileus.open(f"{study}/1_*").encoding["source"] == str(members(study)[0].folder)


def test_a_run_that_is_made_again_is_not_mixed_with_the_old_one(copy):
    data = pileus.open(copy)
    with netCDF4.Dataset(files_in(copy)[4], "a") as file:  # as an edited storm of the same case
        file["W"][:] = 1
    with pytest.raises(pileus.InputError, match="has changed since it was opened"):
        data.W[4].load()


def test_frames_are_found_after_a_live_run_has_joined_their_files():
    with pileus.Storm(output="live", frames_per_outfile=3, history_interval=0, **SMALL) as live:
        live.advance()
        data, w = pileus.open("live"), live.read("w")
        assert len(files_in(Path("live"))) == 2
        live.advance(2)
    assert not Path("live/wrfout_d01_2000-01-01_00:00:12").exists()
    assert_array_equal(data.W, [np.zeros_like(w), w])


@pytest.mark.parametrize("kind", ["NETCDF3_64BIT_OFFSET", "NETCDF4"])
def test_a_file_of_wrfs_with_several_frames_among_files_with_one(kind):
    for hours in [0], [1], [2, 3], [4], [5]:
        dates = [f"2005-08-28_{hour:02}:00:00" for hour in hours]
        with netCDF4.Dataset(f"wrfout_d01_{dates[0]}", "w", format=kind) as file:
            for dim, size in ("Time", None), ("DateStrLen", 19), ("west_east", 9000):
                file.createDimension(dim, size)
            file.createVariable("Times", "S1", ("Time", "DateStrLen"))[:] = list(map(list, dates))
            file.createVariable("T", "f4", ("Time", "west_east"))[:] = np.outer(hours, [1] * 9000)
    assert_array_equal(pileus.open(".")["T"][:, 0], range(6))


def test_a_classic_file_that_is_cut_short_is_refused(storm):
    saved_again(files_in(storm)[-1], "classic.nc", format="NETCDF3_64BIT").close()
    data = Path("classic.nc").read_bytes().rstrip(b"\0")  # the library may pad the file's end
    os.truncate("classic.nc", len(data) - 1000)
    with pytest.raises(pileus.InputError, match="classic.nc is cut short"):
        pileus.open("classic.nc")


def test_wrong_input_is_named(storm):
    os.mkdir("empty")
    Path("notes.txt").write_text("no NetCDF")
    xr.Dataset({"a": ("b", [1])}).to_netcdf("other.nc")
    shutil.copy(files_in(storm)[0], "new.nc")
    with netCDF4.Dataset("new.nc", "a") as file:
        file.PILEUS_HISTORY_VERSION = 5
    for arguments, cause in [
        (["absent"], "absent: there is no such file"),
        (["empty"], "holds no wrfout_d01_"),
        (["empty", "parcels"], "holds no parcels.nc"),
        (["notes.txt"], "cannot read .*notes.txt"),
        (["other.nc"], "is no history file"),
        (["new.nc"], "later version"),
        ([[]], "is empty"),
        ([3], "not int"),
        ([storm, "rain"], "part is 'rain'"),
        ([storm / "ground.nc", "parcels"], "holds ground, not parcels"),
        ([[files_in(storm)[0], storm / "ground.nc"]], "ground.nc"),
    ]:
        with pytest.raises(pileus.InputError, match=cause):
            pileus.open(*arguments)


def test_a_file_may_be_cut_reordered_packed_and_saved_again(storm):
    last, data = files_in(storm)[-1], pileus.open(storm).isel(time=[-1])
    cut = saved_again(last, "cut.nc", lambda d: d.isel(Time=0, west_east=[2, 3]).transpose())
    xr.testing.assert_equal(cut.W, data.W.isel(x=[2, 3]))
    level = saved_again(last, "level.nc", lambda d: d.isel(bottom_top=2))
    xr.testing.assert_equal(level["T"], data["T"].isel(z=2))
    packing = {"W": {"dtype": "int16", "scale_factor": 0.001, "_FillValue": -32767}}
    packed = saved_again(last, "p.nc", lambda d: d.assign(W=d.W.where(d.W > 0)), encoding=packing)
    assert_allclose(packed.W, data.W.where(data.W > 0), atol=0.00051)
    data[["U", "FRAME_X"]].to_netcdf("own.nc")
    xr.testing.assert_equal(pileus.open("own.nc")[["U", "FRAME_X"]], data[["U", "FRAME_X"]])


def test_a_folder_of_the_first_release_gets_its_axes_and_motion():
    data = pileus.open(RELEASED)
    assert_array_equal(data.z, 450 + 900 * np.arange(20))
    assert_array_equal(data.x, 1000 + 2000 * np.arange(20))
    assert (data.minutes, data.FRAME_U, data.FRAME_Y) == (30, 12.5, 3 * 1800)


@pytest.mark.skipif(not WRF.is_dir(), reason="needs ../shared")
def test_wrfs_own_files():
    path = WRF / "katrina_v381_wsm3_4t.nc"
    data = pileus.open(path)
    assert_array_equal(data.minutes, [720, 900, 1080, 1260])
    assert data.time[0] == np.datetime64("2005-08-28T12") and data.x[0] == 5000
    heights = (stored([path], "PH") + stored([path], "PHB"))[0].mean((1, 2), float) / 9.81
    assert_allclose(data.z_stag, heights, atol=0.01)
    u = stored([path], "U")
    assert_array_equal(pileus.winds(data, "grid").u, (u[..., 1:] + u[..., :-1]) / 2)
    ideal = pileus.open(WRF / "supercell_2km_60min.nc")
    assert ideal.time == np.datetime64("2000-01-01T01") and ideal.minutes == 60
    assert "PH" in pileus.open(WRF / "supercell_2km_60min_restart_subset.nc")
    for name in ("wrfplus_v33_wsm3_classic.nc", "salem_v331_thompson_4t.nc"):
        assert_array_equal(pileus.open(WRF / name).PSFC, stored([WRF / name], "PSFC"))


def test_the_ground_the_parcels_and_the_statistics(copy):
    ground, parcels = pileus.open(copy, "ground"), pileus.open(copy / "parcels.nc")
    assert ground.minutes == 2 and ground.W_UP_MAX.dims == ("y", "x")
    assert ground.x_bounds[-1, 1] == 36e3 and ground.x_bounds.units == "m"
    assert_array_equal(parcels.minutes, [0, 1, 2])
    assert_array_equal(parcels.z, stored([copy / "parcels.nc"], "z"))
    with open(copy / "stats.csv", "a") as table:
        table.write("9,45,3.")  # as while the run goes on
    with pytest.warns(pileus.Notice, match="ends in the middle of line 5"):
        stats = pileus.open(copy, "stats")
    assert_array_equal(stats.time, parcels.time)
    assert stats.w_max_ms.units == "m s-1"
    assert np.float32(stats.w_max_ms[-1]) == pileus.open(copy).W[-1].max()


def test_a_study_has_a_dimension_for_each_key_and_nan_for_what_a_member_lacks(study):
    shutil.copytree(study, "study")
    folders = [member.folder for member in members(Path("study"))]
    files_in(folders[3])[-1].unlink()
    with pytest.warns(pileus.Notice, match=r"2 of 6 members .*\(failed\)"):
        data = pickle.loads(pickle.dumps(pileus.open("study")))
    assert data.W.dims[:4] == ("mp_physics", "shear_scale", "conserve", "time")
    assert data.mp_physics.values.tolist() == [4, 6] and data.conserve.dtype == bool
    assert data.shear_scale.values.tolist() == [1, 0.5, -1]
    member = data.sel(mp_physics=6, shear_scale=0.5, conserve=True)
    assert_array_equal(member.U, stored(files_in(folders[4]), "U"))
    assert_array_equal(pileus.winds(member).w, pileus.winds(pileus.open(member.folder.item())).w)
    has = data.QGRAUP.notnull().all(["z", "y", "x"]).squeeze().values.sum(axis=-1)
    assert has.tolist() == [[0, 0, 0], [2, 3, 0]]
    assert data.status.sel(shear_scale=-1).values.tolist() == [["failed"]] * 2
    assert "MP_PHYSICS" not in data.attrs and data.attrs["DX"] == 4000
    with pytest.warns(pileus.Notice):
        stats = pileus.open("study", "stats").sel(mp_physics=4, shear_scale=1).squeeze("conserve")
    assert_array_equal(stats.u_max_ms, pileus.open(folders[0], "stats").u_max_ms)


def test_members_on_other_grids_keep_their_own_points(make):
    folder = make(0.2, "--vary=dx=4000,6000", dx=None)
    with pytest.warns(pileus.Notice, match="grids differ"):
        data = pileus.open(folder)
    own = pileus.open(members(folder)[1].folder)
    wide = data.W.sel(dx=6000).dropna("x", how="all")
    assert_array_equal(wide.x, own.x)
    assert_array_equal(wide, own.W)
    with pytest.raises(pileus.InputError, match="lack their two faces"):
        pileus.winds(data)


@pytest.mark.parametrize(
    "texts, values",
    [
        (["-a", "'b, it''s 5%25'", "'W','U'"], ["-a", "b, it's 5%", "'W','U'"]),
        ([".false.", "T"], [False, True]),
        (["1", "1.0"], ["1", "1.0"]),
        (["nan", "inf"], ["nan", "inf"]),
    ],
)
def test_a_members_values_have_their_types(texts, values):
    lines = ["pileus-study 1", *(f"value = key={text}" for text in texts)]
    Path("pileus-study.txt").write_text("\n".join([*lines, f"members = {len(texts)}", ""]))
    assert [member.values["key"] for member in members(Path())] == values
    Path("pileus-study.txt").write_text("\n".join(lines))
    with pytest.raises(pileus.InputError, match="is damaged"):
        members(Path())


def test_the_members_are_the_tables_whatever_becomes_of_it(study):
    shutil.copytree(study, "study")
    rows = [line.split(",") for line in Path("study/members.csv").read_text().splitlines()[1:]]
    Path("study/members.csv").write_text("Total;3")
    os.mkdir(f"study/{rows[0][0]} copy")
    found = [(member.folder.name, member.status) for member in members(Path("study"))]
    assert found == [(row[0], row[4]) for row in rows]


def test_pressure_and_winds(storm):
    data, last = pileus.open(storm).isel(time=[-1]), files_in(storm)[-1:]
    pressure, winds = pileus.pressure(data), pileus.winds(data)
    assert_array_equal(pressure, stored(last, "P") + stored(last, "PB"))
    assert (pressure.name, pressure.units, winds.v.units) == ("pressure", "Pa", "m s-1")
    v, w = stored(last, "V"), stored(last, "W")
    assert winds.v.dims == winds.w.dims == ("time", "z", "y", "x")
    assert_array_equal(winds.v, (v[:, :, 1:] + v[:, :, :-1]) / 2)
    assert_array_equal(winds.w, (w[:, 1:] + w[:, :-1]) / 2)
    assert_array_equal(pileus.winds(data, "grid").u, winds.u - 12.5)
    assert_array_equal(pileus.winds(data, (5, -2)).v, winds.v + 2)
    data["PB"] = (data.PB / 100).assign_attrs(units="hPa")
    assert_allclose(pileus.pressure(data), pressure, rtol=2e-7)
    data["V"].attrs["units"] = "Meters per second"
    assert_array_equal(pileus.winds(data).v, winds.v)


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_derived_field_is_of_the_values_at_its_call(storm, whole, is_loaded):
    data = pileus.open(storm)[["T"]].isel(time=2)
    theta = pileus.theta(data.load() if is_loaded else data)
    data["T"][:] = 0
    assert_array_equal(theta, whole[2] + np.float32(300))


@pytest.mark.parametrize("key", [dict(z=3), dict(x=slice(2, 5), y=1), dict(z=[5, 1], time=-1)])
def test_winds_of_a_selection(storm, key):
    data = pileus.open(storm).isel(time=slice(-2, None))
    xr.testing.assert_identical(pileus.winds(data.isel(key)), pileus.winds(data).isel(key))


def test_what_cannot_be_derived_is_explained(storm):
    data = pileus.open(storm)
    window = data.sel(x=slice(0, 15e3), x_stag=slice(0, 15e3))
    for call, cause in [
        (lambda: pileus.winds(window), "along x lack their two faces"),
        (lambda: pileus.winds(data.isel(z_stag=2)), "only one z_stag"),
        (lambda: pileus.winds(data, "storm"), "relative_to is 'storm'"),
        (lambda: pileus.winds(data, (1, 2, 3)), "relative_to is"),
        (lambda: pileus.theta(data[["W"]]), "has no T"),
        (lambda: pileus.theta(data.W), "not DataArray"),
        (lambda: pileus.theta(data.assign(T=data["T"].assign_attrs(units="degC"))), "degC"),
        (lambda: pileus.theta(data.assign(T=data["T"].assign_attrs(units="K" * 999))), "KKK"),
    ]:
        with pytest.raises(pileus.InputError, match=cause):
            call()


def test_metpy_finds_the_axes_and_the_units(storm):
    calc = pytest.importorskip("metpy.calc")
    data = pileus.open(storm).isel(time=-1)
    assert (data.W.metpy.vertical.name, data.U.metpy.x.name) == ("z_stag", "x_stag")
    assert str(data.metpy.quantify().QVAPOR.data.units) == "dimensionless"
    winds = pileus.winds(data)
    zeta = winds.v.differentiate("x", edge_order=2) - winds.u.differentiate("y", edge_order=2)
    assert_allclose(calc.vorticity(winds.u, winds.v).metpy.magnitude, zeta, atol=1e-8)
    hectopascals = data.assign(P=data.P.metpy.convert_units("hPa"))
    assert_allclose(pileus.pressure(hectopascals), pileus.pressure(data), rtol=2e-7)
    motion = [3.6, 7.2] * calc.basic.units("km/h")
    assert_allclose(pileus.winds(data, motion).v, winds.v - 2, atol=1e-6)
