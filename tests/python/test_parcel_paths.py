"""The picture of parcels' paths."""

import shutil
from pathlib import Path

import numpy as np
import pileus
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from pileus.plot import _parcels
from pileus.plot._request import Request
from pileus.plot._style import bare_figure

# The wind aloft takes parcels through the periodic side along x, and out of the open one along y.
KEYS = dict(e_we=9, e_sn=9, e_vert=13, dx=3000, dy=3000, time_step=12, history_interval=5)
KEYS.update(periodic_x="T", open_xs="F", open_xe="F", parcel_top=9000, parcel_minutes=2)
KEYS.update(parcel_count_x=8, parcel_count_y=12, parcel_count_z=3, bubble_radius_x=6000)


@pytest.fixture(scope="module")
def storm(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "storm"
    sets = [f"--set={key}={value}" for key, value in KEYS.items()]
    options = ["--minutes=10", "--device=cpu", "--threads=1", "-o", folder]
    command("run", *sets, *options, PILEUS_CACHE_DIR=folder.parent / "cache")
    return folder


@pytest.fixture
def data(storm):
    return pileus.open(storm, "parcels")


def axes():
    return Figure().add_subplot()


def segments(picture):
    return np.array(picture.lines.get_segments())


def note(picture):
    return picture.ax.texts[-1].get_text()


def test_a_path_is_its_parcels_places_from_its_release(data):
    one = data.isel(trajectory=35)
    picture = pileus.plot.parcels(one, axes(), along="y", field="QV")
    places = np.column_stack([one.y, one.z])[2:] / 1e3
    assert_array_equal(segments(picture), np.stack([places[:-1], places[1:]], axis=1))
    assert_allclose(
        picture.lines.get_array(), 500 * (one.qv.values[2:-1] + one.qv.values[3:]), 1e-6
    )
    assert picture.colorbar.ax.get_ylabel() == "Parcels' qv (g kg⁻¹)"
    assert note(picture) == "1 parcel, projected\n2–10 min, on the moving grid"


@pytest.mark.parametrize("ground", [False, True])
def test_no_line_crosses_the_domain_or_follows_a_parcel_that_has_left(data, ground):
    steps = np.diff(data.x)
    assert (steps < -12e3).any() and data.x[:, -1].isnull().any()
    picture = pileus.plot.parcels(data, axes(), count=None, ground=ground)
    assert len(segments(picture)) == (np.abs(steps) < 12e3).sum()
    assert np.abs(np.diff(segments(picture), axis=1)).max() < 3
    assert (segments(picture)[..., 0].max() > 24) == ground


def test_those_that_rise_are_chosen_and_the_picture_says_so(data):
    rise = (data.z.max("time") - data.z[:, 2]).values
    risen = (rise >= 100 * (rise.max() // 200)).sum()
    few = pileus.plot.parcels(data, axes(), count=2)
    assert rise.argmax() in few.parcels.trajectory
    assert note(few).startswith(f"2 of the {risen} parcels that rise {rise.max() // 200 / 10:g} km")
    many = pileus.plot.parcels(data, axes())
    assert_array_equal(many.parcels.trajectory, np.sort(np.argsort(-rise, kind="stable")[:60]))
    assert note(many).startswith("The 60 of 288 parcels that rise most")
    corner = pileus.plot.parcels(data, axes(), window=(0, 3, 0, 3), count=None).parcels
    assert corner.sizes["trajectory"] == ((data.x <= 3e3) & (data.y <= 3e3)).any("time").sum()


def test_paths_relative_to_a_motion_end_where_the_parcels_are(data):
    one = data.isel(trajectory=[35])
    on_grid = segments(pileus.plot.parcels(one, axes()))
    assert_allclose(
        segments(pileus.plot.parcels(one, axes(), motion=(12.5, 3))), on_grid, atol=1e-5
    )
    slower = segments(pileus.plot.parcels(one, axes(), motion=(2.5, 3)))
    assert_allclose(slower[0, 0], on_grid[0, 0] - (4.8, 0), atol=1e-5)
    assert_allclose(slower[-1, 1], on_grid[-1, 1], atol=1e-5)


def test_a_sections_axes_get_only_the_paths_and_keep_their_limits(storm):
    ax = pileus.plot.section(storm, ax=axes(), along="y", window=(5, 20, 0, 8)).ax
    picture = pileus.plot.parcels(storm, ax, colorbar=False, range=(0, 5))
    assert picture.background is None and picture.colorbar is None and len(ax.images) == 1
    assert (ax.get_xlim(), ax.get_ylim()) == ((5, 20), (0, 8))
    assert_allclose(segments(picture)[..., 1].mean(axis=1), picture.lines.get_array(), 1e-6)
    assert picture.lines.get_clim() == (0, 5)


def test_the_command_draws_the_frame_under_paths_that_end_at_its_time(storm):
    figure = bare_figure()
    request = Request([storm / "parcels.nc"], Path("a.png"), "parcels", time=1, along="x")
    _parcels.draw(request, figure)
    ax = figure.axes[0]
    assert len(ax.images) == 1 and ax.get_title("right") == "t = 5 min"
    assert "2–5 min" in ax.texts[-1].get_text()


def test_parcels_without_their_run_are_drawn_alone(storm):
    shutil.copy(storm / "parcels.nc", "kept.nc")
    picture = pileus.plot.parcels("kept.nc", title="$a$")
    assert picture.background is None and picture.ax.get_xlabel() == "x (km)"
    assert picture.ax.dataLim.contains(*segments(picture)[0, 0])


def test_bad_input_is_named(storm, data):
    for source, options, cause in [
        (data, {"field": "colour"}, "have no colour; they have buoyancy"),
        (data, {"minutes": 1}, "no parcel has been in the domain by 1 minutes"),
        (data, {"window": (90, 99, 0, 9)}, "no parcel has been in the window"),
        (data, {"count": 0}, "count is 0"),
        (data, {"height": 1}, "--height is for the picture under the paths"),
        (data, {"ground": True, "along": "x"}, "seen from above"),
        (pileus.open(storm), {}, "not of parcels"),
    ]:
        with pytest.raises(pileus.InputError, match=cause):
            pileus.plot.parcels(source, axes(), **options)
