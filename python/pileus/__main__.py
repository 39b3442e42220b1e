"""The `pileus` command: this process becomes the program that the package holds."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    """Runs the program with this process's arguments, and has it draw with this interpreter."""
    program = str(Path(__file__).parent / "_native" / "pileus")
    if not os.environ.get("PILEUS_PYTHON"):
        os.environ["PILEUS_PYTHON"] = sys.executable
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execv(program, [program, *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"pileus: cannot start {program}: {error.strerror}")


if __name__ == "__main__":
    main()
