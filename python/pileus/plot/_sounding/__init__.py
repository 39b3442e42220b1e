"""A skew-T with a hodograph, the storm's motion and the sounding's indices."""

from __future__ import annotations

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..._errors import InputError
from ..._open import PathLike
from ..._open import open as open_run
from ..._open.frames import history_in
from ..._open.members import is_study
from .._request import Request, counted, numbers
from .._style import figure_of, new_figure, styled
from .report import PARCELS, Report, Sounding, report_of

_SIZE = (8.6, 5.6)  # inches
_MOTIONS = {"Right mover": "right_mover", "Left mover": "left_mover", "Mean wind": "mean_wind"}


@dataclass(frozen=True)
class SoundingPicture:
    """`skew` and `hodograph` are MetPy's objects. `report` is that of `pileus sounding`."""

    figure: Figure
    ax: Axes
    skew: Any
    hodograph: Any
    report: Report


def sounding(
    source: PathLike,
    ax: Axes | None = None,
    *,
    field: Literal["surface", "mixed_layer", "most_unstable"] = "surface",
    motion: tuple[float, float] | None = None,
    hodograph: Axes | None = None,
    range: tuple[float, float] | None = None,
    title: str | None = None,
) -> SoundingPicture:
    """Draws the skew-T and the hodograph of a sounding's file, a case's folder or a run's.

    `ax` may be the axes of MetPy's SkewT. Any others are hidden, and skewed axes take their place.
    The hodograph is set in its corner, unless `hodograph` gives axes for it. `field` chooses the
    parcel, `motion` marks a storm's own (u, v) in m/s, and `range` is the temperatures along the
    bottom, in °C.
    """
    if ax is None and hodograph is not None:
        raise InputError("axes for the hodograph need axes for the skew-T too")
    if not all(isinstance(given, (Axes, type(None))) for given in (ax, hodograph)):
        raise InputError("ax and hodograph must be matplotlib's axes, such as a SkewT's ax")
    shown = _read(source, field, motion, range, title)
    from .layout import draw_page, draw_panel

    if ax is None:
        skew, winds = draw_page(new_figure(_SIZE), shown)
    else:
        with styled(ax):
            skew, winds = draw_panel(ax, hodograph, shown)
    return SoundingPicture(figure_of(skew.ax), skew.ax, skew, winds, shown.report)


def draw(request: Request, figure: Figure) -> None:
    """The picture of `pileus plot --kind sounding`."""
    if len(request.inputs) != 1:
        raise InputError("a skew-T shows one sounding; draw each by itself")
    title = request.title or counted(request.labels or [""], 1)[0]
    parcel = (request.field or "surface").lower()
    shown = _read(request.inputs[0], parcel, request.motion, request.range, title)
    from .layout import draw_page

    figure.set_size_inches(_SIZE)
    draw_page(figure, shown)


def _read(source: PathLike, parcel: str, motion: Any, range: Any, title: str | None) -> Sounding:
    if parcel not in PARCELS:
        raise InputError(f"the parcel is {parcel!r}, and must be one of {', '.join(PARCELS)}")
    if not isinstance(source, (str, os.PathLike)) or Path(source).name.startswith("wrfout_"):
        raise InputError(
            "a skew-T shows the sounding that a run starts from, and not its history; name the "
            "run's folder, or a sounding's file"
        )
    if find_spec("metpy") is None:
        raise InputError(
            "a skew-T needs MetPy: pip install metpy. If pip refuses to change the system's "
            "Python, install it in a venv, and name that one's python in PILEUS_PYTHON"
        )
    path = Path(os.path.expanduser(source))
    if is_study(path):
        raise InputError(
            f"{path} is a study, and a skew-T shows one sounding; name a member's folder"
        )
    report = report_of(path)
    motions = {label: report[key] for label, key in _MOTIONS.items() if report[key]}
    motions |= _grid_motion(path)
    if motion is not None:
        motions["Storm"] = numbers("motion", motion)
    name = path.resolve().parent.name if path.name == "input_sounding" else path.resolve().name
    limits = None if range is None else numbers("range", range)
    return Sounding(report, parcel, motions, str(title or name), limits)


def _grid_motion(folder: Path) -> dict[str, tuple[float, float]]:
    """Of a run's last frame, if its grid moves."""
    history = history_in(folder) if folder.is_dir() else []
    if not history:
        return {}
    with open_run(history[-1]) as data:
        if "FRAME_U" not in data:
            return {}
        last = data.isel(time=-1)
        motion = float(last["FRAME_U"]), float(last["FRAME_V"])
    return {f"Grid at {float(last['minutes']):g} min": motion} if any(motion) else {}
