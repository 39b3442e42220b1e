"""The runs of a picture, their names and their order, and the frames that they have in common."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Union

import numpy as np
import xarray as xr

from ..._errors import InputError, warn
from ..._inputs import without_study_files
from ..._open import paths_of
from ..._open.frames import history_in, runs_in
from ..._open.members import is_study, members
from .._request import labels_for
from .frames import DIMENSIONS, SECOND, Array, History, Source

Sources = Union[Source, Iterable[Source], Mapping[str, Source]]

MOST_PANELS = 100
_DATASETS = (xr.Dataset, xr.DataArray)


@dataclass
class RunInput:
    """One run, which is opened only when it is needed. A study's member may have no source yet."""

    source: Source | None
    path: Path | None = None
    varied: Mapping[str, object] = field(default_factory=dict)
    label: str = ""

    @cached_property
    def history(self) -> History:
        assert self.source is not None
        return History.of(self.source)

    @property
    def ground_file(self) -> Path | None:
        """A folder of WRF's may have a file of that name too."""
        if self.path is None or self.is_dataset or not (self.path / "pileus-run.txt").exists():
            return None
        return self.path / "ground.nc" if (self.path / "ground.nc").exists() else None

    @property
    def is_dataset(self) -> bool:
        """Its user may have cut or changed it, so nothing is taken from its folder."""
        return isinstance(self.source, _DATASETS)


def runs_of(sources: Sources) -> list[RunInput]:
    """A study gives its members, and files that follow on from each other are one run."""
    if isinstance(sources, Mapping) and not isinstance(sources, xr.Dataset):
        runs = [replace(one_run(source), label=str(label)) for label, source in sources.items()]
    else:
        runs = list(_runs_in(sources if _is_list(sources) else [sources]))
        paths = [run.path or Path(f"/run {number}") for number, run in enumerate(runs, 1)]
        for run, name in zip(runs, labels_for(paths, None)):
            run.label = "\n".join(_setting(*setting) for setting in run.varied.items()) or name
    if not 0 < len(runs) <= MOST_PANELS:
        raise InputError(f"a picture holds 1 to {MOST_PANELS} runs, not {len(runs)}")
    return runs


def one_run(source: Sources) -> RunInput:
    runs = runs_of(source)
    if len(runs) > 1:
        raise InputError(f"one run is needed here, and that is {len(runs)}; panels shows several")
    return runs[0]


def _is_list(source: object) -> bool:
    return isinstance(source, Iterable) and not isinstance(source, (str, bytes, *_DATASETS))


def _setting(key: str, value: object) -> str:
    return f"{key} = {value:.12g}" if isinstance(value, float) else f"{key} = {value}"


def _runs_in(sources: Any) -> Iterator[RunInput]:
    for are_paths, group in itertools.groupby(sources, lambda s: isinstance(s, (str, os.PathLike))):
        if are_paths:
            paths = without_study_files([path for given in group for path in paths_of(given)])
            for files in runs_in(paths):
                yield from _members(files[0]) if is_study(files[0]) else [RunInput(files, files[0])]
        else:
            for source in group:
                yield from [one_run(source)] if _is_list(source) else _of_dataset(source)


def _members(study: Path) -> Iterator[RunInput]:
    for member in members(study):
        has_output = member.folder.is_dir() and bool(history_in(member.folder))
        if not has_output:
            message = f"{member.folder} has no history; its status is {member.status}"
            warn(message)
        yield RunInput(member.folder if has_output else None, member.folder, member.values)


def _of_dataset(data: object) -> Iterator[RunInput]:
    if not isinstance(data, _DATASETS):
        raise InputError(f"a path, a run or a dataset is needed, not {type(data).__name__}")
    if "west_east" in data.dims:
        raise InputError("the dataset has WRF's dimensions; open its file with pileus.open")
    # A study's keys have coordinates, unlike WRF's other dimensions, such as the soil's layers.
    keys = [
        str(key) for key in data.dims if key in data.coords and key not in (*DIMENSIONS, "time")
    ]
    path = Path(data.encoding["source"]).absolute() if "source" in data.encoding else None
    for place in np.ndindex(*(data.sizes[key] for key in keys)):
        member = data.isel(dict(zip(keys, place)))
        yield RunInput(member, path, {key: member[key].item() for key in keys})


def grid_shape(runs: Sequence[RunInput]) -> tuple[int, int]:
    """A study's last varied key changes along the rows, and the others down the columns."""
    count, keys = len(runs), list(runs[0].varied)
    if len(keys) > 1 and all(list(run.varied) == keys for run in runs):
        columns = len({run.varied[keys[-1]] for run in runs})
    else:
        columns = count if count <= 3 else math.ceil(math.sqrt(count))
    return math.ceil(count / columns), columns


def common_frames(histories: Sequence[History]) -> Array:
    """A row for each time that all the runs have, with each run's index of it."""
    clocks = _clocks(histories)
    if len(histories) == 1 or all(np.isnan(clock).all() for clock in clocks):
        return np.arange(min(map(len, histories)))[:, None].repeat(len(histories), axis=1)
    nearest = np.array([np.abs(clock - clocks[0][:, None]).argmin(axis=1) for clock in clocks])
    is_common = np.all(
        [abs(c[n] - clocks[0]) < SECOND / 2 for c, n in zip(clocks, nearest)], axis=0
    )
    if not is_common.any():
        spans = "; ".join(f"{own.name} {_span(own)}" for own in histories[:4])
        raise InputError(f"the runs have no time in common: {spans}")
    return np.asarray(nearest.T[is_common])


def _clocks(histories: Sequence[History]) -> list[Array]:
    """Real cases are matched by their dates, as they may have started at different times."""
    if all("time" in own.data.coords and not own.frame(0).is_idealised for own in histories):
        dates = [np.ravel(own.data["time"]) for own in histories]
        return [(own - dates[0][0]) / np.timedelta64(1, "m") for own in dates]
    return [own.minutes for own in histories]


def _span(history: History) -> str:
    first, last = (history.frame(index).time or "an unknown time" for index in (0, -1))
    return f"is at {first}" if first == last else f"runs from {first} to {last}"
