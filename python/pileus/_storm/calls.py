"""Calls of the storm library: one at a time in a process, with its callbacks and Ctrl-C."""

from __future__ import annotations

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from .._errors import Error, InputError, Notice, warn
from .._library import CData, ffi, text

LOG = logging.getLogger("pileus")

Progress = Callable[[str, float, float], None]  # a heading, what is done, and the total


@dataclass
class _Turn:
    progress: Progress | None
    causes: list[str] = field(default_factory=list)  # for which an error had no room
    raised: BaseException | None = None  # in a callback, which cannot pass it through C
    is_interrupted: bool = False


@dataclass
class _Process:
    pid: int | None = None  # of the one that first took a turn
    turn: _Turn | None = None
    is_ending: bool = False
    finalisers: list[Callable[[], None]] = field(default_factory=list)


_lock = threading.RLock()
_process = _Process()


def is_forked() -> bool:
    """Neither MPI nor OpenMP works in the child of a process that has used it."""
    return _process.pid not in (None, os.getpid())


def _defer(_kind: object, error: BaseException, _traceback: object) -> None:
    if _process.turn and not _process.turn.raised:
        _process.turn.raised = error


def notify(words: str) -> None:
    """If warnings are errors, this one waits for the turn's end."""
    try:
        warn(words)
    except Notice as error:
        _defer(Notice, error, None)


def _on_message(message: CData, _data: CData) -> None:
    kind = ffi.string(ffi.cast("pileus_message_kind", message.kind))
    words, turn = text(message.text), _process.turn
    if kind == "PILEUS_MESSAGE_PROGRESS":
        if turn and turn.progress:
            turn.progress(words, message.done, message.total)
    elif kind == "PILEUS_MESSAGE_INFO":
        LOG.info("%s", words)
    elif kind == "PILEUS_MESSAGE_ERROR" and turn:
        turn.causes.append(words)
    else:
        notify(words)


def _wants_to_stop(_data: CData) -> bool:
    turn = _process.turn
    return _process.is_ending or bool(turn and (turn.is_interrupted or turn.raised))


listener = ffi.callback("pileus_listener", _on_message, onerror=_defer)
should_stop = ffi.callback("bool(void *)", _wants_to_stop, error=True, onerror=_defer)


def interruption(words: str) -> BaseException:
    """What to raise when the library has stopped on request."""
    return SystemExit() if _process.is_ending else KeyboardInterrupt(words)


@contextmanager
def _deferring_ctrl_c(turn: _Turn) -> Iterator[None]:
    """Python's own handler could raise between two calls that belong together."""
    is_main = threading.current_thread() is threading.main_thread()
    defers = is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if defers:
        signal.signal(signal.SIGINT, lambda *_: setattr(turn, "is_interrupted", True))
    try:
        yield
    finally:
        if defers:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _run_finalisers() -> None:
    while _process.finalisers:
        _process.finalisers.pop(0)()


@contextmanager
def _holding(turn: _Turn) -> Iterator[None]:
    if is_forked():
        raise InputError(
            "this process was forked from one that had made a storm, and MPI cannot work in it; "
            "start workers with multiprocessing.get_context('spawn'), and make storms in them"
        )
    _process.pid = os.getpid()
    with _lock, _deferring_ctrl_c(turn):
        if _process.turn:
            raise InputError("a storm cannot be used from within a call of a storm")
        try:
            _process.turn = turn
            _run_finalisers()
            yield
        finally:
            try:
                _run_finalisers()
            finally:
                _process.turn = None


@contextmanager
def turn(progress: Progress | None = None) -> Iterator[None]:
    """Gives the library to this thread, and then raises what came up in its callbacks."""
    own = _Turn(progress)
    try:
        with _holding(own):
            yield
    except BaseException as error:
        if isinstance(error, Error) and own.causes:
            error.args = ("\n".join([*own.causes, str(error)]),)
        if own.raised is None or type(own.raised) is type(error):
            raise
        raise own.raised from error
    if own.raised:
        raise own.raised
    if own.is_interrupted:
        raise KeyboardInterrupt


def when_free(finaliser: Callable[[], None]) -> None:
    """For the garbage collector, which may come in any thread and in the midst of a call."""
    if is_forked():
        return
    _process.finalisers.append(finaliser)
    if _lock.acquire(blocking=False):
        try:
            if not _process.turn:
                with turn():
                    pass
        finally:
            _lock.release()


def stop_all() -> None:
    """Makes a daemon thread's storm stop, as the interpreter ends."""
    _process.is_ending = True
