"""Text in pictures is shown as it is, and is never read as mathtext or TeX."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

UNKNOWN = "\N{REPLACEMENT CHARACTER}"


def literal(text: Text) -> None:
    """Makes the artist show its text as it is, whenever it is drawn."""
    words = re.sub("[\ud800-\udfff]", UNKNOWN, text.get_text())  # bytes that were not UTF-8
    words = re.sub("[\0-\t\v-\x1f\x7f-\x9f]", " ", words)
    font = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
    for sign in sorted(set(words) - {"\n"}):
        if font.get_char_index(ord(sign)):
            continue
        family = _family_with(sign)
        if family is None:
            words = words.replace(sign, UNKNOWN)
        elif family not in text.get_fontfamily():
            text.set_fontfamily([*text.get_fontfamily(), family])
    text.set_text(words)
    text.set_usetex(False)
    if "$" in words:  # or else a label that the user sets later may still be mathtext
        text.set_parse_math(False)


@cache
def _family_with(sign: str) -> str | None:
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: entry.name):
        is_plain = entry.style == "normal" and entry.weight in (400, "normal")
        if is_plain and not entry.name.startswith("Last Resort") and _has(entry.fname, sign):
            return entry.name
    return None


def _has(path: str, sign: str) -> bool:
    try:
        return bool(FT2Font(path).get_char_index(ord(sign)))
    except (OSError, RuntimeError):  # matplotlib's list of fonts outlives their files
        return False


def wrapped(text: str, letters: float) -> str:
    """With its lines broken at about that many letters."""
    width = max(int(letters), 12)
    lines = text.split("\n")
    return "\n".join(textwrap.fill(line, width) if len(line) > width else line for line in lines)


def texts_of(artist: Artist) -> Iterator[Text]:
    """All text within, but the ticks' labels, which matplotlib writes anew at each drawing."""
    if isinstance(artist, Text):
        yield artist
    elif isinstance(artist, Axis):
        yield artist.label
    else:
        for child in artist.get_children():
            yield from texts_of(child)
