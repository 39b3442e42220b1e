"""Which frames a list of history files holds, in the order of time."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .._errors import InputError, warn
from .files import close, opened, reading, stamp_of
from .header import Header, exact_minutes, fraction_of_second, parse_date, read_header

_HISTORY_NAME = re.compile(r"wrfout_d(\d\d)_")
_NOT_HISTORY = {".png", ".svg", ".pdf", ".jpg", ".gif", ".mp4", ".json", ".csv", ".txt", ".log"}
_NAMED_DATE = re.compile(r"(\d{4}-\d\d-\d\d_\d\d)[:_](\d\d)[:_](\d\d)")
_HEAD_BYTES = 1 << 20


@dataclass(frozen=True)
class Frame:
    header: Header
    index: int

    @property
    def time(self) -> np.datetime64:
        return np.datetime64(self.header.times[self.index], "us")


def history_in(folder: Path) -> list[Path]:
    """The history files of the folder's outermost domain."""
    with reading(folder):
        named = [(_HISTORY_NAME.match(path.name), path) for path in sorted(folder.iterdir())]
    found = [(m[1], path) for m, path in named if m and path.suffix.lower() not in _NOT_HISTORY]
    return [path for domain, path in found if domain == found[0][0]]


def header_of(path: Path) -> Header:
    with opened(path) as file:
        return read_header(path, file)


def _named_date(path: Path) -> bytes:
    match = _NAMED_DATE.search(path.name)
    return ":".join(match.groups()).encode() if match else b""


@dataclass(frozen=True)
class _Pattern:
    """Where a file of one frame has its date, its case and its minutes.

    NetCDF takes 10 ms to open a file. But a run lays out all of its files alike, so a few bytes
    show that another one is what its name says. Reading its values checks the rest. A file of
    WRF's has no case to say that it holds one frame, and so must have the same size too.
    """

    header: Header
    date_at: int
    case: bytes
    case_at: int
    minutes_at: int | None

    @classmethod
    def of(cls, header: Header) -> _Pattern | None:
        with opened(header.path) as file, header.path.open("rb") as stream:
            head, minutes = stream.read(_HEAD_BYTES), exact_minutes(file)
            case = str(getattr(file, "PILEUS_CASE", "")).encode()
        date = _named_date(header.path)
        is_named_right = header.times[0].astype("datetime64[s]") == parse_date(date.decode())
        exact = None if minutes is None else struct.pack("d", minutes[0])
        if not is_named_right or head.count(date) != 1 or case not in head:
            return None
        if exact is not None and head.count(exact) != 1:
            return None
        minutes_at = None if exact is None else head.find(exact)
        return cls(header, head.find(date), case, head.find(case), minutes_at)

    def match(self, path: Path) -> Header | None:
        date = _named_date(path)
        with reading(path), path.open("rb", buffering=0) as stream:
            stamp = stamp_of(path)
            if not self.case and stamp.size != self.header.stamp.size:
                return None

            def bytes_at(offset: int, count: int) -> bytes:
                stream.seek(offset)
                return stream.read(count).ljust(count, b"\0")

            if not date or bytes_at(self.date_at, len(date)) != date:
                return None
            if bytes_at(self.case_at, len(self.case)) != self.case:
                return None
            times = np.array([parse_date(date.decode())])
            if self.minutes_at is not None:
                times += fraction_of_second(struct.unpack("d", bytes_at(self.minutes_at, 8)))
        return replace(self.header, path=path, stamp=stamp, times=times)


def _is_one_frame(header: Header) -> bool:
    return len(header.times) == 1 and header.case.get("frames_per_outfile", "1") == "1"


def survey(paths: Sequence[Path]) -> list[Header]:
    """The header of each file. Of a run with one frame to a file, only three are opened."""
    known = {path: header_of(path) for path in [*paths[:2], paths[-1]]}
    patterns = []
    if len(paths) > len(known) and all(map(_is_one_frame, known.values())):
        patterns = [pattern for pattern in map(_Pattern.of, known.values()) if pattern]
    for path in paths:
        if path not in known:
            matches = (pattern.match(path) for pattern in patterns)
            known[path] = next(filter(None, matches), None) or header_of(path)
    return [known[path] for path in paths]


def _distinct(headers: Iterable[Header]) -> list[Header]:
    """Without those that only repeat a pattern's."""
    return list({id(header.sizes): header for header in headers}.values())


def _check_one_run(headers: Sequence[Header]) -> None:
    last = headers[-1]
    for header in _distinct(headers):
        if not header.has_grid_of(last):
            raise InputError(f"{header.path} and {last.path} have other grids; open each by itself")
        if np.isnat(header.times[0]) != np.isnat(last.times[0]):
            raise InputError(f"only one of {header.path} and {last.path} has Times or XTIME")
    other = next((header for header in headers if not header.has_case_of(last)), None)
    if other:
        warn(f"{other.path} and {last.path} are of other cases")


def frames_of(headers: Sequence[Header]) -> list[Frame]:
    """Each time once. A file that begins later is a restart's, and replaces what it repeats."""
    frames = [Frame(header, index) for header in headers for index in range(len(header.times))]
    if np.isnat(headers[-1].times[0]):
        _check_one_run(headers)
        return frames
    by_time: dict[np.datetime64, Frame] = {}
    repeats = []
    for frame in sorted(frames, key=lambda f: (f.header.times[0], -len(f.header.path.name))):
        if frame.time in by_time:
            repeats.append((by_time[frame.time].header, frame.header))
        by_time[frame.time] = frame
    for old, new in repeats:
        if not old.has_case_of(new):
            raise InputError(f"{old.path} and {new.path} are of two runs; open each by itself")
    _check_one_run(headers)
    if repeats:
        old, new = repeats[0]
        message = f"{new.path} repeats a time of {old.path}, and is used in its place"
        warn(message)
    return [by_time[time] for time in sorted(by_time)]


def _goes_on(run: Sequence[Header], times: set[np.datetime64], header: Header) -> bool:
    first = run[0]
    return (
        header.has_grid_of(first)
        and header.has_case_of(first)
        and str(header.start) == str(first.start)
        and not np.isnat(header.times[0])
        and times.isdisjoint(header.times)
    )


def runs_in(paths: Sequence[Path]) -> list[list[Path]]:
    """Splits inputs into runs. A folder is one, and so are files that follow on from each other."""
    files = [path for path in paths if not path.is_dir()]
    headers = dict(zip(files, survey(files))) if files else {}
    close(files)
    runs: list[list[Path]] = []
    run: list[Header] = []
    times: set[np.datetime64] = set()
    for path in paths:
        if not (run and path in headers and _goes_on(run, times, headers[path])):
            runs.append([])
            run, times = [], set()
        runs[-1].append(path)
        if path in headers:
            run.append(headers[path])
            times.update(headers[path].times)
    return runs
