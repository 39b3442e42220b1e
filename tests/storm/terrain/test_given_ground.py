"""Heights from files as users have them, and from arrays."""

import netCDF4
import numpy as np
import pileus
import pytest
import xarray
from small_ground import GROUND, NX, NY, SHARED, make_case, write_ground

PLANE = ("south_north", "west_east")
GAP = np.arange(NY * NX).reshape(NY, NX) == 2 * NX + 7


def ground_of(**keys):
    with pileus.Storm(make_case(""), threads=1, **{"terrain_blend_cells": 0, **keys}) as storm:
        return storm.terrain + storm.datum


FILES = {
    "wrfinput": {},
    "geo_em": dict(name="HGT_M", format="NETCDF3_64BIT_OFFSET", units="meters MSL"),
    "no time": dict(dims=PLANE, format="NETCDF3_CLASSIC"),
    "several times": dict(values=np.stack([GROUND, GROUND + 9])),
    "64 bits": dict(kind="f8", fill_value=np.nan),
    "packed": dict(kind="i2", scale_factor=0.25, add_offset=400.0, fill_value=-32767),
    "unsigned": dict(kind="i1", add_offset=300.0, _Unsigned="true"),
    "transposed": dict(values=GROUND.T, dims=PLANE[::-1]),
    "not from WRF": dict(dims=("row", "column"), spacing=None),
}


@pytest.mark.parametrize("form", FILES)
def test_a_file_gives_its_heights(form):
    assert np.array_equal(ground_of(terrain_file=write_ground("g.nc", **FILES[form])), GROUND)


@pytest.mark.parametrize("dims", [("y", "x"), ("northing", "easting")])
def test_rows_may_run_from_the_north(dims):
    coords = {dims[0]: -np.arange(NY)}
    xarray.DataArray(GROUND[::-1], coords, dims, name="HGT").to_netcdf("g.nc")
    assert np.array_equal(ground_of(terrain_file="g.nc"), GROUND)
    assert np.array_equal(ground_of(terrain=xarray.load_dataarray("g.nc")), GROUND)


BAD_FILES = {
    "no variable HGT or HGT_M": dict(name="ELEVATION"),
    "units 'km'; give it in metres": dict(units="km"),
    "must be numbers along": dict(values=GROUND[0], dims=("west_east",)),
    "has 11 x 9 columns.*use --set e_we=12$": dict(values=GROUND[:, 1:]),
    "3000 x 3000 m.*use --set dx=3000 --set dy=3000": dict(spacing=3000),
    "1 gap.*i = 7, j = 2.*NaN.*fill each": dict(values=np.where(GAP, np.nan, GROUND)),
    "i = 7, j = 2.*masked": dict(values=np.ma.array(GROUND, mask=GAP), kind="i2", fill_value=0),
    "i = 7, j = 2.*fill value": dict(values=np.where(GAP, 1, GROUND), missing_value=1.0),
    "i = 7, j = 2.*-9999 m": dict(values=np.where(GAP, -9999, GROUND)),
    "too steep.*i = 7, j = 2.*terrain_smoothing=2": dict(values=np.where(GAP, 4000, GROUND)),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused(message):
    with pytest.raises(pileus.InputError, match=message):
        ground_of(terrain_file=write_ground("g.nc", **BAD_FILES[message]))


def test_a_file_needs_even_cells_and_an_array_does_not():
    with pytest.raises(pileus.InputError, match="--set stretch_x=1"):
        ground_of(terrain_file=write_ground("g.nc"), stretch_x=1.1)
    assert np.array_equal(ground_of(terrain=GROUND, stretch_x=1.1), GROUND)


def test_an_array_gives_its_heights():
    with netCDF4.Dataset(write_ground("g.nc")) as file:
        labelled = xarray.DataArray(GROUND[None], dims=("Time", *PLANE), attrs={"units": "m"})
        for array in GROUND.tolist(), np.asfortranarray(GROUND, int), file["HGT"], labelled.T:
            assert np.array_equal(ground_of(terrain=array), GROUND)


def test_one_named_dimension_gives_an_arrays_order():
    for dims in ("x", "row"), ("column", "y"):
        assert np.array_equal(ground_of(terrain=xarray.DataArray(GROUND.T, dims=dims)), GROUND)


def test_the_library_hides_the_solvers_guesses():
    with pileus.Storm(make_case(), threads=1, terrain=GROUND) as storm:
        get_field, pointer = storm._handle.library.pileus_storm_get_field, storm._handle.pointer
        assert get_field(pointer, b"pressure").nz == storm.z.size
        assert get_field(pointer, b"pressure_change_1").nz == 0


def test_one_row_serves_in_two_dimensions():
    assert np.array_equal(ground_of(terrain=GROUND[0], e_sn=3), GROUND[:1])
    assert np.array_equal(ground_of(terrain=GROUND[:, 0], e_we=3), GROUND[:, :1])
    assert np.array_equal(ground_of(terrain_file=write_ground("g", GROUND[:2]), e_sn=3), GROUND[:1])


BAD_ARRAYS = {
    "array of terrain has 9 x 12 columns.*transpose it": GROUND.T,
    "1 gap.*i = 7, j = 2": np.ma.array(GROUND, mask=GAP),
    r"shape \(2, 9, 12\)": np.stack([GROUND, GROUND]),
    "terrain_file takes a path": "g.nc",
    "units 'm..2 s..-2'": xarray.DataArray(GROUND, attrs={"units": "m**2 s**-2"}),
    "units 'km'": xarray.DataArray(GROUND, attrs={"units": "km"}),
}


@pytest.mark.parametrize("message", BAD_ARRAYS)
def test_a_bad_array_is_refused(message):
    with pytest.raises(pileus.InputError, match=message):
        ground_of(terrain=BAD_ARRAYS[message])


def test_smoothing_removes_ripples_of_two_cells():
    ripples = np.tile([0.0, 200.0], (NY, NX // 2))
    assert np.all(ground_of(terrain=ripples, terrain_smoothing=1, periodic_x=True) == 100)


def test_only_periodic_sides_that_do_not_join_are_blended():
    x, y = np.arange(NX), np.arange(NY)[:, None]
    ramp_and_wave = 20 * x + np.round(50 * np.cos(2 * np.pi * y / NY))
    assert np.array_equal(ground_of(terrain=ramp_and_wave, terrain_blend_cells=None), ramp_and_wave)

    ramp = 100.0 + 20 * x + 30 * y
    blended = ground_of(terrain=ramp, terrain_blend_cells=None)
    assert np.all(blended[[0, -1]] == ramp.mean(axis=0))
    assert np.array_equal(blended[2:-2], ramp[2:-2])

    both = ground_of(terrain=ramp, terrain_blend_cells=3, periodic_x=True)
    assert np.allclose(both[0], both[-1]) and np.allclose(both[:, 0], both[:, -1])


def test_the_mean_wind_holds_between_open_sides_of_unequal_height():
    def drift(**keys):
        keys.update(terrain=np.linspace(0, 1500, NX), e_sn=3, time_step=30, minutes=180)
        with pileus.Storm(make_case(""), threads=1, **keys) as storm:
            first = storm["u"].mean()
            storm.advance(minutes=180)
            return abs(storm["u"].mean() - first)

    assert drift() < 1 < 3 < drift(side_damping_width=0)


@pytest.mark.parametrize("cells, width", [(12, 6000), (30, 10000), (80, 16000)])
def test_the_usual_side_layers_suit_the_domain(cells, width):
    with pytest.warns(pileus.Notice, match=f"within {width} m of the sides"):
        ground_of(terrain=np.arange(cells), e_we=cells + 1, e_sn=3)


def test_the_datum_and_the_map_factors_are_told(command):
    with netCDF4.Dataset(write_ground("g.nc"), "a") as file:
        file.createVariable("MAPFAC_M", "f4", PLANE)[:] = 1.08
    done = command("run", make_case(), "--set", "terrain_file=g.nc", "--minutes", 0, "-o", "run")
    assert f"the lowest ground, {GROUND.min():.1f} m above the sea" in done.stderr
    assert "map factors as far from 1 as 1.080" in done.stderr
    assert f"or {GROUND.max():g} m above the sea" in done.stdout + done.stderr


@pytest.mark.parametrize("name", ["wrfinput_v471_alps_winter", "salem_v331_thompson_4t"])
def test_wrfs_own_files(name):
    path = SHARED / "wrf-files" / f"{name}.nc"
    if not path.exists():
        pytest.skip("WRF's files are not in ../shared")
    with netCDF4.Dataset(path) as file:
        heights, dx = np.squeeze(file["HGT"][:]), file.DX
    ny, nx = heights.shape
    read = ground_of(terrain_file=path, e_we=nx + 1, e_sn=ny + 1, dx=dx, ztop=9000)
    np.testing.assert_allclose(read, heights, atol=1e-3)
