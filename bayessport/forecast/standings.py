"""The result of `simulate_season`: how often each team ended on each total and in each place."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from bayessport.core.display import Described
from bayessport.core.errors import InputError, require_count
from bayessport.core.limits import require_memory
from bayessport.core.summary import CiKind, Interval, label_draws
from bayessport.forecast.kernels import Played, tally
from bayessport.forecast.league_table import LeagueTable, Measures
from bayessport.forecast.playing import Player

if TYPE_CHECKING:
    import xarray as xr

# Intervals are read from this many evenly spaced quantiles of each distribution.
_QUANTILES = 2_000


@dataclass(frozen=True, repr=False, eq=False)
class SeasonSimulation(Described):
    """Simulated ends to one season, as `bayessport.simulate_season` returns them.

    It keeps counts, not seasons, so its size does not depend on how many were played.

    Attributes
    ----------
    season : str
        Which season it is, in words.
    simulations : int
        How many times it was played.
    """

    season: str
    simulations: int
    _table: LeagueTable
    _player: Player
    # (teams, values) counts of seasons, but for "margin", which is each team's sum over them.
    _counts: Measures

    @classmethod
    def play(cls, season: str, simulations: int, table: LeagueTable, player: Player) -> Self:
        """Play the seasons, and count how they end."""
        totals: Measures = {}
        for counts in player.run(simulations, partial(_count, table)):
            totals = {name: each + totals.get(name, 0) for name, each in counts.items()}
        return cls(season, simulations, table, player, totals)

    def standings(
        self,
        top: int | None = None,
        bottom: int | None = None,
        *,
        within_group: bool = False,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
    ) -> pd.DataFrame:
        """Tabulate how the season is expected to end, best team first.

        Parameters
        ----------
        top, bottom : int, optional
            Give the odds of finishing in the `top` places, and in the `bottom` ones. By default
            4 and 3, or half the table if that is fewer.
        within_group : bool
            Count ``place``, `top` and `bottom` within each group, and list group after group.
        ci_prob : float, default 0.9
            The least probability inside each interval. Totals are whole, so it is often more.
        ci_kind : {"eti", "hdi"}
            Equal-tailed or highest-density intervals.

        Returns
        -------
        DataFrame
            By team: games ``played`` and ``remaining``, and ``points_now``; the final ``wins``,
            ``points`` and ``place``, each a mean with an interval; the mean total ``margin``, where
            it breaks ties; ``p_title`` (first of all teams), ``p_top_<top>`` and
            ``p_bottom_<bottom>``. With groups, also ``group`` and ``p_group`` (first in it).
        """
        interval, table = Interval(ci_prob, ci_kind), self._table
        places = self._shares("place", within_group)
        half = max(1, places.shape[1] // 2)
        top = min(4, half) if top is None else require_count("top", top)
        bottom = min(3, half) if bottom is None else require_count("bottom", bottom)
        size = np.bincount(table.group_codes)[table.group_codes, None]
        last = size if within_group else len(table.teams)

        columns = {} if table.groups is None else {"group": table.groups.to_numpy()}
        columns |= {"played": table.played, "remaining": table.remaining}
        columns["points_now"] = self._in_points(table.halves)
        for name in ("wins", "points"):
            columns |= _summary(name, self._shares(name), interval)
        if table.by_margin:
            columns["margin"] = self._counts["margin"] / self.simulations
        columns |= _summary("place", places, interval)
        columns["p_title"] = self._counts["place"][:, 0] / self.simulations
        if table.groups is not None:
            columns["p_group"] = self._counts["group_place"][:, 0] / self.simulations
        counts, place = self._counts[_measure("place", within_group)], places.columns.to_numpy()
        columns[f"p_top_{top}"] = (counts * (place <= top)).sum(axis=1) / self.simulations
        in_bottom = place > last - min(bottom, len(place))
        columns[f"p_bottom_{bottom}"] = (counts * in_bottom).sum(axis=1) / self.simulations
        return pd.DataFrame(columns, table.teams).iloc[self._best_first(within_group)]

    def places(self, *, within_group: bool = False) -> pd.DataFrame:
        """Tabulate each team's probability of each finishing place, overall or in its group."""
        return self._shares("place", within_group).iloc[self._best_first(within_group)]

    def wins(self) -> pd.DataFrame:
        """Tabulate each team's probability of each final number of wins. Ties are not wins."""
        return self._shares("wins").iloc[self._best_first()]

    def points(self) -> pd.DataFrame:
        """Tabulate each team's probability of each final number of points."""
        return self._shares("points").iloc[self._best_first()]

    def draws(self) -> "xr.Dataset":
        """Return the seasons behind the tables, for questions about several teams at once.

        Returns
        -------
        xarray.Dataset
            ``wins``, ``points`` and ``place`` by chain, draw and team, with ``margin`` and
            ``group_place`` where they apply. Each draw is one season.
        """
        import xarray as xr

        table = self._table
        numbers = 5 * len(table.teams) * self.simulations
        require_memory("These seasons", numbers, "Ask for fewer simulations.")
        tasks = self._player.run(
            self.simulations, lambda batches, rng: [table.finish(batch, rng) for batch in batches]
        )
        parts = [part for task in tasks for part in task]
        joined = {name: np.hstack([part.pop(name) for part in parts]) for name in list(parts[0])}
        joined["points"] = self._in_points(joined["points"])
        for name in joined.keys() & {"place", "group_place"}:
            joined[name] += 1
        teams = {"team": table.teams.to_numpy()}
        return xr.Dataset({name: label_draws(each, teams) for name, each in joined.items()})

    def summary(self) -> list[str]:
        """Say what was played, and by which rules, in a few plain sentences."""
        table, fit = self._table, self._player.fit
        played, remaining = table.played.sum() // 2, table.remaining.sum() // 2
        drift = " and its own course of drift" if fit.is_dynamic else ""
        tiebreak = "total margin, then by lot" if table.by_margin else "lot"
        return [
            f"Games played: {played:,}; simulated: {remaining:,}.",
            f"Each simulated season takes one posterior draw of the ratings{drift}.",
            f"Teams are ranked by {table.points}; level teams by {tiebreak}.",
        ]

    def _describe(self) -> tuple[str, list[str], pd.DataFrame]:
        title = f"{self.simulations:,} simulations of {self.season}"
        return title, self.summary(), self.standings().filter(regex="^(group|points.*|place|p_.*)$")

    def _shares(self, name: str, within_group: bool = False) -> pd.DataFrame:
        """Return one measure's probabilities, from the lowest value reached to the highest."""
        if within_group and self._table.groups is None:
            raise InputError("within_group needs groups: give them to simulate_season.")
        counts = self._counts[_measure(name, within_group)]
        values = np.arange(counts.shape[1]) + (name == "place")
        reached = np.flatnonzero(counts.any(axis=0))
        step = 1
        if name == "points":
            values = self._in_points(values + self._table.halves_range.start)
            step = 1 if self._has_half_points() else 2
        kept = slice(reached[0], reached[-1] + 1, step)
        columns = pd.Index(values[kept], name=name)
        return pd.DataFrame(counts[:, kept] / self.simulations, self._table.teams, columns)

    def _has_half_points(self) -> bool:
        reached = np.flatnonzero(self._counts["points"].any(axis=0))
        totals = np.r_[reached + self._table.halves_range.start, self._table.halves]
        return bool((totals % 2).any())

    def _in_points(self, halves: np.ndarray) -> np.ndarray:
        return halves / 2 if self._has_half_points() else halves // 2

    def _best_first(self, within_group: bool = False) -> np.ndarray:
        counts = self._counts[_measure("place", within_group)]
        total_place = counts @ np.arange(counts.shape[1])
        return np.lexsort([total_place, self._table.group_codes * within_group])


def _measure(name: str, within_group: bool) -> str:
    return f"group_{name}" if within_group else name


def _count(table: LeagueTable, batches: Iterable[Played], rng: np.random.Generator) -> Measures:
    teams = len(table.teams)
    spans = {"wins": range((table.wins + table.remaining).max() + 1), "place": range(teams)}
    spans["points"] = table.halves_range
    if table.groups is not None:
        spans["group_place"] = range(np.bincount(table.group_codes).max())
    counts = {name: np.zeros((teams, len(span)), np.int32) for name, span in spans.items()}
    margin = np.zeros(teams)
    for batch in batches:
        final = table.finish(batch, rng)
        for name, span in spans.items():
            tally(final[name], span.start, counts[name])
        if table.by_margin:
            margin += final["margin"].sum(axis=1)
    return counts | {"margin": margin}


def _summary(name: str, shares: pd.DataFrame, interval: Interval) -> dict[str, np.ndarray]:
    values, share = shares.columns.to_numpy(), shares.to_numpy()
    levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    positions = np.array([np.searchsorted(row, levels) for row in share.cumsum(axis=1)])
    lower, upper = interval.bounds(positions)
    return {
        name: share @ values,
        f"{name}_lower": values[np.floor(lower).astype(int)],
        f"{name}_upper": values[np.ceil(upper).astype(int)],
    }
