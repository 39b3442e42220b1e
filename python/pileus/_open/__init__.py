"""pileus.open: a run's output as a dataset of xarray."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Union

import numpy as np
import xarray as xr

from .._errors import InputError
from .._inputs import without_study_files
from .axes import clock_coordinates
from .files import attributes, close, opened, reading
from .frames import history_in
from .header import parse_date
from .heights import with_true_heights
from .history import open_history
from .members import is_study, members
from .stats import open_stats
from .study import join

PathLike = Union[str, "os.PathLike[str]"]
Source = Union[PathLike, Iterable[PathLike]]
Part = Literal["history", "ground", "parcels", "stats"]

_FILES = {"ground": "ground.nc", "parcels": "parcels.nc", "stats": "stats.csv"}


def open(source: Source, part: Part | None = None) -> xr.Dataset:
    """A run's folder, a study's folder, a file, or history files, as a lazy dataset.

    `part` is "history", which a folder gives by default, "ground", "parcels" or "stats".
    Lengths are in metres, and `minutes` counts from the start. A study has a dimension for each
    varied key. Values are read when they are used, and only those that were selected.
    """
    if part not in (None, "history", *_FILES):
        raise InputError(f"part is {part!r}, and must be 'history', 'ground', 'parcels' or 'stats'")
    paths = paths_of(source)
    if len(paths) == 1 and is_study(paths[0]):
        data = _open_study(paths[0], part or "history")
    else:
        data = _open_files([file for path in paths for file in _files_of(path, part)], part)
    data.encoding["source"] = os.fspath(paths[0])
    return data


def paths_of(source: Source) -> list[Path]:
    """Absolute paths that exist, so that a later change of folder does no harm."""
    if isinstance(source, (str, bytes, os.PathLike)) or not isinstance(source, Iterable):
        source = [source]
    paths: list[Path] = []
    for given in source:
        if not isinstance(given, (str, os.PathLike)):
            raise InputError(f"a path or a list of paths is needed, not {type(given).__name__}")
        name = os.path.expanduser(given)
        found = [name] if os.path.exists(name) else sorted(glob.glob(name))
        if not found:
            raise InputError(f"{os.fspath(given) or repr('')}: there is no such file or folder")
        paths += [Path(each).absolute() for each in found]
    if not paths:
        raise InputError("the list of files is empty")
    return without_study_files(list(dict.fromkeys(paths)))


def _held(folder: Path, part: Part) -> list[Path]:
    if part == "history":
        return history_in(folder)
    return [folder / _FILES[part]] if (folder / _FILES[part]).exists() else []


def _files_of(path: Path, part: Part | None) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = _held(path, part or "history")
    if files:
        return files
    if part == "parcels":
        raise InputError(f"{path} holds no parcels.nc; a key such as parcel_top releases parcels")
    wanted = _FILES.get(part or "history", "wrfout_d01_* files")
    raise InputError(f"{path} holds no {wanted}; name the folder that a run wrote, or a file in it")


def _part_in(path: Path) -> Part:
    if path.suffix.lower() == ".csv":
        return "stats"
    with opened(path) as file:
        attrs = attributes(file)
    if "PILEUS_PARCELS_VERSION" in attrs:
        return "parcels"
    return "ground" if "PILEUS_GROUND_VERSION" in attrs else "history"


def _open_files(paths: list[Path], part: Part | None) -> xr.Dataset:
    found = _part_in(paths[0])
    if part not in (None, found):
        raise InputError(f"{paths[0]} holds {found}, not {part}; name the run's folder")
    if found == "history":
        return open_history(paths)
    if len(paths) > 1:
        raise InputError(f"only history files can be opened together, and {paths[0]} is not one")
    return open_stats(paths[0]) if found == "stats" else _open_cf(paths[0])


def _open_cf(path: Path) -> xr.Dataset:
    """The ground or the parcels, which xarray reads as they are."""
    close([path])
    with reading(path):
        data = xr.open_dataset(path, engine="netcdf4", decode_coords="all")
    if "time" in data.coords and "minutes" not in data.coords:
        start = parse_date(data["time"].encoding.get("units", "").partition(" since ")[2])
        times = (data["time"].values + np.timedelta64(500, "ns")).astype("datetime64[us]")
        data.coords.update(clock_coordinates(times, start))
    if "HGT" in data:
        data.coords["terrain"] = data.variables["HGT"]
    for name, units in (("x_bounds", "m"), ("y_bounds", "m"), ("trajectory", "1")):
        if name in data.variables:
            data[name].attrs["units"] = units
    return data


def _open_study(folder: Path, part: Part) -> xr.Dataset:
    listed = members(folder)
    files = {m.folder: _held(m.folder, part) for m in listed if m.folder.is_dir()}
    datasets = {member: _open_files(paths, part) for member, paths in files.items() if paths}
    if not datasets:
        raise InputError(f"no member of the study {folder} has written its {part}")
    if any("height" in data.coords for data in datasets.values()):  # some may have flat ground
        datasets.update({member: with_true_heights(data) for member, data in datasets.items()})
    return join(listed, datasets)
