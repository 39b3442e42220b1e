"""What all pictures share: literal text, an unchanged matplotlib, and whole files."""

import io
import os
import stat
import warnings
from pathlib import Path

import matplotlib
import pileus
import pytest
from pileus.plot._saving import save, whole_file
from pileus.plot._style import bare_figure, legend_below, styled


@pytest.mark.parametrize("form", ["png", "svg"])
def test_text_stays_literal_when_the_user_saves_it_later(form):
    ax = bare_figure(dpi=30).add_subplot()
    ax.set_xlabel(r"$\theta$")
    before = dict(matplotlib.rcParams.items())
    with styled(ax):
        ax.set_title(r"$x^$ \$ \frac")
        ax.set_ylabel("a\udcff\tb\U0010fff0")
        legend_below(ax, ax.plot([1, 2]), ["_$a_$"])
    assert dict(matplotlib.rcParams.items()) == before
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        ax.figure.savefig(io.BytesIO(), format=form)
    assert ax.get_title("left") == r"$x^$ \$ \frac" and ax.get_ylabel() == "a\ufffd b\ufffd"
    assert ax.get_legend().get_texts()[0].get_text() == "_$a_$"
    assert ax.xaxis.label.get_parse_math()


def test_text_is_not_given_to_tex():
    with matplotlib.rc_context({"text.usetex": True}):
        ax = bare_figure().add_subplot()
        with styled(ax):
            ax.set_xlabel("50% & w_max")
    assert not ax.xaxis.label.get_usetex()


def test_an_interrupted_write_leaves_the_old_file_alone():
    Path("a.png").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file("a.png") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert os.listdir() == ["a.png"] and Path("a.png").read_text() == "old"


def test_a_replaced_file_keeps_its_link_and_its_mode():
    Path("a.png").touch(0o640)
    Path("link.png").symlink_to("a.png")
    with whole_file("link.png") as temporary:
        temporary.write_text("new")
    assert Path("link.png").is_symlink() and Path("a.png").read_text() == "new"
    assert stat.S_IMODE(os.stat("a.png").st_mode) == 0o640


def test_failures_to_save_name_the_file():
    with pytest.raises(pileus.WriteError, match="cannot write absent/a.png: No such file"):
        save(bare_figure(dpi=30), "absent/a.png")
    with pytest.raises(pileus.InputError, match="a.png would be over 32767 pixels a side"):
        save(bare_figure((1, 40), dpi=1200), "a.png")
