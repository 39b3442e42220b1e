"""The start and the end of MPI, and agreement between the ranks of a storm."""

from __future__ import annotations

import atexit
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from itertools import accumulate
from typing import Protocol, TypeVar

import cffi

from .._errors import InputError
from .._library import CData, call, ffi, load
from . import calls

T = TypeVar("T")

_c = cffi.FFI()
_c.cdef("extern char **environ; int sigaction(int, const void *, void *);")
_libc: CData = _c.dlopen(None)
_ROOM_FOR_SIGACTION = 512

# What must be closed before MPI ends, in an order that is the same on all ranks.
closers: list[Callable[[], None]] = []


class Comm(Protocol):
    """A communicator of mpi4py."""

    def py2f(self) -> int:
        ...


def _environment() -> dict[bytes, bytes]:
    """The process's own, of which os.environ is only an early copy."""
    entries: list[bytes] = []
    while _libc.environ and (entry := _libc.environ[len(entries)]):
        entries.append(ffi.string(entry))
    return {name: value for name, _, value in (entry.partition(b"=") for entry in entries)}


@contextmanager
def _keeping_process() -> Iterator[None]:
    """MPI takes signals, and leaves variables that would break an mpirun started from here."""
    actions = {n: _c.new("char[]", _ROOM_FOR_SIGACTION) for n in signal.valid_signals()}
    for number, action in actions.items():
        _libc.sigaction(number, _c.NULL, action)
    before = _environment()
    yield
    for name, value in _environment().items():
        if name not in before and name != b"HDF5_USE_FILE_LOCKING":  # which is read again later
            os.unsetenv(name)
        elif before.get(name, value) != value:
            os.putenv(name, before[name])
    for number, action in actions.items():
        _libc.sigaction(number, action, _c.NULL)


@contextmanager
def _scratch_of_worker() -> Iterator[None]:
    """A pool ends its workers with no chance to remove MPI's folder, which only MPI-IO uses."""
    if multiprocessing.parent_process() is None:
        yield
        return
    with tempfile.TemporaryDirectory() as folder:
        os.putenv("TMPDIR", folder)
        yield


@cache
def library() -> CData:
    """The storm library, with MPI running. Call it in a turn."""
    with _keeping_process(), _scratch_of_worker():
        storms = load("pileus_storm")
        storms.pileus_mpi_start()
    atexit.register(_finish)
    return storms


def _finish() -> None:
    """A rank that dies of an exception ends the job, since the others might wait for ever."""
    if calls.is_forked():
        return
    if Ranks.has_had_company and hasattr(sys, "last_value") and not hasattr(sys, "ps1"):
        if "mpi4py.MPI" in sys.modules:
            import_module("mpi4py.run").set_abort_status(1)
        return
    calls.stop_all()
    with calls.turn():
        for close in list(closers):
            close()
        library().pileus_mpi_finish()


def _fortran_handle(comm: Comm) -> CData:
    if not hasattr(comm, "Get_rank") or isinstance(comm, type):
        raise InputError(f"comm is {comm!r}, and must be a communicator of mpi4py")
    return ffi.new("MPI_Fint *", comm.py2f())


class Ranks:
    """A private duplicate of a communicator. All methods are collective, and need a turn."""

    has_had_company = False

    def __init__(self, comm: Comm | None) -> None:
        original = ffi.NULL if comm is None else _fortran_handle(comm)
        self._ranks = ffi.new("pileus_ranks *")
        call(library().pileus_ranks_open, original, self._ranks)
        self.handle: int = self._ranks.handle
        self.rank: int = self._ranks.rank
        self.size: int = self._ranks.size
        Ranks.has_had_company |= self.size > 1

    def _gather_bytes(self, own: bytes, sizes: list[int]) -> list[memoryview]:
        *starts, total = accumulate(sizes, initial=0)
        if total >= 2**31:
            raise InputError(
                "the ranks' different edits are too large to merge; give each rank's own box to "
                "write()"
            )
        whole = bytearray(total)
        call(library().pileus_ranks_gather, self._ranks, own, sizes, starts, ffi.from_buffer(whole))
        return [memoryview(whole)[at : at + size] for at, size in zip(starts, sizes)]

    def gather(self, own: T) -> list[T]:
        """Every rank's value."""
        if self.size == 1:
            return [own]
        packed = pickle.dumps(own)
        sizes = self._gather_bytes(len(packed).to_bytes(8, "little"), [8] * self.size)
        parts = self._gather_bytes(packed, [int.from_bytes(size, "little") for size in sizes])
        return [pickle.loads(part) for part in parts]

    def agree(self, work: Callable[[], T]) -> T:
        """The result of this rank's work, or an exception on all ranks if any has one."""
        with telling(self.gather):
            result = work()
        raise_first(self.gather(""))
        return result

    def close(self) -> None:
        library().pileus_ranks_close(self._ranks)


@contextmanager
def telling(tell: Callable[[str], object]) -> Iterator[None]:
    """Tells the other ranks of an exception in the block, by a text that is never empty."""
    try:
        yield
    except Exception as error:
        tell(str(error) or repr(error))
        raise


def raise_first(problems: Sequence[str]) -> None:
    """Raises the first of the ranks' problems that is not empty."""
    for rank, problem in enumerate(problems):
        if problem:
            raise InputError(f"on rank {rank}: {problem}")
