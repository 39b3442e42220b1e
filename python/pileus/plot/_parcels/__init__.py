"""Parcels' paths over a map or a section."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

import matplotlib
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from ..._errors import InputError
from ..._open import PathLike
from ..._open import open as open_run
from ..._open.frames import history_in
from ..._open.header import case_of
from .._drawing.picture import Picture
from .._drawing.scales import NO_VALUE
from .._history.runs import one_run
from .._request import Request
from .._scenes.selection import Selection
from .._scenes.view import Options, View
from .._style import figure_of, new_axes, new_figure, styled
from .lines import draw_paths
from .paths import Plane, colours_of, paths_in

if TYPE_CHECKING:
    from typing_extensions import Unpack

Source = Union[PathLike, xr.Dataset]

USUAL_COUNT = 60
_BAR_INCHES, _NOTE_INCHES = 0.8, 0.3
_PALE_PALETTES = {"dBZ": "Greys", "mm": "Greens"}  # by the background's units
_OF_THE_BACKGROUND = ("time", "height", "at", "plain", "labels")


@dataclass(frozen=True)
class ParcelPicture:
    """`lines` are the coloured paths of the `parcels`, and `background` the picture under them."""

    figure: Figure
    ax: Axes
    lines: LineCollection
    colorbar: Colorbar | None
    parcels: xr.Dataset
    background: Picture | None


@dataclass(frozen=True)
class _Options:
    view: View
    field: str
    count: int | None = USUAL_COUNT
    ground: bool = False


def parcels(
    source: Source,
    ax: Axes | None = None,
    *,
    field: str = "height",
    count: int | None = USUAL_COUNT,
    ground: bool = False,
    **options: Unpack[Options],
) -> ParcelPicture:
    """Draws paths from a run's folder, its parcels.nc, or any selection of their dataset.

    They are seen from above, or `along` x or y, and are coloured by `field`. At most `count` are
    drawn, of those that rise most. Given axes in km get only the paths, which are on the grid, or
    with `ground` on the ground. Otherwise the run's picture lies under them, with its options.
    """
    if count is not None and not (isinstance(count, (int, np.integer)) and count > 0):
        raise InputError(f"count is {count!r}, and must be a positive whole number or None")
    if not isinstance(ax, (Axes, type(None))):
        raise InputError(f"ax must be matplotlib's axes, not {type(ax).__name__}")
    return _draw(source, ax, _Options(View.of("auto", None, options), str(field), count, ground))


def draw(request: Request, figure: Figure) -> None:
    """The picture of `pileus plot --kind parcels`."""
    if len(request.inputs) != 1:
        raise InputError("parcels' paths are drawn for one run; name its folder or its parcels.nc")
    given = {name: getattr(request, name, None) for name in Options.__annotations__}
    _draw(
        request.inputs[0], figure, _Options(View.of("auto", None, given), request.field or "height")
    )


def _open(source: Source) -> tuple[xr.Dataset, Path | None]:
    """The parcels, and the folder of their run's history."""
    data = source if isinstance(source, xr.Dataset) else open_run(source, "parcels")
    if "trajectory" not in data.dims and "trajectory" in data.coords:  # one was selected
        data = data.reset_coords([name for name in "xyz" if name in data.coords])
        data = data.expand_dims("trajectory")
    if "minutes" not in data.coords or "z" not in data.variables or data["z"].ndim < 2:
        raise InputError("the dataset is not of parcels, as pileus.open(run, 'parcels') is")
    if data["z"].ndim > 2:
        raise InputError("parcels' paths are drawn for one run; choose a member of the study")
    if "source" not in data.encoding:
        return data, None
    path = Path(data.encoding["source"])
    folder = path.parent if path.name == "parcels.nc" else path
    return data, folder if folder.is_dir() and history_in(folder) else None


def _draw(source: Source, on: Axes | Figure | None, options: _Options) -> ParcelPicture:
    data, folder = _open(source)
    view, background = options.view, None
    if options.ground and (view.kind != "auto" or view.relative):
        raise InputError("paths on the ground are seen from above, and relative to no motion")
    colours_of(data.isel(trajectory=slice(0)), options.field)  # so that a wrong name draws nothing
    if folder and not isinstance(on, Axes):
        background = _draw_background(folder, on, options)
        ax = background.ax
    else:
        _refuse_background(view, "axes that are given" if isinstance(on, Axes) else "parcels alone")
        ax = on if isinstance(on, Axes) else new_axes(on or new_figure())
    until = view.minutes
    if background and background.values is not None and view.chooses_frame:
        until = float(background.values["minutes"])
    plane = _plane(ax, data, options)
    paths = paths_in(data, plane, until, options.count)
    with styled(ax):
        lines, bar = draw_paths(ax, paths, plane, options.field)
        _write_note(ax, paths.note, has_room=not isinstance(on, Axes))
        if view.title and not background:
            ax.set_title(view.title)
    if background:
        more = _BAR_INCHES * view.colorbar, _NOTE_INCHES
        background.figure.set_size_inches(background.figure.get_size_inches() + more)
    return ParcelPicture(figure_of(ax), ax, lines, bar, paths.data, background)


def _refuse_background(view: View, reason: str) -> None:
    given = [name for name in _OF_THE_BACKGROUND if getattr(view, name) != getattr(View, name)]
    given += ["relative"] * (view.relative and view.motion is None)
    if given:
        raise InputError(
            f"--{given[0]} is for the picture under the paths, which is not drawn for {reason}"
        )


def _draw_background(folder: Path, figure: Figure | None, options: _Options) -> Picture:
    """It is pale, and leaves the colours to the paths."""
    view = replace(options.view, range=None, kind="rain" if options.ground else options.view.kind)
    picture = Picture(Selection([one_run(folder)], view), figure)
    shading, values = picture.shading, picture.values
    if picture.panels[0].arrows:
        picture.panels[0].arrows.set_alpha(0.5)
    if shading and values is not None and (palette := _PALE_PALETTES.get(values.attrs["units"])):
        bands = matplotlib.colormaps[palette](np.linspace(0.1, 0.65, shading.get_cmap().N))
        shading.set_cmap(ListedColormap(bands).with_extremes(under="white", bad=NO_VALUE))
    return picture


def _plane(ax: Axes, data: xr.Dataset, options: _Options) -> Plane:
    """A section's axes tell their own direction, and a two-dimensional case has only one."""
    view, case = options.view, case_of(data.attrs)
    along = view.along
    labels = ax.get_xlabel(), ax.get_ylabel()
    if not along and labels in (("x (km)", "z (km)"), ("y (km)", "z (km)")):
        along = labels[0][0]
    elif not along and not any(labels) and not options.ground:
        along = "x" if case.get("e_sn") == "3" else "y" if case.get("e_we") == "3" else None
    ending = "_ground" * options.ground
    return Plane(along + ending, "z", view) if along else Plane(f"x{ending}", f"y{ending}", view)


def _write_note(ax: Axes, note: str, has_room: bool) -> None:
    """Under the axes, or else in their corner."""
    style: dict[str, Any] = {"textcoords": "offset points", "size": 7.5}
    if has_room:
        ax.annotate(
            note, (0.5, 0), (0, -4), xycoords=ax.xaxis.label, ha="center", va="top", **style
        )
    else:
        style["bbox"] = {"facecolor": "white", "edgecolor": "none", "pad": 1.5, "alpha": 0.85}
        ax.annotate(note, (1, 0), (-4, 4), xycoords="axes fraction", ha="right", zorder=4, **style)
