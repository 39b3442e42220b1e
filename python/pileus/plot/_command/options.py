"""From the words of `pileus plot` to a request. The program has checked its own numbers."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._inputs import without_study_files
from .._request import MOVIES, NUMBERS, TABLES, Request, numbers

MOST_FIELDS = 12
LONGEST_TITLE = 200

_TYPES: dict[str, Any] = {
    "output": Path,
    "kind": str.lower,
    "along": str.lower,
    "time": int,
    "dpi": int,
}
_TYPES |= {"fps": float, "plain": bool, "relative": bool}

# The kinds that show no frame, and the options that they refuse. A View checks the other kinds.
_OF_A_FRAME = ["height", "along", "at", "window", "time", "minutes", "relative"]
_REFUSED = {
    "series": ("a time series", [*_OF_A_FRAME, "motion"]),
    "sounding": ("a sounding", [*_OF_A_FRAME, "plain"]),
    "bench": ("a benchmark chart", [*_OF_A_FRAME, "motion", "field", "range"]),
}

# How Wyoming's and the Storm Prediction Center's soundings show near their start
_OBSERVED = re.compile(rb"\bPRES\s+HGHT\b|pressure_hPa|%RAW%")


def make_request(options: dict[str, str], inputs: list[str]) -> Request:
    """Reads the options, chooses the kind, and refuses what does not go together."""
    values = {name: _read(name, text) for name, text in options.items()}
    if not all(inputs):
        raise InputError("an input's name is empty")
    paths = without_study_files([Path(word) for word in inputs])
    kind = values["kind"] = _choose_kind(values.get("kind", "auto"), paths)
    picture, refused = _REFUSED.get(kind, ("this picture", []))
    idle = [f"--{name}" for name in refused if name in options]
    if "," in options.get("field", "") and kind != "series":
        idle.append("--field with several names")
    if idle:
        raise InputError(
            f"{idle[0]} has no meaning for {picture}; leave it out, or choose another --kind"
        )
    request = Request(paths, **values)
    _check_output(request)
    return request


def _read(name: str, text: str) -> Any:
    if name in NUMBERS:
        return numbers(name, text)
    if name == "title" and len(text) > LONGEST_TITLE:
        raise InputError(f"--title has {len(text)} characters; the limit is {LONGEST_TITLE}")
    if name not in ("field", "labels"):
        return _TYPES.get(name, str)(text)
    words = [word.strip(" ") for word in text.split(",")]
    if not all(words) or name == "field" and len(words) > MOST_FIELDS:
        count = f"1 to {MOST_FIELDS} names" if name == "field" else "names"
        raise InputError(f"--{name} takes {count}, with commas between them, not '{text}'")
    return ",".join(words) if name == "field" else words


def _choose_kind(kind: str, paths: list[Path]) -> str:
    for path in paths if kind != "sounding" else []:  # which may have any name
        needed = _kind_needed(path) or kind
        if kind not in ("auto", needed):
            raise InputError(f"{path} can be drawn only with --kind {needed}")
        kind = needed
    return "sounding" if kind == "auto" and all(map(_is_case, paths)) else kind


def _kind_needed(path: Path) -> str | None:
    if path.is_dir():
        return None
    if path.suffix.lower() == ".json":
        return "bench"
    if path.name == "parcels.nc":
        return "parcels"
    if path.is_file() and _is_sounding(path):  # a pipe can be read only once
        return "sounding"
    return "series" if path.suffix.lower() in TABLES else None


def _is_sounding(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1 << 14)
    if b"\0" in start or re.search(rb"(?i)\btime_(min|s|h)\b", start):
        return False
    counts = [len(re.findall(rb"\d[\d.eEdD+-]*", line)) for line in start.strip().splitlines()[:2]]
    is_wrfs = path.name.endswith("input_sounding") or counts == [3, 5]  # the ground, and a level
    return is_wrfs or _OBSERVED.search(start) is not None


def _is_case(path: Path) -> bool:
    has_run = (path / "pileus-run.txt").exists() or any(path.glob("wrfout*"))
    return (path / "input_sounding").is_file() and not has_run


def _check_output(request: Request) -> None:
    if request.output.suffix.lower() in MOVIES:
        if request.kind in (*_REFUSED, "parcels"):
            raise InputError(f"--kind {request.kind} cannot be a movie; name a .png, .svg or .pdf")
    elif not request.output.name.lower().endswith((".png", ".svg", ".pdf")):
        raise InputError(
            f"the picture's name, {request.output}, must end in .png or .svg or .pdf, or for a "
            "movie in .gif or .mp4"
        )
    elif request.fps is not None:
        raise InputError("--fps has a meaning only for a movie; name a .gif or an .mp4")
