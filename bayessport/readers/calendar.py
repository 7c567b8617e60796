"""The date and season of each game, and selection by them."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.readers.cells import BadCell, cell_text
from bayessport.readers.dates import DATE_TYPE, NoYear, UnsettledOrder, parse_dates
from bayessport.readers.headers import column_key
from bayessport.readers.layouts import Layout
from bayessport.readers.roles import Roles, naming
from bayessport.readers.table import Table

type When = str | int | datetime.date | np.datetime64
type Seasons = int | str | Iterable[int | str]

# Games that span more days than this are of several seasons.
_SEASON_DAYS = 400
_DAY = np.timedelta64(1, "D")
_DATE_PARTS = ("year", "month", "day")
_OUTCOME_COLUMNS = ("home_score", "away_score", "result", "margin", "result_source")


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


@dataclass(frozen=True)
class Selection:
    """Which games to keep. `end` and `cutoff` are the first instants past their days."""

    seasons: list[str] | None
    start: np.datetime64 | None
    end: np.datetime64 | None
    cutoff: np.datetime64 | None

    @classmethod
    def of(
        cls,
        season: Seasons | None,
        since: When | None,
        until: When | None,
        as_of: When | None,
        day_first: bool | None,
    ) -> "Selection":
        """Check the user's options."""
        listed = (
            season if isinstance(season, Iterable) and not isinstance(season, str) else [season]
        )
        seasons = None if season is None else list(map(cell_text, listed))
        return cls(
            seasons,
            None if since is None else _period("since", since, day_first)[0],
            None if until is None else _period("until", until, day_first)[1],
            None if as_of is None else _period("as_of", as_of, day_first)[1],
        )

    @property
    def needs_dates(self) -> bool:
        """Whether any option goes by date."""
        return any(bound is not None for bound in (self.start, self.end, self.cutoff))

    def apply(
        self, games: pd.DataFrame, left_out: Counter[str], remarks: list[str]
    ) -> pd.DataFrame:
        """Select games, and record what that leaves out."""
        if self.seasons is not None:
            chosen = _in_seasons(games, self.seasons, remarks)
            left_out["game of another season"] += int((~chosen).sum())
            games = games[chosen]
        if not self.needs_dates:
            return games
        dates = games["date"].to_numpy()
        if np.isnat(dates).all():
            raise InputError(
                "since, until and as_of need dates, and these games have none. "
                f"Name their column with {naming({'date': 'COLUMN'})}."
            )
        chosen = np.ones(len(games), dtype=bool)
        if self.start is not None:
            chosen &= dates >= self.start
        if self.end is not None:
            chosen &= dates < self.end
        if not chosen.any():
            raise InputError(f"No games are in that range of dates. They run {span(games)}.")
        left_out["undated game"] += int((~chosen & np.isnat(dates)).sum())
        left_out["game outside the dates"] += int((~chosen & ~np.isnat(dates)).sum())
        games = games if chosen.all() else games[chosen]
        if self.cutoff is None:
            return games
        return _forget_results(games, ~(dates[chosen] < self.cutoff), remarks)


def span(games: pd.DataFrame) -> str:
    """Say when the games were, as in "from 2024-09-05 to 2025-02-09"."""
    first, last = games["date"].min(), games["date"].max()
    return "with no dates" if pd.isna(first) else f"from {first.date()} to {last.date()}"


def _period(option: str, when: When, day_first: bool | None) -> tuple[np.datetime64, np.datetime64]:
    """Return the first instant of a year, month, day or moment, and the first after it."""
    text = cell_text(pd.Timestamp(when) if isinstance(when, np.datetime64) else when)
    try:
        start = parse_dates([text], day_first)[0]
    except BadCell as bad:
        raise InputError(f"{option}: {text!r} {bad}. Write it as YYYY-MM-DD.") from None
    if np.isnat(start):
        raise InputError(f"{option}: {text!r} is not a date. Write it as YYYY-MM-DD.")
    if re.fullmatch(r"\d{4}", text):
        unit = "Y"
    elif re.fullmatch(r"\d{4}[-/]\d\d?|[^\W\d]+ \d{4}", text):
        unit = "M"
    else:
        unit = "us" if ":" in text else "D"
    after = start.astype(f"datetime64[{unit}]") + np.timedelta64(1, unit)  # type: ignore[call-overload]
    return start, after.astype(DATE_TYPE)


def _in_seasons(games: pd.DataFrame, wanted: list[str], remarks: list[str]) -> np.ndarray:
    if "season" in games:
        seasons = games["season"]
    elif games["date"].notna().any():
        seasons = games["date"].dt.year
        remarks.append("With no season column, a season is a calendar year")
    elif years := [label for label in games if column_key(label) == "year"]:
        seasons = games[years[0]]
    else:
        raise InputError(
            "season needs a column of seasons or dates, and these games have neither. "
            f"Name it with {naming({'season': 'COLUMN'})}."
        )
    codes, distinct = pd.factorize(seasons, use_na_sentinel=False)
    names = list(map(cell_text, distinct))
    chosen, absent = np.zeros(len(names), dtype=bool), []
    for season in wanted:
        # 2012 also picks "2012/13", unless a season has exactly that name.
        exact = [name.casefold() == season.casefold() for name in names]
        found = exact if any(exact) else [re.split("[-/]", name)[0] == season for name in names]
        if not any(found):
            absent.append(season)
        chosen |= found
    if not chosen.any():
        latest = name_some(sorted(filter(None, names), reverse=True))
        raise InputError(f"No games are of season {name_some(absent)}. The seasons are {latest}.")
    if absent:
        remarks.append(f"No games are of season {name_some(absent)}")
    return chosen[codes]


def _forget_results(games: pd.DataFrame, later: np.ndarray, remarks: list[str]) -> pd.DataFrame:
    if count := int((later & games["result"].notna().to_numpy()).sum()):
        remarks.append(f"Results after as_of, now unplayed: {count:,}")
    return games.assign(
        **{label: games[label].mask(later) for label in _OUTCOME_COLUMNS if label in games}
    )
