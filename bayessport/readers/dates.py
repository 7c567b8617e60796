"""Dates in their usual spellings, with one order of day, month and year for a whole column."""

import datetime
import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from dateutil import parser

from bayessport.readers.cells import MISSING, BadCell

type Order = tuple[str, str, str]

DATE_TYPE = "datetime64[us]"
_DAY_FIRST, _MONTH_FIRST = ("day", "month", "year"), ("month", "day", "year")
_YEAR_FIRST = ("year", "month", "day")
_UNKNOWN = MISSING | {"tbd", "tba", "tbc", "?"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_THREE_NUMBERS = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])")
# A weekday, a week or a game of a doubleheader.
_BRACKETED = re.compile(r"\((W?\d\d?|[A-Za-z]{1,3})\)")
_SPREADSHEET_DAY_ZERO = datetime.datetime(1899, 12, 30)
_UNIX_DAY_ZERO = datetime.datetime(1970, 1, 1)
# Two leap years: a part of a date that differs under the two was not in the text.
_DEFAULTS = (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 1))


class NoYear(BadCell):
    """A date, such as ``September 9``, that gives no year."""


class UnsettledOrder(BadCell):
    """Dates, such as ``01/02/2024``, that all read as well in another order."""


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
    order = _settle_order(rest, day_first, usually_day_first)
    for index, text in rest.items():
        try:
            date = _parse_date(text, order)
        except (ValueError, OverflowError):
            how = f" with the {order[0]} first" if _THREE_NUMBERS.search(text) else ""
            raise BadCell(index, f"is not a date{how}") from None
        if date is None:
            raise NoYear(index, "has no year")
        dates[index] = date
    return dates


def _settle_order(texts: dict[int, str], day_first: bool | None, usually: bool | None) -> Order:
    """Find the one order in which a column's dates, such as ``24/01/13``, can be read."""
    found = {index: m for index, text in texts.items() if (m := _THREE_NUMBERS.search(text))}
    if day_first or not found:
        return _DAY_FIRST
    orders = [_MONTH_FIRST] if day_first is False else [_DAY_FIRST, _MONTH_FIRST]
    if all(len(match[1]) == 2 and len(match[4]) <= 2 for match in found.values()):
        orders.append(_YEAR_FIRST)
    days = {order: [_day(match, order) for match in found.values()] for order in orders}
    fewest_faults = min(each.count(None) for each in days.values())
    orders = [order for order in orders if days[order].count(None) == fewest_faults]
    habit = _DAY_FIRST if usually and day_first is None else _MONTH_FIRST
    if habit in orders and (day_first, usually) != (None, None):
        return habit
    if _DAY_FIRST in orders and all(match[2] == "." for match in found.values()):
        orders = [order for order in orders if order != _MONTH_FIRST]  # Nobody writes that.
    if _YEAR_FIRST in orders and len(orders) > 1:
        orders = _by_end_with_the_year(orders, days)
    for index, *readings in zip(found, *(days[order] for order in orders), strict=True):
        if len(set(readings)) > 1 and None not in readings:
            firsts = " or the ".join(order[0] for order in orders)
            raise UnsettledOrder(
                index,
                f"could have the {firsts} first. Say which with day_first=True or False "
                "(--day-first or --month-first), or write it as YYYY-MM-DD",
            )
    return orders[0]


def _by_end_with_the_year(
    orders: list[Order], days: dict[Order, list[datetime.date | None]]
) -> list[Order]:
    """Games fall on many days of a few years, so the year is the number that varies less."""
    year_last, year_first = orders[:-1], set(filter(None, days[_YEAR_FIRST]))
    leading, trailing = ({day.year for day in year_first}, {day.day for day in year_first})
    # One game a year, always near one date, would also vary little in its first number.
    if len(year_first) > len(trailing) >= 3 * len(leading):
        return [_YEAR_FIRST]
    return year_last if len(leading) > len(trailing) else orders


def _day(match: re.Match[str], order: Order) -> datetime.date | None:
    """Return the date that three numbers make in this order, if they make one."""
    parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    if len(parts["year"]) == 1:
        return None
    year = int(parts["year"]) if len(parts["year"]) == 4 else _full_year(int(parts["year"]))
    try:
        return datetime.date(year, int(parts["month"]), int(parts["day"]))
    except ValueError:
        return None


def _parse_date(text: str, order: Order) -> datetime.datetime | None:
    if re.fullmatch(r"\d\d?[/.-]\d\d?\.?", text):
        return None
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return _from_number(text)
    if match := _THREE_NUMBERS.search(text):
        if (date := _day(match, order)) is None:
            raise ValueError(text)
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
