"""Which slices a solved table keeps, how it is filled, and how a state is read from it.

A table is one long column of cells: slice, then node, then situation. A state is a weighted mean
of eight cells, at four spots in the two kept slices around its clock.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bayessport.football import contexts, field
from bayessport.football.counts import Counts
from bayessport.football.nodes import READABLE
from bayessport.football.ordering import put_in_order
from bayessport.football.situations import PERIODS, Period, situations
from bayessport.football.states import OVERTIME, UNKNOWN_LEAD, States
from bayessport.football.ways import Measure

if TYPE_CHECKING:
    from bayessport.football.rates import Rates

# No state is given odds longer than this, which the counts could not support.
_LEAST_CHANCE = 1e-4


class PointsLayout:
    """Expected points in both halves. The situations are the groups of the lead, and their mean."""

    def __init__(self, seconds: Sequence[int]) -> None:
        self.kept = {half: _kept_slices(half, seconds) for half in (1, 2)}
        self._width = contexts.LEADS + 1
        self.size = sum(map(len, self.kept.values())) * READABLE * self._width

    def cells(self, states: States) -> tuple[np.ndarray, np.ndarray]:
        """Return the (states, 8) cells and their weights. Overtime is read as a second half."""
        rows, weights = _around_clock(states, 1, self.kept[1])
        second = states.half > 1
        later, weights[second] = _around_clock(states.take(second), 2, self.kept[2])
        rows[second] = later + len(self.kept[1]) * READABLE
        group = contexts.lead_group(states.lead)
        group[states.lead == UNKNOWN_LEAD] = contexts.LEADS
        return rows * self._width + group[:, None], weights

    def solver(
        self, measures: Sequence[Measure], counts: Counts
    ) -> Callable[["Rates"], np.ndarray]:
        """Return a function from one draw to (cells, measures)."""
        from bayessport.football.scoring import PointsSolver

        solver = PointsSolver(measures)
        stages = [
            contexts.stage_of(h, contexts.slice_middles(h)[at]) for h, at in self.kept.items()
        ]
        snaps = counts["kneel_outs"].sum(axis=(2, 3, 4))[np.concatenate(stages)] + 0.1
        shares = (snaps / snaps.sum(axis=1, keepdims=True)).astype(np.float32)

        def solve(rates: "Rates") -> np.ndarray:
            by_lead = solver.solve(rates, self.kept)
            mean = shares[:, None, None] @ by_lead
            return np.concatenate([by_lead, mean], axis=2).reshape(self.size, -1)

        return solve


class WinLayout:
    """Log-odds of winning, given the seconds that each period keeps."""

    def __init__(self, seconds: Mapping[Period, Sequence[int]]) -> None:
        self.kept = {period: _kept_slices(_half(period), seconds[period]) for period in PERIODS}

    @cached_property
    def _starts(self) -> np.ndarray:
        sizes = [len(self.kept[each]) * READABLE * len(situations(each)) for each in PERIODS]
        return np.cumsum([0, *sizes])

    @property
    def size(self) -> int:
        """The number of cells."""
        return int(self._starts[-1])

    def cells(self, states: States) -> tuple[np.ndarray, np.ndarray]:
        """Return the (states, 8) cells and their weights."""
        late = (states.half == 2) & (states.seconds <= contexts.TIMEOUT_SECONDS)
        periods = np.select([states.half == OVERTIME, late], [3, 2], default=states.half - 1)
        cells = np.empty((len(states), 8), dtype=np.intp)
        weights = np.empty((len(states), 8), dtype=np.float32)
        for number in np.unique(periods):
            period, here = PERIODS[number], periods == number
            some, each = states.take(here), situations(period)
            rows, weights[here] = _around_clock(some, _half(period), self.kept[period])
            situation = each.find(some.lead, some.turn, some.timeouts, some.other_timeouts)
            cells[here] = self._starts[number] + rows * len(each) + situation[:, None]
        return cells, weights

    def in_order(self, table: np.ndarray) -> np.ndarray:
        """Return a (cells, matchups) table in which more points or yards are never worse."""
        parts = []
        for period, part in zip(PERIODS, np.split(table, self._starts[1:-1]), strict=True):
            values = part.reshape(len(self.kept[period]), READABLE, -1, table.shape[1])
            parts.append(put_in_order(values, period).reshape(part.shape))
        return np.concatenate(parts)

    def solver(self, *matchups: Any) -> Callable[["Rates"], np.ndarray]:
        """Return a function from one draw to (cells, matchups). See `winning.Matchups`."""
        from bayessport.football.winning import GameSolver, Matchups

        solver = GameSolver(Matchups(*matchups))

        def solve(rates: "Rates") -> np.ndarray:
            table = np.empty((self.size, solver.matchups), dtype=np.float32)
            for period, position, values in solver.solve(rates, self.kept):
                apart = values[:READABLE].reshape(READABLE, solver.matchups, -1).swapaxes(1, 2)
                cells = apart.reshape(-1, solver.matchups)
                start = self._starts[PERIODS.index(period)] + position * len(cells)
                table[start : start + len(cells)] = cells
            bound = np.float32(1 + 2 * _LEAST_CHANCE)
            return np.log((bound + table) / (bound - table))

        return solve


def _half(period: Period) -> int:
    return 1 if period == "first half" else 2


def _kept_slices(half: int, seconds: Sequence[int]) -> np.ndarray:
    return np.unique(np.searchsorted(contexts.slice_tops(half), seconds))


def _around_clock(states: States, half: int, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each state's eight (slice, node) rows and their weights."""
    slices, when = field.between(states.seconds, contexts.slice_middles(half)[kept])
    rows = slices[:, :, None] * READABLE + states.nodes[:, None]
    weights = when[:, :, None] * states.shares[:, None]
    return rows.reshape(-1, 8), weights.reshape(-1, 8).astype(np.float32)
