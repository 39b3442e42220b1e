"""Charts of the benchmarks' reports."""

import json
import os
import random
from pathlib import Path

import pileus
import pytest
from matplotlib.figure import Figure
from pileus.plot import bench
from pileus.plot._charts.reports import read_reports

RELEASED = Path(os.environ["SOURCE"], "tests/released/v1/bench-wsm5.json")


def report(name, gpu_us, simulated=False, kernel="wsm5"):
    rows = [
        {"backend": "cpu", "kernel": kernel, "step_us": [9e4, 5000, 6000, 6500, 5500]},
        {"backend": "cuda", "kernel": kernel, "step_us": [gpu_us], "simulated": simulated},
    ]
    Path(name).write_text(json.dumps({"results": rows}))
    return name


def drawn(reports, **options):
    ax = bench(reports, ax=Figure().add_subplot(), **options)
    ax.figure.draw_without_rendering()
    return ax


def words(texts):
    return [text.get_text() for text in texts]


def test_bars_are_as_long_as_the_medians():
    ax = drawn(report("a.json", 1500))
    assert [bar.get_width() for bar in ax.patches] == [6, 1.5]
    assert list(ax.lines[0].get_xdata()) == [5.5, 6.5]
    assert words(ax.texts) == ["6 ms", "1.5 ms, 4× the speed"]
    assert words(ax.get_yticklabels()) == ["WSM5"]
    assert words(ax.get_legend().get_texts()) == ["host", "GPU"]
    assert ax.get_xlabel() == "Median time, with quartiles (ms)"


def test_simulated_times_are_marked_and_names_are_literal():
    reports = [report("_a.json", 1500, kernel="$x^$"), report("$b^$.json", 1500, simulated=True)]
    ax = drawn(reports)
    assert words(ax.get_legend().get_texts())[1::2] == [
        "_a: GPU",
        "$b^$: GPU (simulated, not measured)",
    ]
    assert words(ax.get_yticklabels()) == ["$x^$", "WSM5"]


def test_slivers_become_points_on_a_logarithmic_axis():
    ax = drawn(report("a.json", 6))
    assert ax.get_xscale() == "log" and not ax.patches
    assert [dot.get_offsets()[0, 0] for dot in ax.collections] == [6, 0.006]


def test_a_comparison_shows_its_ratios(command):
    inputs = report("a.json", 1000), report("b.json", 1700)
    command("bench", "compare", *inputs, "--backends", "cuda,cuda", "--json", "ratio.json")
    ax = drawn("ratio.json")
    assert ax.collections[0].get_offsets()[0, 0] == pytest.approx(1.7)
    assert words(ax.texts) == ["1.7 (too few steps)"]
    with pytest.raises(pileus.InputError, match="cannot share a chart"):
        drawn(["a.json", "ratio.json"])


def test_the_releases_report_is_drawn():
    ax = drawn(RELEASED)
    assert ax.patches[0].get_width() == pytest.approx(18.718349)
    assert ax.get_title("left").startswith("368640 cells; AMD EPYC")


@pytest.mark.parametrize(
    "text, cause",
    [
        ('{\n"results": [', "line 2: not JSON"),
        ('{"steps": 3}', "has no results"),
        ("[1]", "has no results"),
        pytest.param("[" * 200_000, "nested too deeply", id="deep"),
        ('{"rows": []}', "nothing in common"),
        ('{"format_version": 2}', "later release"),
        ('{"results": [{"backend": "cpu", "step_us": [NaN]}]}', "a list of positive times"),
        ('{"rows": [{"kernel": "k", "ratio": -1}]}', "no benchmark gives"),
    ],
)
def test_bad_reports_are_refused(text, cause):
    Path("bad.json").write_text(text)
    with pytest.raises(pileus.InputError, match=f"^bad.json.*{cause}"):
        drawn("bad.json")


def test_damaged_reports_are_refused_or_give_positive_bars():
    ratios = '{"rows":[{"kernel":"lu_factor","size":4096,"ratio":0.525,"interval":[0.425,0.625]}]}'
    goods = [ratios, RELEASED.read_text().replace(" ", "")]
    draws, taken, path = random.Random(1), 0, Path("damaged.json")
    rounds = int(os.environ.get("FUZZ_ROUNDS", 500))
    for _ in range(rounds):
        text = draws.choice(goods)
        place = draws.randrange(len(text))
        path.write_text(text[:place] + draws.choice('",:[]{}-e90x') + text[place + 1 :])
        try:
            bars = read_reports([path], None).bars
        except pileus.InputError as error:
            assert "damaged.json" in str(error)
        else:
            assert all(0 < value < 1e15 for bar in bars for value in bar.values)
            taken += 1
    assert 0 < taken < rounds
