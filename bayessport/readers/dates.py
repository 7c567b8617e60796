"""Dates in their usual spellings, with one order of day and month for a whole column."""

import datetime
import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from dateutil import parser

from bayessport.readers.cells import MISSING, BadCell

DATE_TYPE = "datetime64[us]"
_UNKNOWN = MISSING | {"tbd", "tba", "tbc", "?"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
# A weekday, a week or a game of a doubleheader.
_BRACKETED = re.compile(r"\((W?\d\d?|[A-Za-z]{1,3})\)")
_SPREADSHEET_DAY_ZERO = datetime.datetime(1899, 12, 30)
_UNIX_DAY_ZERO = datetime.datetime(1970, 1, 1)
# Two leap years: a part of a date that differs under the two was not in the text.
_DEFAULTS = (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 1))


class NoYear(BadCell):
    """A date, such as ``September 9``, that gives no year."""


class UnsettledOrder(BadCell):
    """Dates, such as ``01/02/2024``, that all read as well with either day or month first."""


def parse_dates(
    texts: Sequence[str], day_first: bool | None = None, usually_day_first: bool | None = None
) -> np.ndarray:
    """Read dates as local times. `usually_day_first` decides only when nothing else does.

    Examples
    --------
    >>> parse_dates(["01/02/24", "13/02/24", "Feb 3 2024", ""]).astype("M8[D]").astype(str).tolist()
    ['2024-02-01', '2024-02-13', '2024-02-03', 'NaT']
    """
    dates = np.full(len(texts), np.datetime64("NaT", "us"))
    iso = np.array([bool(_ISO.fullmatch(text)) for text in texts], dtype=bool)
    plain = pd.Index(texts, dtype="str")[iso]
    dates[iso] = pd.to_datetime(plain, format="ISO8601", errors="coerce").as_unit("us")
    rest = {
        index: texts[index]
        for index in np.flatnonzero(np.isnat(dates)).tolist()
        if texts[index].casefold() not in _UNKNOWN
    }
    if day_first is None:
        day_first = _settle_order(rest, usually_day_first)
    for index, text in rest.items():
        try:
            date = _parse_date(text, day_first)
        except (ValueError, OverflowError):
            order = "day" if day_first else "month"
            how = f" with the {order} first" if _DAY_AND_MONTH.search(text) else ""
            raise BadCell(index, f"is not a date{how}") from None
        if date is None:
            raise NoYear(index, "has no year")
        dates[index] = date
    return dates


def _settle_order(texts: dict[int, str], usually_day_first: bool | None) -> bool:
    found = {index: m for index, text in texts.items() if (m := _DAY_AND_MONTH.search(text))}
    day_first = sum(int(m[1]) > 12 >= int(m[3]) for m in found.values())
    month_first = sum(int(m[3]) > 12 >= int(m[1]) for m in found.values())
    if day_first or month_first:
        return day_first >= month_first
    if usually_day_first is not None:
        return usually_day_first
    for index, match in found.items():
        # Nobody writes the month first with dots.
        if int(match[1]) != int(match[3]) and int(match[1]) <= 12 and match[2] != ".":
            raise UnsettledOrder(
                index,
                "could have the day or the month first. Say which with day_first=True or False "
                "(--day-first or --month-first)",
            )
    return True


def _parse_date(text: str, day_first: bool) -> datetime.datetime | None:
    if re.fullmatch(r"\d\d?[/.-]\d\d?\.?", text):
        return None
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return _from_number(text)
    if match := _DAY_AND_MONTH.search(text):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        year = int(match[4]) if len(match[4]) == 4 else _full_year(int(match[4]))
        date = datetime.date(year, int(month), int(day))
        text = f"{text[: match.start()]}{date}{text[match.end() :]}"
    elif _ISO.match(text):
        datetime.date.fromisoformat(text[:10])  # dateutil would swap a 13th month for the day.
    text = _BRACKETED.sub("", text)
    with warnings.catch_warnings(action="ignore"):
        one, other = (parser.parse(text, default=each, ignoretz=True) for each in _DEFAULTS)
    if one.month != other.month:
        raise ValueError(text)
    if one.year != other.year:
        return None
    return one if str(one.year) in text else one.replace(year=_full_year(one.year % 100))


def _full_year(two_digits: int) -> int:
    """Place a year in the century that ends five years from now."""
    latest = datetime.date.today().year + 5
    return latest - (latest - two_digits) % 100


def _from_number(text: str) -> datetime.datetime:
    """Read a year, a spreadsheet's day count, YYYYMMDD, or Unix seconds or milliseconds."""
    whole = text.partition(".")[0]
    match len(whole):
        case 4 if whole == text and 1800 <= int(whole) <= 2200:
            return datetime.datetime(int(whole), 1, 1)
        case 5:
            return _SPREADSHEET_DAY_ZERO + datetime.timedelta(seconds=round(float(text) * 86400))
        case 8:
            return datetime.datetime.strptime(whole, "%Y%m%d")
        case 9 | 10:
            return _UNIX_DAY_ZERO + datetime.timedelta(seconds=float(text))
        case 12 | 13:
            return _UNIX_DAY_ZERO + datetime.timedelta(milliseconds=float(text))
    raise ValueError(text)
