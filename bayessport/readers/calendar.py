"""Choosing games by their dates and seasons."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.readers.cells import BadCell, cell_text
from bayessport.readers.dates import DATE_TYPE, UnsettledOrder, parse_dates
from bayessport.readers.table import column_key

type When = str | int | datetime.date | np.datetime64
type Seasons = int | str | Iterable[int | str]

_OUTCOME_COLUMNS = ("home_score", "away_score", "result", "margin", "result_source")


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
                "Name their column with --column date=COLUMN, or columns={'date': 'COLUMN'}."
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
        later = ~(dates[chosen] < self.cutoff)
        if count := int((later & games["result"].notna().to_numpy()).sum()):
            remarks.append(f"Results after as_of, now unplayed: {count:,}")
        return forget_results(games, later)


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
        advice = "" if isinstance(bad, UnsettledOrder) else ". Write it as YYYY-MM-DD"
        raise InputError(f"{option}: {text!r} {bad}{advice}.") from None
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
            "Name it with --column season=COLUMN, or columns={'season': 'COLUMN'}."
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


def forget_results(games: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """Make the marked games unplayed."""
    return games.assign(
        **{label: games[label].mask(rows) for label in _OUTCOME_COLUMNS if label in games}
    )
