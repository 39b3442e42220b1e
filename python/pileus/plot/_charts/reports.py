"""The bars that the JSON reports of benchmarks stand for."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._tables import read_lines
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
    """A median in microseconds with its quartiles, or a ratio with its interval."""

    group: str
    series: str
    value: float
    low: float
    high: float
    is_doubtful: bool


@dataclass(frozen=True)
class Bars:
    """What a chart of reports shows."""

    bars: list[Bar]
    are_ratios: bool
    caption: str

    def groups(self) -> dict[str, list[Bar]]:
        """The bars of each kernel."""
        groups: dict[str, list[Bar]] = {}
        for bar in self.bars:
            groups.setdefault(bar.group, []).append(bar)
        return groups


def read_reports(paths: Sequence[Path], labels: Sequence[str] | None) -> Bars:
    """The reports' rows, which must be all timings or all comparisons."""
    if not paths:
        raise InputError("there is no report to draw")
    names = labels_for(paths, labels)
    reports = [_load(path) for path in paths]
    are_ratios = "rows" in reports[0]
    rows = [_rows(path, report, are_ratios) for path, report in zip(paths, reports)]
    sizes = {_member(row, "size", 0.0) for own in rows for row in own}
    bars = []
    for path, name, own in zip(paths, names, rows):
        prefix = f"{name}: " if len(paths) > 1 or labels else ""
        for row in own:
            bar = _bar(path, row, are_ratios)
            size = f", size {_member(row, 'size', 0.0):.0f}" if len(sizes) > 1 else ""
            bars.append(replace(bar, group=bar.group + size, series=prefix + bar.series))
        if len(bars) > MOST_BARS:
            raise InputError(f"{path} makes more than {MOST_BARS} rows in one chart")
    if are_ratios:
        return Bars(bars, True, "Left of 1, B is faster")
    return Bars(bars, False, _describe(reports[0], sizes) if len(paths) == 1 else "")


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
    if ("rows" in report) != are_ratios:
        raise InputError(
            f"{path} cannot share a chart with the first input: only one is from bench compare"
        )
    rows: list[Any] = _member(report, "rows" if are_ratios else "results", [])
    if not rows:
        raise InputError(
            f"{path} has no rows: the reports that it compared had nothing in common"
            if are_ratios
            else f"{path} has no results; it must be from --json of pileus bench or pileus tune"
        )
    for index, row in enumerate([] if are_ratios else rows):
        steps = _member(row, "step_us", [])
        is_timing = steps and all(isinstance(step, float) and 0 < step < 1e100 for step in steps)
        if not is_timing or not _member(row, "backend", ""):
            raise InputError(
                f"{path}: results[{index}] needs a backend, and step_us as a list of positive times"
            )
    return rows


def _bar(path: Path, row: object, is_ratio: bool) -> Bar:
    kernel, series = _member(row, "kernel", ""), _backend(row, "backend")
    if is_ratio:
        bounds = [b if isinstance(b, float) else 0.0 for b in _member(row, "interval", [])]
        value, low, high = [_member(row, "ratio", 0.0), *bounds, 0.0, 0.0][:3]
        series = f"A {series}, B {_backend(row, 'backend_b')}"
    else:
        value, low, high = np.quantile(_member(row, "step_us", []), [0.5, 0.25, 0.75])
    if not (PLAUSIBLE[0] < value < PLAUSIBLE[1] and PLAUSIBLE[0] < low <= high < PLAUSIBLE[1]):
        raise InputError(
            f"{path}: the row of '{kernel}' has {value:g}, from {low:g} to {high:g}, which no "
            "benchmark gives"
        )
    if _member(row, "simulated", False):  # such times must never pass for measurements
        series += " (simulated, not measured)"
    return Bar(_kernel_name(kernel), series, value, low, high, _member(row, "few_samples", False))


def _backend(row: object, key: str) -> str:
    name: str = _member(row, key, "")
    return BACKENDS.get(name, name)


def _kernel_name(kernel: str) -> str:
    """lu_factor becomes "LU factor"."""
    return re.sub(r"^(lu(?=_)|wsm\d|.)", lambda start: start[0].upper(), kernel).replace("_", " ")


def _describe(report: dict[str, Any], sizes: set[float]) -> str:
    rank = next(iter(_member(report, "ranks", [])), None)
    parts = [_member(rank, "cpu", ""), _member(rank, "name", "")]
    if len(sizes) == 1 and min(sizes) > 0:
        is_solver = _member(report["results"][0], "kernel", "").startswith("lu_")
        parts.insert(0, f"{min(sizes):.0f} {'unknowns' if is_solver else 'cells'}")
    return "; ".join(dict.fromkeys(filter(None, parts)))
