"""A league table as it stands, and the final tables that simulated games make of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from bayessport.forecast.playing import Played
from bayessport.forecast.rules import Points
from bayessport.ratings.encoding import margins

# A team's number must fit in this many bits.
_TEAM_BITS = 11
MAX_SEASON_TEAMS = 2**_TEAM_BITS


def sides_of(games: pd.DataFrame, teams: pd.Index) -> sparse.csr_array:
    """Return the (teams, games) matrix with 1 for the home side and -1 for the away side."""
    rows = teams.get_indexer(pd.concat([games["home"], games["away"]]))
    signs, columns = np.repeat([1, -1], len(games)), np.tile(np.arange(len(games)), 2)
    return sparse.csr_array((signs, (rows, columns)), shape=(len(teams), len(games)))


@dataclass(frozen=True)
class FinalTables:
    """Finished seasons. Points are counted in halves, and places from zero."""

    # (teams, seasons)
    wins: np.ndarray
    halves: np.ndarray
    margin: np.ndarray | None
    # (seasons, teams): the teams, best first; and the same, one group after another.
    order: np.ndarray
    group_order: np.ndarray | None


@dataclass(frozen=True)
class LeagueTable:
    """Each team's record so far, and the rules that will rank the teams."""

    teams: pd.Index
    points: Points
    groups: pd.Series | None
    played: np.ndarray
    remaining: np.ndarray
    wins: np.ndarray
    halves: np.ndarray
    margin: np.ndarray

    @classmethod
    def of(
        cls,
        games: pd.DataFrame,
        teams: pd.Index,
        points: Points,
        adjustments: np.ndarray,
        groups: pd.Series | None,
    ) -> Self:
        """Add up a season's games."""
        sides, result = sides_of(games, teams), games["result"].to_numpy()
        either = abs(sides)
        played, remaining = either @ ~np.isnan(result), either @ np.isnan(result)
        ties = either @ (result == 0.5)
        wins = (played - ties + sides @ (result == 1) - sides @ (result == 0)) // 2
        halves = points.halves(wins, ties, played) + (2 * adjustments).astype(int)
        margin = sides @ np.nan_to_num(margins(games))
        return cls(teams, points, groups, played, remaining, wins, halves, margin)

    @cached_property
    def halves_range(self) -> range:
        """Every total that a team could end on, and those between."""
        worst = self.halves + self.points.halves(0 * self.remaining, 0, self.remaining)
        best = self.halves + self.points.halves(self.remaining, 0, self.remaining)
        return range(worst.min(), best.max() + 1)

    @cached_property
    def group_codes(self) -> np.ndarray:
        """Each team's group as a number. Without groups, the league is the one group."""
        if self.groups is None:
            return np.zeros(len(self.teams), dtype=int)
        return pd.factorize(self.groups, sort=True)[0]

    @cached_property
    def group_places(self) -> np.ndarray:
        """The place within its group that each column of a `group_order` stands for."""
        return np.concatenate([np.arange(size) for size in np.bincount(self.group_codes)])

    def finish(self, rest: Played, rng: np.random.Generator) -> FinalTables:
        """Add simulated games, and rank the teams by points, then margin, then lot."""
        wins, halves, remaining = (
            each.astype(np.int32)[:, None] for each in (self.wins, self.halves, self.remaining)
        )
        halves = halves + self.points.halves(rest.wins, rest.ties, remaining)
        behind = self.halves_range[-1] - halves
        margin = None
        if rest.margin is not None:
            margin = rest.margin + self.margin.astype(np.float32)[:, None]
            # The margin fills the bits that the points leave free.
            bits = min(22, 31 - len(self.halves_range).bit_length())
            best, worst = margin.max(), margin.min()
            behind <<= bits
            behind += ((best - margin) * ((2**bits - 1) / (best - worst or 1))).astype(np.int32)
        order = _order(behind.T, _lots(behind.T.shape, rng))
        group_order = None
        if self.groups is not None:
            places = np.arange(len(self.teams), dtype=np.uint32) << _TEAM_BITS
            group_order = _order(self.group_codes[order], places, order)
        return FinalTables(wins + rest.wins, halves, margin, order, group_order)


def _lots(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Draw 32-bit numbers whose lowest `_TEAM_BITS` are zero."""
    count = shape[0] * shape[1]
    lots = rng.bit_generator.random_raw((count + 1) // 2).view(np.uint32)[:count].reshape(shape)
    lots <<= _TEAM_BITS
    return lots


def _order(first: np.ndarray, second: np.ndarray, teams: np.ndarray | None = None) -> np.ndarray:
    """Sort each season's teams by two keys, packed in one integer to avoid a slow argsort."""
    packed = np.left_shift(first, 32, dtype=np.int64, order="C")
    packed |= second
    packed |= np.arange(packed.shape[1]) if teams is None else teams
    packed.sort(axis=1)
    packed &= 2**_TEAM_BITS - 1
    return packed
