"""`pileus plot`, from the words that the program hands over to the file and the exit status."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
import warnings
from dataclasses import replace
from importlib import import_module

from ..._errors import Error, InputError, Notice, WriteError
from .._request import MOVIES, Request
from .console import Console
from .options import make_request

# The module whose draw(request, figure) makes each kind that is not a picture of history
_DRAWERS = {
    "series": "_charts.series",
    "bench": "_charts.bench",
    "sounding": "_sounding",
    "parcels": "_parcels",
}
_ENDINGS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGXCPU", "SIGUSR1", "SIGUSR2"]


class _Ended(BaseException):
    """A signal, raised so that an unfinished file is removed."""


def main(words: list[str]) -> int:
    """The words are NAME=VALUE for each option, and then "--" and the inputs."""
    end = words.index("--")
    options = dict(word.split("=", 1) for word in words[:end])
    console = Console(quiet=bool(options.pop("quiet", "")))
    _prepare_process(console)
    try:
        _catch_signals()
        _write(replace(make_request(options, words[end + 1 :]), progress=console.progress))
        console.erase_bar()
        if not console.quiet:
            _announce(options["output"])
    except _Ended as ended:
        console.erase_bar()
        signal.raise_signal(ended.args[0])
    except Exception as error:
        status, message = _explain(error)
        console.say("error", message)
        return status
    gc.freeze()  # which spares the exit a last search for garbage
    return 0


def _prepare_process(console: Console) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")  # they fail on many clusters' disks
    gc.set_threshold(200_000)  # the usual 700 spends a tenth of a chart's time among imports
    logging.disable()
    warnings.simplefilter("ignore")
    warnings.simplefilter("always", Notice)
    warnings.showwarning = console.warning


def _catch_signals() -> None:
    def end(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        raise _Ended(number)

    for name in _ENDINGS:
        if signal.getsignal(signal.Signals[name]) == signal.SIG_DFL:
            signal.signal(signal.Signals[name], end)


def _import_matplotlib() -> None:
    """With its defaults: it would read a matplotlibrc of the user's or of the working folder."""
    os.environ.update(MATPLOTLIBRC=os.devnull, MPLBACKEND="agg")
    here = os.open(os.curdir, os.O_PATH)
    os.chdir(os.path.dirname(__file__))
    try:
        import matplotlib
    finally:
        os.chdir(here)
        os.close(here)
    if matplotlib.__version_info__ < (3, 6):
        raise InputError(
            f"pileus plot needs matplotlib 3.6 or later, and {sys.executable} has "
            f"{matplotlib.__version__}; run `pip install --upgrade matplotlib`"
        )


def _write(request: Request) -> None:
    _import_matplotlib()
    from .._saving import save
    from .._style import DPI, bare_figure

    drawer = import_module(".." + _DRAWERS.get(request.kind, "_storm_pictures"), __package__)
    if request.output.suffix.lower() in MOVIES:
        drawer.write_animation(request)
    else:
        figure = bare_figure(dpi=request.dpi or DPI)
        drawer.draw(request, figure)
        save(figure, request.output)


def _announce(output: str) -> None:
    try:
        os.write(1, os.fsencode(f"Wrote {output}\n"))
    except OSError as error:
        raise WriteError("cannot write to standard output") from error


def _explain(error: Exception) -> tuple[int, str]:
    """The exit status, which is 2 for bad usage or input, and the message."""
    if isinstance(error, Error):
        return 2 if isinstance(error, (InputError, MemoryError)) else 1, str(error)
    if isinstance(error, MemoryError):
        return 2, "there is too little memory for this picture"
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        package = error.name
        return 2, f"this picture needs {package}; run `{sys.executable} -m pip install {package}`"
    if isinstance(error, ImportError):
        return 2, str(error)
    if isinstance(error, OSError) and error.filename:
        return 2, f"cannot read {os.fsdecode(error.filename)}: {error.strerror}"
    return 1, f"cannot draw the picture: {type(error).__name__}: {error}"
