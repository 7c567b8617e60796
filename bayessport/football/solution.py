"""A model's solved tables, made on first use, and the values of states read from them.

Every posterior draw is solved in full. To keep the tables small, the centre of the posterior is
stored at many slices, and each draw as its stray from that centre at a few. Strays of win
probability are in log-odds and for evenly matched teams; the centre has several matchups.
"""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bayessport.core.seeds import generator
from bayessport.core.summary import blocks
from bayessport.core.threads import in_threads
from bayessport.football.cache import cached
from bayessport.football.counts import Counts
from bayessport.football.layout import PointsLayout, WinLayout
from bayessport.football.states import UNKNOWN_TURN, States
from bayessport.football.ways import MEASURES, POINTS, Until

if TYPE_CHECKING:
    from bayessport.football.rates import Posterior, Rates

# From one draw's rates to a value for each cell of a table, as (cells, columns).
type Solve = Callable[["Rates"], np.ndarray]

# Tilts toward the team with the ball, worth about 0, 6 and 14 points of spread.
TILTS = np.array([-0.11, -0.05, 0.0, 0.05, 0.11])
_TILT_PER_POINT = TILTS[3] / 6
# A context's mean spread is shrunk toward 0 as if by this many plays between equals.
_SPREAD_PRIOR_PLAYS = 100
# Knots and slices blur a game. On a toy game that can be solved exactly, log-odds are off by about
# this share however many plays are fitted, so each draw's are scaled by an error of this size.
_GRID_ERROR = 0.03
# Late on, the exact second and lead matter more. On that toy they add an error of this size in
# log-odds, which sets in between these seconds from the end.
_LATE_ERROR, _LATE_SECONDS = 0.05, (300, 600)

# The seconds left in a half at which each table is kept.
_ENDING = [0, 4, 8, 12, 16, 20, 28, 36, 44, 60, 80, 100, 120, 150, 180, 240]
_HALF = [*_ENDING, 300, 380, 460, 600, 750, 900, 1200, 1800]
_FEW = [0, 4, 16, 50, 240, 1800]
_POINTS, _POINT_STRAYS = PointsLayout(_HALF), PointsLayout([*_FEW, 120, 600])
_WINS = WinLayout(
    {
        "first half": [*_HALF, 1500],
        "second half": [301, 340, 380, 420, 500, 600, 700, 800, 900, 1200, 1500, 1800],
        "late": [*range(0, 121, 4), *range(126, 181, 12), *range(180, 301, 20)],
        "overtime": [*_ENDING, 300, 420, 600, 900],
    }
)
_WIN_STRAYS = WinLayout(
    {
        "first half": _FEW,
        "second half": [301, 900, 1800],
        "late": [0, 4, 16, 40, 80, 150, 300],
        "overtime": [0, 4, 16, 50, 150, 900],
    }
)

# The centre takes two bytes, at this many steps to a point or a unit of log-odds.
_SCALE = 3000
# A stray takes one byte, in steps of about 5% of itself.
_FINE, _STEPS = 0.01, 18
_STRAY_OF_CODE = (_FINE * np.sinh(np.arange(256).astype(np.int8) / _STEPS)).astype(np.float32)
_MOST_BATCH = 8


class Solution:
    """The solved tables of some counts, for a number of draws and a seed."""

    def __init__(self, counts: Counts, draws: int, seed: int) -> None:
        self.counts, self.draws, self.seed = counts, draws, seed
        content = b"".join(counts[name].tobytes() for name in sorted(counts))
        self._digest = hashlib.sha256(content).hexdigest()

    @cached_property
    def posterior(self) -> "Posterior":
        """The smoothed tables of probabilities."""
        from bayessport.football.rates import Posterior

        with _one_blas_thread():
            return Posterior(self.counts)

    def rates(self, draw: int) -> "Rates":
        """Return one draw, which does not depend on how many others there are."""
        return self.posterior.draw(generator(self.seed, "football", draw))

    def measures(self, states: States) -> np.ndarray:
        """Return the central value of every one of `MEASURES`, as (states, measures)."""
        return _mix(self._points.__getitem__, *_POINTS.cells(states))

    def points(self, states: States, until: Until) -> np.ndarray:
        """Return the expected points of the team with the ball, as (states, draws)."""
        centre = self.measures(states)[:, [MEASURES.index((until, "points"))]]
        table = self._point_strays[:, POINTS.index((until, "points"))]
        return centre + _read_strays(table, *_POINT_STRAYS.cells(states))

    def log_odds(self, states: States) -> tuple[np.ndarray, np.ndarray]:
        """Return the log-odds that the team with the ball wins.

        Returns
        -------
        centre : ndarray
            (states, matchups): known teams at each of `TILTS`, and then unknown teams.
        strays : ndarray
            (states, draws), with mean 0.
        """
        unknown = np.flatnonzero(states.turn == UNKNOWN_TURN)
        found = self._read_wins(replace(states, turn=np.maximum(states.turn, 0)))
        if len(unknown):
            receiving = replace(states.take(unknown), turn=np.ones(len(unknown), dtype=int))
            for kicking, other in zip(found, self._read_wins(receiving), strict=True):
                kicking[unknown] = (kicking[unknown] + other) / 2
        return found

    def _read_wins(self, states: States) -> tuple[np.ndarray, np.ndarray]:
        centre = _mix(self._wins.__getitem__, *_WINS.cells(states)) / _SCALE
        strays = _read_strays(self._win_strays[:, 0], *_WIN_STRAYS.cells(states))
        lateness = np.interp(states.seconds, _LATE_SECONDS, (1, 0)) * (states.half > 1)
        reach = np.column_stack([centre[:, -1], lateness]).astype(np.float32)
        return centre, strays + reach @ self._grid_errors

    @cached_property
    def _grid_errors(self) -> np.ndarray:
        sizes = [[_GRID_ERROR], [_LATE_ERROR]]
        errors = generator(self.seed, "grid").normal(0, sizes, (2, self.draws))
        return (errors - errors.mean(axis=1, keepdims=True)).astype(np.float32)

    @cached_property
    def _points(self) -> np.ndarray:
        def fill(table: np.ndarray) -> None:
            table[:] = _POINTS.solver(MEASURES, self.counts)(self.posterior.draw())

        return cached(f"points {self._digest}", (_POINTS.size, len(MEASURES)), np.float32, fill)

    @cached_property
    def _wins(self) -> np.ndarray:
        def fill(table: np.ndarray) -> None:
            # Teams that lead tend to be the better ones. Where strength is known, that part of
            # each context's tilt is taken out, or it would count twice.
            plays, total = self.counts["offence_spreads"]
            usual = _TILT_PER_POINT * total / (plays + _SPREAD_PRIOR_PLAYS)
            lean = np.append(TILTS[:, None, None] - usual, np.zeros((1, *usual.shape)), axis=0)
            opposite = np.append(np.arange(len(TILTS))[::-1], len(TILTS))
            solved = _WINS.solver(opposite, lean)(self.posterior.draw())
            table[:] = np.rint(_WINS.in_order(solved) * _SCALE)

        return cached(f"wins {self._digest}", (_WINS.size, len(TILTS) + 1), np.int16, fill)

    @cached_property
    def _point_strays(self) -> np.ndarray:
        shape = (_POINT_STRAYS.size, len(POINTS))
        return self._strays(
            "expected points", shape, lambda: _POINT_STRAYS.solver(POINTS, self.counts)
        )

    @cached_property
    def _win_strays(self) -> np.ndarray:
        return self._strays("win probability", (_WIN_STRAYS.size, 1), _WIN_STRAYS.solver)

    def _strays(self, name: str, shape: tuple[int, int], solver: Callable[[], Solve]) -> np.ndarray:
        """Solve every draw, and keep its distance from the centre as (cells, columns, draws)."""

        def fill(table: np.ndarray) -> None:
            centre = solver()(self.posterior.draw())

            def fill_batch(part: slice) -> None:
                solve = solver()
                strays = (solve(self.rates(draw)) - centre for draw in range(self.draws)[part])
                table[..., part] = np.stack([_code(each) for each in strays], axis=-1)

            batches = list(blocks(self.draws, 1, min(_MOST_BATCH, -(-self.draws // 2))))
            with _one_blas_thread():
                list(in_threads(fill_batch, batches, f"Solving {name}, once"))

        return cached(f"{name} {self._digest} {self.seed}", (*shape, self.draws), np.uint8, fill)


def _one_blas_thread() -> AbstractContextManager[object]:
    """Stop BLAS from sharing out small products, whose idle threads would spin on our cores."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, user_api="blas")


def _code(strays: np.ndarray) -> np.ndarray:
    steps = np.rint(_STEPS * np.arcsinh(strays / _FINE))
    return steps.clip(-127, 127).astype(np.int8).view(np.uint8)


def _read_strays(table: np.ndarray, cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return strays with mean 0, so that no estimate carries Monte Carlo error."""
    strays = _mix(lambda at: _STRAY_OF_CODE.take(table[at]), cells, weights)
    return strays - strays.mean(axis=1, keepdims=True)


def _mix(
    read: Callable[[np.ndarray], np.ndarray], cells: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return the weighted sum of each row's cells, as (rows, columns)."""
    result = np.empty((len(cells), read(cells[:0]).shape[-1]), dtype=np.float32)
    for part in blocks(len(cells), cells.shape[1] * result.shape[1]):
        found = read(cells[part]).astype(np.float32, copy=False)
        result[part] = (weights[part, None] @ found)[:, 0]
    return result
