"""What the text of a cell means: a name, a number or a flag.

These functions see each distinct value of a column once, and never its rows.
"""

import datetime
import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "none", "--", *DASHES])
# What a spreadsheet would run as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")

_FLAGS = {
    **dict.fromkeys(
        ["1", "1.0", "1,0", "true", "t", "yes", "y", "x", "on", "\u2713", "neutral"], True
    ),
    **dict.fromkeys(["wahr", "vrai", "verdadero", "ja", "oui", "si", "s\u00ed"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "f", "no", "n", "off", *MISSING], False),
    **dict.fromkeys(["falsch", "faux", "falso", "nein", "non"], False),
}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u00ad"))
_PUNCTUATION = str.maketrans(DASHES + "\u2018\u2019\u201c\u201d", "-" * len(DASHES) + "''\"\"")
_FULL_STOP = re.compile(r"(?<=[^\W\d]{2})\.(?= |$)")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '](?=\d{3}(?!\d))")
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = {
    point: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{point}\d*)?|\{point}\d+)([eE][+-]?\d+)?"
    )
    for point, group in (".,", ",.")
}


class BadCell(ValueError):
    """A value that cannot be read. The table that holds it adds the file, row and column."""

    def __init__(self, index: int, problem: str) -> None:
        super().__init__(problem)
        self.index = index


def cell_text(value: object) -> str:
    """Write any cell as text, with single spaces.

    Examples
    --------
    >>> cell_text("  New   York "), cell_text(7.0), cell_text(None)
    ('New York', '7', '')
    """
    if isinstance(value, str):
        if not value.isascii():
            value = unicodedata.normalize("NFC", value).translate(_INVISIBLE)
        return " ".join(value.split())
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Numbers stay as they are.

    Examples
    --------
    >>> guarded("=Stars"), guarded("-3.5"), unguarded(guarded("=Stars"))
    ("'=Stars", '-3.5', '=Stars')
    """
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    """Take off the apostrophe that keeps a name in a CSV file from being a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def name_key(name: str) -> str:
    r"""Reduce a name to what does not vary with letter case or a word processor's punctuation.

    Examples
    --------
    >>> name_key("ST. MARY\u2019S") == name_key("St. Mary's")
    True
    """
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.translate(_PUNCTUATION))
    return name.casefold()


def spelling_key(name: str) -> str:
    """Like `name_key`, and without the full stops that some put after a word.

    Examples
    --------
    >>> spelling_key("Ohio St.") == spelling_key("OHIO ST"), spelling_key("1. FC Koln")
    (True, '1. fc koln')
    """
    return _FULL_STOP.sub("", name_key(name)) if "." in name else name_key(name)


def matching(pattern: str, texts: Sequence[str]) -> np.ndarray:
    """Mark the texts that `pattern` matches whole."""
    return np.array(list(map(bool, map(re.compile(pattern).fullmatch, texts))), dtype=bool)


def parse_flags(texts: Sequence[str]) -> np.ndarray:
    """Read yes and no in their usual spellings. An empty cell is no."""
    flags = [_FLAGS.get(text.casefold()) for text in texts]
    if None in flags:
        raise BadCell(flags.index(None), "is not a yes or a no")
    return np.array(flags, dtype=bool)


def parse_numbers(texts: Sequence[str], separator: str | None = None) -> np.ndarray:
    """Read numbers, with one decimal mark for the whole column.

    Examples
    --------
    >>> parse_numbers(["2,5", "1.200", "NA"]).tolist()
    [2.5, 1200.0, nan]
    >>> parse_numbers(["2.5", "1,200"]).tolist()
    [2.5, 1200.0]
    """
    filled = {
        index: _SPACED_THOUSANDS.sub("", name_key(text))
        for index, text in enumerate(texts)
        if text.casefold() not in MISSING
    }
    point = _decimal_mark(filled, separator)
    numbers = np.full(len(texts), np.nan)
    for index, text in filled.items():
        if not _NUMBER[point].fullmatch(text):
            other = _NUMBER["," if point == "." else "."].fullmatch(text)
            problem = "has another decimal mark than the rest" if other else "is not a number"
            raise BadCell(index, problem)
        numbers[index] = float(text.replace("," if point == "." else ".", "").replace(",", "."))
    return numbers


def _decimal_mark(texts: dict[int, str], separator: str | None) -> str:
    marked = {index: text for index, text in texts.items() if "," in text or "." in text}
    for text in marked.values():
        fitting = [point for point, number in _NUMBER.items() if number.fullmatch(text)]
        if len(fitting) == 1:
            return fitting[0]
    for index, text in marked.items():
        if not _EITHER_MARK.fullmatch(text):
            continue
        # Only the separator is left to tell 1,250 from 1.250.
        if separator == "," or ("." in text and separator != ";"):
            return "."
        if separator == ";" and "," in text:
            return ","
        raise BadCell(index, "could be a decimal or thousands. Write it without a thousands mark")
    return "."
