"""One run's field less another's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..._errors import InputError, warn
from .._history.fields import Field
from .._history.frames import Axis, Frame
from .scene import Scene
from .view import View

CLOSE = 1e-5  # km


def subtract(a: Field, b: Field, draw: Callable[[Field, View], Scene], view: View) -> Scene:
    """Cell by cell, at the first run's places."""
    if a.frame.is_ground and b.frame.is_ground:
        a, b = _on_common_ground(a, b), _on_common_ground(b, a)
    _check_grids(a, b)
    first, second = draw(a, view), draw(b, view)
    if first.is_section:
        _check_heights(first, second)
    caption = first.caption[0].lower() + first.caption[1:] if a.recipe.name else first.caption
    name = a.name[0].lower() + a.name[1:] if a.recipe.name else a.name
    return replace(
        first,
        values=first.values - second.values,
        palette="difference",
        name=f"Difference in {name}",
        caption=f"Difference in {caption}",
    )


def _grid_text(field: Field) -> str:
    x, y = field.frame.x, field.frame.y
    lengths = " x ".join(f"{axis.faces[-1] - axis.faces[0]:g}" for axis in (x, y))
    return f"{field.frame.name} has {len(x)} x {len(y)} x {field.levels} cells over {lengths} km"


def _refusal(a: Field, b: Field, reason: str) -> InputError:
    return InputError(
        f"a difference needs one grid, and {reason}: {_grid_text(a)}, and {_grid_text(b)}; "
        "draw them as panels"
    )


def _check_grids(a: Field, b: Field) -> None:
    one, other = a.frame, b.frame
    if (len(one.x), len(one.y), a.levels) != (len(other.x), len(other.y), b.levels):
        raise _refusal(a, b, "the sizes differ")
    if any(
        np.abs(p.faces - q.faces).max() > CLOSE for p, q in [(one.x, other.x), (one.y, other.y)]
    ):
        raise _refusal(a, b, "the cells lie at other places")
    if a.levels > 1 and all("PILEUS_HISTORY_VERSION" in own.data.attrs for own in (one, other)):
        heights = [np.asarray(own.data.variables.get("z", 0.0)) / 1000 for own in (one, other)]
        if np.abs(heights[0] - heights[1]).max() > CLOSE:
            raise _refusal(a, b, "the levels lie at other heights")
    if a.unit != b.unit:
        raise InputError(f"{a.key} is in {a.unit} in {one.name}, but {b.unit} in {other.name}")
    if any(abs(one.number(key) - other.number(key)) > 1 for key in ("FRAME_X", "FRAME_Y")):
        message = (
            f"the grids of {one.name} and {other.name} have moved apart, so the difference is "
            "between places on the grids, and not on the ground"
        )
        warn(message)


def _check_heights(first: Scene, second: Scene) -> None:
    """WRF's levels rise and fall a little with the air."""
    apart = np.abs(first.mesh.y - second.mesh.y)
    if np.any(apart > np.gradient(first.mesh.y, axis=0) / 2):
        raise InputError(
            f"a difference needs one grid, and the levels of {first.frame.name} and "
            f"{second.frame.name} are up to {apart.max():.3g} km apart; give --height, or draw panels"
        )


def _on_common_ground(field: Field, other: Field) -> Field:
    """Grids that moved differently have tracks of different sizes."""
    frame = field.frame
    cells = {"x": _shared(frame.x, other.frame.x), "y": _shared(frame.y, other.frame.y)}
    if any(part.start >= part.stop for part in cells.values()):
        raise _refusal(field, other, "the tracks share no ground")
    faces = {f"{name}_stag": slice(part.start, part.stop + 1) for name, part in cells.items()}
    data = frame.data.isel({**cells, **faces}, missing_dims="ignore")
    return Field(Frame(data, frame.name), field.key)


def _shared(axis: Axis, other: Axis) -> slice:
    return slice(*np.searchsorted(axis.centres, other.faces[[0, -1]]))
