"""Ratings on past days, with or without what later games showed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, special

from bayessport.core.errors import InputError
from bayessport.core.limits import require_memory
from bayessport.core.seeds import generator
from bayessport.core.summary import Interval, blocks
from bayessport.ratings.dynamic.kalman import empty_trace
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.dynamic.passes import Plan, in_batches
from bayessport.ratings.dynamic.seasons import to_dates
from bayessport.ratings.dynamic.smoother import Questions, past_moments
from bayessport.ratings.encoding import team_position
from bayessport.ratings.posterior import Posterior

# By default a history has at most this many days, and fewer where it would hold more numbers.
_MOST_DAYS, _LEAST_DAYS, _MOST_NUMBERS = 1000, 50, 5e7
# As many draws of the scales get a pass as the rough seconds allow. A league too large for even
# a few knows its scales so well that one pass, at their centre, will do.
_BUDGET_SECONDS, _LEAST_PASSES, _MOST_PASSES = 0.2, 25, 200
# Bands are read from this many evenly spaced draws.
_DRAWS = 1000
_TOO_MUCH = "Ask for fewer teams or dates, or for hindsight=False."


@dataclass(frozen=True)
class History:
    """Ratings by day and then by team. Each is an even mixture of one Normal for each pass."""

    teams: pd.Index
    days: np.ndarray
    # (ratings, passes)
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(
        cls,
        league: League,
        posterior: Posterior,
        teams: Iterable[str] | None = None,
        days: np.ndarray | None = None,
        hindsight: bool = True,
        inactive: bool = False,
    ) -> Self:
        """Rate `teams` at the end of those `days` on which they were active."""
        days, listed = _listed(league, teams, days, inactive)
        plan, asked = _ask(league, days, listed, posterior.facts["full_pass"] != "none")
        require_memory("These ratings", 4 * plan.slots**2, "Ask only for active teams.")
        recorded = hindsight * (len(plan.rows.day) + len(asked.team)) * plan.slots // 2
        require_memory("This history", recorded, _TOO_MUCH)

        seconds = 3 * plan.seconds + len(days) * (listed.shape[1] * 20 + plan.slots**3 / 10) * 1e-9
        points = _points(league, posterior, int(_BUDGET_SECONDS / seconds))
        settings, passes = league.settings(points), range(points.shape[1])

        def look_back(some: slice) -> list[tuple[np.ndarray, np.ndarray]]:
            trace = empty_trace(plan.rows, plan.slots if hindsight else None)
            return [
                past_moments(plan.rows, plan.slot, plan.slots, settings, which, asked, trace)
                for which in passes[some]
            ]

        moments = np.concatenate(in_batches(look_back, len(passes), seconds))
        means, variances = moments.transpose(1, 2, 0)
        if (offsets := league.offsets()).shape[1]:
            spread = league.blocks["rating"].founding_spread(league.assumptions.values(points))
            variances += _offset_shares(offsets, asked.baseline)[listed][:, None] * spread**2
        names, days = league.schedule.teams[asked.team], np.repeat(days, np.diff(asked.starts))
        return cls(names, days, means, variances.clip(0))

    def draws(self, some: slice) -> np.ndarray:
        """Return (ratings, draws) for some of the ratings. All share their noise."""
        noise = special.ndtri((np.arange(_DRAWS) + 0.5) / _DRAWS)
        source = generator(0, "history").permutation(_DRAWS) % self.means.shape[1]
        return self.means[some][:, source] + np.sqrt(self.variances[some])[:, source] * noise

    def table(self, interval: Interval) -> pd.DataFrame:
        """Tabulate ``team, date, mean, sd, lower, upper``, by team and then by date."""
        mean = self.means.mean(axis=1)
        sd = np.sqrt(self.variances.mean(axis=1) + self.means.var(axis=1))
        if self.means.shape[1] == 1:
            lower, upper = mean + np.outer([-1, 1], special.ndtri((1 + interval.prob) / 2) * sd)
        else:
            parts = [interval.bounds(self.draws(some)) for some in blocks(len(mean), _DRAWS)]
            lower, upper = np.concatenate(parts, axis=1)
        table = {"team": self.teams, "date": to_dates(self.days), "mean": mean, "sd": sd}
        table |= {"lower": lower, "upper": upper}
        return pd.DataFrame(table).sort_values("team", kind="stable", ignore_index=True)


def _listed(
    league: League, teams: Iterable[str] | None, days: np.ndarray | None, inactive: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the days that have a rating to show, and the (days, teams) that do."""
    names = league.schedule.teams
    codes, wanted = np.arange(len(names)), np.full(len(names), teams is None)
    wanted[[team_position(names, team) for team in (() if teams is None else teams)]] = True
    days = _default_days(league, wanted) if days is None else np.unique(days)
    require_memory("This history", 4 * len(days) * len(names), "Ask for fewer dates.")
    played = league.careers["rating"].games_before(codes, days[:, None] + 1) > 0
    listed = wanted & played & (inactive or league.active(days))
    if not (shown := listed.any(axis=1)).any():
        raise InputError("None of these teams had played lately on any of these dates.")
    return days[shown], listed[shown]


def _default_days(league: League, wanted: np.ndarray) -> np.ndarray:
    """Return the game days from the teams' first to their last, evenly thinned."""
    games = league.schedule.matchups
    own = league.days[wanted[games.home] | wanted[games.away]]
    if not len(own):
        return own
    days = league.game_days
    days = days[(days >= own.min()) & (days <= own.max() + league.idle_days)]
    active = league.active(league.today).sum()
    numbers = max(active * min(active, wanted.sum()), 10 * len(wanted))
    most = int(np.clip(_MOST_NUMBERS // numbers, _LEAST_DAYS, _MOST_DAYS))
    return days[np.linspace(0, len(days) - 1, min(len(days), most)).round().astype(int)]


def _ask(
    league: League, days: np.ndarray, listed: np.ndarray, with_slots: bool
) -> tuple[Plan, Questions]:
    """Plan a pass with a row for each day, which brings all that its ratings use up to date."""
    baseline, teams = league.baseline(days), listed.shape[1]
    used = sparse.csr_array(np.c_[listed | (baseline > 0), np.ones(len(days), bool)], dtype=float)
    used.resize(len(days), len(league.kind))
    rows, places = league.rows(questions=used, asked=days, day_end=True)
    experience = league.careers["rating"].experience(np.arange(teams), days[:, None] + 1)
    experience -= np.sum(baseline * experience, axis=1, keepdims=True)
    starts, team = np.r_[0, listed.sum(axis=1).cumsum()], listed.nonzero()[1].copy()
    asked = Questions(places, starts, team, baseline, experience)
    return Plan.of(league, rows, "needed" if with_slots else "none"), asked


def _points(league: League, posterior: Posterior, passes: int) -> np.ndarray:
    """Return the free values of the scales for at most so many passes."""
    if passes < _LEAST_PASSES:
        return league.assumptions.centre(posterior.draws)[:, None]
    free = league.assumptions.free(posterior.draws)
    if posterior.route == "nuts":  # Its neighbouring draws are alike.
        free = free[:, generator(0, "history").permutation(posterior.count)]
    return free[:, : min(passes, _MOST_PASSES)]


def _offset_shares(offsets: sparse.csr_array, baseline: np.ndarray) -> np.ndarray:
    """Return the (days, teams) variances that groups' offsets add, in units of one offset's."""
    shared = baseline @ offsets
    return offsets.sum(axis=1) - 2 * shared @ offsets.T + np.sum(shared**2, axis=1, keepdims=True)
