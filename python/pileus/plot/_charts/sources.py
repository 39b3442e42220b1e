"""Where the curves of a chart come from: tables, runs, studies and history.

Only history and studies need xarray, so that is imported for them alone.
"""

from __future__ import annotations

import itertools
import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Union

from ..._errors import InputError, Notice
from ..._tables import Table
from .._request import TABLES, Progress, labels_for, no_progress
from .quantities import Quantity

if TYPE_CHECKING:
    import xarray as xr

Input = Union[str, "os.PathLike[str]", "xr.Dataset"]
Inputs = Union[Input, Sequence[Input]]


@dataclass
class Source:
    """One run. Its history serves if it has no table, or that has none of what is asked for."""

    name: str
    table: Table | None = None
    history: list[Path] | xr.Dataset | None = None
    label: str = ""
    progress: Progress = no_progress

    @property
    def keys(self) -> list[str]:
        """Those of its table."""
        return self.table.keys if self.table else []

    def read(self, keys: Sequence[str]) -> dict[str, Quantity]:
        """Those of the quantities that it has."""
        if self.history is not None and not (self.table and any(map(self.table.has, keys))):
            from .survey import survey

            return survey(self.history, keys, self.progress)
        assert self.table
        minutes, columns = self.table.read(keys)
        return {key: Quantity.of_column(key, minutes, values) for key, values in columns.items()}

    def offer(self) -> str:
        """What `--field` could name."""
        if self.history is None:
            return f"its columns are {', '.join(self.keys[:50])}"
        return (
            "--field takes either columns of stats.csv, such as w_max_ms, or variables, such as "
            "QRAIN, but not some of each"
        )


def open_sources(data: Inputs, progress: Progress = no_progress) -> list[Source]:
    """A source for each run. History files that follow on from each other are one."""
    items = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    inputs = [Path(item) if isinstance(item, (str, os.PathLike)) else item for item in items]
    if not inputs:
        raise InputError("there is no input to draw")
    sources: list[Source] = []
    for are_history, group in itertools.groupby(inputs, _is_history_file):
        if are_history:
            from ..._open.frames import runs_in

            runs = runs_in([path for path in group if isinstance(path, Path)])
            sources += [Source(str(run[0]), history=run) for run in runs]
        else:
            sources += [source for item in group for source in _sources_in(item, len(inputs) > 1)]
    unnamed = [source for source in sources if not source.label]
    for source, label in zip(unnamed, labels_for([source.name for source in unnamed], None)):
        source.label = label
    return [replace(source, progress=progress) for source in sources]


def _is_history_file(item: object) -> bool:
    return isinstance(item, Path) and not item.is_dir() and item.suffix.lower() not in TABLES


def _sources_in(item: object, among_others: bool) -> Iterator[Source]:
    if not isinstance(item, Path):
        yield from _of_dataset(item)
    elif (item / "pileus-study.txt").is_file():
        yield from _of_study(item, f"{labels_for([item], None)[0]}: " if among_others else "")
    else:
        yield _of_folder(item) if item.is_dir() else Source(str(item), Table(item))


def _of_folder(folder: Path, label: str = "") -> Source:
    path = folder / "stats.csv"
    return Source(str(folder), Table(path) if path.exists() else None, [folder], label)


def _describe(values: dict[str, object]) -> str:
    return ", ".join(f"{key}={value}".removesuffix(".0") for key, value in values.items())


def _of_study(folder: Path, prefix: str) -> Iterator[Source]:
    from ..._open.members import members

    listed = members(folder)
    begun = [member for member in listed if (member.folder / "stats.csv").is_file()]
    if not begun:
        raise InputError(f"no member of the study {folder} has written its statistics")
    if len(begun) < len(listed):
        warnings.warn(f"only {len(begun)} of the {len(listed)} members have begun", Notice, 2)
    for member in begun:
        yield _of_folder(member.folder, prefix + _describe(dict(member.values)))


def _of_dataset(data: object) -> Iterator[Source]:
    """A study's has a dimension for each varied key."""
    import xarray as xr

    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name=data.name or "field")
    if not isinstance(data, xr.Dataset):
        raise InputError(f"a path or a dataset is needed, not {type(data).__name__}")
    name = str(data.encoding.get("source", "dataset"))
    own = max((variable.dims for variable in data.data_vars.values()), key=len, default=())
    varied = [str(key) for key in own[: own.index("time")]] if "time" in own else []
    for place in itertools.product(*(range(data.sizes[key]) for key in varied)):
        member = data.isel(dict(zip(varied, place)))
        label = _describe({key: member[key].item() for key in varied})
        yield Source(name, history=member, label=label)
