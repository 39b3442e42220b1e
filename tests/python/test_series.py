"""Time series: the tables that are read, and the curves that are drawn."""

import os
import random
import shutil
import warnings
from pathlib import Path

import matplotlib
import numpy as np
import pileus
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from pileus._tables import Table
from pileus.plot import series

matplotlib.use("agg")

RELEASED = Path(os.environ["SOURCE"], "tests/released/v1/run")
STATS = "time_min,w_max_ms,front_m\n0,0,nan\n30,40.5,1.5e3\n60,20,2000\n"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def table(text, name="table.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(name)


def keys_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(
    "text",
    [
        STATS,
        STATS.replace("\n", "\r"),
        STATS.replace(",", "\t").encode("utf-16"),
        '\ufeffTIME_MIN,"W_MAX_MS",front_m\r\n0,0,\r\n\r\n30,"40.5",1500\r\n60,20,2000',
        "My storm;;\n;;\nw_max_ms; time_s; front_m;\n0;0;NaN;\n40,5;1800;1500;\n20;3600;2000;\n;;\n",
        "# a remark\ntime_h\tw_max_ms\tfront_m\n0\t0\n0.5\t40.5\t1.5D3\n# more\n1\t20\t2000\n",
        ',time_min,w_max_ms,front_m,note\n0,0,0,#N/A\n1,30,40.5,1500,"big,\nwet"\n2,60,20,2000,3\n',
        'Gewitter über Köln\ntime_min,w_max_ms,front_m\n0,0,\n30,"40,5",1500\n60,20,2000\n'.encode(
            "latin-1"
        ),
    ],
)
def test_tables_are_read_however_they_were_saved(text):
    minutes, columns = Table(table(text)).read(["w_max_ms", "front_m", "absent"])
    assert_array_equal(minutes, [0, 30, 60])
    assert_array_equal(list(columns.values()), [[0, 40.5, 20], [np.nan, 1500, 2000]])


@pytest.mark.parametrize(
    "text, cause",
    [
        ('time_min,w\n0,"1,500"\n', "line 2: w is '1,500', whose comma may part decimals or thous"),
        ("time_min;w\n0;1.500\n1;2,5\n", "line 3: w is '2,5', whose comma"),
        ("time_min,w\n0,1\n10,1,5\n", "line 3: there are 3 cells under a header of 2"),
        ("time_min,w,x\n0,1,2,3\n10,1\n", "line 2: there are 4 cells"),
        ("time_min,w\n,1\n", "line 2: time_min is missing"),
        ("time_min,w\n0,1\n#REF!,2\n", "line 3: time_min is '#REF!'"),
        ("time_min,w\n0,1\n\n1,inf\n", "line 4: w is 'inf', which is not a finite number"),
        ("time_min,w\n0,1\n1,1_0\n", "line 3: w is '1_0'"),
        ("time_min,w\n0,−1\n", "line 2: w is '−1', which is not a finite number in plain ASCII"),
        ('time_min,w\n0,"1\n1,2\n', "line 2: a quote is opened, and never closed"),
        ("time_min,w,W\n", "two columns W"),
        ("time_min,w\n", "no rows"),
        ("time_min,w\n0,\0\n", "zero byte"),
        ("t,w\n0,1\n", "no header with a column time_min"),
    ],
)
def test_bad_tables_are_refused_by_line(text, cause):
    with pytest.raises(pileus.InputError, match=f"^table.csv.*{cause}"):
        series(table(text))


def test_what_is_left_out_is_named():
    with pytest.warns(pileus.Notice) as notices:
        ax = series(table("time_min,note,w\n0,calm,1\n1,wet,2\n2,dr"))
    assert_array_equal(ax.lines[0].get_xydata(), [[0, 1], [1, 2]])
    assert {str(notice.message) for notice in notices} == {
        "table.csv ends in the middle of line 4, which is left out",
        "table.csv, line 2: note holds words, so it is left out",
    }


def test_damaged_tables_are_refused_or_give_finite_numbers():
    sheet = b'Storm;;\nw_max_ms; time_s; "rain_max_mm"; note\n0;0;NaN;calm\n4.5;18;1e1;"a; b"\n'
    stats = b"".join((RELEASED / "stats.csv").read_bytes().splitlines(True)[:3])
    draws, taken = random.Random(1), 0
    rounds = int(os.environ.get("FUZZ_ROUNDS", 600))
    for _ in range(rounds):
        text = bytearray(draws.choice([sheet, stats]))
        for place in draws.choices(range(len(text)), k=2):
            text[place : place + draws.randrange(3)] = draws.choices(b'",;\t\n\r.-e9#\xff ', k=2)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pileus.Notice)
                damaged = Table(table(bytes(text)))
                minutes, columns = damaged.read(damaged.keys)
        except pileus.InputError as error:
            assert "table.csv" in str(error)
        else:
            assert np.isfinite(minutes).all() and not np.isinf(list(columns.values())).any()
            taken += 1
    assert 0 < taken < rounds


def test_what_does_not_fit_the_table_is_refused():
    with pytest.raises(pileus.InputError, match="its columns are w_max_ms, front_m"):
        series(table(STATS), "w_max")
    with pytest.raises(pileus.InputError, match="each of 1 inputs, and gives 2"):
        series("table.csv", labels=["a", "b"])
    with pytest.raises(pileus.InputError, match="for one quantity"):
        series("table.csv", "w_max_ms,front_m", range=(0, 1))
    with pytest.raises(pileus.InputError, match="two rising numbers"):
        series("table.csv", range=(1, 0))
    with pytest.raises(pileus.InputError, match="2 quantities need as many axes"):
        series("table.csv", ["w_max_ms", "front_m"], ax=Figure().add_subplot())
    assert not pyplot.get_fignums()


def test_runs_are_overlaid_on_one_time_axis():
    ax = series([table(STATS, "a.csv"), table("time_s,w_max_ms\n0,10\n1800,10\n", "_b.csv")])
    assert_array_equal(ax.lines[0].get_xydata(), [[0, 0], [30, 40.5], [60, 20]])
    assert_array_equal(ax.lines[1].get_xydata(), [[0, 10], [30, 10]])
    assert (ax.get_xlim(), ax.get_ylim()) == ((0, 60), (0, 50))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Time (min)", "Strongest updraft (m s⁻¹)")
    assert keys_of(ax) == ["a", "_b"]


def test_a_second_call_adds_to_the_users_axes_in_their_unit():
    ax = Figure().add_subplot()
    assert series(table("time_h,rain_kg\n0,0\n12,3e9\n", "a.csv"), ax=ax) is ax
    series(table("time_min,rain_kg\n0,\n30,1e9\n60,\n", "b.csv"), ax=ax)
    ax.figure.draw_without_rendering()
    assert_array_equal(ax.lines[1].get_xdata(), [0, 0.5, 1])
    assert ax.lines[0].get_color() != ax.lines[1].get_color()
    assert list(ax.lines[1].get_markevery()) == [False, True, False]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Time (h)", "rain (10⁹ kg)")
    assert [tick.get_text() for tick in ax.get_yticklabels()][:3] == ["0.0", "0.5", "1.0"]
    assert keys_of(ax) == ["a", "b"] and not pyplot.get_fignums()


def test_a_long_series_is_thinned_and_keeps_its_spikes_and_gaps():
    values = np.random.default_rng(2).normal(size=200_000).round(3)
    spikes = {1: 9.0, 77_777: 20.0, 77_778: -30.0, 199_998: 11.0}
    values[list(spikes)] = list(spikes.values())
    values[100_000:110_000] = np.nan
    rows = "".join(f"{row / 1000},{value}\n" for row, value in enumerate(values.tolist()))
    path = table("time_min,w\n" + rows)
    line = series([path, path]).lines[1]
    x, y = line.get_data()
    assert len(x) < 4100 and line.get_linestyle() == "-"
    assert_array_equal(y, values[np.rint(1000 * x).astype(int)])
    assert set(spikes.values()) <= set(y) and np.isnan(y).any()


def test_the_releases_history_gives_the_values_of_its_table():
    keys = ["w_max_ms", "w_min_ms", "qr_max_kgkg", "rain_max_mm", "thp_min_lowest_K"]
    surveyed = series(list(RELEASED.glob("wrfout*")), keys)
    assert_allclose(surveyed[0].lines[0].get_xydata(), [[30, 32.504093]], rtol=1e-6)
    for own, tabled in zip(surveyed, series(RELEASED, keys)):
        assert_allclose(own.lines[0].get_xydata()[0], tabled.lines[0].get_xydata()[30], rtol=1e-5)


@pytest.fixture(scope="module")
def study(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("series") / "study"
    keys = "e_we=13 e_sn=13 e_vert=17 dx=3000 dy=3000 time_step=20 history_interval=10".split()
    words = [word for key in keys for word in ("--set", key)] + ["--vary", "shear_scale=0.5,1"]
    case = Path(os.environ["SOURCE"], "input/supercell")
    command("run", case, *words, "--minutes", 30, "--device", "cpu", "--threads", 1, "-o", folder)
    return folder


def test_a_study_has_a_curve_for_each_member(study):
    for data in study, pileus.open(study, "stats"):
        ax = series(data, "w_max_ms")
        assert keys_of(ax) == ["shear_scale=0.5", "shear_scale=1"]
        for line, path in zip(ax.lines, sorted(study.glob("*/stats.csv"))):
            assert_array_equal(line.get_ydata(), np.loadtxt(path, delimiter=",", skiprows=1)[:, 2])


def test_a_member_that_has_not_begun_is_left_out(study):
    shutil.rmtree(Path(shutil.copytree(study, "study"), "1_shear_scale=0.5"))
    with pytest.warns(pileus.Notice, match="only 1 of the 2 members"):
        assert keys_of(series("study", "w_max_ms")) == ["shear_scale=1"]


def test_history_files_are_one_run_until_a_time_comes_again(study):
    total, mean = series(sorted(study.glob("*/wrfout*")), "rain_total_kg,rain_mean_mm")
    assert keys_of(mean) == ["1_shear_scale=0.5", "2_shear_scale=1"]
    rain = pileus.open(study / "2_shear_scale=1")["RAINNC"].values.astype(float)
    assert rain.max() > 0
    assert_array_equal(total.lines[1].get_xdata(), [0, 10, 20, 30])
    assert_allclose(total.lines[1].get_ydata(), rain.sum((1, 2)) * 3000**2, rtol=1e-6)
    assert_allclose(mean.lines[1].get_ydata(), rain.mean((1, 2)), rtol=1e-6)


def test_a_variable_gives_its_greatest_value(study):
    run = study / "2_shear_scale=1"
    ax = series(run, "qrain", range=(0, 100))
    greatest = 1000 * pileus.open(run)["QRAIN"].values.max((1, 2, 3))
    assert_allclose(ax.lines[0].get_ydata(), greatest, rtol=1e-6)
    assert ax.get_ylabel().endswith(", maximum (g kg⁻¹)") and ax.get_ylim() == (0, 100)


def test_history_gives_what_the_table_lacks(study):
    run = study / "2_shear_scale=1"
    tabled, surveyed = series(run, "w_max_ms,QRAIN")
    assert_array_equal(tabled.lines[0].get_xdata(), np.arange(31))
    assert_array_equal(surveyed.lines[0].get_xdata(), [0, 10, 20, 30])


def test_a_data_array_is_drawn_as_itself(study):
    greatest = pileus.open(study)["W"].max(["x", "y", "z_stag"]).assign_attrs(units="m s-1")
    ax = series(greatest.transpose())
    assert_array_equal([line.get_ydata() for line in ax.lines], greatest)
    assert ax.get_ylabel() == "W (m s⁻¹)"


def test_inputs_come_as_python_users_give_them(study, monkeypatch):
    monkeypatch.setenv("HOME", str(study))
    assert keys_of(series({"Half": "~/1_shear_scale=0.5"}, "w_max_ms")) == ["Half"]
    names = keys_of(series(study.glob("[!.]*"), "w_max_ms"))
    assert sorted(names) == ["1_shear_scale=0.5", "2_shear_scale=1"]
