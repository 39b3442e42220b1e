"""A storm that is stepped from Python: pileus/storm.h."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from types import MappingProxyType
from typing import TYPE_CHECKING, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._context import Device
from .._errors import Error, InputError
from .._library import call, ffi
from . import calls, mpi
from .fields import Columns, Field, axes_of, box_of, describe, fitted, heights_at, terrain_of
from .handle import Box, Handle, Values
from .mirrors import Mirrors
from .options import Options, StrPath, amount, c_text, count

if TYPE_CHECKING:
    import xarray

T = TypeVar("T")


class _UnknownField(InputError, KeyError):
    __str__ = InputError.__str__


class Storm:
    """A storm to step, whose fields can be read and changed between steps.

    `case` is a folder, the name of a case that comes with Pileus, or None for the supercell. With
    an `output` folder the storm writes what `pileus run` writes. `minutes` is the time at which it
    ends. `terrain` is the ground's height above the sea in metres, as (y, x). `comm` is a
    communicator of mpi4py, and by default the storm has all the job's ranks. The next arguments are
    the program's options, and any others are keys of the namelist.

    The attributes x, y, z and x_stag, y_stag, z_stag are the cells' centres and faces in metres,
    and `fields` maps each field's name to its units, description, dims and shape. `terrain` is the
    ground's height above z = 0, as (y, x), and `datum` is that of z = 0 above the sea. Over terrain,
    z and z_stag are only nominal, and `coordinates` gives the true heights.
    """

    def __init__(
        self,
        case: StrPath | None = None,
        output: StrPath | None = None,
        *,
        minutes: float | None = None,
        terrain: ArrayLike | None = None,
        comm: mpi.Comm | None = None,
        device: Device = "auto",
        threads: int = 0,
        balance: bool = True,
        resume: bool = False,
        overwrite: bool = False,
        from_: StrPath | None = None,
        at: float | None = None,
        **keys: object,
    ) -> None:
        options = Options(
            case,
            output,
            minutes,
            resume,
            overwrite,
            from_,
            at,
            device,
            threads,
            balance,
            terrain,
            keys,
        )
        with ExitStack() as on_failure:
            with calls.turn():
                self._handle = Handle(options, comm)
                self._mirrors = Mirrors(self._handle)
                self._drop = weakref.finalize(self, calls.when_free, self._handle.drop)
                self._drop.atexit = False
                on_failure.callback(self._drop)
                self.output = self._handle.output
                self._describe()
            on_failure.pop_all()

    def _describe(self) -> None:
        handle, library = self._handle, self._handle.library
        grid = library.pileus_storm_get_grid(handle.pointer)
        self._state = handle.names(library.pileus_storm_field_name)
        self.fields: Mapping[str, Field] = MappingProxyType(
            {
                name: describe(library.pileus_storm_get_field(handle.pointer, c_text(name)), grid)
                for name in self._state + handle.names(library.pileus_storm_diagnostic_name)
            }
        )
        self._axes = axes = axes_of(grid)
        self.x, self.y, self.z = axes["x"], axes["y"], axes["z"]
        self.x_stag, self.y_stag, self.z_stag = axes["x_stag"], axes["y_stag"], axes["z_stag"]
        terrain = library.pileus_storm_get_terrain(handle.pointer)
        self.terrain, self.datum = terrain_of(terrain, grid), float(terrain.datum)
        self._note_time()

    def _note_time(self) -> None:
        self._time = self._handle.library.pileus_storm_get_time(self._handle.pointer)
        grid = self._handle.library.pileus_storm_get_grid(self._handle.pointer)
        self._motion = float(grid.frame_u), float(grid.frame_v)

    @property
    def minutes(self) -> float:
        """The time since the case's start."""
        return float(self._time.minutes)

    @property
    def end_minutes(self) -> float:
        """The time past which the storm cannot advance."""
        return float(self._time.last_minutes)

    @property
    def step(self) -> int:
        """The number of steps since the case's start."""
        return int(self._time.step)

    @property
    def dt(self) -> float:
        """The length of a step in seconds. An adaptive step is at most this long."""
        return float(self._time.step_seconds)

    @property
    def motion(self) -> tuple[float, float]:
        """The grid's velocity over the ground in m/s. The winds are relative to the grid."""
        return self._motion

    @property
    def rank(self) -> int:
        """This process's number among the storm's ranks."""
        return self._handle.ranks.rank

    @property
    def closed(self) -> bool:
        """Whether it can no longer be used."""
        return not self._handle.pointer or not self._drop.alive

    def _field(self, name: str) -> Field:
        if not isinstance(name, str) or name not in self.fields:
            raise _UnknownField(
                f"the storm has no field {name!r}; it has {', '.join(self.fields)}, and "
                "history_fields can add diagnostics"
            )
        return self.fields[name]

    @contextmanager
    def _turn(self) -> Iterator[Handle]:
        with calls.turn():
            if self.closed:
                raise InputError("the storm is closed")
            yield self._handle

    @contextmanager
    def _together(self, action: str, check: Callable[[], T]) -> Iterator[T]:
        """For a call that all ranks make: edits go in before it, and new values out after it."""
        with self._turn() as handle:
            arguments = handle.agree(action, check)
            try:
                with self._mirrors.in_step(self._state):
                    yield arguments
            finally:
                self._note_time()

    def _call(self, function: str, *arguments: object) -> None:
        if not call(getattr(self._handle.library, function), self._handle.pointer, *arguments):
            self._note_time()
            raise calls.interruption(f"the storm is at {self.minutes:g} minutes, and can go on")

    def advance(
        self, steps: int | None = None, *, minutes: float | None = None, until: float | None = None
    ) -> None:
        """Takes so many steps, or steps for so many minutes, or until a minute; or else one step.

        Ctrl-C ends it after the present step, and the storm can go on.
        """

        def goal() -> tuple[str, float]:
            if [steps, minutes, until].count(None) < 2:
                raise InputError("give advance only one of steps, minutes and until")
            if minutes is not None:
                return "pileus_storm_advance_to", self.minutes + amount("minutes", minutes)
            if until is not None:
                return "pileus_storm_advance_to", amount("until", until)
            return "pileus_storm_advance", 1 if steps is None else count("steps", steps)

        with self._together("advance()", goal) as (function, how_far):
            self._call(function, how_far)

    def __getitem__(self, name: str) -> Values:
        """The whole field, as (z, y, x). Edits reach the storm, and the array follows its steps.

        A field that can only be read is given as it is at present.
        """
        if isinstance(name, str) and name in self.fields and name not in self._state:
            values = self.read(name)
        else:
            with self._turn():
                values = self._mirrors.fetch("storm[name]", lambda: self._field(name))[0]
        values.flags.writeable = self.fields[name].writable
        return values

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        """Replaces a field. A number, or an axis of length 1, is repeated."""
        with self._turn():
            self._mirrors.assign(lambda: self._field(name), values)

    def __contains__(self, name: object) -> bool:
        return name in self.fields

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def coordinates(self, name: str = "theta") -> tuple[NDArray[np.float64], ...]:
        """The z, y and x of a field's points in metres, in shapes that broadcast to the field's."""
        dims = self._field(name).dims
        places = tuple(np.ix_(*(self._axes[dim] for dim in dims)))
        if len(dims) < 3 or not self.terrain.any():
            return places
        faces = np.empty((self.z_stag.size, *self.terrain.shape))
        with self._turn() as handle:
            room = ffi.from_buffer("double[]", faces), faces.size
            call(handle.library.pileus_storm_face_heights, handle.pointer, 0, self.y.size, *room)
        return heights_at(faces, dims), *places[1:]

    def box(self, name: str = "theta") -> Columns:
        """The slices along y and x of this rank's own columns. They move as the storm advances."""
        with self._turn() as handle:
            known = c_text(self._field(name).name)
            field = handle.library.pileus_storm_get_field(handle.pointer, known)
            own = field.own
            return slice(own.y, own.y + own.ny), slice(own.x, own.x + own.nx)

    def read(self, name: str, box: Columns | None = None) -> Values:
        """A copy of a field, or of a box of its columns. Each rank may ask for another box."""

        def room() -> tuple[Values, Box]:
            where, shape = box_of(self._field(name), box)
            return np.empty(shape, np.float32), where

        with self._together("read()", room) as (values, where):
            self._handle.read(name, values, where)
        return values

    def write(self, name: str, values: ArrayLike, box: Columns | None = None) -> None:
        """The reverse of read. The ranks' boxes must be all the same, or must not overlap."""

        def packed() -> tuple[Values, Box]:
            where, shape = box_of(self._field(name), box)
            return np.ascontiguousarray(fitted(self._field(name), values, shape)), where

        with self._together("write()", packed) as (floats, where):
            self._handle.write(name, floats, where)

    def statistics(self) -> dict[str, float]:
        """The present values of the columns of stats.csv."""
        with self._together("statistics()", lambda: None):
            return self._handle.statistics()

    def write_history(self, path: StrPath) -> None:
        """Writes the present state as a history file of one frame."""
        with self._together("write_history()", lambda: c_text(path)) as name:
            self._call("pileus_storm_write_history", name)

    def checkpoint(self) -> None:
        """Writes a checkpoint into the output folder, from which the run can be resumed."""
        with self._together("checkpoint()", lambda: None):
            self._call("pileus_storm_write_checkpoint")

    def to_xarray(self) -> xarray.Dataset:
        """The present frame of the history, in memory, as pileus.open would give it."""
        from .._open import open

        with self._together("to_xarray()", lambda: None), self._handle.scratch() as folder:
            path = os.path.join(folder, "wrfout")
            self._call("pileus_storm_write_history", c_text(path))

            def load() -> xarray.Dataset:
                with open(path) as frame:
                    frame.encoding.pop("source", None)  # the file is about to go
                    return frame.load()

            return self._handle.ranks.agree(load)

    def close(self) -> None:
        """Frees the storm and its folder. It writes no checkpoint. Your arrays stay as they are."""
        if not calls.is_forked() and not self.closed:
            with calls.turn():
                self._handle.close()
                self._mirrors.clear()

    def __enter__(self) -> Storm:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None or isinstance(error, Error) or self._handle.ranks.size == 1:
            self.close()
        else:
            self._drop()  # the other ranks may be waiting somewhere else

    def __reduce__(self) -> NoReturn:
        raise TypeError("a storm cannot be copied or pickled; write a checkpoint, and resume")

    def __repr__(self) -> str:
        size = self._handle.ranks.size
        parts = [f"{self.x.size} x {self.y.size} x {self.z.size} cells"]
        parts += [f"at {self.minutes:g} of {self.end_minutes:g} minutes"]
        parts += [f"rank {self.rank} of {size}"] * (size > 1)
        parts += [f"writing to {self.output}"] * (self.output is not None)
        return f"<pileus.Storm: {', '.join(parts + ['closed'] * self.closed)}>"
