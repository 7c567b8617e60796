"""A league table as it stands, and the final tables that simulated games make of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bayessport.forecast import kernels
from bayessport.forecast.rules import Points
from bayessport.ratings.encoding import margins

MAX_SEASON_TEAMS = 2**kernels.TEAM_BITS
MAX_POINT_TOTALS = 2**kernels.POINTS_BITS

# Arrays by measure: "wins", "points" (in halves), "place" and "group_place" (from 0), "margin".
type Measures = dict[str, np.ndarray]


@dataclass(frozen=True)
class LeagueTable:
    """Each team's record so far, and the rules that will rank the teams."""

    teams: pd.Index
    points: Points
    groups: pd.Series | None
    by_margin: bool
    played: np.ndarray
    remaining: np.ndarray
    wins: np.ndarray
    # Twice the points, which is a whole number.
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
        by_margin: bool,
    ) -> Self:
        """Add up a season's games."""
        team = teams.get_indexer(pd.concat([games["home"], games["away"]]))
        result, margin = games["result"].to_numpy(), np.nan_to_num(margins(games))
        result, margin = np.r_[result, 1 - result], np.r_[margin, -margin]
        kinds = (result == 1, result == 0.5, result == 0, np.isnan(result))
        *record, remaining = (np.bincount(team[kind], minlength=len(teams)) for kind in kinds)
        halves = points.halves @ record + (2 * adjustments).astype(int)
        total = np.bincount(team, margin, len(teams)).astype(np.float32)
        played = np.sum(record, axis=0)
        return cls(teams, points, groups, by_margin, played, remaining, record[0], halves, total)

    @cached_property
    def halves_range(self) -> range:
        """Every total that a team could end on, and those between."""
        best, _, worst = self.halves + np.outer(self.points.halves, self.remaining)
        return range(worst.min(), best.max() + 1)

    @cached_property
    def group_codes(self) -> np.ndarray:
        """Each team's group as a number. Without groups, the league is the one group."""
        if self.groups is None:
            return np.zeros(len(self.teams), dtype=int)
        return pd.factorize(self.groups, sort=True)[0]

    def finish(self, rest: kernels.Played, rng: np.random.Generator) -> Measures:
        """Add simulated games, and rank the teams by points, then margin, then lot."""
        teams, seasons = rest.net.shape
        wins, halves, place = np.empty((3, teams, seasons), np.int32)
        so_far = np.column_stack([self.wins, self.halves, self.remaining])
        kernels.add_to_table(rest, so_far, self.points.halves, wins, halves)
        margin = np.add(rest.margin, self.margin[:, None], out=rest.margin)

        reach = float(max(margin.max(), -margin.min())) if self.by_margin else 0.0
        lots = rng.bit_generator.random_raw((seasons, -(-teams // 4))).view(np.int64)
        keys = np.empty((seasons, teams), np.int64)
        kernels.fill_keys(halves, self.halves_range[-1], margin, reach, lots, keys)
        keys.sort(axis=1)  # NumPy's vectorised sort is several times faster than numba's.
        group_place = np.empty((0 if self.groups is None else teams, seasons), np.int32)
        kernels.fill_places(keys, self.group_codes, place, group_place)

        final = {"wins": wins, "points": halves, "place": place}
        final |= {} if self.groups is None else {"group_place": group_place}
        return final | {"margin": margin} if self.by_margin else final
