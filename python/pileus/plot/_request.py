"""What `pileus plot` was asked for."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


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
