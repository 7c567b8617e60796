"""Tables of ratings on past days."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from bayessport.core.errors import InputError
from bayessport.core.summary import Interval
from bayessport.ratings.dynamic.history import Question, look_back
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.dynamic.passes import Memory
from bayessport.ratings.dynamic.seasons import read_days, spelled, to_dates
from bayessport.ratings.encoding import team_position
from bayessport.ratings.posterior import Posterior

# By default a history has at most this many days, and fewer where it would hold more numbers.
_MOST_DAYS, _LEAST_DAYS, _MOST_NUMBERS = 1000, 50, 5e7


def read_day(when: Any, option: str, league: League) -> float:
    """Read a day, or the last of a month or year, refusing one before the first game."""
    if (day := read_days(when, option)[1]) < league.days.min():
        raise InputError(f"{spelled(day)} is before the first game, {spelled(league.days.min())}.")
    return day


def history_table(
    league: League,
    posterior: Posterior,
    teams: Iterable[str] | None,
    days: np.ndarray | None,
    hindsight: bool,
    interval: Interval,
    inactive: bool = False,
) -> pd.DataFrame:
    """Tabulate ``team, date, mean, sd, lower, upper`` for the days on which teams were active."""
    names = league.schedule.teams
    wanted = np.ones(len(names), dtype=bool)
    if teams is not None:
        wanted = np.isin(np.arange(len(names)), [team_position(names, team) for team in teams])
    questions = []
    for day in _default_days(league, wanted) if days is None else np.unique(days):
        played = league.careers["rating"].games_before(np.arange(len(names)), day + 1) > 0
        listed = np.flatnonzero(wanted & played & (inactive | league.active(day)))
        if len(listed):
            questions.append(Question(day, listed, league.baseline(day)))
    if not questions:
        raise InputError("None of these teams had played lately on any of these dates.")

    memory: Memory = "none" if posterior.facts["full_pass"] == "none" else "needed"
    mean, sd = look_back(league, posterior.draws, questions, memory, hindsight)
    half_width = special.ndtri((1 + interval.prob) / 2) * sd
    codes = np.concatenate([question.teams for question in questions])
    asked = np.concatenate([np.full(len(each.teams), each.day) for each in questions])
    table = {"team": names[codes], "date": to_dates(asked), "mean": mean, "sd": sd}
    table |= {"lower": mean - half_width, "upper": mean + half_width}
    return pd.DataFrame(table).iloc[np.lexsort((asked, codes))].reset_index(drop=True)


def _default_days(league: League, wanted: np.ndarray) -> np.ndarray:
    """Return the game days from the teams' first to their last, evenly thinned."""
    games = league.schedule.matchups
    own = league.days[wanted[games.home] | wanted[games.away]]
    days = np.unique(league.days)
    days = days[(days >= own.min(initial=np.inf)) & (days <= own.max(initial=0) + league.idle_days)]
    if not len(days):
        return days
    active = league.active(league.today).sum()
    most = np.clip(_MOST_NUMBERS // (active * min(active, wanted.sum())), _LEAST_DAYS, _MOST_DAYS)
    return days[np.linspace(0, len(days) - 1, min(len(days), int(most))).round().astype(int)]
