"""Tables with commas, semicolons or tabs between their cells, as spreadsheets save them."""

from __future__ import annotations

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, warn

Values = NDArray[np.float64]

SECONDS = {"time_min": 60, "time_s": 1, "time_h": 3600}  # in a unit of each column of time
GAPS = {"", "nan", "-nan", "na", "n/a", "#n/a"}
GREATEST = 1e100
_REMARK = re.compile(r"\s*(%|#(?![A-Z/0]+[!?]|N/A))")  # but not a spreadsheet's #REF!
_MAY_PART_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_lines(path: Path) -> list[str]:
    """The file's lines. Each that is whole ends with a newline."""
    try:
        with path.open("rb") as file:
            is_wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            with io.TextIOWrapper(file, "utf-16" if is_wide else "utf-8-sig", "replace") as text:
                lines = text.readlines()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if any("\0" in line for line in lines):
        raise InputError(f"{path} holds a zero byte: the file is damaged, or not plain text")
    return lines


class Table:
    """A table with a column of time. Only the columns that are asked for become numbers."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines = read_lines(path)
        self._first_row, self._separator, self._header = self._find_header()
        self._places: dict[str, int] = {}
        for place, key in enumerate(self._header):
            if key and self._places.setdefault(key.lower(), place) != place:
                raise self._refusal(self._first_row, f"there are two columns {key}")
        self._time = next(key for key in SECONDS if key in self._places)
        self.keys = [key for key in self._header if self.has(key)]

    def has(self, key: str) -> bool:
        """Whether it has that column, other than the time. Capitals do not matter."""
        return key.lower() in self._places and key.lower() != self._time

    def read(self, keys: Iterable[str]) -> tuple[Values, dict[str, Values]]:
        """The minutes, and those of the columns that hold numbers."""
        keys = [key for key in keys if self.has(key)]
        places = [self._places[key.lower()] for key in (self._time, *keys)]
        lines, rows = self._rows()
        form: dict[str, Any] = {"quotechar": '"', "comments": None, "usecols": places, "ndmin": 2}
        has_commas = self._separator == ";" and not any("." in row for row in rows)
        try:
            plain = (row.replace(",", ".") for row in rows) if has_commas else rows
            columns = list(np.loadtxt(plain, delimiter=self._separator, **form).T)
        except ValueError:  # such as a gap or a word, which needs a slower look at each cell
            columns = []
        if not columns or any((np.abs(column) >= GREATEST).any() for column in columns):
            times, *cells = np.loadtxt(rows, object, delimiter=self._separator, **form).T.tolist()
            kept = {k: own for k, own in zip(keys, cells) if not self._holds_words(k, own, lines)}
            keys = list(kept)
            columns = [self._numbers(*pair, lines) for pair in [(self._time, times), *kept.items()]]
        if np.isnan(columns[0]).any():
            raise self._refusal(lines[np.isnan(columns[0]).argmax()], f"{self._time} is missing")
        return columns[0] * SECONDS[self._time] / 60, dict(zip(keys, columns[1:]))

    def _refusal(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    def _find_header(self) -> tuple[int, str, list[str]]:
        """It is the first line that names the time; a title may stand above it."""
        for number, line in enumerate(self._lines, 1):
            if "time_" not in line.lower() or _REMARK.match(line):
                continue
            for separator in sorted(",;\t", key=line.count, reverse=True):
                cells = [_trimmed(cell) for cell in self._split(number, line, separator)]
                if any(cell.lower() in SECONDS for cell in cells):
                    return number, separator, cells[: _filled(cells)]
        raise InputError(
            f"{self.path} has no header with a column time_min, time_s or time_h; it must be a "
            "table like a run's stats.csv"
        )

    def _split(self, number: int, line: str, separator: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise self._refusal(number, str(error)) from error

    def _rows(self) -> tuple[list[int], list[str]]:
        """The rows' line numbers, and their text with as many cells as the header has."""
        separator, count = self._separator, len(self._header)
        rows = {}
        lines = enumerate(self._lines[self._first_row :], self._first_row + 1)
        for number, line in lines:
            is_usual = line[0].isdigit() and '"' not in line and line[-1] == "\n"
            if is_usual and line.count(separator) == count - 1:
                rows[number] = line
            elif line.strip() and not _REMARK.match(line):
                while '"' in line and self._split(number, line + "\n", separator)[-1][-1:] == "\n":
                    more = next(lines, None)  # a quoted cell may span lines
                    if more is None:
                        raise self._refusal(number, "a quote is opened, and never closed")
                    line = line.rstrip("\n") + " " + more[1]
                cells = self._split(number, line, separator)
                if self._is_whole(number, line, _filled(cells)):
                    cells = [cell.replace('"', '""') for cell in cells] + [""] * count
                    rows[number] = separator.join(f'"{cell}"' for cell in cells[:count])
        if not rows:
            raise InputError(f"{self.path} has a header and no rows")
        return list(rows), list(rows.values())

    def _is_whole(self, number: int, line: str, cells: int) -> bool:
        count = len(self._header)
        if cells > count:
            raise self._refusal(
                number,
                f"there are {cells} cells under a header of {count}; write decimals with a point",
            )
        if not line.endswith("\n") and 0 < cells < count:
            warn(f"{self.path} ends in the middle of line {number}, which is left out")
            return False
        return cells > 0

    def _holds_words(self, key: str, cells: Sequence[str], lines: Sequence[int]) -> bool:
        for cell, line in zip(cells, lines):
            word = _trimmed(cell).lower()
            if word in GAPS:
                continue
            if not word[0].isalpha() or word in ("inf", "infinity"):
                break
            warn(f"{self.path}, line {line}: {key} holds words, so it is left out")
            return True
        return False

    def _numbers(self, key: str, cells: Sequence[str], lines: Sequence[int]) -> Values:
        text = "".join(cells)
        if "," in text:
            self._check_commas(key, cells, lines)
        written = [cell.replace(",", ".") for cell in cells] if "," in text else cells
        try:
            values = np.fromiter(map(float, written), np.float64, len(cells))
        except ValueError:
            values = np.fromiter(map(_number, written), np.float64, len(cells))
        if "_" in text:  # which Python allows between digits
            values[["_" in cell for cell in cells]] = math.inf
        for row in np.flatnonzero(np.abs(values) >= GREATEST)[:1]:
            word = _trimmed(cells[row])[:40]
            remedy = "; put nothing between thousands" if "," in word else ""
            raise self._refusal(
                lines[row],
                f"{key} is '{word}', which is not a finite number"
                + (remedy if word.isascii() else " in plain ASCII"),
            )
        return values

    def _check_commas(self, key: str, cells: Sequence[str], lines: Sequence[int]) -> None:
        """A comma marks decimals if no number has a point, and it cannot part thousands."""
        rows = [row for row, cell in enumerate(cells) if "," in cell]
        is_in_doubt = self._separator != ";" and all(
            _MAY_PART_THOUSANDS.fullmatch(_trimmed(cells[row])) for row in rows
        )
        if is_in_doubt or any("." in cell for cell in cells):
            raise self._refusal(
                lines[rows[0]],
                f"{key} is '{_trimmed(cells[rows[0]])[:40]}', whose comma may part decimals or "
                "thousands; write it with no comma, and a point for decimals",
            )


def _trimmed(cell: str) -> str:
    return cell.strip(' \t"\N{NO-BREAK SPACE}')


def _filled(cells: Sequence[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    count = len(cells)
    while count and not _trimmed(cells[count - 1]):
        count -= 1
    return count


def _number(cell: str) -> float:
    """NaN for a gap, and infinity for what is no number. Fortran's exponents are read too."""
    try:
        return float(cell or "nan")
    except ValueError:
        word = _trimmed(cell).lower()
    try:
        return math.nan if word in GAPS else float(word.replace("d", "e"))
    except ValueError:
        return math.inf
