"""The exceptions, one for each failing status of pileus/status.h, and the warnings."""

import inspect
import warnings

_OWN_FRAMES = ("pileus.", "contextlib", "functools")


class Error(Exception):
    """Any failure in Pileus. Its message names the cause."""


class InputError(Error, ValueError):
    """A bad argument or file. Nothing was changed."""


class HostMemoryError(Error, MemoryError):
    """There is too little host memory."""


class DeviceError(Error, RuntimeError):
    """A GPU was required, and it failed or has too little memory."""


class NoDeviceError(DeviceError):
    """A GPU was required, and none can be used."""


class WriteError(Error, OSError):
    """A file could not be written."""


class ResultError(Error, RuntimeError):
    """A result failed its own check."""


class SingularError(ResultError):
    """A matrix has no inverse."""


class Notice(UserWarning):
    """Something that the user may not expect, such as a fall back to the CPU."""


def warn(message: str, kind: type[Notice] = Notice) -> None:
    """Warns at the user's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(_OWN_FRAMES):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, kind, stacklevel=level)
