"""A whole run or study, as `pileus run` makes it."""

from __future__ import annotations

import os
import shlex
import sys
import warnings
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from numpy.typing import ArrayLike

from .._context import Device
from .._errors import InputError
from .._library import CData, call
from . import calls, mpi
from .handle import Handle
from .namelist import variation
from .options import Options, StrPath, c_list

if TYPE_CHECKING:
    from tqdm import tqdm


@dataclass(frozen=True)
class Run:
    """A finished run or study, which can stand wherever the path of its folder can.

    `statistics` has the columns of stats.csv at the end. A study has none, and no `minutes`.
    """

    folder: Path
    minutes: float | None = None
    statistics: Mapping[str, float] = field(default_factory=dict, repr=False, compare=False)

    def __fspath__(self) -> str:
        return os.fspath(self.folder)

    def __str__(self) -> str:
        return os.fspath(self.folder)

    def __truediv__(self, name: StrPath) -> Path:
        return self.folder / name


def _is_watched() -> bool:
    """Whether standard error goes to a terminal or a notebook, and not to a log."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return hasattr(shell, "kernel") or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    """It appears at the first word of progress, and only rank 0 hears those."""

    _FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"

    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None

    def show(self, heading: str, done: float, total: float) -> None:
        heading = heading.rpartition(",")[0]  # what follows names the unit
        if self._bar is None:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # with no ipywidgets, a notebook gets a bar of text
                from tqdm.auto import tqdm
            self._bar = tqdm(desc=heading, initial=done, total=total, bar_format=self._FORMAT)
        self._bar.total = total
        self._bar.set_description_str(heading, refresh=False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _stopped(what: str, folder: Path) -> BaseException:
    return calls.interruption(
        f"{what}; go on with pileus.run(output={str(folder)!r}, resume=True), or with "
        f"pileus run --resume -o {shlex.quote(str(folder))}"
    )


def _run_alone(options: Options, comm: mpi.Comm | None, folder: Path) -> Run:
    with closing(Handle(options, comm)) as handle:
        library, storm = handle.library, handle.pointer
        end = library.pileus_storm_get_time(storm).last_minutes
        is_finished = call(library.pileus_storm_advance_to, storm, end)
        minutes = float(library.pileus_storm_get_time(storm).minutes)
        if not is_finished:
            raise _stopped(f"the run has stopped at {minutes:g} of {end:g} minutes", folder)
        return Run(folder, minutes, handle.statistics())


def _run_study(options: Options, vary: object, ranks: mpi.Ranks, folder: Path) -> Run:
    keep: list[CData] = []

    def arguments() -> tuple[CData, CData]:
        if not isinstance(vary, Mapping):
            raise InputError(f"vary is {vary!r}, and must map each key to a list of values")
        return options.to_c(keep), c_list((variation(*item) for item in vary.items()), keep)

    Handle.free_dropped(ranks)
    if not call(mpi.library().pileus_study_run_f, ranks.handle, *ranks.agree(arguments)):
        raise _stopped("the study has stopped", folder)
    return Run(folder)


def _folder(options: Options) -> Path:
    folder = options.folder()
    if folder is None:
        raise InputError("a run needs a folder, as in output='storm'; pileus.Storm needs none")
    return folder


def run(
    case: StrPath | None = None,
    output: StrPath | None = None,
    *,
    minutes: float | None = None,
    terrain: ArrayLike | None = None,
    vary: Mapping[str, object] | None = None,
    progress: bool | None = None,
    comm: mpi.Comm | None = None,
    device: Device = "auto",
    threads: int = 0,
    balance: bool = True,
    resume: bool = False,
    overwrite: bool = False,
    from_: StrPath | None = None,
    at: float | None = None,
    **keys: object,
) -> Run:
    """Runs a case to its end, into the folder `output`. The arguments are those of Storm.

    `vary` maps keys to lists of values, and makes a study of every combination. A terminal or a
    notebook gets a bar, unless `progress` says otherwise. Ctrl-C writes a checkpoint and raises
    KeyboardInterrupt, and `resume=True` then goes on.
    """
    options = Options(
        case, output, minutes, resume, overwrite, from_, at, device, threads, balance, terrain, keys
    )
    shows = _is_watched() if progress is None else progress
    with closing(_Bar()) as bar, calls.turn(bar.show if shows else None):
        with closing(mpi.Ranks(comm)) as ranks:
            folder = ranks.agree(lambda: _folder(options))
            if any(ranks.gather(vary is not None or os.path.exists(folder / "pileus-study.txt"))):
                return _run_study(options, {} if vary is None else vary, ranks, folder)
        return _run_alone(options, comm, folder)
