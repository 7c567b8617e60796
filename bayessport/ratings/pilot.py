"""A rough, sparse Gaussian fit, which guides importance sampling and NUTS.

Newton steps on the effects alternate with updates of the spreads. Each effect's variance is
taken from the diagonal of the precision alone, so a large league forms nothing dense. The result
only sets how fast the other routes run, never what they converge to.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from bayessport.ratings.design import Design, gram
from bayessport.ratings.logistic import Successes, tie_derivatives
from bayessport.ratings.priors import TIE_WIDTH_SCALE
from bayessport.ratings.regression import Regression
from bayessport.ratings.student import Margins

_MOST_STEPS = 60
_MOST_DENSE = 64
# The search ends when no effect moves by more than this many standard deviations.
_SETTLED = 0.02
# Importance sampling draws the cube root of the tie width, whose Jacobian adds this many ties.
_CUBE_ROOT_TIES = 2 / 3


@dataclass(frozen=True)
class Pilot:
    """A fit near `vector`, where the log-likelihood has this gradient and curvature.

    Its Hessian is ``-(X.T @ diag(curvature) @ X + diag(extra_curvature))`` for the matrix X.
    """

    rows: Regression
    vector: np.ndarray
    gradient: np.ndarray
    curvature: np.ndarray
    extra_curvature: np.ndarray
    # The diagonal of that Hessian, without its sign.
    information: np.ndarray
    prior_sd: np.ndarray

    def solve(self, right: np.ndarray) -> np.ndarray:
        """Multiply by the inverse of the posterior's precision."""
        diagonal, transposed = self.extra_curvature + self.prior_sd**-2, self.rows.matrix.T
        if len(right) <= _MOST_DENSE:
            dense = gram(self.rows.matrix, self.curvature) + np.diag(diagonal)
            return np.linalg.solve(dense, right)
        precision = LinearOperator(
            (len(right), len(right)),
            lambda x: transposed @ (self.curvature * (self.rows.matrix @ x)) + diagonal * x,
            dtype=float,
        )
        guess = sparse.diags_array(1 / (self.information + self.prior_sd**-2))
        return cg(precision, right, rtol=1e-4, maxiter=300, M=guess)[0]


def fit_pilot(design: Design) -> Pilot:
    """Fit the design roughly. Margins are taken as Student-t, which is near enough to Normal."""
    rows = Successes.of(design) if design.options.outcome == "win" else Margins.of(design)
    matrix, squared, vector = rows.matrix, rows.matrix.power(2), rows.start()
    prior_sd = np.r_[design.per_level("scale"), TIE_WIDTH_SCALE][: len(vector)]
    variance = np.zeros_like(vector)
    for _ in range(_MOST_STEPS):
        doubt = squared @ variance
        slope, curvature = rows.derivatives(matrix @ vector + rows.offset, doubt)
        gradient, extra = matrix.T @ slope, np.zeros_like(vector)
        if rows.ties:
            tie_slope, extra[-1] = tie_derivatives(rows.ties + _CUBE_ROOT_TIES, vector[-1])
            gradient[-1] += tie_slope
        information = squared.T @ curvature + extra
        pilot = Pilot(rows, vector, gradient, curvature, extra, information, prior_sd)

        step = pilot.solve(gradient - vector / prior_sd**2)
        vector = rows.stepped(vector, step)
        variance = 1 / (information + prior_sd**-2)
        prior_sd = _update_spreads(design, vector, variance, prior_sd)
        moved = np.abs(step) / np.sqrt(variance), np.abs(np.log(prior_sd / pilot.prior_sd))
        if max(each.max() for each in moved) < _SETTLED and doubt.any():
            break
    return pilot


def _update_spreads(
    design: Design, vector: np.ndarray, variance: np.ndarray, prior_sd: np.ndarray
) -> np.ndarray:
    """Move each spread to the mode of its logarithm, by MacKay's (1992) fixed point."""
    updated = prior_sd.copy()
    for effect in (each for each in design.effects if each.pooled):
        at = design.slices[effect.name]
        determined = np.sum(1 - variance[at] / prior_sd[at] ** 2) - 1
        squares = np.sum((vector[at] / effect.scale) ** 2)
        share = np.sqrt((np.sqrt(determined**2 + 4 * squares) - determined) / 2)
        # The floor and the damping stop it from swinging when the effects are all near zero.
        updated[at] = (effect.scale * max(share, 1e-3)) ** 0.8 * prior_sd[at] ** 0.2
    return updated
