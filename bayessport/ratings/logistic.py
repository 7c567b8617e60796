"""The win model as a logistic regression in which every row is a success.

With tie width c, ``P(home wins) = logistic(edge - c)``, ``P(away wins) = logistic(-edge - c)``,
and ``P(tie)`` is their product times ``exp(2 c) - 1``. So a decided game is one row, seen from
the winner's side, a tie is both rows and that factor, and c is one more coefficient.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from bayessport.core.summary import blocks
from bayessport.ratings.design import Design

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)


@dataclass(frozen=True)
class Successes:
    """Rows whose log-odds are ``matrix @ vector + offset``. With ties, c ends the vector."""

    matrix: sparse.csr_array
    offset: np.ndarray
    weight: np.ndarray
    ties: float

    @classmethod
    def of(cls, design: Design) -> Self:
        """Build the rows of a design."""
        schedule = design.schedule
        sides = np.flatnonzero(schedule.result >= 0.5), np.flatnonzero(schedule.result <= 0.5)
        games, sign = np.concatenate(sides), np.repeat([1.0, -1.0], [len(side) for side in sides])
        matrix = sparse.diags_array(sign, format="csr") @ design.matrix[games]
        if ties := schedule.tie_weight:
            matrix = sparse.hstack([matrix, sparse.csr_array(-np.ones((len(games), 1)))], "csr")
        return cls(matrix, sign * design.offset[games], schedule.weight[games], ties)

    def start(self) -> np.ndarray:
        """Return a vector to search from: equal teams, and about the right rate of ties."""
        vector = np.zeros(self.matrix.shape[1])
        if self.ties:
            vector[-1] = 2 * self.ties / self.weight.sum()
        return vector

    def derivatives(
        self, log_odds: np.ndarray, variance: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's slope and curvature, averaged over any doubt about its log-odds."""
        if variance is None:
            miss = expit(-log_odds)
            return self.weight * miss, self.weight * miss * (1 - miss)
        slope, curvature, sd = np.zeros_like(log_odds), np.zeros_like(log_odds), np.sqrt(variance)
        for node, share in zip(_NODES, _NODE_WEIGHTS / _NODE_WEIGHTS.sum(), strict=True):
            miss = expit(-log_odds - node * sd)
            slope += share * miss
            curvature += share * miss * (1 - miss)
        return self.weight * slope, self.weight * curvature

    def log_likelihood(self, vectors: np.ndarray) -> np.ndarray:
        """Return the log-likelihood of each of (size, draws) vectors."""
        # Single precision is several times faster, and its error is far below a weight's noise.
        total, single = np.zeros(vectors.shape[1]), np.ascontiguousarray(-vectors, np.float32)
        for rows in blocks(len(self.weight), vectors.shape[1], 2**19):
            odds_against = self.matrix[rows].astype(np.float32) @ single
            odds_against -= self.offset[rows, None].astype(np.float32)
            with np.errstate(over="ignore"):
                np.exp(odds_against, out=odds_against)
            odds_against += 1
            total -= self.weight[rows] @ np.log(odds_against, out=odds_against)
        return total + self.ties * np.log(np.expm1(2 * vectors[-1])) if self.ties else total


def tie_derivatives(ties: float, width: float) -> tuple[float, float]:
    """Return the slope and curvature of ``ties * log(exp(2 * width) - 1)``."""
    return -2 * ties / np.expm1(-2 * width), ties / np.sinh(width) ** 2


def safe_step(rows: Successes, vector: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Shorten a Newton step that would overshoot, or take the tie width to zero."""
    excess = np.abs(rows.matrix @ step).max() / 2
    if rows.ties:
        excess = max(excess, -2 * step[-1] / vector[-1])
    return step / max(1.0, excess)
