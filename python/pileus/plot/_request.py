"""What `pileus plot` was asked for."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import InputError, Notice

TABLES = (".csv", ".tsv", ".txt")
MOVIES = (".gif", ".mp4")

# The options that take numbers: how many, and their form
NUMBERS = {
    "minutes": (1, "a number"),
    "height": (1, "a number of km, as in 1.5"),
    "at": (1, "a number of km, as in 1.5"),
    "motion": (2, "two numbers, U,V in m/s, as in 12,-3.5"),
    "range": (2, "two rising numbers, as in -10,10"),
    "window": (4, "LEFT,RIGHT,BOTTOM,TOP in km, each pair rising, as in 40,100,0,15"),
}

Progress = Callable[[int, int], None]  # takes the frames that are done, and their total


class Caution(Notice):
    """A notice that a picture may mislead, which even `--quiet` shows."""


def no_progress(done: int, total: int) -> None:
    """Takes a count of frames, and shows nothing."""


@dataclass(frozen=True)
class Request:
    """The options, by their names on the command line. None is one that was not given."""

    inputs: list[Path]
    output: Path
    kind: str
    field: str | None = None
    minutes: float | None = None
    time: int | None = None
    height: float | None = None
    along: str | None = None
    at: float | None = None
    window: tuple[float, float, float, float] | None = None
    range: tuple[float, float] | None = None
    title: str | None = None
    labels: list[str] | None = None
    plain: bool = False
    relative: bool = False
    motion: tuple[float, float] | None = None
    dpi: int | None = None
    fps: float | None = None
    progress: Progress = no_progress


def numbers(name: str, given: Any) -> Any:
    """The option's number or tuple of them, from numbers or from text with commas."""
    count, form = NUMBERS[name]
    try:
        words = given.split(",") if isinstance(given, str) else given if count > 1 else [given]
        values = tuple(map(float, words))
    except (TypeError, ValueError):
        values = ()
    pairs = zip(values[::2], values[1::2]) if name in ("range", "window") else ()
    rise = all(high - low > 1e-7 * max(-low, high, 1e-23) for low, high in pairs)
    if len(values) != count or not rise or not all(abs(value) < 1e30 for value in values):
        raise InputError(f"--{name} must be {form}, not {given!r}")
    return values if count > 1 else values[0]


def labels_for(paths: Sequence[str | os.PathLike[str]], given: Sequence[str] | None) -> list[str]:
    """The given labels, or as much of the end of each path as tells it from the others."""
    if given is not None:
        return counted(given, len(paths))
    names = [_parts_of(Path(os.path.realpath(path))) for path in paths]
    labels = []
    for name in names:
        count = 1
        while count < 3 and sum(other[-count:] == name[-count:] for other in names) > 1:
            count += 1
        labels.append(os.path.join(*name[-count:]))
    return labels


def counted(labels: Sequence[str], inputs: int) -> list[str]:
    """The labels, if there is one for each input."""
    names = [labels] if isinstance(labels, str) else [str(label) for label in labels]
    if len(names) != inputs:
        raise InputError(
            f"--labels must give a name for each of {inputs} inputs, and gives {len(names)}"
        )
    return names


def _parts_of(path: Path) -> tuple[str, ...]:
    """A run is known by its folder."""
    if path.name == "stats.csv" or path.name.startswith("wrfout_"):
        return path.parent.parts
    return (
        path.with_suffix("") if path.suffix.lower() in (*TABLES, ".json", ".nc") else path
    ).parts
