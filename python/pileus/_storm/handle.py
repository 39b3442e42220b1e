"""A pileus_storm: its lifetime, and the meeting of its ranks before each collective call."""

from __future__ import annotations

import shutil
import tempfile
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from .._errors import Error, InputError
from .._library import CData, call, ffi, text
from . import calls, mpi
from .options import Options, c_text

T = TypeVar("T")
Values = NDArray[np.float32]
Box = tuple[int, int, int, int]  # x, y, nx, ny


@dataclass(frozen=True)
class Request:
    """Why a rank has come to a meeting."""

    action: str
    problem: str = ""  # with its arguments
    may_be_alone: bool = False  # the other ranks may be there for something else
    field: str = ""  # that it wants to read


_CLOSE = Request("close()")


class Handle:
    """Its methods need a turn, and are collective unless they only ask for sizes or names."""

    # Ranks may drop a storm at different moments, so it is freed once all are known to have.
    _dropped: dict[str, Handle] = {}

    def __init__(self, options: Options, comm: mpi.Comm | None) -> None:
        self.ranks = ranks = mpi.Ranks(comm)
        self.library = mpi.library()
        keep: list[CData] = []
        made = ffi.new("pileus_storm **")
        with ExitStack() as on_failure:
            on_failure.callback(ranks.close)
            self._name = ranks.gather(uuid.uuid4().hex)[0]
            self.free_dropped(ranks)
            given = ranks.agree(lambda: options.to_c(keep))
            if not call(self.library.pileus_storm_create_f, ranks.handle, given, made):
                raise calls.interruption("the replay has stopped before `at`; start it again")
            on_failure.pop_all()
        self.pointer: CData = made[0]  # NULL once it is closed
        self.output = options.folder()
        mpi.closers.append(self.close)

    @classmethod
    def free_dropped(cls, ranks: mpi.Ranks) -> None:
        """Frees the storms that all their ranks have dropped, if those are among these."""
        drops = Counter(name for names in ranks.gather(list(cls._dropped)) for name in names)
        for name in sorted(drops):
            if name in cls._dropped and drops[name] == cls._dropped[name].ranks.size:
                cls._dropped[name].destroy()

    def names(self, function: CData) -> tuple[str, ...]:
        """One of the library's lists."""
        found: list[str] = []
        while name := function(self.pointer, len(found)):
            found.append(text(name))
        return tuple(found)

    def _copy(self, function: CData, name: str, values: Values | None, box: Box | None) -> None:
        """pileus_storm_read or _write. No box is the whole field, and no values are no part."""
        if values is None:
            values, box = np.empty(0, np.float32), (0, 0, 0, 0)
        where = ffi.NULL if box is None else ffi.new("pileus_box *", box)
        floats = ffi.from_buffer("float[]", values)
        call(function, self.pointer, c_text(name), where, floats, len(floats))

    def read(self, name: str, values: Values | None, box: Box | None = None) -> None:
        self._copy(self.library.pileus_storm_read, name, values, box)

    def write(self, name: str, values: Values | None, box: Box | None = None) -> None:
        self._copy(self.library.pileus_storm_write, name, values, box)

    def statistics(self) -> dict[str, float]:
        value, found = ffi.new("double *"), {}
        for name in self.names(self.library.pileus_storm_statistic_name):
            call(self.library.pileus_storm_statistic, self.pointer, c_text(name), value)
            found[name] = float(value[0])
        return found

    @contextmanager
    def scratch(self) -> Iterator[str]:
        """A folder that all ranks can see, which a node's own temporary folder is not."""
        ranks = self.ranks
        parent = None if ranks.size == 1 else self.output or "."
        made = ranks.agree(lambda: "" if ranks.rank else tempfile.mkdtemp("", ".pileus.", parent))
        try:
            yield ranks.gather(made)[0]
        finally:
            if made:
                shutil.rmtree(made)

    def _serve(self, requests: list[Request], values: Values | None) -> None:
        for name in sorted({request.field for request in requests} - {""}):
            if name == requests[self.ranks.rank].field:
                self.read(name, values)
            else:
                with suppress(Error):  # it is the reader's
                    self.read(name, None)

    def meet(self, own: Request, values: Values | None = None) -> list[Request]:
        """Waits for all ranks, and meanwhile gives any of them the fields that it reads alone."""
        while True:
            requests = self.ranks.gather(own)
            self._serve(requests, values)
            other = next((r for r in requests if r.action != own.action), None)
            if other is None and not own.problem:
                mpi.raise_first([request.problem for request in requests])
            if other is None or own.may_be_alone:
                return requests
            if own != _CLOSE and not any(request.may_be_alone for request in requests):
                raise InputError(
                    f"rank {self.ranks.rank} has come to {own.action} and rank "
                    f"{requests.index(other)} to {other.action}; all ranks must call each together"
                )

    def agree(self, action: str, check: Callable[[], T]) -> T:
        """Meets for an action of all ranks, and raises on all if the check fails on any."""
        with mpi.telling(lambda problem: self.meet(Request(action, problem))):
            result = check()
        self.meet(Request(action))
        return result

    def close(self) -> None:
        if self.pointer:
            with suppress(InputError):  # the user may have ended MPI
                self.meet(_CLOSE)
            self.destroy()

    def drop(self) -> None:
        """Gives the storm up, with no wait for the other ranks."""
        if self.ranks.size == 1:
            self.close()
        elif self.pointer:
            self._dropped[self._name] = self

    def destroy(self) -> None:
        pointer, self.pointer = self.pointer, ffi.NULL
        self._dropped.pop(self._name, None)
        mpi.closers.remove(self.close)
        self.library.pileus_storm_destroy(pointer)
        self.ranks.close()
