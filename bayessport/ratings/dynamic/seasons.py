"""When one season ends and the next begins. Days are counted from 1970."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.ratings.encoding import find_column
from bayessport.readers.calendar import Selection

YEAR = 365.2425

# Four weeks with under this share of their even part of the games make an off-season.
_QUIET_DAYS, _QUIET_SHARE = 28, 0.1
# A column whose values last longer than this does not name seasons.
_LONGEST_SEASON = 550
# Seasons that start closer together than this are one, as leagues label it differently.
_SHORTEST_SEASON = 60


def to_days(dates: np.ndarray | pd.Series) -> np.ndarray:
    """Return whole days since 1970 as floats, with NaN for a missing date."""
    days = np.asarray(dates).astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.astype(float))


def to_dates(days: np.ndarray) -> np.ndarray:
    """Undo `to_days`."""
    return days.astype(np.int64).astype("datetime64[D]").astype("datetime64[us]")


def spelled(day: float) -> str:
    """Write a day as year-month-day."""
    return str(np.datetime64(int(day), "D"))


def read_days(when: Any, option: str) -> tuple[float, float]:
    """Return the first and last day of a date, month or year, read as `read_games` reads them."""
    try:
        span = Selection.of(None, when, when, None, None)
    except InputError as error:
        raise InputError(str(error).replace("since", option, 1)) from None
    if span.start is None or span.end is None:
        raise InputError(f"{option} must be a date, not {when!r}.")
    first, last = to_days(np.array([span.start, span.end - np.timedelta64(1, "us")]))
    return float(first), float(last)


@dataclass(frozen=True)
class Calendar:
    """The breaks between a league's seasons.

    A ``season`` column sets them where there is one. Without it, and after its last game, there
    is a break each year at the league's quietest time.

    Attributes
    ----------
    anniversary : float
        The quietest day of the year.
    has_off_season : bool
        Whether ratings jump at a break. In a sport that never stops they only regress.
    starts : tuple of float
        The first day of each season that the column names.
    named_until : float or None
        The day of the last game whose season it names.

    Examples
    --------
    >>> dates = pd.to_datetime(["2020-09-10", "2020-12-01", "2021-09-10", "2021-12-01"])
    >>> calendar = Calendar.of(pd.DataFrame({"date": dates}))
    >>> to_dates(calendar.breaks(*to_days(dates[[0, -1]]))[:-1]).astype("datetime64[M]")
    array(['2021-04'], dtype='datetime64[M]')
    """

    anniversary: float
    has_off_season: bool
    starts: tuple[float, ...] = ()
    named_until: float | None = None

    @classmethod
    def of(cls, games: pd.DataFrame) -> Self:
        """Find the calendar of a table of games, from its dates and any season column."""
        days = to_days(games["date"])
        calendar = cls(*_quietest_day(days[~np.isnan(days)]))
        spans = _named_seasons(games)
        if spans.empty or (spans["max"] - spans["min"]).max() > _LONGEST_SEASON:
            return calendar
        named = calendar._with_seasons(spans)
        if calendar.has_off_season:
            return named
        return replace(named, anniversary=named.starts[-1] % YEAR, has_off_season=True)

    def extended(self, games: pd.DataFrame) -> Self:
        """Add the seasons that `games`, the old and the new together, go on to name."""
        return self._with_seasons(_named_seasons(games)) if self.starts else self

    def _with_seasons(self, spans: pd.DataFrame) -> Self:
        starts: list[float] = []
        for start in spans["min"].sort_values():
            if not starts or start - starts[-1] >= _SHORTEST_SEASON:
                starts.append(float(start))
        return replace(self, starts=tuple(starts), named_until=float(spans["max"].max()))

    def breaks(self, first: float, last: float) -> np.ndarray:
        """Return the days after `first`, up to `last`, on which a season starts, then infinity."""
        years = np.arange(first // YEAR - 1, last // YEAR + 2)
        days = np.round(years * YEAR + self.anniversary)
        if self.named_until is not None:
            unnamed = days > max(self.named_until, self.starts[-1] + _SHORTEST_SEASON)
            days = np.r_[self.starts, days[unnamed]]
        return np.r_[days[(days > first) & (days <= last)], np.inf]


def _named_seasons(games: pd.DataFrame) -> pd.DataFrame:
    """Return the first and last day of each season in the season column, if there is one."""
    if (season := find_column(games, "season")) is None:
        return pd.DataFrame()
    days = pd.Series(to_days(games["date"]))
    return days.groupby(pd.factorize(season)[0]).agg(["min", "max"]).loc[0:].dropna()


def _quietest_day(days: np.ndarray) -> tuple[float, bool]:
    """Return the middle of the year's longest quiet stretch, and whether it is an off-season."""
    by_day = np.bincount((days % YEAR).astype(int) % 365, minlength=365)
    window = np.ones(_QUIET_DAYS + 1)
    nearby = np.convolve(np.tile(by_day, 3), window, mode="same")[365:730]
    enough = _QUIET_SHARE * nearby.mean()
    busy = np.flatnonzero(nearby > max(enough, nearby.min()))
    if not len(busy):
        return 0.0, False
    gaps = np.diff(np.r_[busy, busy[0] + 365])
    return float(busy[gaps.argmax()] + gaps.max() // 2) % 365, bool(nearby.min() <= enough)
