"""Maps and sections of known fields, by their artists and their pixels."""

import io
import os

import matplotlib
import numpy as np
import pileus
import pytest
import xarray as xr
from made_up_history import axes, colour_of, colours_at, key_of, made_up, saved
from matplotlib.figure import Figure
from pileus import plot

WHITE, GREY, GROUND = (255, 255, 255), (189, 189, 189), (138, 122, 104)


@pytest.fixture(scope="module")
def storm(tmp_path_factory):
    return saved(made_up(), tmp_path_factory.mktemp("maps") / "storm.nc")


def test_echoes_have_their_places_and_the_bars_colours(storm):
    whole = plot.radar(storm, ax=axes(), plain=True)
    strong, weak = colour_of(whole, 47), colour_of(whole, 22)
    assert colours_at(whole, (12, 6), (27, 15), (12, 14), (9.7, 6)) == [strong, weak, WHITE, WHITE]
    assert whole.ax.axis() == (0, 32, 0, 20) and whole.legend is None
    assert whole.ax.get_title("right") == "t = 60 min"
    low = plot.radar(storm, ax=axes(), plain=True, height=0.5, window=(11, 40, 0, 20))
    assert colours_at(low, (12, 6), (27, 15)) == [WHITE, weak] and low.ax.get_xlim() == (11, 32)
    whole.ax.set_xlim(30, 10)
    assert colours_at(whole, (12, 6), (27, 15)) == [strong, weak]


def test_overlays_mark_the_updraft_the_cold_pool_and_the_wind(storm):
    picture = plot.radar(storm, ax=axes())
    cold_pool, updraft = (np.vstack(own.get_segments()) for own in picture.panels[0].contours)
    np.testing.assert_allclose(cold_pool[:, 0], 5.5 + 4.5 / 5.5)
    assert updraft[:, 0].max() == pytest.approx(15.5 + 2 / 3)  # 10 m/s, a third of the peak
    arrows = picture.panels[0].arrows
    np.testing.assert_allclose([arrows.U, arrows.V], [arrows.X, arrows.Y], rtol=1e-6)
    assert key_of(picture)[:2] == ["cold pool, θ′ = −1 K", "greatest w = 10, 20 m s⁻¹"]


def test_a_section_goes_through_the_updraft(storm):
    cut = plot.section(storm, ax=axes(), plain=True)
    assert cut.values.y == 7.5 and cut.ax.get_title("left") == "Reflectivity at y = 7.5 km"
    assert colours_at(cut, (12, 3), (12, 1)) == [colour_of(cut, 47), WHITE]
    across = plot.section(storm, "linear", ax=axes(), along="Y", at=27.9).values
    np.testing.assert_allclose(*xr.broadcast(across, 27.5 + 10 * across.y + 100 * across.z), 1e-6)
    assert plot.section(storm, ax=axes(), window=(22, 32, 0, 5)).values.y == 12.5  # the echo's


def test_stretching_and_terrain_move_what_is_drawn():
    odd = saved(made_up(stretched=True, hilly=True))
    high = plot.map(odd, "LINEAR", ax=axes(), height=2, range=(0, 640))
    assert colours_at(high, (48, 5), (52, 5)) == [colour_of(high, 298), colour_of(high, 302)]
    assert colour_of(high, 298) != colour_of(high, 302)
    low = plot.map(odd, "LINEAR", ax=axes(), height=1)
    assert colours_at(low, (15, 15), (18, 15)) == [colour_of(low, 265), GREY]
    assert key_of(low) == ["below ground, or missing"]
    cut = plot.section(odd, ax=axes(), at=1, plain=True)
    assert colours_at(cut, (40, 1.4), (40, 1.6), (6, 0.5)) == [GROUND, WHITE, WHITE]


def test_a_dry_flat_case_gets_a_section_of_theta_and_its_maps_are_curves():
    flat = saved(made_up(ny=2, minutes=8).drop_vars("REFL_10CM"))
    cut = plot.panels(flat, ax=axes(), plain=True)
    cold, above = colours_at(cut, (3, 1), (3, 3))
    assert cut.ax.get_title("left") == "θ perturbation" and cold[2] > cold[0] and above == WHITE
    rain = plot.rain(flat, ax=axes(), range=(-2, 8))
    x, mm = rain.ax.lines[0].get_data()
    assert list(mm) == list(4 * (x > 16)) and rain.ax.get_ylim() == (-2, 8)


@pytest.mark.parametrize(
    "value, remark", [(0, "0 everywhere"), (-7, "−7 everywhere"), (np.nan, "or missing")]
)
def test_a_blank_picture_says_why(storm, value, remark):
    picture = plot.map(0 * pileus.open(storm).LINEAR.drop_vars("z") + value, ax=axes())
    red, _, blue = shown = colours_at(picture, (16, 15))[0]
    assert key_of(picture)[0].endswith(remark)
    assert blue > red if value < 0 else shown == (WHITE if value == 0 else GREY)


def test_a_folder_gives_its_last_frame_or_the_one_asked_for():
    os.mkdir("run [1]")
    saved(made_up(minutes=10), "run [1]/wrfout_d01_2000-01-01_00:10:00")
    saved(made_up(minutes=70), "run [1]/wrfout_d01_2000-01-01_01:10:00")
    for options, mm in [({}, 35), ({"minutes": 10}, 5), ({"time": 0}, 5)]:
        assert plot.rain("run [1]", ax=axes(), **options).values.max() == mm
    with pytest.raises(pileus.InputError, match="run from 10 to 70, and the nearest is at 10"):
        plot.rain("run [1]", minutes=30)
    with pytest.raises(pileus.InputError, match="numbered 0 to 1"):
        plot.rain("run [1]", time=2)


def test_relative_arrows_take_off_the_motion_that_the_picture_names(storm):
    given = plot.map(storm, "W", ax=axes(), motion=(12, -3.5))
    arrows = given.panels[0].arrows
    np.testing.assert_allclose([arrows.U, arrows.V], [arrows.X - 12, arrows.Y + 3.5], atol=1e-5)
    assert given.ax.texts[0].get_text() == "storm motion (12, −3.5) m s⁻¹, as given"
    data = pileus.open(storm)
    sheared = data.assign(U=0 * data.U + data.z / 200, V=0 * data.V)  # up to 23.75 m/s
    arrows = (cut := plot.section(sheared, ax=axes(), along="y", relative=True)).panels[0].arrows
    np.testing.assert_allclose(arrows.U, 7.5)
    note = cut.ax.texts[0].get_text().replace("\n", " ")
    assert note == "storm motion (14.4, −7.5) m s⁻¹, Bunkers's right mover"


def test_text_is_never_mathtext_and_the_users_settings_stay(storm):
    data = pileus.open(storm)
    data.LINEAR.attrs = {"long_name": r"From $\file$", "units": "$^$"}
    before = dict(matplotlib.rcParams)
    ax = axes(1, 2)
    picture = plot.panels([data, data], "LINEAR", ax=ax, title=r"$\a{$", labels=["_a", r"$\b$"])
    assert dict(matplotlib.rcParams) == before
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        picture.figure.savefig(svg := io.StringIO(), format="svg")
    for text in (r"$\a{$", "_a", r"$\b$", r"From $\file$", "($^$)"):
        assert text in svg.getvalue()


def test_svg_stays_small_on_a_large_noisy_grid():
    noise = np.random.default_rng(1).normal(size=(2, 300, 300)).astype("f4")
    dims = ("z", "y", "x")
    data = xr.Dataset(
        {"REFL_10CM": (dims, 30 * noise), "W": (dims, noise)}, attrs={"DX": 1, "DY": 1}
    )
    plot.radar(data, ax=axes()).figure.savefig("large.svg")
    assert os.path.getsize("large.svg") < 500_000


@pytest.mark.parametrize(
    "options, complaint",
    [
        ({"height": (1, 5)}, "--height must be a number of km"),
        ({"height": 1000}, "above the top of .*storm.nc, at 5 km"),
        ({"height": -1}, "below all the ground"),
        ({"at": 21}, "y runs from 0 to 20 km"),
        ({"along": "z"}, "--along must be x or y"),
        ({"range": (5, 5)}, "two rising numbers"),
        ({"window": (1, 2, 3)}, "LEFT,RIGHT,BOTTOM,TOP"),
        ({"window": (40, 50, 0, 5)}, "x runs from 0 to 32 km"),
        ({"at": 0, "height": 0}, "--height has no meaning for a section"),
        ({"kind": "radar", "field": "W"}, "--field has no meaning for a radar map"),
        ({"kind": "tracks", "relative": True}, "--relative has no meaning"),
        ({"plain": True, "motion": (1, 2)}, "--plain leaves out the wind"),
        ({"time": 0, "minutes": 60}, "give one"),
        ({"field": "RAINNC", "at": 1}, "RAINNC has no levels"),
        ({"field": "RAINNC", "height": 1}, "RAINNC has no levels"),
        ({"field": "QRAIN"}, "has no QRAIN; --field may name LINEAR, U,"),
        ({"field": "temperature"}, "; or the derived RAIN, THETA,"),
        ({"labels": ["a"]}, "--labels has no meaning for a map or section of one run"),
        ({"ax": "left"}, "ax must be matplotlib's axes"),
    ],
)
def test_bad_options_are_named(storm, options, complaint):
    with pytest.raises(pileus.InputError, match=complaint):
        plot.panels(storm, **options)


def test_a_cut_file_is_drawn_or_told_what_it_lacks():
    data = made_up().drop_vars(["REFL_10CM", "PHB"])
    assert plot.panels(saved(data), ax=axes()).values.min() == -5.5
    cases = [
        (data, {"field": "T", "at": 1}, "has no PHB, for the field HEIGHT"),
        (data, {"kind": "radar"}, "no REFL_10CM, nor QRAIN or QSNOW"),
        (data.assign(QRAIN=data.LINEAR / 1e6), {"kind": "radar"}, "has no .*P, PB, PHB"),
        (data.assign_attrs(DX=0.0), {"field": "T"}, "no attribute DX"),
    ]
    for number, (changed, options, complaint) in enumerate(cases):
        with pytest.raises(pileus.InputError, match=complaint):
            plot.panels(saved(changed, f"{number}.nc"), **options)


def test_a_dataset_may_be_cut_by_its_cells_alone_or_be_one_array(storm):
    data = pileus.open(storm)
    arrows = plot.radar(data.sel(x=slice(4000, 20000)), ax=axes()).panels[0].arrows
    np.testing.assert_allclose(arrows.U, np.clip(arrows.X, 4.5, 19.5), rtol=1e-6)
    cut = plot.section(pileus.theta(data).isel(z=slice(4)), ax=axes(), at=3)
    assert cut.ax.get_ylim() == (0, 2) and list(cut.values[:, -1]) == [300, 304, 308, 312]


def test_an_overlay_that_cannot_be_read_is_left_out():
    with pytest.warns(pileus.Notice, match="U is not drawn: .* faces along"):
        picture = plot.radar(saved(made_up().isel(west_east=slice(20))), ax=axes())
    assert picture.panels[0].arrows is None and len(picture.panels[0].contours) == 2


def test_an_array_is_drawn_with_its_own_values(storm):
    data = pileus.open(storm).isel(time=0)
    grams = (data.LINEAR / 100).rename("QRAIN")
    np.testing.assert_array_equal(plot.map(grams, ax=axes()).values, grams.max("z"))
    huge = 1e45 * data.LINEAR.sel(y=7500).astype(float)
    np.testing.assert_array_equal(plot.section(huge, ax=axes()).values, huge)
    mask = plot.map(data.REFL_10CM > 40, ax=axes())
    assert colours_at(mask, (12, 6), (12, 14)) == [colour_of(mask, 1), WHITE] != [WHITE, WHITE]


def test_a_reversed_axis_is_not_mirrored(storm):
    data = pileus.open(storm)
    turned = plot.radar(data.sortby(["y", "z"], ascending=False), ax=axes(), height=0.5)
    assert turned.values.sel(x=27.5, y=15.5) == 22
    with pytest.raises(pileus.InputError, match="along x must rise"):
        plot.radar(data.roll(x=5, roll_coords=True))


def test_flat_cases_are_each_cut_along_their_own_length():
    flats = [saved(made_up(ny=2), "x.nc"), saved(made_up(nx=2), "y.nc")]
    cuts = plot.panels(flats, "LINEAR", ax=axes(1, 2))
    assert [ax.get_xlabel() for ax in cuts.axes] == ["x (km)", "y (km)"]
    assert [panel.values.shape for panel in cuts.panels] == [(10, 32), (10, 20)]
    y, linear = plot.map(flats[1], "LINEAR", ax=axes()).ax.lines[0].get_data()
    np.testing.assert_allclose(linear, 0.5 + 10 * y + 25)


def test_the_user_may_change_the_colours_and_the_axes_scale(storm):
    picture = plot.radar(storm, ax=axes(), plain=True)
    picture.shading.set_cmap("gray")
    assert colours_at(picture, (12, 6)) == [(156, 156, 156)]  # the ninth of fourteen greys
    picture.ax.set(aspect="auto", ylim=(1, 20))
    colours_at(picture, (12, 6))
    picture.ax.set_yscale("log")
    assert colours_at(picture, (12, 9)) == [(156, 156, 156)]


def test_the_users_title_and_layout_stay(storm):
    figure = Figure(figsize=(3, 2), layout="constrained")
    mine, part = figure.suptitle("mine"), figure.subfigures(1, 2)[1]
    picture = plot.panels([storm, storm], ax=part.subplots(1, 2), title="two")
    assert mine.get_text() == "mine" and [text.get_text() for text in part.texts] == ["two"]
    assert picture.legend not in picture.ax.get_default_bbox_extra_artists()
