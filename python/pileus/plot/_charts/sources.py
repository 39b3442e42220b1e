"""Where the curves of a chart come from: tables, runs, studies, history and datasets.

A table needs no xarray, so that is imported only for the others.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..._errors import InputError, warn
from ..._inputs import without_study_files
from ..._tables import Table
from .._request import TABLES, Progress, counted, labels_for, no_progress
from .quantities import Quantity

if TYPE_CHECKING:
    from .._history.frames import Source


@dataclass(frozen=True)
class Run:
    """Its history gives what its table lacks. `keys` are its own quantities, if it lists any."""

    name: str
    label: str
    keys: list[str]
    table: Table | None = None
    history: Source | None = None
    progress: Progress = no_progress

    def read(self, keys: Sequence[str]) -> dict[str, Quantity]:
        """Those of the quantities that it has."""
        found = {}
        if self.table:
            minutes, columns = self.table.read(keys)
            found = {key: Quantity.of_column(key, minutes, columns[key]) for key in columns}
        others = [key for key in keys if key not in found]
        if others and self.history is not None:
            from .survey import survey

            found |= survey(self.history, others, self.progress)
        return found


def open_runs(data: Any, labels: Sequence[str] | None, progress: Progress) -> list[Run]:
    """History files that follow on from each other are one run."""
    items = list(data) if isinstance(data, (list, tuple, Iterator)) else [data]
    if items and all(isinstance(item, (str, os.PathLike)) for item in items):
        items = without_study_files([Path(item) for item in items])
    runs: list[Run] = []
    for have_tables, group in itertools.groupby(items, _has_table):
        if have_tables:
            runs += [run for item in group for run in _of_path(_path(item), len(items) > 1)]
        else:
            runs += _of_history(list(group))
    if not runs:
        raise InputError("there is no input to draw")
    names = iter(labels_for([run.name for run in runs if not run.label], None))
    own = [run.label or next(names) for run in runs]
    shown = own if labels is None else counted(labels, len(runs))
    return [replace(run, label=label, progress=progress) for run, label in zip(runs, shown)]


def _path(name: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(name))


def _has_table(item: object) -> bool:
    if not isinstance(item, (str, os.PathLike)):
        return False
    if not _path(item).is_dir():
        return _path(item).suffix.lower() in TABLES
    return any((_path(item) / name).exists() for name in ("stats.csv", "pileus-study.txt"))


def _of_path(path: Path, is_among_others: bool) -> list[Run]:
    if not (path / "pileus-study.txt").is_file():
        return [_of_table(path, "")]
    from ..._open.members import members

    listed = members(path)
    begun = [member for member in listed if (member.folder / "stats.csv").is_file()]
    if not begun:
        raise InputError(f"no member of the study {path} has written its statistics")
    if len(begun) < len(listed):
        warn(f"only {len(begun)} of the {len(listed)} members have begun")
    prefix = f"{labels_for([path], None)[0]}: " if is_among_others else ""
    return [_of_table(member.folder, prefix + _describe(member.values)) for member in begun]


def _of_table(path: Path, label: str) -> Run:
    table = Table(path / "stats.csv" if path.is_dir() else path)
    return Run(str(path), label, table.keys, table, path if any(path.glob("wrfout_*")) else None)


def _of_history(items: list[Any]) -> Iterator[Run]:
    import xarray as xr

    from .._history.runs import runs_of

    for entry in runs_of(items):
        source = entry.source
        keys = [str(source.name or "field")] if isinstance(source, xr.DataArray) else []
        yield Run(str(entry.path or "dataset"), _describe(entry.varied), keys, history=source)


def _describe(values: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={value}".removesuffix(".0") for key, value in values.items())
