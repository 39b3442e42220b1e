"""What a pattern such as `study/*` takes in besides the runs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

_STUDY_FILES = ("members.csv", "pileus-study.txt", "study-case", ".pileus-")
_NOT_INPUTS = (".log", ".png", ".svg", ".pdf", ".gif", ".mp4")


def without_study_files(paths: Sequence[Path]) -> list[Path]:
    """Leaves out a study's logs, pictures and own files, unless there is nothing else."""
    return [path for path in paths if not _is_study_file(path)] or list(paths)


def _is_study_file(path: Path) -> bool:
    has_such_name = path.suffix in _NOT_INPUTS or path.name.startswith(_STUDY_FILES)
    return has_such_name and (path.parent / "pileus-study.txt").is_file()
