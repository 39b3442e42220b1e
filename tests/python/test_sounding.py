"""The skew-T and the hodograph."""

import json
import sys
from pathlib import Path

import numpy as np
import pileus
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from pileus.plot import _sounding
from pileus.plot._request import Request

SUPERCELL = Path(__file__).parents[2] / "input/supercell"
OBSERVED = """%RAW%
 970, 300, 28, 20, 160, 10
 850, 1450, 20, 12, 200, 30
 700, 3100, 9, -4, 230, 40
 500, 5800, -10, -9999, -9999, -9999
 300, 9500, -38, -9999, -9999, -9999
%END%
"""


@pytest.fixture
def metpy():
    return pytest.importorskip("metpy.calc"), pytest.importorskip("metpy.units").units


@pytest.fixture(scope="module")
def supercell():
    pytest.importorskip("metpy")
    return pileus.plot.sounding(SUPERCELL, motion=(9, -4), title="$x_1$ costs $5")


def drawn(ax, label):
    (artist,) = [each for each in [*ax.lines, *ax.collections] if each.get_label() == label]
    return artist


def texts(figure):
    return [text.get_text() for ax in figure.axes for text in ax.texts]


def test_the_lines_and_the_marks_are_the_programs(supercell, command):
    command("sounding", SUPERCELL, "--json", "report.json")
    report = json.loads(Path("report.json").read_text())
    levels, winds = report["levels"], supercell.hodograph.ax
    assert_array_equal(drawn(supercell.ax, "Temperature").get_xdata(), levels["temperature_c"])
    assert_array_equal(drawn(supercell.ax, "Dew point").get_ydata(), levels["pressure_hpa"])
    assert_array_equal(drawn(winds, "Right mover").get_xydata(), [report["right_mover"]])
    assert_array_equal(drawn(winds, "Storm").get_xydata(), [(9, -4)])
    assert_allclose(drawn(winds, "3–6 km").get_xydata()[-1], (31, 7), atol=0.01)
    assert f"{report['mixed_layer']['cape']:.0f}" in texts(supercell.figure)
    supercell.figure.canvas.draw()  # which would fail on the title as mathtext
    assert supercell.ax.get_title("left") == "$x_1$ costs $5"


@pytest.mark.parametrize("name", ["cape", "cin"])
def test_the_shaded_areas_are_the_energies(supercell, name):
    area = 0
    for path in drawn(supercell.ax, name.upper()).get_paths():
        t, p = path.vertices[:, 0], np.log(path.vertices[:, 1])
        area += abs(t @ np.roll(p, 1) - p @ np.roll(t, 1)) / 2
    assert 287 * area == pytest.approx(abs(supercell.report["surface"][name]), rel=0.005)


def test_an_observed_sounding_is_drawn_as_far_as_it_was_observed(metpy):
    calc, units = metpy
    Path("-ascent").write_text(OBSERVED)
    figure = Figure()
    own, side = figure.subplots(1, 2)
    picture = pileus.plot.sounding("-ascent", own, hodograph=side, field="most_unstable")
    assert picture.ax.name == "skewx" and picture.ax.get_subplotspec() == own.get_subplotspec()
    levels = {name: np.array(column, float) for name, column in picture.report["levels"].items()}
    assert_allclose(levels["temperature_c"], [28, 20, 9, -10, -38], atol=0.3)
    assert_allclose(levels["dew_point_c"], [20, 12, -4, np.nan, np.nan], atol=0.1)
    u, v = calc.wind_components(40 * units.knot, 230 * units.degree)
    assert_allclose(drawn(side, "1–3 km").get_xydata()[-1], (u.m_as("m/s"), v.m_as("m/s")), 1e-4)
    assert [line.get_label() for line in side.lines if "km" in line.get_label()][-1] == "1–3 km"
    assert any("CAPE >" in text for text in texts(figure))


def test_a_run_is_drawn_as_it_was_scaled_on_metpys_own_axes(metpy, supercell, command):
    keys = ["e_we=6", "e_sn=6", "shear_scale=0.5", "vapour_scale=0.9", "frame_u=6"]
    command("run", *(f"--set={key}" for key in keys), "--minutes=0", "--device=cpu", "-o", "run")
    skew = pytest.importorskip("metpy.plots").SkewT(Figure())
    picture = pileus.plot.sounding("run", skew.ax, range=(-20, 40))
    assert picture.ax is skew.ax and skew.ax.get_xlim() == (-20, 40)
    assert picture.report["shear_6km"] == pytest.approx(supercell.report["shear_6km"] / 2)
    water = supercell.report["precipitable_water_mm"]
    assert picture.report["precipitable_water_mm"] == pytest.approx(0.9 * water, rel=0.002)
    assert_array_equal(drawn(picture.hodograph.ax, "Grid at 0 min").get_xydata(), [(6, 3)])


def test_the_command_draws_a_dry_sounding_without_wind(metpy):
    Path("dry").write_text("1000 300 0\n100 300 0 0 0\n3000 310 0 0 0\n")
    figure = Figure()
    _sounding.draw(Request([Path("dry")], Path("a.png"), "sounding", labels=["Dry"]), figure)
    assert figure.axes[0].get_title("left") == "Dry"
    assert np.isnan(drawn(figure.axes[0], "Dew point").get_xdata()).all()


def test_bad_input_is_named(metpy):
    with pytest.raises(pileus.InputError, match="cannot read absent"):
        pileus.plot.sounding("absent")
    with pytest.raises(pileus.InputError, match="one of surface, mixed_layer"):
        pileus.plot.sounding(SUPERCELL, field="highest")
    with pytest.raises(pileus.InputError, match="motion must be two numbers"):
        pileus.plot.sounding(SUPERCELL, motion=(1, 2, 3))
    with pytest.raises(pileus.InputError, match="not its history"):
        pileus.plot.sounding("run/wrfout_d01_0001")
    with pytest.raises(pileus.InputError, match="shows one sounding"):
        _sounding.draw(Request([SUPERCELL] * 2, Path("a.png"), "sounding"), Figure())


def test_without_metpy_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "metpy", None)
    with pytest.raises(pileus.Error, match="pip install metpy"):
        pileus.plot.sounding(SUPERCELL)
