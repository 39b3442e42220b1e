"""What a picture is of: its runs, their frames, and all that the options left to be chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..._errors import InputError, warn
from .._history.cuts import greatest
from .._history.fields import Field, exists
from .._history.frames import SECOND, Array, Frame, History
from .._history.recipes import PRECIPITATION
from .._history.runs import RunInput, common_frames, grid_shape
from .._request import counted
from .difference import subtract
from .ground import Track, explain_ground
from .maps import map_scene
from .scene import Scene
from .sections import choose_place, section_scene
from .view import View

FAINTEST_ECHO = {"REFL_10CM": 5.0, **dict.fromkeys(PRECIPITATION, 1e-3)}  # dBZ, and g/kg


class Selection:
    """The scenes of each frame of a movie, or of a still picture's only frame."""

    def __init__(self, runs: Sequence[RunInput], view: View, is_movie: bool = False) -> None:
        _check(runs, view, is_movie)
        self._runs, self.labels = runs, _labels(runs, view)
        self.shape = (1, 1) if view.is_difference else grid_shape(runs)
        present = [run for run in runs if run.source is not None]
        histories = _whole_tracks(present, view, is_movie) or [run.history for run in present]
        self._opened = [own for run, own in zip(present, histories) if not run.is_dataset]
        self._indices = common_frames(histories)
        if not is_movie:
            self._indices = self._indices[[_choose_frame(histories[0], self._indices, view)]]
        self._frame_of: list[Callable[[int], Frame]] = [history.frame for history in histories]
        self._key, kind = self._choose_field(view)
        self.view = replace(
            view, kind=kind, field=self._key, plain=view.plain or view.is_difference
        )
        if self.view.is_on_ground:
            for number, (run, history) in enumerate(zip(present, histories)):
                self._lay_ground(number, run, history)
        self._views = [self._placed(n) for n in range(1 if view.is_difference else len(present))]

    def __len__(self) -> int:
        return len(self._indices)

    def close(self) -> None:
        """So that the user may write to the files. They open again if they are needed."""
        for history in self._opened:
            history.data.close()

    def scenes(self, frame: int) -> list[Scene | None]:
        """One for each panel, or None for a member of a study that has no output."""
        draw = section_scene if self.view.kind == "section" else map_scene
        frames = [frame_of(index) for frame_of, index in zip(self._frame_of, self._indices[frame])]
        fields = [Field(own, self._key) for own in frames]
        if self.view.is_difference:
            return [subtract(fields[0], fields[1], draw, self._views[0])]
        scenes = map(draw, fields, self._views)
        return [None if run.source is None else next(scenes) for run in self._runs]

    def _frames(self, number: int) -> Iterator[Frame]:
        """Those of one run, from the last to the first."""
        return (self._frame_of[number](index) for index in self._indices[::-1, number])

    def _choose_field(self, view: View) -> tuple[str, str]:
        """And the kind, which may become a section."""
        numbers = range(len(self._frame_of))
        lasts = [next(self._frames(number)) for number in numbers]
        frame, kind = lasts[0], view.kind
        key = view.field or ("RAIN" if view.is_on_ground else "REFL_10CM")
        if view.field is None and kind in ("auto", "map", "section"):
            frames = (each for number in numbers for each in self._frames(number))
            has_echo = all(exists(last, key) for last in lasts) and any(map(_has_echo, frames))
            if frame.is_array:
                key = str(next(iter(frame.data)))
            elif exists(frame, "THETA_PERT") and not has_echo:
                key = "THETA_PERT" if frame.is_idealised else "THETA"
                if frame.is_idealised and frame.has_terrain and exists(frame, "W"):
                    key = "W"
                kind = "section" if kind == "auto" and exists(frame, "HEIGHT") else kind
            elif not exists(frame, key) and exists(frame, "RAIN"):
                key = "RAIN"
        is_upright = view.height is None and any(last.is_two_dimensional for last in lasts)
        if kind in ("auto", "radar") and is_upright and Field(frame, key).levels > 1:
            kind = "section"
        return key, kind

    def _lay_ground(self, number: int, run: RunInput, history: History) -> None:
        """Puts the track together from the frames, if it is wanted and ground.nc cannot give it."""
        view, last = self.view, self._indices[-1, number]
        frame = history.frame(last)
        is_whole_run = run.ground_file or (run.is_dataset and "FRAME_X" in history.data)
        wants_track = is_whole_run and len(history) > 1 and not view.chooses_frame
        is_gathered = bool(wants_track or view.kind == "tracks") and not frame.is_ground
        explain_ground(frame, is_whole=is_gathered or frame.is_ground)
        if is_gathered:
            keys = [self._key, "UP_HELI_MAX"] if view.kind == "tracks" else [self._key]
            self._frame_of[number] = Track(history, keys, last).frame

    def _placed(self, number: int) -> View:
        """With the direction and the place of that run's section."""
        view = self.view
        if view.kind == "section" and view.along is None:
            view = replace(view, along=next(self._frames(number)).long_axis)
        if view.kind == "section" and view.at is None:
            view = replace(view, at=choose_place(self._frames(number), self._key, view))
        return view


def _check(runs: Sequence[RunInput], view: View, is_movie: bool) -> None:
    count = sum(run.source is not None for run in runs)
    if count == 0:
        raise InputError("no member of the study has written any history")
    if view.is_difference and not count == len(runs) == 2:
        hint = "; files that follow on from each other are one run" if count == 1 else ""
        raise InputError(f"a difference needs two runs, and the inputs are {count}{hint}")
    if len(runs) == 1 and view.labels is not None:
        raise InputError("--labels has no meaning for a map or section of one run; use --title")
    if is_movie and view.chooses_frame:
        option = "--time" if view.minutes is None else "--minutes"
        raise InputError(f"{option} has no meaning for an animation, which shows every frame")


def _labels(runs: Sequence[RunInput], view: View) -> list[str]:
    """Of the panels. With none, a panel's heading is the field's."""
    if len(runs) == 1 and not runs[0].varied:
        return []
    labels = [run.label for run in runs] if view.labels is None else counted(view.labels, len(runs))
    return [" − ".join(labels).replace("\n", ", ")] if view.is_difference else labels


def _choose_frame(first: History, common: Array, view: View) -> int:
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


def _whole_tracks(runs: Sequence[RunInput], view: View, is_movie: bool) -> list[History]:
    """The runs' ground.nc, if that is what the view asks for and they end at one time."""
    files = [file for run in runs if (file := run.ground_file)]
    if is_movie or view.chooses_frame or not view.is_on_ground or len(files) < len(runs):
        return []
    grounds = [History.of(file) for file in files]
    if np.ptp([ground.minutes for ground in grounds]) > 0:
        message = "the runs end at different times, so their last common frame is drawn"
        warn(message)
        return []
    return grounds


def _has_echo(frame: Frame) -> bool:
    fields = (Field(frame, key) for key in reversed(FAINTEST_ECHO) if key in frame.data)
    return any(np.any(greatest(field) > FAINTEST_ECHO[field.key]) for field in fields)
