"""The numbers behind maps and sections, and their colour scales."""

import tracemalloc

import numpy as np
import pileus
import pytest
from made_up_history import made_up, saved
from pileus.plot._drawing.scales import choose_scale
from pileus.plot._history import fields
from pileus.plot._history.cuts import at_height, greatest, lowest
from pileus.plot._history.fields import Box, Field, raised
from pileus.plot._history.frames import History

WHITE = (1, 1, 1, 1)


def frame_of(data, **options):
    return History.of(saved(data, **options)).frame(-1)


def test_slabs_join_without_a_seam(monkeypatch):
    monkeypatch.setattr(fields, "SLAB_CELLS", 400)
    frame = frame_of(made_up(), encoding={"LINEAR": {"chunksizes": (1, 4, 7, 12)}})
    field, y, x = Field(frame, "linear"), *np.mgrid[0.5:20, 0.5:32]
    assert len(list(field.tiles(Box.whole(frame)))) == 9
    np.testing.assert_array_equal(greatest(field), x + 10 * y + 475)
    np.testing.assert_allclose(at_height(field, 2.1), x + 10 * y + 210, rtol=1e-6)
    np.testing.assert_array_equal(lowest(Field(frame, "U")), x)
    np.testing.assert_array_equal(
        lowest(Field(frame, "V"), Box(slice(3, 19), slice(5, 6))), y[3:19, 5:6]
    )


def test_a_map_holds_only_a_slab_in_memory(monkeypatch):
    monkeypatch.setattr(fields, "SLAB_CELLS", 10_000)
    data = made_up(100, 100)[["LINEAR"]].isel(bottom_top=np.arange(200) % 10)
    field = Field(frame_of(data), "LINEAR")
    tracemalloc.start()
    most = greatest(field).max()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most == 11 * 99.5 + 475 and peak < data.nbytes / 8


def test_heights_are_above_the_sea():
    field = Field(frame_of(made_up(hilly=True)), "LINEAR")
    assert at_height(field, 1.0)[0, 0] == pytest.approx(0.5 + 5 + 100)
    assert np.isnan(at_height(field, 1.0)[0, 20])
    assert at_height(field, 1.6)[0, 20] == pytest.approx(20.5 + 5 + 175)
    assert at_height(field, 4.9)[0, 0] == pytest.approx(0.5 + 5 + 475)


def test_sums_have_their_terms_and_units():
    data = made_up().assign_attrs(BUCKET_MM=100.0)
    data["RAINC"], data["I_RAINNC"] = 0 * data.RAINNC + 2, (0 * data.RAINNC + 3).astype(int)
    data["QICE"], data["QSNOW"] = 0 * data["T"] + 2e-4, (0 * data["T"] + 1).assign_attrs(
        units="g/kg"
    )
    data["P"], data["PB"] = 0 * data["T"] + 50, (0 * data["T"] + 900).assign_attrs(units="hPa")
    frame = frame_of(data)
    assert lowest(Field(frame, "rain"))[0, 20] == 30 + 2 + 300
    assert lowest(Field(frame, "RAINNC"))[0, 20] == 30 + 300
    assert lowest(Field(frame, "CLOUD"))[0, 0] == pytest.approx(0.2)
    assert lowest(Field(frame, "CONDENSATE"))[0, 0] == pytest.approx(1.2)
    assert lowest(Field(frame, "PRESSURE"))[0, 0] == pytest.approx(900.5)
    assert lowest(Field(frame, "HEIGHT"))[0, 0] == pytest.approx(0.25)
    assert greatest(Field(frame, "THETA"))[0, 0] == 336
    assert lowest(Field(frame, "THETA_PERT"))[0, 0] == -5.5
    assert lowest(Field(frame, "W"))[7, 15] == 30


def test_a_diagnostic_is_signed_and_has_its_files_name():
    data = made_up()
    data["TILTING"] = data.LINEAR.assign_attrs(description="tilting into vorticity", units="s-2")
    field = Field(frame_of(data), "tilting")
    assert (field.name, field.unit) == ("Tilting into vorticity", "s⁻²")
    assert field.recipe.palette == "signed"


def test_a_real_case_takes_its_base_from_the_corners_and_shows_its_date():
    frame = frame_of(made_up().assign_attrs(MAP_PROJ=1))
    np.testing.assert_array_equal(lowest(Field(frame, "THETA_PERT"))[0, [0, 20]], [-2.75, 2.75])
    assert frame.time == "2000-01-01 01:00 UTC"


def test_reordered_packed_and_missing_values_are_read():
    data = made_up()[["LINEAR"]].copy(deep=True)
    data.LINEAR[0, 0, 0, 1] = np.nan
    packing = {"LINEAR": {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1}}
    values = lowest(Field(frame_of(data.transpose(), encoding=packing), "LINEAR"))
    np.testing.assert_array_equal(values[0, :3], [30.5, np.nan, 32.5])


def test_a_variable_off_the_grid_is_refused():
    data = made_up().isel(west_east=slice(10))
    data["SOIL"] = data.RAINNC.expand_dims(soil=4)
    frame = frame_of(data)
    with pytest.raises(pileus.InputError, match="33 faces along x_stag, but the cells have 11"):
        Field(frame, "U")
    with pytest.raises(pileus.InputError, match="dimension soil of length 4"):
        Field(frame, "SOIL")


def colour(scale, value):
    return scale.colormap()(scale.norm()(np.ma.masked_invalid([value])))[0]


def warmth(scale, value):
    return colour(scale, value)[0] - colour(scale, value)[2]


def test_an_echo_has_one_colour_in_every_picture():
    weak, strong = choose_scale("radar", (-35, 30)), choose_scale("radar", (-35, 80))
    assert list(weak.levels) == list(range(5, 80, 5))
    assert (weak.extend, strong.extend) == ("neither", "max")
    assert tuple(colour(weak, 4.9)) == WHITE != tuple(colour(weak, np.nan))
    for dbz in range(5, 75, 5):
        assert tuple(colour(weak, dbz)) == tuple(colour(strong, dbz + 4.99))
        assert tuple(colour(weak, dbz)) != tuple(colour(weak, dbz - 0.01))


def test_signs_are_blue_and_red_about_white():
    w = choose_scale("values", (-18, 43))
    assert list(w.levels) == list(range(-20, 50, 5))
    assert tuple(colour(w, -4.9)) == tuple(colour(w, 4.9)) == WHITE
    assert warmth(w, -12) < -0.1 < 0.1 < warmth(w, 12)
    cooling = choose_scale("values", (-1e-3, 0))
    assert tuple(colour(cooling, 0)) == WHITE and warmth(cooling, -8e-4) < -0.1
    theta = choose_scale("warmth", (-38, 6))
    assert theta.extend == "min" and warmth(theta, -1.5) < 0


@pytest.mark.parametrize("palette", ["values", "rain"])
def test_a_negative_field_is_blue_and_darkest_where_it_is_greatest(palette):
    scale = choose_scale(palette, (-320, -80))
    assert (scale.levels[0], scale.levels[-1]) == (-320, -80)
    values = [-320, *(scale.levels[1:-1] + 1)]
    assert all(warmth(scale, value) < 0 for value in [*values, -80])
    assert np.all(np.diff([colour(scale, value).sum() for value in values]) > 0)


def test_amounts_leave_nothing_white():
    rain, water = choose_scale("rain", (0, 53)), choose_scale("values", (-1e-9, 7.3))
    assert rain.labels(rain.levels, "mm")[0] == "0.1 0.2 0.5 1 2 5 10 15 20 30 40 50 75".split()
    assert tuple(colour(rain, 0)) == tuple(colour(water, 0)) == WHITE != tuple(colour(water, 0.1))
    assert tuple(colour(choose_scale("values", (290, 340)), 290)) != WHITE


def test_a_range_gives_the_very_ends_of_the_bar():
    scale = choose_scale("values", (4.5, 31), (5, 29.5))
    assert list(scale.levels) == [5, *range(6, 30, 2), 29.5] and scale.extend == "both"
    assert tuple(colour(scale, 4.9)) == WHITE != tuple(colour(scale, 5))
    signed = choose_scale("values", (-50, 50), (-13, 27))
    assert (signed.levels[0], signed.levels[-1]) == (-13, 27) and tuple(colour(signed, 0)) == WHITE


def test_large_and_small_numbers_put_their_power_in_the_unit():
    scale = choose_scale("signed", (-3e-4, 3e-4))
    assert scale.labels(scale.ticks(7), raised("s-2")) == (
        "−300 −200 −100 0 100 200 300".split(),
        "10⁻⁶ s⁻²",
    )
    assert raised("10 W m-2") == "10 W m⁻²"


def test_any_range_is_covered_by_distinct_labels():
    random = np.random.default_rng(5)
    for trial in range(300):
        size = 10 ** random.uniform(-25, 30)
        low = size * random.uniform(-0.5, 0.5)
        span = (low, low + size * 10 ** random.uniform(-6, 0) * (trial % 7 > 0))
        palette = ["values", "signed", "difference", "rain"][trial % 4]
        scale = choose_scale(palette, span, None if trial % 5 or span[0] == span[1] else span)
        labels = scale.labels(scale.ticks(12), "")[0]
        assert 2 <= len(set(labels)) == len(labels) and len(scale.levels) < 30
        slack = 1e-5 * (scale.levels[1] - scale.levels[0])
        assert scale.levels[-1] >= span[1] - slack
        assert palette == "rain" or scale.levels[0] <= max(span[0], 0.02 * span[1]) + slack
