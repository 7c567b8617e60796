"""Match-ups as integer codes, and the sparse columns that turn effects into an edge.

The edge of a game, eta, is the home side's expected margin or its log-odds of winning::

    eta = rating[home] - rating[away]
          + at_home * (home_advantage + team_home_advantage[home])
          + covariates @ coefficient + effect[home player] - effect[away player]
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

# The code of a player whom the data does not name. It has no effect.
NOBODY = -1


def effect_name(role: str) -> str:
    """Name the posterior variable that holds the effects of the players in a role."""
    return re.sub(r"\W", "_", role) + "_effect"


def spread_name(effect: str) -> str:
    """Name the posterior variable that holds the standard deviation of a pooled effect."""
    return re.sub("_(effect|advantage)$", "", effect) + "_spread"


@dataclass(frozen=True)
class Lineup:
    """Who filled one role, such as starting quarterback, for each side of each game."""

    names: pd.Index
    home: np.ndarray
    away: np.ndarray


@dataclass(frozen=True)
class Matchups:
    """Games or fixtures, with teams and players as positions in `teams` and `Lineup.names`."""

    teams: pd.Index
    home: np.ndarray
    away: np.ndarray
    # True where home advantage applies: never at a neutral site, nor in a model without it.
    at_home: np.ndarray
    covariate_names: pd.Index
    covariates: np.ndarray
    lineups: Mapping[str, Lineup]
    date: np.ndarray

    def __len__(self) -> int:
        return len(self.home)

    def take(self, rows: slice | np.ndarray) -> Self:
        """Select some of the match-ups, keeping every code's meaning."""
        return replace(
            self,
            home=self.home[rows],
            away=self.away[rows],
            at_home=self.at_home[rows],
            covariates=self.covariates[rows],
            date=self.date[rows],
            lineups={
                role: Lineup(lineup.names, lineup.home[rows], lineup.away[rows])
                for role, lineup in self.lineups.items()
            },
        )

    def distinct(self, *also: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Find the rows that have the same edge, dates apart, and agree in `also`.

        Returns
        -------
        examples : ndarray
            One row of each kind.
        kinds : ndarray
            For each row, the position of its kind in `examples`.
        """
        pairing = (self.home.astype(np.int64) * len(self.teams) + self.away) * 2 + self.at_home
        kinds, found = pd.factorize(pairing)
        players = [side for each in self.lineups.values() for side in (each.home, each.away)]
        for column in (*self.covariates.T, *players, *also):
            codes, values = pd.factorize(column, use_na_sentinel=False)
            kinds, found = pd.factorize(kinds * len(values) + codes)
        examples = np.empty(len(found), dtype=np.intp)
        examples[kinds] = np.arange(len(self))
        return examples, kinds

    def columns(self, effect: str) -> sparse.csr_array:
        """Return the (games, levels) matrix that multiplies one effect in the edge."""
        if effect == "rating":
            return _contrast(self.home, self.away, len(self.teams))
        if effect == "home_advantage":
            return sparse.csr_array(self.at_home[:, None].astype(float))
        if effect == "team_home_advantage":
            hosts = np.where(self.at_home, self.home, NOBODY)
            return _contrast(hosts, np.full_like(hosts, NOBODY), len(self.teams))
        if effect == "coefficient":
            return sparse.csr_array(self.covariates)
        lineup = next(each for role, each in self.lineups.items() if effect_name(role) == effect)
        return _contrast(lineup.home, lineup.away, len(lineup.names))

    def edge(self, effects: Mapping[str, np.ndarray]) -> np.ndarray:
        """Add up effects, each given as (levels, draws), into a (games, draws) edge."""
        parts = (self.columns(name) @ np.atleast_2d(draws) for name, draws in effects.items())
        total = next(parts)
        for part in parts:
            total += part
        return total


def _contrast(plus: np.ndarray, minus: np.ndarray, levels: int) -> sparse.csr_array:
    codes = np.column_stack([plus, minus]).astype(np.int32, copy=False)
    signs = np.where(codes == NOBODY, 0.0, [1.0, -1.0])
    starts = np.arange(0, codes.size + 1, 2, dtype=np.int32)
    return sparse.csr_array(
        (signs.ravel(), codes.ravel().clip(0), starts), shape=(len(codes), levels)
    )
