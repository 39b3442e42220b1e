"""What a picture is of: its runs, their frames, and all that the options left to be chosen."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from ..._errors import InputError, Notice
from .._history.cuts import greatest
from .._history.fields import Field, exists
from .._history.frames import Frame, History
from .._history.runs import Entry, choose_frame, common_frames, grid_shape
from .._history.recipes import PRECIPITATION
from .._request import counted
from .difference import subtract
from .ground import Track, explain_ground
from .maps import map_scene
from .scene import Scene
from .sections import choose_place, section_scene
from .view import View

FAINTEST_ECHO = {"REFL_10CM": 5.0, **dict.fromkeys(PRECIPITATION, 1e-3)}  # dBZ, and g/kg


class Selection:
    """`moments` has a row for each frame to draw, with each run's index of it."""

    def __init__(
        self, entries: Sequence[Entry], view: View, is_movie: bool = False, differs: bool = False
    ) -> None:
        self._entries, self._differs = entries, differs
        _check(entries, view, is_movie, differs)
        self.labels = self._name_panels(view)
        self.shape = (1, 1) if differs else grid_shape(entries)
        present = [entry for entry in entries if entry.source is not None]
        histories = _whole_tracks(present, view, is_movie) or [entry.history for entry in present]
        self._opened = [own for entry, own in zip(present, histories) if not entry.is_dataset]
        self.moments = common_frames(histories)
        if not is_movie:
            self.moments = self.moments[[choose_frame(histories[0], self.moments, view)]]
        self._frame_of: list[Callable[[int], Frame]] = [history.frame for history in histories]
        self.view = self._settle(replace(view, plain=True) if differs else view, present[0])
        if self.view.is_on_ground:
            for run, (entry, history) in enumerate(zip(present, histories)):
                self._lay_ground(run, entry, history)
        self._views = [self._placed(run) for run in range(1 if differs else len(present))]

    def close(self) -> None:
        """So that the user may write to the files. They open again if they are needed."""
        for history in self._opened:
            history.data.close()

    def _name_panels(self, view: View) -> list[str]:
        """With none, a panel's heading is the field's."""
        labels = [entry.label for entry in self._entries]
        if view.labels is not None:
            labels = counted(view.labels, len(labels))
        elif len(labels) == 1 and not self._entries[0].varied:
            return []
        if self._differs:
            return [" − ".join(label.replace("\n", ", ") for label in labels)]
        return labels

    def _frames(self, run: int) -> Iterator[Frame]:
        return (self._frame_of[run](index) for index in self.moments[::-1, run])

    def _settle(self, view: View, first: Entry) -> View:
        """Chooses the field, and a map or a section."""
        frame, kind = next(self._frames(0)), view.kind
        key = view.field or ("RAIN" if kind in ("rain", "tracks") else "REFL_10CM")
        if view.field is None and kind not in ("rain", "tracks", "radar"):
            runs = range(len(self._frame_of))
            can_echo = all(exists(next(self._frames(run)), key) for run in runs)
            frames = (each for run in runs if can_echo for each in self._frames(run))
            if isinstance(first.source, xr.DataArray):
                key = str(next(iter(frame.data)))
            elif exists(frame, "THETA_PERT") and not any(map(_has_echo, frames)):
                key = "THETA_PERT" if frame.is_idealised else "THETA"
                kind = "section" if kind == "auto" and exists(frame, "HEIGHT") else kind
            elif not exists(frame, key) and exists(frame, "RAIN"):
                key = "RAIN"
        is_upright = frame.is_two_dimensional and view.height is None
        if kind in ("auto", "radar") and is_upright and Field(frame, key).levels > 1:
            kind = "section"
        self._key = key
        return replace(view, kind=kind, field=key, along=view.along or frame.long_axis)

    def _lay_ground(self, run: int, entry: Entry, history: History) -> None:
        """Puts the track together from the frames, if it is wanted and ground.nc cannot give it."""
        view, frame = self.view, history.frame(self.moments[-1, run])
        is_whole_run = entry.ground_file or (entry.is_dataset and "FRAME_X" in history.data)
        wants_track = is_whole_run and len(history) > 1 and not view.chooses_frame
        is_gathered = bool(wants_track or view.kind == "tracks") and not frame.is_ground
        explain_ground(frame, is_whole=is_gathered or frame.is_ground)
        if is_gathered:
            keys = [self._key, "UP_HELI_MAX"] if view.kind == "tracks" else [self._key]
            self._frame_of[run] = Track(history, keys).frame

    def _placed(self, run: int) -> View:
        if self.view.kind != "section" or self.view.at is not None:
            return self.view
        return replace(self.view, at=choose_place(self._frames(run), self._key, self.view))

    def scenes(self, moment: Sequence[int]) -> list[Scene | None]:
        """One for each panel, or None for a member of a study that has no output."""
        draw = section_scene if self.view.kind == "section" else map_scene
        frames = [frame_of(index) for frame_of, index in zip(self._frame_of, moment)]
        fields = [Field(frame, self._key) for frame in frames]
        if self._differs:
            return [subtract(fields[0], fields[1], draw, self._views[0])]
        scenes = map(draw, fields, self._views)
        return [None if entry.source is None else next(scenes) for entry in self._entries]


def _check(entries: Sequence[Entry], view: View, is_movie: bool, differs: bool) -> None:
    count = sum(entry.source is not None for entry in entries)
    if count == 0:
        raise InputError("no member of the study has written any history")
    if differs and not count == len(entries) == 2:
        raise InputError(f"a difference needs two runs, and the inputs are {count}")
    if differs and (view.relative or view.kind == "tracks"):
        option = "--relative" if view.relative else "--kind tracks"
        raise InputError(f"{option} has no meaning for a difference; leave it out")
    if len(entries) == 1 and view.labels is not None:
        raise InputError("--labels has no meaning for a map or section of one run; use --title")
    if is_movie and view.chooses_frame:
        option = "--time" if view.minutes is None else "--minutes"
        raise InputError(f"{option} has no meaning for an animation, which shows every frame")
    if view.relative and view.is_on_ground:
        raise InputError(f"--relative has no meaning for {view.field}, which lies on the ground")


def _whole_tracks(entries: Sequence[Entry], view: View, is_movie: bool) -> list[History]:
    """The runs' ground.nc, if that is what the view asks for and they end at one time."""
    files = [file for entry in entries if (file := entry.ground_file)]
    if is_movie or view.chooses_frame or not view.is_on_ground or len(files) < len(entries):
        return []
    grounds = [History.of(file) for file in files]
    if np.ptp([ground.minutes for ground in grounds]) > 0:
        message = "the runs end at different times, so their last common frame is drawn"
        warnings.warn(message, Notice, stacklevel=2)
        return []
    return grounds


def _has_echo(frame: Frame) -> bool:
    fields = (Field(frame, key) for key in reversed(FAINTEST_ECHO) if key in frame.data)
    return any(np.any(greatest(field) > FAINTEST_ECHO[field.key]) for field in fields)
