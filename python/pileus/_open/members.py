"""A study's members, from its record and results. members.csv is the user's to edit."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Union
from urllib.parse import unquote

from .._errors import InputError
from .files import reading

Value = Union[bool, int, float, str]

_RECORD = "pileus-study.txt"
_HEADINGS = ("pileus-study 1", "pileus-study 2")
_WHOLE = re.compile(r"[-+]?\d{1,18}")
_REAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([ed][-+]?\d+)?", re.IGNORECASE)
_LOGICAL = re.compile(r"\.?(t|f|true|false)\.?", re.IGNORECASE)
_QUOTED = re.compile(r"""(['"])((?:\1\1|(?!\1).)*)\1""", re.DOTALL)


@dataclass(frozen=True)
class Member:
    folder: Path  # which may not exist
    values: dict[str, Value]
    status: str


def is_study(folder: Path) -> bool:
    return (folder / _RECORD).is_file()


def _unquoted(text: str) -> str:
    match = _QUOTED.fullmatch(text)
    return match[2].replace(2 * match[1], match[1]) if match else text


def _typed(texts: Sequence[str]) -> list[Value]:
    """A key's values as numbers or logicals, if all are and that keeps them apart."""
    values: list[Value] = list(texts)
    if all(map(_WHOLE.fullmatch, texts)):
        values = [int(text) for text in texts]
    elif all(map(_REAL.fullmatch, texts)):
        values = [float(text.lower().replace("d", "e")) for text in texts]
    elif all(map(_LOGICAL.fullmatch, texts)):
        values = ["t" in text.lower() for text in texts]
    return values if len(set(values)) == len(texts) else list(texts)


def _status(result: Path, folder: Path, ending: str) -> str:
    """As in members.csv, but "unknown" for a member that was copied without its result."""
    with reading(result):
        facts = json.loads(result.read_bytes()) if result.exists() else {}
    status = str(facts.get("status", "unknown"))
    if status not in ("failed", "running") and not folder.is_dir():
        return "waiting"
    return "stopped" if status == "finished" and str(facts.get("ending")) != ending else status


def members(study: Path) -> list[Member]:
    """In the order of their numbers."""
    path = study / _RECORD
    with reading(path):
        lines = path.read_text("utf-8", "surrogateescape").split("\n")
        names = {entry.name.removesuffix(".log") for entry in study.iterdir()}
    varied: dict[str, list[str]] = {}
    facts = {}
    for name, _, text in (line.partition(" = ") for line in lines):
        facts[name] = text
        if name == "value":
            key, _, value = unquote(text).partition("=")
            varied.setdefault(key, []).append(_unquoted(value))
    choices = list(product(*map(_typed, varied.values())))
    if lines[0] not in _HEADINGS or facts.get("members") != str(len(choices)) or not varied:
        raise InputError(f"{path} is damaged, or is of a newer Pileus")
    # The shortest name of each number, since a user's copy of a member adds to its name.
    named = {name.partition("_")[0]: name for name in sorted(names, key=len)[::-1] if "=" in name}
    found = []
    for number, values in enumerate(choices, 1):
        digits = str(number).zfill(len(facts["members"]))
        folder = study / named.get(digits, digits)
        status = _status(study / f".pileus-results/{number}.json", folder, facts.get("ending", ""))
        found.append(Member(folder, dict(zip(varied, values)), status))
    return found
