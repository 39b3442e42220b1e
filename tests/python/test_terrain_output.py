"""What a run over terrain writes, and how that is read, drawn and started from."""

import numpy as np
import pileus
import pytest
import xarray as xr
from made_up_history import axes, colours_at, key_of, made_up, saved
from numpy.testing import assert_allclose, assert_array_equal
from pileus import plot
from small_storm import KEYS

pytestmark = pytest.mark.filterwarnings("ignore:these settings", "ignore:nothing disturbs")

GREY, GROUND = (189, 189, 189), (138, 122, 104)
FLAT = dict(KEYS, frame_u=0, frame_v=0, bubble_amplitude=0, noise_amplitude=0, history_interval=1)
HILL = dict(FLAT, hill_shape="bell", hill_height=1500, hill_half_width=6000, hill_x=13000)
RIDGE = dict(HILL, hill_shape="agnesi", e_sn=3, mp_physics=0)


@pytest.fixture(scope="module")
def hill(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terrain") / "hill"
    pileus.run(None, folder, minutes=1, progress=False, **HILL)
    return folder


def test_the_history_has_each_columns_heights_and_air(hill):
    data = pileus.open(hill)
    first, heights = data.isel(time=0), data.height
    distance = np.hypot(data.y - 12000, data.x - 13000)
    assert_allclose(data.terrain, 1500 / (1 + (distance / 6000) ** 2) ** 1.5, atol=1e-3)
    assert heights.dims == ("z", "y", "x") and data.z.long_name.startswith("nominal")
    assert_allclose(data.height_stag[0], data.terrain, atol=1e-3)
    assert_allclose(data.height_stag[-1], 12000, atol=0.01)
    assert_array_equal(first["T"], first.T_BASE)
    assert_array_equal(pileus.open(hill, "ground").terrain, data.terrain)
    with pileus.Storm(**{**FLAT, "e_vert": 241}) as storm:
        fine = storm.to_xarray().isel(time=0, x=0, y=0)
    assert_allclose(first.T_BASE, np.interp(heights, fine.z, fine.T_BASE), atol=0.02)
    assert_allclose(first.PB, np.interp(heights, fine.z, fine.PB), rtol=1e-4)
    at_ground = np.interp(data.terrain, fine.z, fine.PB)
    assert_allclose(first.PSFC - first.P[0], at_ground, rtol=1e-4)


def test_a_storm_has_the_historys_heights_and_pressure():
    with pileus.Storm(**HILL) as storm:
        storm.advance()
        frame, z = storm.to_xarray().isel(time=0), storm.coordinates()[0]
        assert_array_equal(storm.terrain, frame.terrain)
        assert_allclose(z, frame.height, atol=0.01)
        assert_allclose(storm.coordinates("w")[0], frame.height_stag, atol=0.01)
        assert_allclose(storm.coordinates("u")[0][..., 1], z[..., :2].mean(-1))
        assert storm.fields["pressure"].dims == ("z", "y", "x")
        density = frame.PB / 287 / (frame.T_BASE + 300) / (frame.PB / 1e5) ** (2 / 7)
        assert abs(frame.P).max() > 1
        assert_allclose(frame.P, storm["pressure"] * density, rtol=0.03)


def test_heights_are_above_the_sea(hill):
    low = pileus.open(hill)
    keys = dict(FLAT, terrain=700 + low.terrain, terrain_blend_cells=0)
    with pileus.Storm(**keys) as storm:
        storm.write_history("high.nc")
        high = pileus.open("high.nc")
        assert_allclose(storm.datum, 700 + low.terrain.min(), atol=1e-3)
        assert_allclose(high.terrain, 700 + low.terrain, atol=1e-3)
        assert_allclose(high.height, storm.datum + storm.coordinates()[0], atol=0.01)
        assert_allclose(high.z, storm.datum + storm.z)
    pileus.Storm(**keys, initial_state="high.nc").close()


def test_the_microphysics_takes_each_columns_depths(hill):
    frame = pileus.open(hill).isel(time=0).load()
    frame["QRAIN"] = frame.QRAIN + 1e-3 * (frame.z < 2000)
    after = pileus.microphysics(frame, dt=30)
    for place in (dict(x=[6], y=[5]), dict(x=[15], y=[0])):
        alone = pileus.microphysics(frame.isel(place), dt=30)
        assert_array_equal(after.QRAIN.isel(place), alone.QRAIN)
    assert after.RAINNC[5, 6] > 0 and after.RAINNC[5, 6] != after.RAINNC[0, 15]
    assert_array_equal(after.height, frame.height)


@pytest.mark.parametrize("keys", [HILL, {**RIDGE, "e_sn": 13, "e_we": 3, "hill_shape": "bell"}])
def test_a_frame_starts_a_case_with_the_same_ground_and_no_other(keys):
    with pileus.Storm(**keys) as storm:
        storm.advance(4)
        storm.write_history("frame.nc")
    frame = pileus.open("frame.nc")
    with pileus.Storm(**keys, initial_state="frame.nc") as storm:
        again = storm.to_xarray()
    assert abs(frame.W[0, 0]).max() > 0.1
    for name in "UVWT":
        assert_allclose(again[name], frame[name], atol=1e-3)
    frame[["T"]].to_netcdf("cut.nc")
    frame[["T", "PHB"]].reset_coords(drop=True).to_netcdf("bare.nc")
    flat = {key: value for key, value in keys.items() if "hill" not in key}
    for name, by in ("frame.nc", "HGT"), ("cut.nc", "terrain"), ("bare.nc", "PHB"):
        for other in flat, {**keys, "hill_half_width": 7000}:
            with pytest.raises(
                pileus.InputError, match=f"by {by}, the ground .* same terrain_file"
            ):
                pileus.Storm(**other, initial_state=name)


def test_maps_have_the_grounds_contours_and_true_heights(hill):
    picture = plot.map(hill, "HEIGHT", height=1)
    data = pileus.open(hill)
    assert_array_equal(np.isnan(picture.values), data.terrain > 1000)
    assert key_of(picture) == ["below ground, or missing", "ground, every 200 m"]
    assert "200" in [text.get_text() for text in picture.ax.texts]
    assert colours_at(picture, (13.3, 12.3)) == [GREY]
    assert_allclose(plot.map(hill, "HEIGHT", height=3, ax=axes()).values, 3, rtol=1e-6)
    assert_allclose(plot.map(data.height, height=3, ax=axes()).values, 3000, rtol=0.01)
    assert not plot.map(hill, "THETA_PERT", time=0, ax=axes()).values.any()
    for drawn in plot.rain(hill), plot.tracks(hill, minutes=1):
        assert "ground, every 200 m" in key_of(drawn)
    assert not plot.map(hill, "W", plain=True, ax=axes()).panels[0].contours


def test_sections_stand_on_the_ground(hill):
    data = pileus.open(hill).isel(time=-1)
    for source in data, data.W, pileus.winds(data).u:
        picture = plot.section(source, "W" if source is data else None, at=11, plain=True)
        assert_allclose(1000 * picture.values.z, data.height.sel(y=11000), atol=30)
        summit, beside = colours_at(picture, (13, 1.2), (30, 1.2))
        assert summit == GROUND != beside
    with pytest.warns(pileus.Notice, match="lost its true heights"):
        plot.section(data.U, ax=axes())


def test_a_dry_ridge_shows_its_waves():
    pileus.run(None, "ridge", minutes=1, progress=False, **RIDGE)
    picture = plot.panels("ridge")
    assert picture.values.long_name == "Vertical velocity"
    assert key_of(picture) == ["θ, every 2 K"]
    assert key_of(plot.map("ridge", "PSFC"))[0].endswith("to 1500 m")


def test_wrfs_theta_departs_from_the_corners_at_the_same_height():
    data = made_up()
    ground = 1000 * (abs(data.west_east - 15) < 4) * xr.ones_like(data.RAINNC)
    faces = data.PHB / 9.81 + ground
    data["HGT"], data["PHB"] = ground, 9.81 * faces
    data["T"].values = 0.004 * (faces.values[:, 1:] + faces.values[:, :-1]) / 2
    data["T"][0, 2, 7, 15] += 3
    departure = plot.section(saved(data), "THETA_PERT", at=7.5, ax=axes()).values
    assert_allclose(departure[2, 15], 3, atol=1e-4)
    assert (abs(departure) > 1e-4).sum() == 1


def test_a_study_may_have_a_flat_member(command):
    sets = [f"--set={key}={value}" for key, value in RIDGE.items() if key != "hill_height"]
    command("run", *sets, "--vary", "hill_height=0,900", "--minutes", 0, "-o", "study")
    study = pileus.open("study")
    assert_allclose(study.terrain.max(["x", "y"]), [0, 900], atol=0.01)
    assert_allclose(study.height.sel(hill_height=0)[:, 0, 6], study.z, atol=0.01)
    assert_array_equal(*xr.broadcast(study["T"], study.T_BASE))
    assert len(plot.panels("study", "THETA", kind="section").panels) == 2


def test_parcels_over_terrain_are_read_and_drawn(tmp_path):
    folder = tmp_path / "parcels"
    pileus.run(None, folder, minutes=1, progress=False, parcel_count_z=2, **HILL)
    parcels = pileus.open(folder, "parcels")
    assert parcels.z_above_ground.min() > 0 and (parcels.z - parcels.z_above_ground).max() > 1000
    assert plot.parcels(folder, axes(), along="x", count=5).parcels.sizes["trajectory"] == 5
