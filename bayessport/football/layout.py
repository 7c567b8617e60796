"""Which slices a solved table keeps, and how a state is read from it.

A table is one long column of cells: period, slice, node, situation. A state is a weighted mean of
eight cells, at four spots in the two kept slices around its clock.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from bayessport.football import contexts, field
from bayessport.football.nodes import READABLE
from bayessport.football.situations import PERIODS, Period, situations
from bayessport.football.states import OVERTIME, States


def kept_slices(half: int, seconds: Sequence[int]) -> np.ndarray:
    """Return the slices of a half in which these seconds fall."""
    return np.unique(np.searchsorted(contexts.slice_tops(half), seconds))


def around_clock(
    states: States, half: int, kept: np.ndarray, stride: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each state's eight (slice, node) rows, counted `stride` apart, and their weights."""
    slices, when = field.between(states.seconds, contexts.slice_middles(half)[kept])
    rows = (slices[:, :, None] * READABLE + states.nodes[:, None]) * stride
    weights = when[:, :, None] * states.shares[:, None]
    return rows.reshape(-1, 8), weights.reshape(-1, 8)


class Layout:
    """The cells of a table of win probabilities, given the seconds that each period keeps."""

    def __init__(self, seconds: Mapping[Period, Sequence[int]]) -> None:
        self.kept = {period: kept_slices(_half(period), seconds[period]) for period in PERIODS}

    @cached_property
    def _starts(self) -> np.ndarray:
        sizes = [len(self.kept[each]) * READABLE * len(situations(each)) for each in PERIODS]
        return np.cumsum([0, *sizes])

    @property
    def size(self) -> int:
        """The number of cells."""
        return int(self._starts[-1])

    def slice_cells(self, period: Period, position: int) -> slice:
        """Return the cells of one kept slice."""
        size = READABLE * len(situations(period))
        start = self._starts[PERIODS.index(period)] + position * size
        return slice(start, start + size)

    def cells(self, states: States) -> tuple[np.ndarray, np.ndarray]:
        """Return the (states, 8) cells and their weights."""
        late = (states.half == 2) & (states.seconds <= contexts.TIMEOUT_SECONDS)
        periods = np.select([states.half == OVERTIME, late], [3, 2], default=states.half - 1)
        cells = np.empty((len(states), 8), dtype=np.intp)
        weights = np.empty((len(states), 8), dtype=np.float32)
        for number in np.unique(periods):
            period, here = PERIODS[number], periods == number
            some, each = states.take(here), situations(period)
            rows, weights[here] = around_clock(some, _half(period), self.kept[period], len(each))
            situation = each.find(some.lead, some.turn, some.timeouts, some.other_timeouts)
            cells[here] = self._starts[number] + rows + situation[:, None]
        return cells, weights


def _half(period: Period) -> int:
    return 1 if period == "first half" else 2
