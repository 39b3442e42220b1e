"""Pictures' files, which appear only when they are whole."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from .._errors import Error, InputError, WriteError

MARGIN = 0.08  # inches
MOST_PIXELS = 32767  # on a side

# With no date and no random names, the same picture has the same bytes.
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a temporary file with the same suffix, which becomes `path` if all goes well."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".pileus-partial-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
            yield Path(path)
            return
        temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # the target is new, or its file system has no modes
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except Error:
        raise
    except OSError as error:
        raise WriteError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Writes the figure at its own resolution, cut to fit what is drawn."""
    form = os.fspath(path).rpartition(".")[2].lower()
    if max(figure.bbox.size) > MOST_PIXELS:
        raise InputError(
            f"{os.fspath(path)} would be over {MOST_PIXELS} pixels a side; lower --dpi"
        )
    # Unless a layout is still to be found, the ink can be measured without a first drawing.
    ink = "tight" if figure.get_layout_engine() else figure.get_tightbbox().padded(MARGIN)
    with whole_file(path) as temporary, temporary.open("wb") as file:
        with matplotlib.rc_context({"svg.hashsalt": "pileus"}):
            figure.savefig(
                file,
                format=form,
                dpi="figure",
                bbox_inches=ink,
                pad_inches=MARGIN,
                metadata=_METADATA.get(form),
            )
