"""The date and season of each game."""

import re

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.readers.dates import DATE_TYPE, NoYear, UnsettledOrder
from bayessport.readers.games.layouts import Layout
from bayessport.readers.games.roles import Roles
from bayessport.readers.table import Table

# Games that span more days than this are of several seasons.
_SEASON_DAYS = 400
_DAY = np.timedelta64(1, "D")
_DATE_PARTS = ("year", "month", "day")


def read_dates(
    table: Table, roles: Roles, day_first: bool | None
) -> tuple[np.ndarray, list[str], InputError | None]:
    """Return the dates, the columns that they replace, and the reason if they were not read.

    Dates with no year, or no settled order, are never guessed. The caller may do without them.
    """
    undated = np.full(len(table), np.datetime64("NaT", "us"))
    if label := roles.get("date"):
        usual = roles.layout.day_first
        try:
            return table.dates(label, day_first=day_first, usually_day_first=usual), [label], None
        except InputError as error:
            if not _can_do_without(table, label, error.__cause__):
                raise
            return undated, [], error
    if all(map(roles.get, _DATE_PARTS)):
        return _from_parts(table, *(roles.labels[part] for part in _DATE_PARTS)), [], None
    if (season := roles.get("season")) and (day := roles.get("day_number")):
        return _from_day_number(table, season, day), [], None
    return undated, [], None


def _can_do_without(table: Table, label: str, cause: BaseException | None) -> bool:
    """Whether the dates would leave ratings as they are, as they do within one season."""
    if not isinstance(cause, UnsettledOrder):
        return isinstance(cause, NoYear)
    readings = [pd.DatetimeIndex(table.dates(label, day_first=each)) for each in (True, False)]
    return all((dates.max() - dates.min()).days <= _SEASON_DAYS for dates in readings)


def _from_parts(table: Table, year: str, month: str, day: str) -> np.ndarray:
    years, months, days = (table.text(label) for label in (year, month, day))
    # "Day" may be a weekday, and then there is no date.
    dated = days.str.isdigit() & (years != "") & (months != "")
    text = (years + "-" + months.str.zfill(2) + "-" + days.str.zfill(2)).where(dated, "")
    return Table(table.name, text.to_frame(day)).dates(day)


def _from_day_number(table: Table, season: str, day: str) -> np.ndarray:
    """Count from Kaggle's day zero, which is within a week of the Monday on or after 30 October."""
    years, days = table.integers(season), table.integers(day)
    table.refuse((years < 1800) | (years > 2200), season, "is not a year")
    table.refuse(np.abs(days) > _SEASON_DAYS, day, "is not a day of a season")
    october = ((years - 1971) * 12 + 9).astype("datetime64[M]").astype("datetime64[D]")
    zero = np.busday_offset(october + 29 * _DAY, 0, roll="forward", weekmask="Mon")
    return (zero + days * _DAY).astype(DATE_TYPE)


def implied_seasons(table: Table, layout: Layout, dates: np.ndarray) -> np.ndarray | None:
    """Name seasons as the publisher does, where that can be told."""
    if layout.season_prefix and (label := table.find(layout.season_prefix)):
        years = table.parse(label, lambda texts: np.array(list(map(_leading_year, texts))))
    elif layout.season_shift is not None:
        years = _shifted_years(pd.DatetimeIndex(dates), layout.season_shift)
    else:
        return None
    unknown = np.isnan(years)
    return None if unknown.all() else years if unknown.any() else years.astype(np.int64)


def _leading_year(text: str) -> float:
    return float(text[:4]) if re.match(r"[12]\d{3}", text) else np.nan


def _shifted_years(dates: pd.DatetimeIndex, shift: int) -> np.ndarray:
    if shift > 0 and 7 in dates.month and not dates.month.isin([11, 12, 1, 2]).any():
        shift = 0  # A summer league, such as the WNBA.
    years = (dates.year + (dates.month - 1 + shift) // 12).to_numpy(dtype=float)
    # The seasons that were halted in March 2020 ended that summer and autumn.
    late = (dates >= "2020-07-01") & (dates < ("2020-08-03" if shift < 0 else "2020-10-15"))
    return np.where(late, 2019 if shift < 0 else 2020, years)
