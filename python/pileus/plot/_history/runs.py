"""The runs of a picture, their names and their order, and the frames that they have in common."""

from __future__ import annotations

import itertools
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Union

import numpy as np
import xarray as xr

from ..._errors import InputError, Notice
from ..._open import paths_of
from ..._open.frames import history_in, runs_in
from ..._open.members import is_study, members
from .._inputs import without_study_files
from .._request import labels_for
from .._scenes.view import View
from .fields import DIMENSIONS
from .frames import SECOND, Array, History, Source

Sources = Union[Source, Sequence[Source], Mapping[str, Source]]

MOST_PANELS = 100


@dataclass
class Entry:
    """One run, which is opened only when it is needed. A study's member may have no source yet."""

    source: Source | None
    label: str = ""
    path: Path | None = None
    varied: Mapping[str, object] = field(default_factory=dict)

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
        return isinstance(self.source, (xr.Dataset, xr.DataArray))


def entries_of(sources: Sources) -> list[Entry]:
    """A study gives its members, and files that follow on from each other are one run."""
    entries: list[Entry] = []
    if isinstance(sources, Mapping) and not isinstance(sources, xr.Dataset):
        for label, source in sources.items():
            entries.append(one_run(source))
            entries[-1].label = str(label)
        return entries
    listed: Sequence[Any] = sources if isinstance(sources, (list, tuple)) else [sources]
    for are_paths, group in itertools.groupby(listed, lambda s: isinstance(s, (str, os.PathLike))):
        if are_paths:
            paths = without_study_files([path for given in group for path in paths_of(given)])
            entries += [entry for run in runs_in(paths) for entry in _of_paths(run)]
        else:
            entries += [entry for source in group for entry in _of_other(source)]
    if not 0 < len(entries) <= MOST_PANELS:
        raise InputError(f"a picture holds 1 to {MOST_PANELS} runs, not {len(entries)}")
    paths = [entry.path or Path(f"/run {number}") for number, entry in enumerate(entries, 1)]
    for entry, name in zip(entries, labels_for(paths, None)):
        varied = "\n".join(_setting(key, value) for key, value in entry.varied.items())
        entry.label = varied or name
    return entries


def _setting(key: str, value: object) -> str:
    return f"{key} = {value:.12g}" if isinstance(value, float) else f"{key} = {value}"


def one_run(source: Sources) -> Entry:
    entries = entries_of(source)
    if len(entries) > 1:
        raise InputError(
            f"one run is needed here, and that is {len(entries)}; panels shows several"
        )
    return entries[0]


def _of_paths(run: list[Path]) -> list[Entry]:
    if not is_study(run[0]):
        return [Entry(run, path=run[0])]
    entries = []
    for member in members(run[0]):
        has_output = member.folder.is_dir() and bool(history_in(member.folder))
        if not has_output:
            message = f"{member.folder} has no history; its status is {member.status}"
            warnings.warn(message, Notice, stacklevel=2)
        entries.append(
            Entry(member.folder if has_output else None, "", member.folder, member.values)
        )
    return entries


def _of_other(source: object) -> list[Entry]:
    if isinstance(source, (list, tuple)):
        return [one_run(source)]
    if not isinstance(source, (xr.Dataset, xr.DataArray)):
        raise InputError(f"a path, a run or a dataset is needed, not {type(source).__name__}")
    # A study's keys have coordinates, unlike WRF's other dimensions, such as the soil's layers.
    keys = [str(own) for own in source.dims if own in source.coords]
    keys = [
        key for key in keys if key not in (*DIMENSIONS, "time") and "west_east" not in source.dims
    ]
    path = Path(source.encoding["source"]).absolute() if "source" in source.encoding else None
    entries = []
    for place in np.ndindex(*(source.sizes[key] for key in keys)):
        member = source.isel(dict(zip(keys, place)))
        varied = {key: member[key].item() for key in keys}
        entries.append(Entry(member, "", path, varied))
    return entries


def grid_shape(entries: Sequence[Entry]) -> tuple[int, int]:
    """A study's last varied key changes along the rows, and the others down the columns."""
    count, keys = len(entries), list(entries[0].varied)
    if len(keys) > 1 and all(list(entry.varied) == keys for entry in entries):
        columns = len({entry.varied[keys[-1]] for entry in entries})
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


def choose_frame(first: History, common: Array, view: View) -> int:
    """The row of the common frames that the view asks for."""
    count, whose = len(common), "" if common.shape[1] == 1 else " that all the runs have"
    if view.minutes is None:
        time = -1 if view.time is None else int(view.time)
        if not -count <= time < count:
            raise InputError(
                f"--time {time} is not in the input, whose times{whose} are numbered 0 to "
                f"{count - 1}; for a time in minutes use --minutes"
            )
        return time % count
    minutes = first.minutes[common[:, 0]]
    if np.isnan(minutes).any():
        raise InputError(f"{first.name} has neither Times nor XTIME; use --time, not --minutes")
    nearest = int(np.abs(minutes - view.minutes).argmin())
    if abs(minutes[nearest] - view.minutes) > SECOND:
        raise InputError(
            f"there is no frame at {view.minutes:g} minutes{whose}; they run from {minutes[0]:g} "
            f"to {minutes[-1]:g}, and the nearest is at {minutes[nearest]:g}"
        )
    return nearest
