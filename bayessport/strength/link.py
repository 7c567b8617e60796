"""Win probabilities of a chain that is tilted until each game opens at its pre-game probability.

The chain is solved at a few tilts. A state's log-odds are nearly linear in the opening log-odds,
so they are interpolated against those, by a cubic through the nearest four tilts. That matches
the opening probability with no search for the tilt, and keeps every value between 0 and 1.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bayessport.core.compiled import kernel
from bayessport.core.limits import require_memory

# Log-odds at which single precision rounds to certainty.
_CERTAIN = 17.0
# The grid must hold each game's mean. Its stray draws may lie this far beyond, in log-odds.
_REACH = 0.75
_MOST_EXTENSIONS = 6


class TiltGrid:
    """Win probabilities at a few tilts toward the home side.

    Parameters
    ----------
    tilts : sequence of float
        At least two, ascending.
    values : iterable of ndarray
        The home side's win probability at each tilt, (states, draws).

    Examples
    --------
    >>> grid = TiltGrid([-1, 1], np.array([[[0.2], [0.5]], [[0.8], [16 / 17]]]))
    >>> grid.match(0, np.array([[0.5]])).values([0, 0], [0, 1]).round(3)
    array([[0.5],
           [0.8]], dtype=float32)
    """

    def __init__(
        self,
        tilts: Sequence[float] | np.ndarray,
        values: Iterable[np.ndarray],
        solve: Callable[[float], np.ndarray] | None = None,
    ) -> None:
        self.tilts, self._solve = np.asarray(tilts, dtype=float), solve
        for index, (_, solved) in enumerate(zip(self.tilts, values, strict=True)):
            if index == 0:
                require_memory("The tilted win probabilities", len(self.tilts) * solved.size // 2)
                self.log_odds = np.empty((len(self.tilts), *solved.shape), dtype=np.float32)
            self.log_odds[index] = _log_odds(solved)

    @classmethod
    def solve(
        cls, solve: Callable[[float], np.ndarray], tilts: Sequence[float] | np.ndarray
    ) -> Self:
        """Call ``solve(tilt)`` for each tilt, and later for any more that a mismatch needs."""
        return cls(tilts, (solve(float(tilt)) for tilt in tilts), solve)

    def match(self, opening: int | np.ndarray, pregame: np.ndarray) -> "Link":
        """Pair each draw of the chain with a draw of each game's pre-game probability.

        Parameters
        ----------
        opening : int or ndarray
            The state in which games open, or one for each game.
        pregame : ndarray
            The home side's chance, (games, draws). It includes home advantage, so the chain's
            own is tilted away and counts once.
        """
        opening = np.broadcast_to(opening, len(pregame)).astype(np.intp)
        wanted = _log_odds(np.broadcast_to(pregame, (len(pregame), self.log_odds.shape[2])))
        log_odds = self._covering(np.unique(opening), wanted) if len(opening) else self.log_odds
        if not (np.diff(log_odds[:, np.unique(opening)], axis=0) > 0).all():
            raise ValueError("The opening win probability must rise with the tilt.")
        return Link(log_odds, opening, wanted)

    def _covering(self, openings: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Return the grid, with more tilts at either end if a game is lopsided enough."""
        log_odds, means = self.log_odds, wanted.mean(axis=1)
        lowest = min(means.min(), wanted.min() + _REACH)
        highest = max(means.max(), wanted.max() - _REACH)
        for end, inner, side, extreme in ((0, 1, -1, lowest), (-1, -2, 1, highest)):
            step = self.tilts[end] - self.tilts[inner]
            for count in range(1, _MOST_EXTENSIONS + 1):
                if not self._solve or side * (extreme - log_odds[end, openings].mean()) <= 0:
                    break
                more = _log_odds(self._solve(float(self.tilts[end] + count * step)))[None]
                if not (side * (more[0, openings] - log_odds[end, openings]) > 0).all():
                    break
                log_odds = np.concatenate([log_odds, more][::side])
        return log_odds


@dataclass(frozen=True, eq=False)
class Link:
    """A grid of tilts, matched to some games by `TiltGrid.match`."""

    log_odds: np.ndarray
    opening: np.ndarray
    pregame_log_odds: np.ndarray

    def values(self, games: np.ndarray, states: np.ndarray) -> np.ndarray:
        """Return the win probability of each (game, state) pair, as float32 (pairs, draws)."""
        tilts, known_states, draws = self.log_odds.shape
        # Indexing checks the bounds, which the kernel does not.
        games, states = np.broadcast_arrays(
            np.arange(len(self.opening))[games], np.arange(known_states)[states]
        )
        result = np.zeros((len(games), draws), dtype=np.float32)
        order = np.argsort(games, kind="stable")
        pairs = np.stack([order, games[order], states[order]], axis=1)
        weights = np.empty((tilts, draws), dtype=np.float32)
        _interpolate(self.log_odds, self.opening, self.pregame_log_odds, pairs, weights, result)
        with np.errstate(over="ignore"):
            np.exp(result, out=result)
        result += 1
        return np.reciprocal(result, out=result)


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    p = np.clip(probabilities, 0, 1, dtype=np.float32)
    with np.errstate(divide="ignore"):
        np.log(np.divide(p, 1 - p, out=p), out=p)
    return np.clip(p, -_CERTAIN, _CERTAIN, out=p)


@kernel
def _interpolate(
    log_odds: np.ndarray,
    opening: np.ndarray,
    wanted: np.ndarray,
    pairs: np.ndarray,
    weights: np.ndarray,
    result: np.ndarray,
) -> None:
    """Fill `result` with the log-odds against, infinite where the game is settled."""
    tilts, draws = weights.shape
    for index in range(len(pairs)):
        game, state, row = pairs[index, 1], pairs[index, 2], result[pairs[index, 0]]
        if index == 0 or game != pairs[index - 1, 1]:
            _weigh(log_odds[:, opening[game]], wanted[game], weights)
        for tilt in range(tilts):
            weight, solved = weights[tilt], log_odds[tilt, state]
            for draw in range(draws):
                row[draw] -= weight[draw] * solved[draw]
        for draw in range(draws):
            settled = abs(row[draw]) > np.float32(_CERTAIN - 0.01)
            row[draw] *= np.float32(np.inf) if settled else np.float32(1)


@kernel
def _weigh(nodes: np.ndarray, wanted: np.ndarray, weights: np.ndarray) -> None:
    """Find each draw's Lagrange weights: a cubic inside the grid, a straight line beyond it."""
    tilts, draws = weights.shape
    for draw in range(draws):
        below = 0
        for tilt in range(tilts):
            weights[tilt, draw] = 0
            below += nodes[tilt, draw] <= wanted[draw]
        points = min(4, tilts) if 0 < below < tilts else 2
        first = min(max(below - 2, 0), tilts - points)
        for tilt in range(first, first + points):
            top = bottom = 1.0
            for other in range(first, first + points):
                if other != tilt:
                    top *= wanted[draw] - nodes[other, draw]
                    bottom *= nodes[tilt, draw] - nodes[other, draw]
            weights[tilt, draw] = top / bottom
