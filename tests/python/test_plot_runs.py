"""Pictures of Pileus's own runs: tracks, panels, differences and animations."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pileus
import pytest
from made_up_history import axes, key_of, made_up, saved
from PIL import Image, ImageSequence
from pileus import plot
from pileus.plot._drawing.movie_files import write_gif
from pileus.plot._drawing.shared_scales import SharedScales
from pileus.plot._history.cuts import greatest
from pileus.plot._history.fields import Box, Field
from pileus.plot._history.frames import History
from pileus.plot._history.runs import one_run, runs_of
from pileus.plot._scenes.selection import Selection
from pileus.plot._scenes.view import View

SETTINGS = "e_we=13 e_sn=11 e_vert=13 dx=2000 dy=2000 time_step=15 bubble_amplitude=6"
RUN = ["run", "--device", "cpu", "--threads", 1, *(f"--set={own}" for own in SETTINGS.split())]
WRF_FILES = Path(__file__).resolve().parents[3] / "shared" / "wrf-files"


@pytest.fixture(scope="module")
def study(command, tmp_path_factory):
    """Its grids of 24 x 20 km move 5.4 km north, and 22.5 or 18 km east."""
    folder = tmp_path_factory.mktemp("runs") / "study"
    varied = ["--vary", "mp_physics=6,10", "--vary", "frame_u=12.5,10"]
    command(*RUN, "--minutes", 30, *varied, "-o", folder, PILEUS_CACHE_DIR=folder.parent)
    return folder


@pytest.fixture(scope="module")
def runs(study):
    return sorted(path for path in study.glob("[1-4]_*") if path.is_dir())


@pytest.fixture
def short(runs):
    """The first run, up to its second frame."""
    return pileus.open(runs[0]).isel(time=slice(2))


def test_a_folders_rain_and_swaths_show_the_whole_track(runs):
    ground = pileus.open(runs[0], "ground")
    for source, field in [(runs[0], "rain"), (runs[0], "graupelnc"), (runs[0] / "ground.nc", None)]:
        picture = plot.map(source, field, ax=axes())
        stored = ground.GRAUPELNC if field == "graupelnc" else ground.RAINNC
        np.testing.assert_array_equal(picture.values, stored)
        assert picture.ax.axis() == (0, 48, 0, 26) and "beyond the grid's track" in key_of(picture)
    with pytest.warns(pileus.Notice, match="only the ground under the moving grid"):
        assert plot.rain(runs[0], ax=axes(), minutes=30).ax.axis() == (0, 24, 0, 20)


def test_tracks_stay_on_the_ground_while_the_grid_moves():
    def frame(minutes, helicity):
        data = pileus.open(saved(made_up(minutes=minutes), f"{minutes}.nc"))
        swath = (0 * data.RAINNC + helicity).where((data.x == 4500) & (data.y == 8500), 0)
        return data.assign(UP_HELI_MAX=swath, FRAME_X=("time", [1000.0 * minutes]))

    data = frame(10, 60).merge(frame(20, 110), compat="no_conflicts", join="outer")
    picture = plot.tracks(data, ax=axes())
    assert picture.ax.axis() == (10, 52, 0, 20)
    assert list(picture.values.sel(y=0.5, x=[25.5, 26.5, 35.5, 36.5])) == [0, 5, 5, 10]
    middles = [line[:-1].mean(axis=0) for line in picture.panels[0].contours[0].get_segments()]
    np.testing.assert_allclose(np.unique(np.round(middles, 3), axis=0), [(14.5, 8.5), (24.5, 8.5)])
    assert key_of(picture) == ["updraft helicity = 25, 50, 100 m² s⁻²"]
    early = plot.tracks(data, ax=axes(), minutes=10)
    assert early.values.max() == 5 and early.ax.axis() == (10, 42, 0, 20)


def test_a_track_wraps_round_a_periodic_axis_and_a_flat_one(command):
    flat = ["--set=e_sn=3", "--set=periodic_x=T", "--set=history_interval=4", "--set=frame_u=25"]
    command(*RUN, *flat, "--minutes", 20, "-o", "flat")
    gathered = plot.tracks("flat", ax=axes(), minutes=20).values
    ground = pileus.open("flat", "ground").RAINNC
    assert ground.max() > 0.01 and list(1000 * gathered.x) == list(ground.x)
    np.testing.assert_array_equal(gathered[0], ground[0])


@pytest.mark.filterwarnings("ignore::pileus.Notice")
@pytest.mark.parametrize("member", [0, 2])
def test_an_echo_that_is_worked_out_is_the_schemes(runs, member):
    """The file's pressure is not the sounding's, which moves the melting layer in a few columns."""
    data = pileus.open(runs[member]).isel(time=-1)
    for lacking in (data.drop_vars("REFL_10CM"), data.assign(REFL_10CM=0 * data.REFL_10CM)):
        field = Field(History.of(lacking).frame(0), "REFL_10CM")
        with pytest.warns(pileus.Notice, match=f"worked out as {['WSM6', '', 'Morrison'][member]}"):
            echo = field.read(Box.whole(field.frame))
        assert echo.max() > 40 and np.mean(abs(echo - data.REFL_10CM.values) > 0.5) < 0.02
        np.testing.assert_array_equal(greatest(field), echo.max(axis=0))


def test_relative_arrows_use_the_grids_motion(runs):
    over_ground, relative = (plot.radar(runs[0], ax=axes(), relative=own) for own in (False, True))
    a, b = over_ground.panels[0].arrows, relative.panels[0].arrows
    np.testing.assert_allclose([a.U - 12.5, a.V - 3], [b.U, b.V], atol=1e-5)
    assert relative.ax.texts[0].get_text() == "storm motion (12.5, 3) m s⁻¹, the grid's"


def test_a_study_is_panels_by_its_keys_with_one_colour_bar(study, runs):
    picture = plot.panels(study, "W", minutes=15)
    assert len(picture.figure.axes) == 5
    assert [ax.get_subplotspec().get_geometry()[:3] for ax in picture.axes][2] == (2, 2, 2)
    assert picture.axes[1].get_title("left") == "mp_physics = 6\nframe_u = 10"
    for panel, run in zip(picture.panels, runs):
        w = pileus.winds(pileus.open(run)).w.isel(time=1).max("z")
        np.testing.assert_array_equal(panel.values, w)
        assert list(panel.shading.norm.boundaries) == list(picture.colorbar.norm.boundaries)
        assert w.max() <= picture.colorbar.norm.boundaries[-1]
    of_dataset = plot.panels(pileus.open(study), "W", ax=axes(2, 2), minutes=15)
    np.testing.assert_array_equal(of_dataset.panels[3].values, picture.panels[3].values)


def test_a_pattern_passes_over_the_studys_own_files(study, runs):
    for pattern, count in [(sorted(study.glob("[12]*")), 2), (study.glob("*"), 4)]:
        assert len(runs_of(pattern)) == count
    assert [run.path for run in runs_of(f"{study}/*")] == runs


def test_panels_show_the_last_minute_that_all_have(runs, short):
    picture = plot.panels({"long": runs[1], "short": short}, ax=axes(1, 2))
    assert [ax.get_title("right") for ax in picture.axes] == ["t = 15 min"] * 2
    with pytest.raises(pileus.InputError, match="no frame at 30 minutes that all the runs have"):
        plot.panels([runs[1], short], minutes=30)
    with pytest.raises(pileus.InputError, match="one for each of 2 panels"):
        plot.panels(runs[:2], ax=axes())
    with pytest.raises(pileus.InputError, match="a name for each of 2 inputs"):
        plot.panels(runs[:2], labels=["one"])
    with pytest.raises(pileus.InputError, match="cannot share a picture"):
        plot.panels([short, short.isel(y=slice(2))], "W", kind="map")


def test_a_member_with_no_output_keeps_its_place(study, runs):
    shutil.copytree(study, "study", ignore=shutil.ignore_patterns(runs[0].name))
    with pytest.warns(pileus.Notice, match="has no history"):
        picture = plot.panels("study", kind="rain", ax=axes(2, 2))
    assert [panel.shading is None for panel in picture.panels] == [True, False, False, False]


@pytest.mark.filterwarnings("ignore")
def test_damaged_values_and_attributes_are_drawn_or_refused(short):
    random = np.random.default_rng(3)
    data, outcomes = short.isel(time=1).load(), set()
    for trial, name in enumerate([*data.data_vars, "x_stag", "y_stag", "minutes"]):
        damage = random.choice([np.nan, np.inf, 0, -3e38, 1e-40])
        values = np.where(random.random(data[name].shape) < 0.7, damage, data[name])
        hurt = data.assign({name: (data[name].dims, values)}).assign_attrs(MAP_PROJ="?")
        view = View.of(["auto", "section", "tracks"][trial % 3], None, {"relative": trial % 3 == 1})
        try:
            scenes = Selection([one_run(hurt)], view).scenes(0)
            outcomes.add(len(SharedScales(scenes, None).colour.levels) > 1)
        except pileus.InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_files_are_one_run_only_if_they_follow_on(runs):
    first, _, last = sorted(runs[0].glob("wrfout*"))
    assert len(plot.panels([first, last], ax=axes()).panels) == 1
    assert len(plot.panels([last, runs[1] / last.name], ax=axes(1, 2)).panels) == 2


def test_a_difference_is_the_first_less_the_second_about_a_white_zero(runs):
    a, b = (pileus.open(run).isel(time=-1) for run in runs[::2])
    picture = plot.difference(*runs[::2], "T", ax=axes(), at=9, labels=["WSM6", "Morrison"])
    np.testing.assert_array_equal(picture.values, (a["T"] - b["T"]).sel(y=9000))
    levels = picture.shading.norm.boundaries
    assert levels[0] == -levels[-1] and picture.shading.to_rgba(0.0) == (1, 1, 1, 1)
    assert picture.ax.get_title("left") == "WSM6 − Morrison\ny = 9 km"
    a, b = (pileus.open(run, "ground").RAINNC for run in runs[:2])
    np.testing.assert_array_equal(plot.difference(*runs[:2], kind="rain", ax=axes()).values, a - b)
    with pytest.warns(pileus.Notice, match="have moved apart"):
        plot.difference(*runs[:2], "W", ax=axes())


def test_a_difference_needs_one_grid_and_one_time(study, short):
    for other, complaint in [
        (short.isel(x=slice(5)), "the sizes differ"),
        (short.assign_coords(x_stag=2 * short.x_stag), "cells lie at other places"),
        (short.assign_coords(z=2 * short.z), "levels lie at other heights"),
        (short.assign_coords(minutes=short.minutes + 1), "no time in common"),
    ]:
        with pytest.raises(pileus.InputError, match=complaint):
            plot.difference(short, other, "T")
    with pytest.raises(pileus.InputError, match="needs two runs, and the inputs are 4"):
        plot.panels(study, kind="difference")


def test_an_animation_keeps_its_scales_and_its_place(runs):
    movie = plot.animate(runs[0], field="QRAIN", kind="section", relative=True, ax=axes())
    mark = movie.ax.axvline(3)
    seen, peaks = set(), []
    for frame in range(len(movie)):
        movie.seek(frame)
        panel = movie.panels[0]
        seen.add((*panel.shading.norm.boundaries, panel.arrows.scale, float(panel.values.y)))
        peaks.append(panel.values.max())
        assert movie.ax.get_title("right") == f"t = {15 * frame} min"
    assert len(seen) == len(movie.ax.images) == 1 and list(movie.ax.lines) == [mark]
    assert peaks[0] == 0 < max(peaks) <= movie.shading.norm.boundaries[-1]


def test_the_command_writes_a_gif_whose_layout_stands_still(command, runs):
    command("plot", runs[0], "--fps", 4, "--dpi", 40, "--title", "$x^$", "-o", "storm.gif")
    with Image.open("storm.gif") as gif:
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
        assert (len(frames), gif.info["duration"], gif.info["loop"]) == (3, 250, 0)
    changed = np.any(frames[0] != frames[2], axis=2)
    assert changed.mean() > 0.1 and not changed[:, -25:].any() and not changed[-25:].any()


def test_a_gif_has_its_frames_very_colours():
    random = np.random.default_rng(2)
    colours = random.integers(0, 256, (200, 4), np.uint8)
    frames = [colours[random.integers(0, count, (30, 41))] for count in (200, 3, 1, 1, 200)]
    write_gif(Path("noise.gif"), iter(frames), 3)
    with Image.open("noise.gif") as gif:
        read = [
            (np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]
    np.testing.assert_array_equal([pixels for pixels, _ in read], np.array(frames)[..., :3])
    assert [duration for _, duration in read] == [330, 340, 330, 330, 340]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_an_mp4_has_every_frame(runs):
    plot.animate(runs[::2], "a:b.mp4", kind="difference", fps=5, dpi=33, ax=axes())
    probe = "ffprobe -v error -show_entries stream=pix_fmt,r_frame_rate,nb_frames -of csv ./a:b.mp4"
    assert subprocess.check_output(probe.split(), text=True) == "stream,yuv420p,5/1,3\n"


def test_a_movie_that_fails_leaves_the_old_file(short, monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    movie = plot.animate(short, dpi=20, ax=axes())
    Path("old.gif").write_text("kept")
    with pytest.raises(KeyboardInterrupt):
        movie.save("old.gif", interrupt)
    monkeypatch.setenv("PATH", os.getcwd())
    with pytest.raises(pileus.InputError, match="needs the program ffmpeg"):
        movie.save("new.mp4")
    Path("ffmpeg").write_text("#!/bin/sh\necho no encoder >&2; exit 1")
    Path("ffmpeg").chmod(0o755)
    with pytest.raises(pileus.WriteError, match="ffmpeg failed: no encoder"):
        movie.save("new.mp4")
    assert sorted(os.listdir()) == ["ffmpeg", "old.gif"] and Path("old.gif").read_text() == "kept"
    with pytest.raises(pileus.InputError, match="--minutes has no meaning for an animation"):
        plot.animate(short, minutes=15)


@pytest.mark.skipif(not WRF_FILES.is_dir(), reason="needs WRF's files")
def test_a_section_of_a_real_case_stands_on_its_terrain():
    data = pileus.open(WRF_FILES / "wrfinput_v471_alps_winter.nc").isel(time=0)
    shown = plot.panels(data, ax=axes()).values
    row = data.sel(y=1000 * float(shown.y))
    np.testing.assert_allclose(shown, row["T"] + 300)
    assert np.all(
        (0 < 1000 * shown.z[0].values - row.HGT) & (1000 * shown.z[0].values - row.HGT < 50)
    )
