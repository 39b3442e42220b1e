"""Python's values as the text of --set and --vary, which the library then judges."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._errors import InputError

_NEEDS_NO_QUOTES = re.compile(r"[\w./+-]+", re.ASCII)


def _items(value: Any) -> list[object] | None:
    """The items of a list, an array, a series or a generator, and None for a single value."""
    is_single = isinstance(value, (str, bytes, Mapping, Set)) or not np.iterable(value)
    return None if is_single else list(value)


def scalar(value: Any) -> Any:
    """The value in an array or a DataArray that has no dimensions."""
    data = value.data if hasattr(value, "variable") else value
    return data[()] if type(data) is np.ndarray and not data.ndim else data


def _single(key: str, value: Any) -> str:
    value = scalar(value)
    if isinstance(value, (bool, np.bool_)):
        return ".true." if value else ".false."
    if isinstance(value, (Real, Decimal)) and not isinstance(value, np.timedelta64):
        return str(int(value)) if isinstance(value, Integral) else repr(float(value))
    if isinstance(value, (str, bytes, os.PathLike)):
        words = os.fsdecode(value)
        return words if _NEEDS_NO_QUOTES.fullmatch(words) else "'" + words.replace("'", "''") + "'"
    raise InputError(
        f"{key} is given {value!r}, and takes numbers, truth values, texts or paths, alone or in "
        "one list"
    )


def _listed(key: str, items: Sequence[object]) -> str:
    return ",".join("" if item is None else _single(key, item) for item in items)


def _assignment(key: object, values: str) -> str:
    if not isinstance(key, str) or "=" in key:
        raise InputError(f"{key!r} is not the name of a key")
    return f"{key}={values}"


def setting(key: str, value: object) -> str:
    """KEY=VALUE. A None in a list leaves that item to its default."""
    items = _items(value)
    return _assignment(key, _single(key, value) if items is None else _listed(key, items))


def variation(key: str, values: object) -> str:
    """KEY=A,B,... where a value that is itself a list stands in parentheses."""
    choices = _items(sorted(values) if isinstance(values, Set) else values)
    if choices is None:
        raise InputError(f"vary gives {key} the one value {values!r}, and needs a list of them")
    texts = [
        _single(key, choice) if (items := _items(choice)) is None else f"({_listed(key, items)})"
        for choice in choices
    ]
    return _assignment(key, ",".join(texts))
