"""A league's games as rows of the state-space model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from bayessport.ratings.dynamic.assumptions import Assumptions, Block, experience_name
from bayessport.ratings.dynamic.careers import Careers, sides
from bayessport.ratings.dynamic.kalman import Rows, Settings
from bayessport.ratings.dynamic.moments import LOGIT, NORMAL, STUDENT
from bayessport.ratings.dynamic.seasons import to_days
from bayessport.ratings.encoding import team_position
from bayessport.ratings.matchups import Matchups
from bayessport.ratings.schedule import Schedule

# Teams that appear before the first break after this many days are founders, not newcomers.
_FOUNDING_DAYS = 90
# A team that has not played for this many days is inactive: with an off-season, and without.
_IDLE_DAYS = {True: 330, False: 730}
# So is one that has not played in a season where this share of the others have a few games.
_UNDER_WAY, _OPENING_GAMES, _OPENING_DAYS = 0.9, 3, 35


@dataclass(frozen=True)
class League:
    """Played games, and the assumptions under which they are filtered."""

    assumptions: Assumptions
    schedule: Schedule
    # The days of the unplayed fixtures that come after the last game, in order.
    coming: np.ndarray

    @classmethod
    def of(cls, assumptions: Assumptions, schedule: Schedule, games: pd.DataFrame) -> Self:
        """Take the played games from `schedule`, and the days of fixtures from `games`."""
        days = to_days(games["date"])
        coming = np.unique(days[days > to_days(schedule.matchups.date).max()])
        return cls(assumptions, schedule, coming)

    def knowing(self, fixtures: Matchups) -> Self:
        """Add the teams and players that appear only in `fixtures`."""
        games = self.schedule.matchups
        if _sizes(fixtures) == _sizes(games):
            return self
        lineups = {
            role: replace(lineup, names=fixtures.lineups[role].names)
            for role, lineup in games.lineups.items()
        }
        games = replace(games, teams=fixtures.teams, lineups=lineups)
        return replace(self, schedule=replace(self.schedule, matchups=games))

    @cached_property
    def blocks(self) -> dict[str, Block]:
        """The effects, by kind."""
        return self.assumptions.blocks(self.schedule.matchups)

    @cached_property
    def kind(self) -> np.ndarray:
        """Each effect's position in `blocks`."""
        return np.repeat(np.arange(len(self.blocks)), [each.size for each in self.blocks.values()])

    @cached_property
    def days(self) -> np.ndarray:
        """Each game's day."""
        return to_days(self.schedule.matchups.date)

    @cached_property
    def today(self) -> float:
        """The day of the last game."""
        return float(self.days.max())

    @cached_property
    def breaks(self) -> np.ndarray:
        """The days on which a new season started, then infinity."""
        return self.assumptions.calendar.breaks(self.days.min(), self.today)

    @cached_property
    def careers(self) -> dict[str, Careers]:
        """The appearances of the teams and of each role's players."""
        return Careers.by_effect(self.schedule.matchups)

    @property
    def idle_days(self) -> int:
        """How long a team can go without a game and still be active."""
        return _IDLE_DAYS[self.assumptions.calendar.has_off_season]

    def active(self, days: np.ndarray | float, effect: str = "rating") -> np.ndarray:
        """Mark the teams, or the players in a role, that are part of the league on each day.

        Membership is judged a few weeks on, so that it changes at once when a season opens.
        """
        day = np.expand_dims(days, -1)
        season = np.searchsorted(self.breaks, np.minimum(day, self.today), "right")
        end = np.minimum(day + _OPENING_DAYS + 1, self.breaks[season])
        careers, codes = self.careers[effect], np.arange(self.blocks[effect].size)
        last = careers.last_day(codes, end)
        recent = last > last.max(axis=-1, keepdims=True) - self.idle_days
        if not self.assumptions.calendar.has_off_season:
            return recent
        opening = np.where(season > 0, self.breaks[season - 1], end)
        games = careers.games_before(codes, end) - careers.games_before(codes, opening)
        started, settled = (np.sum(games >= few, -1, keepdims=True) for few in (1, _OPENING_GAMES))
        return np.where(settled > _UNDER_WAY * started, games > 0, recent)

    @cached_property
    def game_days(self) -> np.ndarray:
        """The days on which games were played, in order."""
        return np.unique(self.days)

    def looking_ahead(self, days: np.ndarray) -> np.ndarray:
        """Move each day in the second half of an off-season on to the opening day.

        A season that the games name starts at its first game, but is looked forward to sooner.
        """
        listed = np.r_[self.game_days, self.coming]
        after = listed.searchsorted(days).clip(max=len(listed) - 1)
        last, opening = listed[(after - 1).clip(0)], listed[after]
        is_near = np.isin(opening, self.assumptions.calendar.starts) & (2 * days > last + opening)
        return np.where(is_near, np.maximum(days, opening), days)

    def experience_today(self, effect: str) -> np.ndarray:
        """Return each team's or player's experience after the last game."""
        return self.careers[effect].experience(np.arange(self.blocks[effect].size), self.today + 1)

    def baseline(self, days: np.ndarray | float) -> np.ndarray:
        """Return the weights of the teams whose mean is zero each day: the reference, or active."""
        teams = self.schedule.teams
        if (reference := self.assumptions.options.reference) is None:
            active = self.active(days)
            return active / active.sum(axis=-1, keepdims=True)
        weights = np.zeros((*np.shape(days), len(teams)))
        weights[..., team_position(teams, reference)] = 1
        return weights

    def offsets(self) -> sparse.csr_array:
        """Return the (teams, groups) matrix of who shares an offset, if groups never met.

        No game bears on an offset, so the filter leaves it out and it is added afterwards.
        """
        groups, count = self.schedule.offset_groups, self.schedule.group_count
        return sparse.eye_array(count + 1, count if count > 1 else 0, format="csr")[groups]

    def design(self, matchups: Matchups, days: np.ndarray) -> sparse.csr_array:
        """Return the (games, effects) matrix that turns the effects on `days` into edges."""
        columns = {}
        for effect, codes in sides(matchups).items():
            home, away = self.careers[effect].experience(codes, days)
            columns[experience_name(effect)] = sparse.csr_array((home - away)[:, None])
        parts = [
            columns[name] if name in columns else matchups.columns(name) for name in self.blocks
        ]
        design = sparse.hstack(parts, format="csr")
        design.sum_duplicates()
        design.eliminate_zeros()
        return design

    @cached_property
    def game_design(self) -> sparse.csr_array:
        """The design of the played games."""
        return self.design(self.schedule.matchups, self.days)

    @cached_property
    def observed(self) -> np.ndarray:
        """Each game's margin, or its result in a win model."""
        margin = self.assumptions.options.outcome == "margin"
        return self.schedule.margin if margin else self.schedule.result

    @cached_property
    def order(self) -> np.ndarray:
        """The games by day, shuffled within a day in a way that the table's order cannot change.

        Moment matching depends a little on the order, and suffers from runs of like results.
        """
        games = self.schedule.matchups
        names = pd.util.hash_array(games.teams.to_numpy(object))
        facts = {"home": names[games.home], "away": names[games.away], "day": self.days}
        facts["result"] = self.schedule.result
        alike = pd.util.hash_pandas_object(pd.DataFrame(facts), index=False)
        shuffled = alike.to_numpy()
        if alike.duplicated().any():
            shuffled = shuffled + alike.groupby(alike).cumcount().to_numpy(np.uint64)
        return np.lexsort((pd.util.hash_array(shuffled), self.days))

    @cached_property
    def debut(self) -> np.ndarray:
        """The day on which each effect's prior applies: its first game, or else the last day."""
        debut = np.full(len(self.kind), self.today)
        design = self.game_design
        np.minimum.at(debut, design.indices, np.repeat(self.days, np.diff(design.indptr)))
        return debut

    @cached_property
    def has_played(self) -> np.ndarray:
        """Whether any game has used each effect."""
        return np.bincount(self.game_design.indices, minlength=len(self.kind)) > 0

    @cached_property
    def preseason(self) -> np.ndarray:
        """The user's expectation of each team before its first game."""
        given = self.assumptions.priors.preseason
        return np.array([given.get(team, 0.0) for team in self.schedule.teams.tolist()])

    @cached_property
    def newcomer(self) -> np.ndarray:
        """One for each team that joined after the first season and has no preseason rating."""
        founded = self.breaks[self.breaks >= self.days.min() + _FOUNDING_DAYS][0]
        late = self.debut[self.blocks["rating"].span] >= founded
        return 1.0 * (late & ~self.schedule.teams.isin(list(self.assumptions.priors.preseason)))

    def rows(
        self,
        after: float = -np.inf,
        questions: sparse.csr_array | None = None,
        asked: np.ndarray | None = None,
        day_end: bool = False,
    ) -> tuple[Rows, np.ndarray]:
        """Lay out the games later than `after`, with `questions` before the games of their days.

        With `day_end`, questions come after them instead. Also returns each question's row.
        """
        games = self.order[self.days[self.order] > after]
        design, days = self.game_design[games], self.days[games]
        observed, weight = self.observed[games], self.schedule.weight[games]
        places = np.empty(0, dtype=int)
        if questions is not None and asked is not None:
            order = np.argsort(np.r_[days, asked + (0.5 if day_end else -0.5)], kind="stable")
            places = np.argsort(order)[len(games) :]
            design = sparse.vstack([design, questions], format="csr")[order]
            days = np.r_[days, self.looking_ahead(asked)][order]
            observed, weight = (np.r_[each, 0 * asked][order] for each in (observed, weight))
        starts, effect = design.indptr.astype(np.int64), design.indices.astype(np.int64)
        return Rows(starts, effect, design.data, days, observed, weight), places

    def settings(self, free: np.ndarray) -> Settings:
        """Return the filter's settings for each column of the scales' `free` values."""
        values, count = self.assumptions.values(free), free.shape[1]
        motion = np.array([block.motion_draws(values) for block in self.blocks.values()])
        mean, sd = np.empty((2, len(self.kind), count))
        for block in self.blocks.values():
            mean[block.span], sd[block.span] = block.start(values, self.newcomer[:, None])
        mean[: len(self.preseason)] += self.preseason[:, None]
        sigma, shape = np.ones(count), np.zeros(count)
        return Settings(
            motion.T.copy(),
            values.get("sigma", sigma),
            values.get("nu", values.get("tie_width", shape)),
            mean.T.copy(),
            sd.T.copy() ** 2,
            self.debut,
            self.kind,
            self.breaks,
            STUDENT if "nu" in values else NORMAL if "sigma" in values else LOGIT,
        )

    def positions_in(self, larger: "League") -> np.ndarray:
        """Find each effect among those of a league with more teams or players."""
        found = []
        for name, block in self.blocks.items():
            other = larger.blocks[name]
            within = [0] if other.labels is None else other.labels.get_indexer(block.labels)
            found.append(other.first + np.asarray(within))
        return np.concatenate(found)


def _sizes(matchups: Matchups) -> list[int]:
    return [len(matchups.teams), *(len(lineup.names) for lineup in matchups.lineups.values())]
