"""Maps and sections of one run or of several.

A source is a run's folder, a Run, history files or a dataset of pileus.open. The options are those
of `pileus plot`, such as `minutes=30`, `height=1` and `window=(15, 65, 25, 75)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from ._drawing.picture import Picture
from ._history.frames import Array, Source
from ._history.runs import Sources, one_run, runs_of
from ._scenes.selection import Selection
from ._scenes.view import Options, View

if TYPE_CHECKING:
    from typing_extensions import Unpack


def radar(source: Source, *, ax: Axes | None = None, **options: Unpack[Options]) -> Picture:
    """Reflectivity, with the updraft, the wind and the cold pool's edge.

    The options are minutes or time, height, window, range, title, plain, relative, motion and
    colorbar.
    """
    return Picture(Selection([one_run(source)], View.of("radar", None, options)), ax)


def map(
    source: Source, field: str | None = None, *, ax: Axes | None = None, **options: Unpack[Options]
) -> Picture:
    """Any variable or derived field from above, with the options of `radar`.

    The source may also be a DataArray.
    """
    return Picture(Selection([one_run(source)], View.of("map", field, options)), ax)


def rain(source: Source, *, ax: Axes | None = None, **options: Unpack[Options]) -> Picture:
    """The rain along the whole track, or with `minutes` or `time` that of one frame."""
    return Picture(Selection([one_run(source)], View.of("rain", None, options)), ax)


def tracks(
    source: Source, field: str | None = None, *, ax: Axes | None = None, **options: Unpack[Options]
) -> Picture:
    """The rain on the ground and the track of updraft helicity, up to the end or to `minutes`.

    `field` shades another total or a swath in place of the rain.
    """
    return Picture(Selection([one_run(source)], View.of("tracks", field, options)), ax)


def section(
    source: Source, field: str | None = None, *, ax: Axes | None = None, **options: Unpack[Options]
) -> Picture:
    """A vertical cut through the strongest updraft, with the cloud's edge and w.

    `along="y"` turns it, and `at` places it. The other options are those of `radar`, but height.
    """
    return Picture(Selection([one_run(source)], View.of("section", field, options)), ax)


def panels(
    sources: Sources,
    field: str | None = None,
    *,
    kind: str = "auto",
    ax: Axes | Sequence[Axes] | Array | None = None,
    **options: Unpack[Options],
) -> Picture:
    """A study, a list of runs or a dictionary of them, at one minute and with one colour bar.

    `kind` is "radar", "map", "section", "rain" or "tracks", and the options are that function's,
    with `labels`. `ax` has axes for each run.
    """
    return Picture(Selection(runs_of(sources), View.of(kind, field, options)), ax)


def difference(
    first: Source,
    second: Source,
    field: str | None = None,
    *,
    kind: str = "auto",
    ax: Axes | None = None,
    **options: Unpack[Options],
) -> Picture:
    """The first run's field less the second's, on one grid and at one minute.

    It is a section if `along` or `at` is given. The other options are those of `panels`.
    """
    view = View.of(kind, field, options, is_difference=True)
    return Picture(Selection(runs_of([first, second]), view), ax)
