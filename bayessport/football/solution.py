"""A model's solved tables, made on first use, and the values of states read from them.

Every posterior draw is solved in full, for evenly matched teams. To keep the tables small, the
centre of the posterior is stored at many slices and for several gaps in strength, and each draw
as its distance from that centre, in log-odds, at a few slices.
"""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bayessport.core.seeds import generator
from bayessport.core.summary import blocks
from bayessport.core.threads import in_threads
from bayessport.football.cache import cached
from bayessport.football.counts import Counts
from bayessport.football.layout import Layout, around_clock, kept_slices
from bayessport.football.nodes import READABLE
from bayessport.football.states import UNKNOWN_TURN, States
from bayessport.football.ways import MEASURES, Until

if TYPE_CHECKING:
    from bayessport.football.rates import Posterior, Rates
    from bayessport.football.winning import GameSolver

# Tilts toward the team with the ball, worth about 0, 7 and 15 points of spread.
TILTS = np.array([-0.11, -0.05, 0.0, 0.05, 0.11])
_TILT_PER_POINT = 0.0073
# A context's mean spread is shrunk toward 0 as if by this many plays between equals.
_SPREAD_PRIOR_PLAYS = 100

_ENDING = [0, 4, 8, 12, 16, 20, 28, 36, 44, 60, 80, 100, 120, 150, 180, 240]
_CENTRE = Layout(
    {
        "first half": [*_ENDING, 340, 460, 600, 900, 1350, 1800],
        "second half": [301, 340, 380, 420, 500, 600, 700, 800, 900, 1200, 1500, 1800],
        "late": [*range(0, 121, 4), *range(126, 181, 12), *range(180, 301, 20)],
        "overtime": [*_ENDING, 300, 420, 600, 900],
    }
)
_STRAYS = Layout(
    {
        "first half": [0, 4, 16, 50, 240, 1800],
        "second half": [301, 900, 1800],
        "late": [0, 4, 16, 40, 80, 150, 300],
        "overtime": [0, 4, 16, 50, 150, 900],
    }
)
_POINT_SLICES = {half: kept_slices(half, [*_ENDING, 340, 460, 600, 900, 1800]) for half in (1, 2)}

# No state is given odds longer than this, which the counts could not support.
_LEAST_CHANCE = 1e-4
# Stored integers per unit of log-odds, and per point or unit of probability.
_ODDS_SCALE, _POINT_SCALE = 3000, 4500
# A draw's distance from the centre takes one byte, in steps of about 4% of itself.
_FINE, _STEPS = 0.01, 24
_STRAY_OF_CODE = (_FINE * np.sinh(np.arange(256).astype(np.int8) / _STEPS)).astype(np.float32)
_BATCH = 8


class Solution:
    """The solved tables of some counts, for a number of draws and a seed."""

    def __init__(self, counts: Counts, draws: int, seed: int) -> None:
        self.counts, self.draws, self.seed = counts, draws, seed
        self._digest = hashlib.sha256(
            b"".join(counts[name].tobytes() for name in sorted(counts))
        ).hexdigest()

    @cached_property
    def posterior(self) -> "Posterior":
        """The smoothed tables of probabilities."""
        from bayessport.football.rates import Posterior

        return Posterior(self.counts)

    def rates(self, draw: int) -> "Rates":
        """Return one draw, which does not depend on how many others there are."""
        return self.posterior.draw(generator(self.seed, "football", draw))

    def points(self, states: States, until: Until, way: str = "points") -> np.ndarray:
        """Return the expected points, or the chance of one way, as (states, draws)."""
        table = self._points[MEASURES.index((until, way))]
        rows, weights = around_clock(states, 1, _POINT_SLICES[1], 1)
        second = states.half > 1
        later, weights[second] = around_clock(states.take(second), 2, _POINT_SLICES[2], 1)
        rows[second] = later + len(_POINT_SLICES[1]) * READABLE
        return _mix(lambda at: table[at], rows, (weights / _POINT_SCALE).astype(np.float32))

    def log_odds(self, states: States) -> tuple[np.ndarray, np.ndarray]:
        """Return the log-odds that the team with the ball wins.

        Returns
        -------
        centre : ndarray
            (states, matchups): known teams at each of `TILTS`, and then unknown teams.
        strays : ndarray
            (states, draws): each draw's distance from the centre, with mean 0.
        """
        unknown = np.flatnonzero(states.turn == UNKNOWN_TURN)
        centre, strays = self._read(replace(states, turn=np.maximum(states.turn, 0)))
        if len(unknown):
            receiving = replace(states.take(unknown), turn=np.ones(len(unknown), dtype=int))
            for kicking, other in zip((centre, strays), self._read(receiving), strict=True):
                kicking[unknown] = (kicking[unknown] + other) / 2
        return centre, strays - strays.mean(axis=1, keepdims=True)

    def _read(self, states: States) -> tuple[np.ndarray, np.ndarray]:
        centre = _mix(lambda at: self._centre[at], *_CENTRE.cells(states)) / _ODDS_SCALE
        return centre, _mix(lambda at: _STRAY_OF_CODE[self._strays[at]], *_STRAYS.cells(states))

    @cached_property
    def _points(self) -> np.ndarray:
        def fill(table: np.ndarray) -> None:
            from bayessport.football.scoring import solve_points

            snaps = self.counts["kneel_outs"].sum(axis=(2, 3, 4))

            def solve(draws: range) -> list[np.ndarray]:
                solved = (
                    solve_points(self.rates(each).pooled(snaps), _POINT_SLICES) for each in draws
                )
                return [
                    np.rint(each[:, :READABLE].reshape(-1, len(MEASURES)).T * _POINT_SCALE)
                    for each in solved
                ]

            self._fill_draws(table, solve, "Solving expected points")

        rows = sum(map(len, _POINT_SLICES.values())) * READABLE
        return cached(
            f"points {self._digest} {self.seed}", (len(MEASURES), rows, self.draws), np.int16, fill
        )

    @cached_property
    def _centre(self) -> np.ndarray:
        def fill(table: np.ndarray) -> None:
            from bayessport.football.winning import GameSolver, Matchups

            # Teams that lead tend to be the better ones. Where strength is known, that part of
            # each context's tilt is taken out, or it would count twice.
            plays, total = self.counts["offence_spreads"]
            usual = _TILT_PER_POINT * total / (plays + _SPREAD_PRIOR_PLAYS)
            lean = np.append(TILTS[:, None, None] - usual, np.zeros((1, *usual.shape)), axis=0)
            opposite = np.append(np.arange(len(TILTS))[::-1], len(TILTS))
            solver = GameSolver(Matchups(opposite, lean))
            table[:] = np.rint(
                _solve_log_odds(solver, self.posterior.draw(), _CENTRE) * _ODDS_SCALE
            )

        return cached(f"centre {self._digest}", (_CENTRE.size, len(TILTS) + 1), np.int16, fill)

    @cached_property
    def _strays(self) -> np.ndarray:
        def fill(table: np.ndarray) -> None:
            from bayessport.football.winning import GameSolver

            centre = _solve_log_odds(GameSolver(), self.posterior.draw(), _STRAYS)

            def solve(draws: range) -> list[np.ndarray]:
                solver = GameSolver()
                strays = (
                    _solve_log_odds(solver, self.rates(each), _STRAYS) - centre for each in draws
                )
                codes = (np.rint(_STEPS * np.arcsinh(each[:, 0] / _FINE)) for each in strays)
                return [each.clip(-127, 127).astype(np.int8).view(np.uint8) for each in codes]

            self._fill_draws(table, solve, "Solving win probability")

        return cached(
            f"strays {self._digest} {self.seed}", (_STRAYS.size, self.draws), np.uint8, fill
        )

    def _fill_draws(
        self, table: np.ndarray, solve: Callable[[range], list[np.ndarray]], description: str
    ) -> None:
        def fill(draws: range) -> None:
            table[..., draws.start : draws.stop] = np.stack(solve(draws), axis=-1)

        _ = self.posterior  # Fitted here once, and not by each thread.
        batches = [
            range(self.draws)[part]
            for part in blocks(self.draws, 1, min(_BATCH, -(-self.draws // 2)))
        ]
        list(in_threads(fill, batches, description))


def _solve_log_odds(solver: "GameSolver", rates: "Rates", layout: Layout) -> np.ndarray:
    """Return the (cells, matchups) of one solved game."""
    table = np.empty((layout.size, solver.matchups), dtype=np.float32)
    for period, position, values in solver.solve(rates, layout.kept):
        by_matchup = values[:READABLE].reshape(READABLE, solver.matchups, -1).swapaxes(1, 2)
        table[layout.slice_cells(period, position)] = by_matchup.reshape(-1, solver.matchups)
    bound = np.float32(1 + 2 * _LEAST_CHANCE)
    return np.log((bound + table) / (bound - table))


def _mix(
    read: Callable[[np.ndarray], np.ndarray], cells: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return the weighted sum of each row's cells, as (rows, columns)."""
    result = np.empty((len(cells), read(cells[:0]).shape[-1]), dtype=np.float32)
    for part in blocks(len(cells), cells.shape[1] * result.shape[1]):
        result[part] = (weights[part, None] @ read(cells[part]).astype(np.float32, copy=False))[
            :, 0
        ]
    return result
