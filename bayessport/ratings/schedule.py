"""The played games of a fit as arrays, and what follows from who met whom."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bayessport.ratings.matchups import Matchups


@dataclass(frozen=True)
class Schedule:
    """Match-ups with their outcomes. `margin` is NaN where only the result is known."""

    matchups: Matchups
    margin: np.ndarray
    result: np.ndarray
    weight: np.ndarray
    # Where each game stands in the games table.
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.matchups)

    @property
    def teams(self) -> pd.Index:
        """Every team, including those that appear only in unplayed fixtures."""
        return self.matchups.teams

    @property
    def has_home(self) -> bool:
        """Whether any game has a home side."""
        return bool(self.matchups.at_home.any())

    @property
    def tie_weight(self) -> float:
        """The total weight of tied games."""
        return float(self.weight[self.result == 0.5].sum())

    @cached_property
    def whole_margins(self) -> bool:
        """Whether every known margin is a whole number, as goals are and expected goals are not."""
        return not np.any(self.margin % 1 > 0)

    def unit(self, outcome: str) -> float:
        """Return the scale of the data: the root mean square margin, or 1 for log-odds."""
        if outcome == "win":
            return 1.0
        return float(np.sqrt(np.average(self.margin**2, weights=self.weight))) or 1.0

    def take(self, rows: slice | np.ndarray) -> Self:
        """Select some of the games."""
        outcomes = (self.margin[rows], self.result[rows], self.weight[rows], self.rows[rows])
        return type(self)(self.matchups.take(rows), *outcomes)

    def merged(self, outcome: str) -> Self:
        """Merge games that the likelihood cannot tell apart into one row with their weight."""
        examples, kinds = self.matchups.distinct(self.result if outcome == "win" else self.margin)
        return replace(self.take(examples), weight=np.bincount(kinds, self.weight))

    @cached_property
    def games_played(self) -> np.ndarray:
        """Each team's number of games."""
        return self._by_team(None, None).astype(int)

    @cached_property
    def groups(self) -> np.ndarray:
        """Each team's group of teams linked by games, numbered from 0 for the largest."""
        labels = connected_components(self.graph(), directed=False)[1]
        by_size = np.argsort(-np.bincount(labels), kind="stable")
        return np.argsort(by_size)[labels]

    @property
    def group_count(self) -> int:
        """The number of groups, not counting teams that have not played."""
        return int(self.groups[self.games_played > 0].max()) + 1

    @property
    def offset_groups(self) -> np.ndarray:
        """Each team's group, with all the teams that have not played in one extra, last group."""
        return np.minimum(self.groups, self.group_count)

    @property
    def days(self) -> float:
        """Days from the first dated game to the last, or 0 without dates."""
        dates = pd.Series(self.matchups.date).dropna()
        return (dates.max() - dates.min()) / pd.Timedelta(days=1) if len(dates) else 0.0

    def graph(self) -> sparse.csr_array:
        """Return the graph with an arrow from each team to every team that it beat or tied."""
        home, away = self.matchups.home, self.matchups.away
        unbeaten, not_won = self.result >= 0.5, self.result <= 0.5
        arrows = (np.r_[home[unbeaten], away[not_won]], np.r_[away[unbeaten], home[not_won]])
        size = len(self.teams)
        return sparse.csr_array((np.ones(len(arrows[0]), bool), arrows), shape=(size, size))

    def records(self, ratings: np.ndarray) -> pd.DataFrame:
        """Tabulate each team's record, raw average margin and mean opponent's rating."""
        won, tied, lost = (self.result == value for value in (1, 0.5, 0))
        table = {
            "games": self.games_played,
            "wins": self._by_team(won, lost).astype(int),
            "losses": self._by_team(lost, won).astype(int),
        }
        if tied.any():
            table["ties"] = self._by_team(tied, tied).astype(int)
        if not np.isnan(self.margin).all():
            table["average_margin"] = self._average(self.margin, -self.margin)
        opponents = ratings[self.matchups.away], ratings[self.matchups.home]
        table["strength_of_schedule"] = self._average(*opponents)
        if self.groups.any():
            table["group"] = self.groups + 1
        return pd.DataFrame(table, index=self.teams)

    def _by_team(self, for_home: np.ndarray | None, for_away: np.ndarray | None) -> np.ndarray:
        size = len(self.teams)
        at_home = np.bincount(self.matchups.home, for_home, size)
        return at_home + np.bincount(self.matchups.away, for_away, size)

    def _average(self, for_home: np.ndarray, for_away: np.ndarray) -> np.ndarray:
        weight = self.weight * ~np.isnan(for_home)
        total = self._by_team(weight * np.nan_to_num(for_home), weight * np.nan_to_num(for_away))
        with np.errstate(invalid="ignore"):
            return total / self._by_team(weight, weight)
