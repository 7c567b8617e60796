"""Which games make up the season to simulate."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.limits import require_within
from bayessport.core.notes import note, quiet
from bayessport.ratings.fit import RatingsFit
from bayessport.readers.calendar import When, span
from bayessport.readers.cells import cell_text
from bayessport.readers.games import NoResultsError, read_fixtures, read_games
from bayessport.readers.table import omissions

MAX_FIXTURES = 200_000

_YEAR = pd.Timedelta(days=365)
_OUTCOMES = ["home_score", "away_score", "result"]


class FinishedSeasonError(InputError):
    """A season with no regular game left to play."""


@dataclass(frozen=True)
class SeasonGames:
    """One regular season. `name` completes a sentence, as "season 2024" does."""

    name: str
    games: pd.DataFrame

    @cached_property
    def teams(self) -> pd.Index:
        """The teams, in alphabetical order."""
        names = {*self.games["home"].tolist(), *self.games["away"].tolist()}
        return pd.Index(sorted(names), name="team")

    @cached_property
    def played(self) -> pd.DataFrame:
        """When the games that have a result were played, and by whom."""
        return self.games[["date", "home", "away"]][self.games["result"].notna().to_numpy()]

    @cached_property
    def fixtures(self) -> pd.DataFrame:
        """The others, in an order that does not depend on the table's."""
        keys = [self.games[key].to_numpy() for key in ("neutral", "away", "home", "date")]
        order = np.lexsort([pd.factorize(key, sort=True)[0] for key in keys])
        return self.games.take(order[self.games["result"].isna().to_numpy()[order]])


def find_season(
    fit: RatingsFit, source: Any, season: int | str | None, as_of: When | None, round_robin: bool
) -> SeasonGames:
    """Read the games, and return the season to simulate. The arguments are `simulate_season`'s."""
    if source is None:
        games = fit.games if as_of is None else read_games(fit.games, as_of=as_of)
    else:
        games = _read(source, as_of)
    chosen = choose_season(games, season)
    if source is not None and chosen.played.empty:
        chosen = _carried_on(chosen, fit.games, as_of)
    if round_robin:
        chosen = _as_round_robin(chosen)
    if chosen.fixtures.empty:
        raise FinishedSeasonError(
            f"Every regular game of {chosen.name} has a result, so none is left to simulate. Go "
            "back to an earlier day with as_of= (--as-of). If games are still to come, list them, "
            "or use round_robin=True (--round-robin) where all teams meet home and away."
        )
    return chosen


def _read(source: Any, as_of: When | None) -> pd.DataFrame:
    try:
        return read_games(source, as_of=as_of)
    except NoResultsError:
        return read_fixtures(source).assign(**dict.fromkeys(_OUTCOMES, np.nan))


def choose_season(games: pd.DataFrame, season: int | str | None) -> SeasonGames:
    """Select the regular games of `season`, or else of the season that is next to be played."""
    if season is not None:
        if not pd.api.types.is_scalar(season):
            raise InputError(f"season must be one season, not {season!r}.")
        games = read_games(games, season=season)
    regular = ~games.get("postseason", pd.Series(False, games.index)).to_numpy(bool)
    if not regular.any():
        raise FinishedSeasonError("These are all play-off games. Simulate them as a bracket.")
    labels = _season_labels(games)
    label = labels.iloc[_next_game(games, regular)]
    within = (labels == label).to_numpy(bool)
    chosen = games[within & regular]
    if labels.name == "season":
        name = f"season {cell_text(label)}"
    else:
        name = f"the season {span(chosen)}" if chosen["date"].notna().any() else "the season"
    left_out = {
        "game of another season": np.sum(~within),
        "play-off game": np.sum(within & ~regular),
    }
    for sentence in omissions(Counter(left_out)):
        note(f"The table is that of {name}. {sentence}")
    return SeasonGames(name, chosen)


def _carried_on(season: SeasonGames, known: pd.DataFrame, as_of: When | None) -> SeasonGames:
    """Add the fit's earlier results, if these fixtures are the rest of the same competition."""
    earlier = known[known["result"].notna() & (known["date"] < season.games["date"].min())]
    if earlier.empty:
        return season
    joined = pd.concat([earlier, season.games], ignore_index=True)
    if "postseason" in joined:
        joined["postseason"] = joined["postseason"].eq(True)
    with quiet():
        whole = choose_season(read_games(joined), None)
    # A few of a fit's many teams make a tournament of their own.
    is_same = 2 * len(season.teams) > len(whole.teams) and len(whole.fixtures) == len(season.games)
    if whole.played.empty or not is_same:
        return season
    whole = SeasonGames(whole.name, read_games(whole.games, as_of=as_of))
    note(f"These games have no results, so the fit's {len(whole.played):,} of {whole.name} count.")
    return whole


def _as_round_robin(season: SeasonGames) -> SeasonGames:
    """Add a fixture wherever a team has not yet hosted another, dated at the season's pace."""
    games, teams = season.games, season.teams
    require_within("games in a round robin", len(teams) * (len(teams) - 1), MAX_FIXTURES)
    listed = pd.MultiIndex.from_frame(games[["home", "away"]])
    if listed.has_duplicates or games["neutral"].any():
        raise InputError(
            "round_robin is for leagues in which each team hosts each other one once, but "
            f"{season.name} has repeated or neutral games. List the games to come."
        )
    turn, host = np.mgrid[1 : len(teams), : len(teams)].reshape(2, -1)
    pairs = pd.MultiIndex.from_arrays([teams[host], teams[(host + turn) % len(teams)]])
    added = pairs[~pairs.isin(listed)].to_frame(index=False, name=["home", "away"])
    first, last = games["date"].min(), games["date"].max()
    share = pd.Series(np.arange(1, len(added) + 1) / len(games))
    added["date"] = last if pd.isna(last) else (last + share * (last - first)).dt.ceil("D")
    added = added.assign(neutral=False).astype({"date": games["date"].dtype})
    note(f"Fixtures added to complete the round robin: {len(added):,}.")
    return SeasonGames(season.name, pd.concat([games, added], ignore_index=True))


def _season_labels(games: pd.DataFrame) -> pd.Series:
    """Label games by their season column if it is complete, or else by the league's calendar."""
    dates = games["date"]
    if "season" in games and (labelled := games["season"].notna()).any():
        if labelled.all():
            return games["season"]
        if dates[~labelled].isna().all():
            return games["season"].fillna(max(games["season"][labelled].unique(), key=cell_text))
    if not dates.max() - dates.min() > _YEAR:
        return pd.Series(0, games.index)

    from bayessport.ratings.dynamic.seasons import Calendar, to_days

    days = to_days(dates)
    breaks = Calendar.of(games[["date"]]).breaks(np.nanmin(days), np.nanmax(days))
    # An undated game goes with the latest ones.
    return pd.Series(np.searchsorted(breaks[:-1], days, side="right"), games.index)


def _next_game(games: pd.DataFrame, regular: np.ndarray) -> int:
    """Find the first regular fixture since the last result, or else the last regular game."""
    if games["date"].notna().any():
        when = games["date"].fillna(games["date"].max()).to_numpy()
    elif "season" in games:
        when = pd.factorize(games["season"], sort=True)[0]
    else:
        when = np.zeros(len(games))
    unplayed = games["result"].isna().to_numpy()
    ahead = regular & unplayed & (unplayed.all() or when >= when[~unplayed].max())
    rows = np.flatnonzero(ahead if ahead.any() else regular)
    return int(rows[when[rows].argmin() if ahead.any() else when[rows].argmax()])
