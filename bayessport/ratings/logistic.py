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

from bayessport.ratings.design import Design
from bayessport.ratings.regression import Regression, averaged


@dataclass(frozen=True)
class Successes(Regression):
    """Rows whose value is the log-odds of what happened."""

    @classmethod
    def of(cls, design: Design) -> Self:
        """Build the rows of a design."""
        schedule = design.schedule
        sides = np.flatnonzero(schedule.result >= 0.5), np.flatnonzero(schedule.result <= 0.5)
        games, sign = np.concatenate(sides), np.repeat([1.0, -1.0], [len(side) for side in sides])
        matrix = sparse.diags_array(sign, format="csr") @ design.matrix[games]
        if ties := schedule.tie_weight:
            matrix = sparse.hstack([matrix, sparse.csr_array(-np.ones((len(games), 1)))], "csr")
        return cls(matrix, sign * design.offset[games], schedule.weight[games], ties, reach=2.0)

    def derivatives(self, value: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's slope and curvature, averaged over the doubt about its log-odds."""

        def at(log_odds: np.ndarray) -> np.ndarray:
            miss = expit(-log_odds)
            return np.stack([miss, miss * (1 - miss)])

        slope, curvature = self.weight * averaged(at, value, variance)
        return slope, curvature

    def weigh(
        self, vectors: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the log-likelihood of each of (size, draws) vectors, and their tie widths."""

        def surprise(log_odds: np.ndarray) -> np.ndarray:
            with np.errstate(over="ignore"):
                inverse = np.exp(np.negative(log_odds, out=log_odds), out=log_odds)
            inverse += 1
            return np.log(inverse, out=inverse)

        total = -self.total(surprise, vectors)
        if not self.ties:
            return total, {}
        return total + self.ties * np.log(np.expm1(2 * vectors[-1])), {"tie_width": vectors[-1]}


def tie_derivatives(ties: float, width: float) -> tuple[float, float]:
    """Return the slope and curvature of ``ties * log(exp(2 * width) - 1)``."""
    return -2 * ties / np.expm1(-2 * width), ties / np.sinh(width) ** 2
