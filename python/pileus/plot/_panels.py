"""Several runs in one picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from ._drawing.picture import Picture, draw
from ._history.frames import Array, Source
from ._history.runs import Entry, Sources, entries_of, one_run
from ._request import labels_for
from ._scenes.selection import Selection
from ._scenes.view import Options, View

if TYPE_CHECKING:
    from typing_extensions import Unpack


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
    return draw(subject_of(sources, kind, field, options), ax)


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
    return draw(Selection(_pair(first, second), View.of(kind, field, options), differs=True), ax)


def subject_of(
    sources: Sources, kind: str, field: str | None, options: object, is_movie: bool = False
) -> Selection:
    """Of any kind of picture, a difference too."""
    differs = kind == "difference"
    view = View.of("auto" if differs else kind, field, options)
    if differs and isinstance(sources, (list, tuple)) and len(sources) == 2:
        return Selection(_pair(*sources), view, is_movie, differs)
    return Selection(entries_of(sources), view, is_movie, differs)


def _pair(first: Sources, second: Sources) -> list[Entry]:
    """Two runs, even if their files could be one run's."""
    entries = [one_run(first), one_run(second)]
    paths = [entry.path or name for entry, name in zip(entries, ["/first", "/second"])]
    for entry, label in zip(entries, labels_for(paths, None)):
        entry.label = label
    return entries
