"""What a map or a section is to show: the options of `pileus plot`, as keywords."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from ..._errors import InputError
from .._history.recipes import ON_GROUND
from .._request import NUMBERS, numbers


class Options(TypedDict, total=False):
    """docs/plots.md describes them. Lengths are in km, and a motion is (u, v) in m/s."""

    minutes: float | None
    time: int | None
    height: float | None
    along: str | None
    at: float | None
    window: Sequence[float] | None
    range: Sequence[float] | None
    title: str | None
    labels: Sequence[str] | None
    plain: bool
    relative: bool
    motion: Sequence[float] | None
    colorbar: bool


_PICTURES = {
    "auto": "a map or section",
    "radar": "a radar map",
    "section": "a section",
    "map": "a map",
    "rain": "a map of rain",
    "tracks": "tracks on the ground",
}
_KINDS_WITH = {
    "field": ("auto", "map", "section", "tracks"),
    "height": ("radar", "map"),
    "along": ("section",),
    "at": ("section",),
    "relative": ("auto", "radar", "map", "section"),
}


@dataclass(frozen=True)
class View:
    """None is an option that is left to Pileus."""

    kind: str = "auto"
    field: str | None = None
    minutes: float | None = None
    time: int | None = None
    height: float | None = None
    along: str | None = None
    at: float | None = None
    window: Sequence[float] | None = None
    range: Sequence[float] | None = None
    title: str | None = None
    labels: Sequence[str] | None = None
    plain: bool = False
    relative: bool = False
    motion: Sequence[float] | None = None
    colorbar: bool = True
    is_difference: bool = False

    @classmethod
    def of(cls, kind: str, field: str | None, options: Any, is_difference: bool = False) -> View:
        """Refuses an option that is wrong, or that would be ignored."""
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := sorted(given.keys() - Options.__annotations__.keys()):
            raise TypeError(f"there is no option {unknown[0]!r}")
        if kind == "difference":
            kind, is_difference = "auto", True
        if kind not in _PICTURES:
            raise InputError(f"kind is {kind!r}, and must be one of {', '.join(_PICTURES)}")
        if not isinstance(field, (str, type(None))):
            raise InputError(f"field must be a name, not {type(field).__name__}")
        if kind == "auto" and given.keys() & {"along", "at", "height"}:
            kind = "section" if given.keys() & {"along", "at"} else "map"
        for name in given.keys() & NUMBERS:
            given[name] = numbers(name, given[name])
        for name in given.keys() & {"along", "title"}:
            given[name] = str(given[name]).lower() if name == "along" else str(given[name])
        given["relative"] = bool(given.get("relative") or "motion" in given)
        view = cls(kind, field, is_difference=is_difference, **given)
        view._check()
        return view

    def _check(self) -> None:
        for name, kinds in _KINDS_WITH.items():
            value = getattr(self, name)
            if value is not None and value is not False and self.kind not in kinds:
                raise InputError(
                    f"--{name} has no meaning for {_PICTURES[self.kind]}; leave it out, or choose "
                    "another --kind"
                )
        if self.kind == "tracks" and (self.field or "RAIN").upper() not in ON_GROUND:
            raise InputError(f"tracks are of {', '.join(ON_GROUND)}, and not of {self.field}")
        if self.is_difference and (self.relative or self.kind == "tracks"):
            option = "--relative" if self.relative else "--kind tracks"
            raise InputError(f"{option} has no meaning for a difference; leave it out")
        if self.relative and self.is_on_ground:
            raise InputError(f"--relative has no meaning for {self.field}, which is on the ground")
        if self.along not in (None, "x", "y"):
            raise InputError(f"--along must be x or y, not {self.along!r}")
        if not isinstance(self.time, (int, np.integer, type(None))):
            raise InputError(f"--time must be a frame's number, not {self.time!r}")
        if self.time is not None and self.minutes is not None:
            raise InputError("--time and --minutes both choose the frame; give one")
        if self.relative and self.plain:
            raise InputError("--plain leaves out the wind that --relative asks for; give one")

    @property
    def chooses_frame(self) -> bool:
        return self.time is not None or self.minutes is not None

    @property
    def is_on_ground(self) -> bool:
        return self.kind in ("rain", "tracks") or (self.field or "").upper() in ON_GROUND

    def span(self, axis: int) -> Sequence[float] | None:
        """The window along the picture's first or second axis."""
        return self.window and self.window[2 * axis : 2 * axis + 2]
