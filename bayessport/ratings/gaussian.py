"""Independent draws from a Gaussian regression whose prior spreads and noise are unknown.

The likelihood of the vector ``b`` of effects is::

    sigma ** -count * exp(-(squares - 2 * shift @ b + b @ precision @ b) / (2 * sigma ** 2))

Given sigma and the spread of ratings, ``b`` is Gaussian. In the eigenvectors of the ratings'
block of `precision`, which is the schedule's graph Laplacian, the ratings are independent but
for the few fixed effects. So one eigendecomposition gives the marginal likelihood of every pair
of scales. Scales are drawn from a fine grid, and then ``b`` exactly.

With a second pooled effect, the two spreads, each over its prior scale, are written as a radius
and an angle. The radius has a chi prior and takes the single spread's place. The angle is
uniform, and each node of a quadrature over it gets its own eigendecomposition.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from bayessport.core.summary import blocks
from bayessport.ratings.design import Design
from bayessport.ratings.grids import Grid, centres, zoom
from bayessport.ratings.priors import SIGMA_SHAPE

# Past these sizes, a dense eigendecomposition (one for each angle) loses to NUTS.
_MOST_LEVELS = {1: 4000, 2: 900}
_SEARCH_CELLS = 32
# By the number of learned spreads. Mixing over angles smooths a coarser grid.
_FINAL_CELLS = {0: 128, 1: 128, 2: 48}
_SEARCH_ANGLES, _FINAL_ANGLES = 10, 24
# Few enough to stay in the processor's cache, and enough for quick matrix products.
_DRAWS_AT_ONCE = 200
# Variances within this ratio leave rounding errors near 1e-4 of the least sd.
_SINGLE_RANGE = 1e6
_LOG_RANGE = (-20.0, 20.0)


@dataclass(frozen=True)
class Quadratic:
    """The likelihood's terms. With no `count`, sigma is 1."""

    precision: np.ndarray
    shift: np.ndarray
    squares: float = 0.0
    count: float = 0.0


def is_tractable(design: Design) -> bool:
    """Whether `GaussianPosterior` can handle this design's effects."""
    others = sum(effect.pooled for effect in design.effects[1:])
    if others and not design.priors.pooled:
        return False
    return design.size <= _MOST_LEVELS.get(1 + others, 0)


class GaussianPosterior:
    """The posterior under `design`'s priors. `more_sds` are those of further fixed effects."""

    def __init__(
        self, likelihood: Quadratic, design: Design, more_sds: tuple[float, ...] = ()
    ) -> None:
        self._rotated = [design.effects[0], *(each for each in design.effects[1:] if each.pooled)]
        self._likelihood, self._design = likelihood, design
        self._scales = np.r_[design.per_level("scale"), more_sds]
        if len(self._rotated) == 1:
            self._angles, self._step = np.zeros(1), 1.0
        else:
            self._angles, self._step = self._find_angles()
        self._nodes = [self._node(angle) for angle in self._angles]

    @cached_property
    def log_evidence(self) -> float:
        """The log marginal likelihood, up to a constant that depends only on the priors."""
        return float(logsumexp([node.log_evidence for node in self._nodes], b=self._step))

    def draw(
        self, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return (size, count) vectors, and the spreads and sigma that go with them."""
        if len(self._nodes) == 1:
            vectors, radius, sigma = self._nodes[0].draw(count, rng)
            angle = np.zeros(count)
        else:
            odds = softmax([node.log_evidence for node in self._nodes])
            chosen = rng.choice(len(odds), count, p=odds)
            vectors, (radius, sigma) = np.empty((len(self._scales), count)), np.empty((2, count))
            for node in np.unique(chosen):
                here = np.flatnonzero(chosen == node)
                vectors[:, here], radius[here], sigma[here] = self._nodes[node].draw(len(here), rng)
            angle = self._angles[chosen] + self._step * rng.uniform(-0.5, 0.5, count)
        scales = {
            effect.spread: radius * share * effect.scale
            for effect, share in zip(self._rotated, (np.cos(angle), np.sin(angle)), strict=False)
            if effect.pooled
        }
        return vectors, scales | ({"sigma": sigma} if self._likelihood.count else {})

    def _node(self, angle: float) -> "_Node":
        sizes = [effect.size for effect in self._rotated]
        shares = np.repeat([np.cos(angle), np.sin(angle)][: len(sizes)], sizes)
        unit = self._scales * np.r_[shares, np.ones(len(self._scales) - len(shares))]
        spreads = len(sizes) if self._design.priors.pooled else 0
        noise = self._design.priors.scale("sigma") if self._likelihood.count else 1.0
        return _Node(self._likelihood, unit, len(shares), spreads, noise)

    def _find_angles(self) -> tuple[np.ndarray, float]:
        def log_density(angles: np.ndarray) -> np.ndarray:
            return np.array([self._node(angle).log_evidence for angle in angles])

        ((low, high),) = zoom(log_density, [(0.0, np.pi / 2)], _SEARCH_ANGLES)
        return centres((low, high), _FINAL_ANGLES), (high - low) / _FINAL_ANGLES


class _Node:
    """The posterior at one angle, with effects in units of their priors and sigma of its mean.

    The first `rotated` effects then have the prior sd `radius`, and the others 1.
    """

    def __init__(
        self, likelihood: Quadratic, unit: np.ndarray, rotated: int, spreads: int, noise: float
    ) -> None:
        self._unit, self._noise, self._spreads = unit, noise, spreads
        self._squares, self._count = likelihood.squares / noise**2, likelihood.count
        precision = likelihood.precision * np.outer(unit / noise, unit / noise)
        shift = likelihood.shift * unit / noise**2
        values, self._basis = np.linalg.eigh(precision[:rotated, :rotated])
        # What the games say nothing about, such as the common level, must be exactly unknown.
        seen = values > 1e-12 * values[-1]
        self._values = values * seen
        self._shift = self._basis.T @ shift[:rotated] * seen
        self._cross = self._basis.T @ precision[:rotated, rotated:] * seen[:, None]
        self._fixed_precision, self._fixed_shift = precision[rotated:, rotated:], shift[rotated:]

    @cached_property
    def _grid(self) -> Grid:
        """The posterior of log(radius / sigma) and then log(sigma), or of fewer if fixed."""
        free = [_LOG_RANGE] * (bool(self._spreads) + bool(self._count))
        if not free:
            return Grid([], self._log_density(np.zeros(1)))
        return Grid.over(self._log_density, free, _SEARCH_CELLS, _FINAL_CELLS[self._spreads])

    @property
    def log_evidence(self) -> float:
        return self._grid.log_integral

    def _scales(
        self, ratio: np.ndarray, log_sigma: np.ndarray | None = None
    ) -> tuple[np.ndarray, ...]:
        """Return the radius and sigma at a point of the grid."""
        if log_sigma is not None:
            return ratio * np.exp(log_sigma), np.exp(log_sigma)
        return (ratio, np.ones_like(ratio)) if self._spreads else (np.ones_like(ratio), 1 / ratio)

    def _eliminate(self, ratio: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Integrate out the rotated effects, leaving a precision and shift for the fixed ones."""
        variance = 1 / (self._values[:, None] + ratio**-2)
        levels, fixed = self._cross.shape
        pairs = (self._cross[:, :, None] * self._cross[:, None, :]).reshape(levels, fixed**2)
        precision = self._fixed_precision - (variance.T @ pairs).reshape(len(ratio), fixed, fixed)
        shift = self._fixed_shift - variance.T @ (self._cross * self._shift[:, None])
        return variance, precision, shift

    def _log_density(
        self, log_ratio: np.ndarray, log_sigma: np.ndarray | None = None
    ) -> np.ndarray:
        ratio = np.exp(log_ratio)
        radius, sigma = self._scales(ratio[:, None], log_sigma)
        variance, precision, shift = self._eliminate(ratio)
        values, basis = np.linalg.eigh(precision)
        values = values.clip(0)[:, None, :] + sigma[..., None] ** 2
        explained = (np.einsum("ri,rij->rj", shift, basis)[:, None, :] ** 2 / values).sum(axis=-1)
        residual = (self._squares - self._shift**2 @ variance)[:, None] - explained
        log_determinant = np.log1p(np.outer(ratio**2, self._values)).sum(axis=1)[:, None]
        log_determinant = log_determinant + np.log(values / sigma[..., None] ** 2).sum(axis=-1)
        if self._count:
            residual = residual.clip(0)  # Rounding must not reward a perfect fit.
        density = -(log_determinant + residual / sigma**2) / 2
        if self._count:
            density -= (self._count + SIGMA_SHAPE) * np.log(sigma) + (SIGMA_SHAPE - 1) / sigma
        if self._spreads:
            density += self._spreads * np.log(radius) - radius**2 / 2
        return density[:, 0] if log_sigma is None else density

    def draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        log_ratio, *log_sigma = self._grid.draw(count, rng)[0] or [np.zeros(count)]
        ratio = np.exp(log_ratio)
        radius, sigma = self._scales(ratio, *log_sigma)
        vectors = np.empty((len(self._unit), count))
        for some in blocks(count, 1, _DRAWS_AT_ONCE):
            self._draw_effects(ratio[some], sigma[some], rng, out=vectors[:, some])
        return vectors, radius, sigma * self._noise

    def _draw_effects(
        self, ratio: np.ndarray, sigma: np.ndarray, rng: np.random.Generator, out: np.ndarray
    ) -> None:
        variance, precision, shift = self._eliminate(ratio)
        precision += sigma[:, None, None] ** 2 * np.eye(shift.shape[1])
        jolt = np.linalg.cholesky(precision) @ rng.standard_normal((*shift.shape, 1))
        fixed = np.linalg.solve(precision, shift[..., None] + sigma[:, None, None] * jolt)[..., 0].T
        # Single precision is twice as fast, and exact enough unless the prior is very wide.
        kind: Any = np.float32 if variance.max() < _SINGLE_RANGE * variance.min() else np.float64
        sd = np.sqrt(variance, dtype=kind)
        rotated = sigma.astype(kind) * rng.standard_normal(sd.shape, np.float32)
        rotated += sd * (self._shift[:, None] - np.dot(self._cross, fixed)).astype(kind)
        rotated *= sd
        out[: len(sd)], out[len(sd) :] = self._basis.astype(kind, copy=False) @ rotated, fixed
        out *= self._unit[:, None]
