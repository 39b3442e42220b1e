"""What `pileus plot` prints on standard error, in the program's own forms."""

from __future__ import annotations

import re
import sys
import time

from ..._errors import Notice
from .._request import Caution

BAR_WIDTH = 30


class Console:
    """Prints errors, notices and progress. `quiet` silences the last two."""

    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self._said: set[str] = set()
        self._started = self._shown = time.monotonic()
        self._has_bar = False

    def say(self, kind: str, message: object) -> None:
        """Prints one line, unless it has been printed."""
        line = re.sub("[\0-\x1f\x7f]+", " ", f"pileus: {kind}: {message}")
        if line not in self._said:
            self._said.add(line)
            self.erase_bar()
            sys.stderr.write(line + "\n")

    def warning(self, message: Warning | str, *_: object, **__: object) -> None:
        """Stands in for warnings.showwarning. Other packages' warnings are not for our users."""
        if isinstance(message, Caution):
            self.say("warning", message)
        elif isinstance(message, Notice) and not self.quiet:
            self.say("notice", message)

    def progress(self, done: int, total: int) -> None:
        """A bar with the time left on a terminal, and a line now and then in a log."""
        now, terminal = time.monotonic(), sys.stderr.isatty()
        if not 0 < done < total:
            self.erase_bar()
            self._started = now
        elif not self.quiet and now - self._shown >= (0.2 if terminal else 5):
            left = (now - self._started) * (total - done) / done
            line = f"frames {done} of {total}, {left:.0f} s left"
            bar = ("#" * (BAR_WIDTH * done // total)).ljust(BAR_WIDTH)
            print(f"\r[{bar}] {line}\033[K" if terminal else line + "\n", end="", file=sys.stderr)
            self._shown, self._has_bar = now, terminal

    def erase_bar(self) -> None:
        """Leaves the terminal's line empty."""
        if self._has_bar:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        self._has_bar = False
