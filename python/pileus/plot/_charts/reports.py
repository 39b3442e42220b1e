"""The bars that the JSON reports of benchmarks stand for."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._tables import Values, read_lines
from .._request import labels_for

FORMAT_VERSION = 1  # REPORT_FORMAT_VERSION in src/io/report_file.h
PLAUSIBLE = (1e-12, 1e15)  # of microseconds, or of a ratio
MOST_BARS = 200
BACKENDS = {
    "cpu": "host",
    "cuda": "GPU",
    "cuda_transfers": "GPU with transfers",
    "cuda_call": "GPU, whole call",
    "cuda_copies": "copies alone",
}


@dataclass(frozen=True)
class Bar:
    """`values` are a median in microseconds and its quartiles, or a ratio and its interval."""

    series: str
    values: Values
    is_doubtful: bool


@dataclass(frozen=True)
class Chart:
    """The bars of each kernel."""

    groups: dict[str, list[Bar]]
    are_ratios: bool
    caption: str

    @property
    def bars(self) -> list[Bar]:
        return [bar for group in self.groups.values() for bar in group]


def read_reports(paths: Sequence[Path], labels: Sequence[str] | None) -> Chart:
    """The reports' rows, which must be all timings or all comparisons."""
    if not paths:
        raise InputError("there is no report to draw")
    reports = [_load(path) for path in paths]
    are_ratios = "rows" in reports[0]
    rows = [_rows(path, report, are_ratios) for path, report in zip(paths, reports)]
    if sum(map(len, rows)) > MOST_BARS:
        raise InputError(f"{paths[-1]} makes more than {MOST_BARS} rows in one chart")
    sizes = {_member(row, "size", 0.0) for own in rows for row in own}
    groups: dict[str, list[Bar]] = {}
    for path, name, own in zip(paths, labels_for(paths, labels), rows):
        prefix = f"{name}: " if len(paths) > 1 or labels else ""
        for row in own:
            size = f", size {_member(row, 'size', 0.0):.0f}" if len(sizes) > 1 else ""
            bar = _bar(path, row, are_ratios, prefix)
            groups.setdefault(_kernel_name(row) + size, []).append(bar)
    if are_ratios:
        return Chart(groups, True, "Left of 1, B is faster")
    return Chart(groups, False, _describe(reports[0], sizes) if len(paths) == 1 else "")


def _member(owner: object, key: str, usual: Any) -> Any:
    """The object's member, if it has one of the type of `usual`."""
    value = owner.get(key) if isinstance(owner, dict) else None
    return value if isinstance(value, type(usual)) else usual


def _load(path: Path) -> dict[str, Any]:
    try:
        report = json.loads("".join(read_lines(path)), parse_int=float)
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be a report") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON in UTF-8: {error.msg}") from error
    if _member(report, "format_version", 0.0) > FORMAT_VERSION:
        raise InputError(f"{path} is from a later release of Pileus; read it with that one")
    return report if isinstance(report, dict) else {}


def _rows(path: Path, report: dict[str, Any], are_ratios: bool) -> list[Any]:
    rows: list[Any] = _member(report, "rows" if are_ratios else "results", [])
    if ("rows" in report) != are_ratios:
        raise InputError(
            f"{path} cannot share a chart with the first input: only one is from bench compare"
        )
    if not rows and are_ratios:
        raise InputError(f"{path} has no rows: the reports that it compared had nothing in common")
    if not rows:
        raise InputError(
            f"{path} has no results; it must be from --json of pileus bench or pileus tune"
        )
    return rows


def _bar(path: Path, row: object, is_ratio: bool, prefix: str) -> Bar:
    series = _backend(row, "backend")
    if is_ratio:
        given = [_member(row, "ratio", 0.0), *_member(row, "interval", [])]
        series, needs = f"A {series}, B {_backend(row, 'backend_b')}", "a ratio and its interval"
    else:
        given, needs = (
            _member(row, "step_us", []),
            "a backend, and a list of positive times, step_us",
        )
    is_valid = all(isinstance(x, float) and PLAUSIBLE[0] < x < PLAUSIBLE[1] for x in given)
    if not (is_valid and series and given) or is_ratio and len(given) != 3:
        kernel = _kernel_name(row)
        raise InputError(f"{path}: no benchmark gives such a row of '{kernel}'; it needs {needs}")
    values = np.array(given) if is_ratio else np.quantile(given, [0.5, 0.25, 0.75])
    if _member(row, "simulated", False):  # such times must never pass for measurements
        series += " (simulated, not measured)"
    return Bar(prefix + series, values, _member(row, "few_samples", False))


def _backend(row: object, key: str) -> str:
    name: str = _member(row, key, "")
    return BACKENDS.get(name, name)


def _kernel_name(row: object) -> str:
    """lu_factor becomes "LU factor"."""
    kernel = _member(row, "kernel", "")
    return re.sub(r"^(lu(?=_)|wsm\d|.)", lambda start: start[0].upper(), kernel).replace("_", " ")


def _describe(report: dict[str, Any], sizes: set[float]) -> str:
    rank = next(iter(_member(report, "ranks", [])), None)
    parts = [_member(rank, "cpu", ""), _member(rank, "name", "")]
    if len(sizes) == 1 and min(sizes) > 0:
        is_solver = _kernel_name(report["results"][0]).startswith("LU ")
        parts.insert(0, f"{min(sizes):.0f} {'unknowns' if is_solver else 'cells'}")
    return "; ".join(dict.fromkeys(filter(None, parts)))
