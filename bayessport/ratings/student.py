"""Student-t margins as a regression, for the pilot and for importance sampling."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaln

from bayessport.core.summary import blocks
from bayessport.ratings.design import Design
from bayessport.ratings.grids import Grid
from bayessport.ratings.priors import NU_FLOOR, NU_RATE, NU_SHAPE, SIGMA_SHAPE
from bayessport.ratings.regression import Regression, averaged

_BINS = 128
# In log(sigma over its prior mean), and in log(nu - NU_FLOOR).
_RANGES = [(-16.0, 6.0), (-8.0, 6.0)]
# Proposals for sigma and nu ignore how they vary with the ratings, so they are made wider.
_WIDENING = 0.6


@dataclass(frozen=True)
class Margins(Regression):
    """Games whose edge misses the margin by ``matrix @ vector + offset``."""

    sigma_scale: float

    @classmethod
    def of(cls, design: Design) -> Self:
        """Build the rows of a design."""
        schedule, scale = design.schedule, design.priors.scale("sigma")
        offset = design.offset - schedule.margin
        return cls(design.matrix, offset, schedule.weight, 0.0, 2 * scale, scale)

    def derivatives(self, value: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's slope and curvature, at the likeliest sigma and nu."""
        sigma, nu = self._scales(*self._scale_grid(value, variance, cells=16).means())

        def at(miss: np.ndarray) -> np.ndarray:
            spread = nu * sigma**2 + miss**2
            return (nu + 1) * np.stack([-miss / spread, (spread - 2 * miss**2) / spread**2])

        slope, curvature = self.weight * averaged(at, value, variance)
        # A blowout curves the wrong way, which a Gaussian cannot.
        return slope, curvature.clip(0)

    def weigh(
        self, vectors: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Propose sigma and nu for each vector. Return its log-likelihood over that proposal."""
        grid = self._proposal(vectors)
        (log_sigma, log_excess), proposed = grid.draw(vectors.shape[1], rng)
        sigma, nu = self._scales(log_sigma, log_excess)
        inverse_width = (1 / (nu * sigma**2)).astype(np.float32)
        tails = self.total(lambda misses: np.log(1 + misses**2 * inverse_width), vectors)
        log_weights = (
            self._log_posterior(log_sigma, log_excess, tails) - proposed + grid.log_integral
        )
        return log_weights, {"sigma": sigma, "nu": nu}

    def _proposal(self, vectors: np.ndarray) -> Grid:
        value = self.matrix @ vectors.mean(axis=1) + self.offset
        some = vectors[:, :32] - vectors.mean(axis=1, keepdims=True)
        variance = np.concatenate(
            [np.mean((self.matrix[rows] @ some) ** 2, axis=1) for rows in blocks(len(value), 32)]
        )
        return self._scale_grid(value, variance, cells=64, power=_WIDENING)

    def _scales(
        self, log_sigma: np.ndarray | float, log_excess: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.sigma_scale * np.exp(log_sigma), NU_FLOOR + np.exp(log_excess)

    def _log_posterior(
        self, log_sigma: np.ndarray, log_excess: np.ndarray, tails: np.ndarray
    ) -> np.ndarray:
        """Take `tails` as the weighted sum of ``log(1 + miss ** 2 / (nu * sigma ** 2))``."""
        _, nu = self._scales(log_sigma, log_excess)
        per_game = log_sigma + np.log(nu) / 2 + betaln(0.5, nu / 2)
        prior = NU_SHAPE * log_excess - NU_RATE * np.exp(log_excess)
        prior = prior - SIGMA_SHAPE * log_sigma - (SIGMA_SHAPE - 1) * np.exp(-log_sigma)
        return prior - self.weight.sum() * per_game - (nu + 1) / 2 * tails

    def _scale_grid(
        self, value: np.ndarray, variance: np.ndarray, cells: int, power: float = 1.0
    ) -> Grid:
        """Lay a grid over sigma and nu, given a histogram of the misses."""
        squares = np.r_[value - np.sqrt(variance), value + np.sqrt(variance)] ** 2
        weight = np.tile(self.weight / 2, 2)
        position = np.log1p(10 * squares / (squares.mean() or 1))
        bins = (position * (_BINS / (position.max() or 1))).astype(int)
        counts = np.bincount(bins, weight)
        typical = np.bincount(bins, weight * squares) / np.where(counts > 0, counts, 1)

        def log_density(log_sigma: np.ndarray, log_excess: np.ndarray) -> np.ndarray:
            sigma, nu = self._scales(log_sigma[:, None], log_excess)
            tails = np.log1p(typical / (nu * sigma**2)[..., None]) @ counts
            return power * self._log_posterior(log_sigma[:, None], log_excess, tails)

        return Grid.over(log_density, _RANGES, search=20, cells=cells)
