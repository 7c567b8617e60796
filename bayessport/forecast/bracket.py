"""Odds in a knockout bracket, worked out exactly for each posterior draw.

Given a draw, games are independent. With ``alive[i]`` the chance that team i has come this far,
it gets through its next match with chance ``alive[i] * sum(alive[j] * beats[i, j])``, over the
teams j that it could meet there. Any two teams can meet in only one match.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.notes import note, quiet
from bayessport.core.seeds import generator
from bayessport.core.summary import CiKind, Interval, blocks
from bayessport.core.threads import in_threads
from bayessport.forecast.hindsight import as_it_stood, require_ratings
from bayessport.forecast.pairings import HOME, NEUTRAL, Bracket, series_venues
from bayessport.ratings.encoding import Unknown
from bayessport.ratings.fit import RatingsFit
from bayessport.ratings.link import Link
from bayessport.readers.calendar import When
from bayessport.readers.cells import BadCell, cell_text
from bayessport.readers.dates import parse_dates

# A task's arrays should fit the cache, but with too few draws each match is mostly overhead.
_TASK_NUMBERS, _FEWEST_DRAWS, _MOST_NUMBERS = 2**19, 64, 2**22


def simulate_bracket(
    fit: RatingsFit,
    bracket: Sequence[Any],
    best_of: int | Sequence[int] | None = None,
    *,
    home: str | Sequence[str | None] | None = None,
    seeds: Sequence[str] | Mapping[str, float] | None = None,
    dates: When | Sequence[When] | None = None,
    hindsight: bool = False,
    unknown: Unknown = "error",
    seed: int | None = None,
    ci_prob: float | None = None,
    ci_kind: CiKind = "eti",
) -> pd.DataFrame:
    """Work out each team's odds of getting through each round of a knockout bracket.

    Nothing is sampled but the ratings, so long shots get their small odds and not zero. A tied
    game is replayed. `best_of`, `home` and `dates` take one value, or a list with one for each
    round, the earliest first.

    Parameters
    ----------
    fit : rating fit
        From `fit_ratings` or `load`.
    bracket : nested pairs of teams
        In ``[["A", "B"], ["C", ["D", "E"]]]``, D and E play in to meet C. None is a bye, and a
        list of 4, 8, 16... pairs off in order. Rounds are counted back from the final.
    best_of : int or list, optional
        The games in a series. By default 1, or as many as `home` has.
    home : str or list, optional
        The better seed's venues: "H", letters such as "HHAAH" (N is neutral), or runs of home and
        away games such as "2-2-1-1-1". By default every game is neutral.
    seeds : list or mapping, optional
        The teams, best seed first, or ``{team: seed}``. Otherwise, and between equal seeds, the
        team listed first in the bracket counts as the better.
    dates : date or list, optional
        When the rounds are played, so that ratings over time drift until then.
    hindsight : bool
        Use the ratings as they are. By default, ratings that contain results from the first of
        the `dates`, or later, are fitted again without them.
    unknown : {"error", "prior"}
        Refuse a team that the fit does not know, or treat it as a typical newcomer.
    seed : int, optional
        For drift and for unknown teams. By default the fit's own.
    ci_prob : float, optional
        Add ``p_title_lower`` and ``p_title_upper``, which show doubt about the ratings.
    ci_kind : {"eti", "hdi"}
        Equal-tailed or highest-density intervals.

    Returns
    -------
    DataFrame
        By team, favourite first: ``p_round_1``, ``p_round_2``... and, for the final, ``p_title``.
        Each is the probability of getting through that round, which a bye makes certain.

    Examples
    --------
    >>> import bayessport as bs
    >>> fit = bs.fit_ratings(bs.examples.al_east_1987(), seed=1)
    >>> odds = bs.simulate_bracket(fit, ["Detroit", ["Toronto", "Baltimore"]], best_of=[1, 7])
    >>> odds.index.tolist()
    ['Detroit', 'Toronto', 'Baltimore']
    >>> odds.sum().round(6).to_dict()
    {'p_round_1': 2.0, 'p_title': 1.0}
    """
    require_ratings(fit)
    interval = None if ci_prob is None else Interval(ci_prob, ci_kind)
    shape = Bracket.of(bracket)
    series = zip(shape.per_round("best_of", best_of), shape.per_round("home", home), strict=True)
    meetings = Meetings.of(shape, [series_venues(*each) for each in series], shape.seeding(seeds))
    days = _read_dates(shape.per_round("dates", dates))
    if not hindsight and not np.isnat(days[0]):
        fit = as_it_stood(fit, pd.Timestamp(days[0]).date() - timedelta(days=1))
    with quiet():  # Its notes would count every game that could be played.
        matchups = fit.encode(meetings.fixtures(days), unknown)
    codes = np.empty(len(shape.teams), dtype=int)
    codes[meetings.home], codes[meetings.away] = matchups.home, matchups.away
    _note_assumptions(fit, meetings, days, seeded=seeds is not None)

    seed = fit.options.seed if seed is None else seed
    edges, draws = fit.joint_edges(matchups, seed), fit.posterior.count
    can_tie = "tie_width" in fit.posterior

    def task(some: slice) -> tuple[np.ndarray, np.ndarray]:
        edge = edges(np.arange(draws)[some], generator(seed, "bracket", some.start))
        win, _, loss = Link.of(fit.posterior, some).probabilities(edge, matchups.at_home)
        through = meetings.advance(win / (win + loss) if can_tie else win)
        return through.sum(axis=2), through[-1].copy()

    numbers = min(max(_TASK_NUMBERS, _FEWEST_DRAWS * len(matchups)), _MOST_NUMBERS)
    tasks = list(blocks(draws, len(matchups), numbers))
    totals, titles = zip(*in_threads(task, tasks, "Playing the bracket"), strict=True)
    columns = [*(f"p_round_{number}" for number in range(1, shape.rounds)), "p_title"]
    table = pd.DataFrame(
        np.sum(totals, axis=0).T / draws, matchups.teams[codes].rename("team"), columns
    )
    if interval is not None:
        table["p_title_lower"], table["p_title_upper"] = interval.bounds(np.hstack(titles))
    return table.sort_values("p_title", ascending=False, kind="stable")


@dataclass(frozen=True)
class Meetings:
    """Every game that a bracket could hold: one row for each pair of teams and venue."""

    bracket: Bracket
    # For each round, how many games of a series are at each venue.
    venues: list[Counter[str]]
    home: np.ndarray
    away: np.ndarray
    neutral: np.ndarray
    round: np.ndarray

    @classmethod
    def of(cls, bracket: Bracket, patterns: list[str], seeds: np.ndarray) -> Self:
        """List the games match by match, then venue by venue, then pair by pair."""
        venues, parts = [Counter(pattern) for pattern in patterns], []
        for match in bracket.matches:
            left, right = np.mgrid[match.left, match.right].reshape(2, -1)
            number, is_better = bracket.round_of(match), seeds[left] <= seeds[right]
            for venue in venues[number]:
                hosts = (is_better == (venue == HOME)) | (venue == NEUTRAL)
                sides = np.where(hosts, [left, right], [right, left])
                parts.append(np.broadcast_arrays(*sides, venue == NEUTRAL, number))
        return cls(bracket, venues, *map(np.concatenate, zip(*parts, strict=True)))

    def fixtures(self, days: np.ndarray) -> pd.DataFrame:
        """Tabulate the games, given each round's date."""
        teams = pd.array(self.bracket.teams, dtype="str")
        sides = {"home": teams.take(self.home), "away": teams.take(self.away)}
        return pd.DataFrame({"date": days[self.round], **sides, "neutral": self.neutral})

    def advance(self, p_home: np.ndarray) -> np.ndarray:
        """Turn (games, draws) odds of a home win into (rounds, teams, draws) of going through."""
        draws = p_home.shape[1]
        through = np.ones((self.bracket.rounds, len(self.bracket.teams), draws))
        # The team from the left of a match has the lower position.
        p_left = np.subtract(1, p_home, out=p_home, where=(self.home > self.away)[:, None])
        row = 0
        for match in self.bracket.matches:
            number = self.round[row]
            left, right = through[number, match.left], through[number, match.right]
            games = list(self.venues[number].values())
            rows = slice(row, row := row + len(games) * len(left) * len(right))
            beats = win_series(p_left[rows].reshape(-1, len(left), len(right), draws), games)
            left_wins = left * np.einsum("lrd,rd->ld", beats, right)
            right_wins = right * np.einsum("lrd,ld->rd", 1 - beats, left)
            through[number:, match.left], through[number:, match.right] = left_wins, right_wins
        return through


def win_series(chances: np.ndarray, games: list[int]) -> np.ndarray:
    """Return the chance of a series with ``games[v]`` games that are won with ``chances[v]``.

    Playing a decided series to its end would change no winner, so the order of games has no effect.

    Examples
    --------
    >>> float(win_series(np.array([0.6]), [3]).round(3))
    0.648
    """
    if games == [1]:
        return chances[0]
    needed = sum(games) // 2 + 1
    # The chance of each number of wins so far. Reaching `needed` is final.
    exactly = np.zeros((needed + 1, *chances.shape[1:]))
    exactly[0] = 1
    for played, venue in enumerate(np.repeat(np.arange(len(games)), games)):
        # A side with too many defeats can be forgotten.
        for wins in reversed(range(max(0, played - needed + 1), min(played + 1, needed))):
            moving = exactly[wins] * chances[venue]
            exactly[wins] -= moving
            exactly[wins + 1] += moving
    return exactly[needed]


def _read_dates(dates: list[Any]) -> np.ndarray:
    texts = [
        cell_text(pd.Timestamp(day) if isinstance(day, np.datetime64) else day) for day in dates
    ]
    try:
        days = parse_dates(texts)
    except BadCell as bad:
        raise InputError(f"dates: one {bad}. Write them as YYYY-MM-DD.") from None
    if np.isnat(days).any() and any(texts):
        raise InputError("dates must have a date for every round, written as YYYY-MM-DD.")
    if (days[1:] < days[:-1]).any():
        raise InputError("dates must run from the earliest round to the final.")
    return days


def _note_assumptions(fit: RatingsFit, meetings: Meetings, days: np.ndarray, seeded: bool) -> None:
    if fit.is_dynamic and np.isnat(days[0]):
        note(f"With no dates, the ratings are those of {fit.last_date.date()}, without drift.")
    if not meetings.neutral.all():
        if not fit.schedule.has_home:
            note("The ratings have no home advantage, so venues make no difference.")
        elif not seeded:
            note("With no seeds, the team listed first in the bracket counts as the better seed.")
    if fit.options.covariates:
        note(f"Taken as level or average in every game: {', '.join(fit.options.covariates)}.")
    for role in fit.options.players:
        note(f"Each team plays with its last starting {role}.")
