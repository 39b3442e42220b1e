"""Where microphysics and the solver run: pileus/context.h."""

from __future__ import annotations

from numbers import Integral
from typing import Literal

from ._errors import InputError, warn
from ._library import CData, call, ffi, load, text

Device = Literal["auto", "cpu", "gpu"]


def device_code(device: Device) -> int:
    """The pileus_device of that name."""
    if device not in ("auto", "cpu", "gpu"):
        raise InputError(f"device is {device!r}, and must be 'auto', 'cpu' or 'gpu'")
    return int(getattr(load("pileus"), f"PILEUS_DEVICE_{device.upper()}"))


class Context:
    """Owns a pileus_context. Whatever uses `pointer` must hold this object."""

    def __init__(self, device: Device, gpu: int, threads: int) -> None:
        for name, value in (("gpu", gpu), ("threads", threads)):
            if not isinstance(value, Integral) or not 0 <= value < 2**31:
                raise InputError(f"{name} is {value!r}, and must be a whole number, 0 or more")
        self.notices: list[str] = []
        notices = self.notices
        self._listener = ffi.callback(
            "void(const char *, void *)", lambda message, _: notices.append(text(message))
        )
        options = ffi.new("pileus_options *")
        options.device, options.gpu_index, options.threads = device_code(device), gpu, threads
        options.notice = self._listener
        made = ffi.new("pileus_context **")
        call(load("pileus").pileus_context_create, options, made)
        self.pointer: CData = ffi.gc(made[0], load("pileus").pileus_context_destroy)
        if gpu == 0:  # as with the command, to have no GPU at all is no news
            notices[:] = [notice for notice in notices if not notice.startswith("no GPU can be")]

    def warn(self) -> None:
        """Passes on each notice that has come, once. A callback could not raise it as an error."""
        notices, self.notices[:] = dict.fromkeys(self.notices), []
        for notice in notices:
            warn(notice)
