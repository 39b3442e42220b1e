"""From the words of `pileus plot` to a request. The program has checked its own numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..._errors import InputError
from .._request import MOVIES, TABLES, Request

MOST_NAMES = 12
LONGEST_TITLE = 200
FORMATS = (".png", ".svg", ".pdf", *MOVIES)

PICTURES = {
    "auto": "a map or section",
    "radar": "a radar map",
    "section": "a section",
    "rain": "a map of rain",
    "map": "a map",
    "tracks": "a map of tracks",
    "difference": "a difference",
    "series": "a time series",
    "sounding": "a sounding",
    "parcels": "parcels' paths",
    "bench": "a benchmark chart",
}
STORMS = PICTURES.keys() - {"series", "sounding", "bench"}

# The kinds for which an option has a meaning, unless that is all of them
MEANINGS = {
    "field": STORMS - {"radar", "rain"} | {"series", "sounding"},
    "height": {"radar", "map", "difference", "parcels"},
    "along": {"section", "difference", "parcels"},
    "at": {"section", "difference", "parcels"},
    "window": STORMS,
    "range": STORMS | {"series", "sounding"},
    "time": STORMS,
    "minutes": STORMS,
    "relative": STORMS,
    "motion": STORMS | {"sounding"},
}

# How Wyoming's and the Storm Prediction Center's soundings show near their start
_OBSERVED = re.compile(rb"\bPRES\s+HGHT\b|pressure_hPa|%RAW%")


def names(option: str, text: str, most: float = MOST_NAMES) -> list[str]:
    """The names between the commas."""
    words = [word.strip(" ") for word in text.split(",")]
    if not all(words) or len(words) > most:
        count = f"1 to {most} names" if math.isfinite(most) else "names"
        raise InputError(f"--{option} takes {count}, with commas between them, not '{text}'")
    return words


def _numbers(text: str, count: int, complaint: str, rising: bool = False) -> tuple[float, ...]:
    try:
        numbers = tuple(float(word) for word in text.split(","))
    except ValueError:
        numbers = ()
    pairs = zip(numbers[::2], numbers[1::2]) if rising else ()
    is_valid = len(numbers) == count and all(abs(number) < 1e30 for number in numbers)
    if is_valid and all(b - a > max(1e-7 * abs(a), 1e-7 * abs(b), 1e-30) for a, b in pairs):
        return numbers
    raise InputError(f"{complaint}, not '{text}'")


def _along(text: str) -> str:
    if text.lower() not in ("x", "y"):
        raise InputError(f"--along must be x or y, not '{text}'")
    return text.lower()


def _title(text: str) -> str:
    if len(text) > LONGEST_TITLE:
        raise InputError(f"--title has {len(text)} characters; the limit is {LONGEST_TITLE}")
    return text


_WINDOW = "--window must be LEFT,RIGHT,BOTTOM,TOP in km, each pair rising, as in 40,100,0,15"
_READERS: dict[str, Callable[[str], Any]] = {
    "output": Path,
    "kind": str.lower,
    "field": lambda text: ",".join(names("field", text)),
    "labels": lambda text: names("labels", text, math.inf),
    "height": lambda text: _numbers(text, 1, "--height must be a number of km, as in 1.5")[0],
    "at": lambda text: _numbers(text, 1, "--at must be a number of km, as in 1.5")[0],
    "range": lambda text: _numbers(
        text, 2, "--range must be two rising numbers, as in -10,10", rising=True
    ),
    "window": lambda text: _numbers(text, 4, _WINDOW, rising=True),
    "motion": lambda text: _numbers(text, 2, "--motion must be U,V in m/s, as in 12,-3.5"),
    "along": _along,
    "title": _title,
    "minutes": float,
    "time": int,
    "dpi": int,
    "fps": float,
    "plain": bool,
    "relative": bool,
}


def make_request(options: dict[str, str], inputs: list[str]) -> Request:
    """Reads the options, chooses the kind, and refuses what does not go together."""
    values = {name: _READERS[name](text) for name, text in ({"kind": "auto"} | options).items()}
    if not all(inputs):
        raise InputError("an input's name is empty")
    request = Request([Path(word) for word in inputs], **values)
    request = replace(request, kind=_choose_kind(request))
    _check_meanings(request)
    _check_output(request)
    return replace(request, relative=request.relative or request.motion is not None)


def _is_sounding(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        start = file.read(1 << 14)
    if b"\0" in start or re.search(rb"(?i)\btime_(min|s|h)\b", start):
        return False
    counts = [len(re.findall(rb"\d[\d.eEdD+-]*", line)) for line in start.strip().splitlines()[:2]]
    is_wrfs = path.name.endswith("input_sounding") or counts == [3, 5]  # the ground, and a level
    return is_wrfs or _OBSERVED.search(start) is not None


def _kind_needed(path: Path) -> str | None:
    if path.is_dir():
        return None
    if path.suffix.lower() == ".json":
        return "bench"
    if path.name == "parcels.nc":
        return "parcels"
    if _is_sounding(path):
        return "sounding"
    return "series" if path.suffix.lower() in TABLES else None


def _choose_kind(request: Request) -> str:
    kind = request.kind
    for path in request.inputs if kind != "sounding" else []:  # which may have any name
        needed = _kind_needed(path) or kind
        if kind not in ("auto", needed):
            raise InputError(f"{path} can be drawn only with --kind {needed}")
        kind = needed
    if kind == "auto" and (request.along is not None or request.at is not None):
        return "section"
    return "map" if kind == "auto" and request.height is not None else kind


def _check_meanings(request: Request) -> None:
    """An option that would be ignored is a misunderstanding."""
    idle = [
        f"--{name}"
        for name, kinds in MEANINGS.items()
        if request.kind not in kinds and not any(getattr(request, name) is x for x in (None, False))
    ]
    if "," in (request.field or "") and request.kind != "series":
        idle.append("--field with several names")
    if idle:
        raise InputError(
            f"{idle[0]} has no meaning for {PICTURES[request.kind]}; leave it out, or choose "
            "another --kind"
        )
    if request.time is not None and request.minutes is not None:
        raise InputError("--time and --minutes both choose the frame; give one")


def _check_output(request: Request) -> None:
    if not request.output.name.lower().endswith(FORMATS):
        raise InputError(
            f"the picture's name, {request.output}, must end in .png or .svg or .pdf, or for a "
            "movie in .gif or .mp4"
        )
    if request.output.suffix.lower() not in MOVIES:
        if request.fps is not None:
            raise InputError("--fps has a meaning only for a movie; name a .gif or an .mp4")
    elif request.kind not in STORMS - {"parcels"}:
        raise InputError(f"{PICTURES[request.kind]} cannot be a movie; name a .png, .svg or .pdf")
