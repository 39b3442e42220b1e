"""The exceptions, one for each failing status of pileus/status.h."""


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
