"""The posterior of the scales, from the likelihood that the filter gives.

A search finds the mode. Around it the posterior of the free values is nearly Normal, and where
passes are cheap, importance sampling removes what error is left.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bayessport.ratings.dynamic.passes import Plan

_STEP = 1e-4
_MOST_ITERATIONS = 60
# The search stops within about a tenth of a posterior standard deviation of the mode.
_CLOSE_ENOUGH = 0.02
# The proposal is a Student-t, whose tails are heavier than any of the priors'.
_FREEDOM = 7
_PILOT_SHARE = 0.3
# No prior has mass this far out, where scales would overflow.
_FARTHEST = 15.0


@dataclass(frozen=True)
class Target:
    """The log posterior of the free values."""

    plan: Plan

    def by_game(self, free: np.ndarray) -> np.ndarray:
        """Return each game's log density, given those before it."""
        return self.plan.run(self.plan.league.assumptions.values(free))[1].log_density

    def log_priors(self, free: np.ndarray) -> np.ndarray:
        """Return each scale's log prior."""
        scales = self.plan.league.assumptions.scales
        return np.array([scale.log_prior(at) for scale, at in zip(scales, free, strict=True)])

    def __call__(self, free: np.ndarray) -> float:
        """Return the log posterior, up to a constant."""
        if np.abs(free).max() > _FARTHEST:
            return -np.inf
        total = self.by_game(free).sum() + self.log_priors(free).sum()
        return float(np.nan_to_num(total, nan=-np.inf))


@dataclass(frozen=True)
class Peak:
    """A Normal approximation: ``centre + root @ standard normal``."""

    centre: np.ndarray
    root: np.ndarray

    def draws(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return (scales, count) free values whose mean is the centre."""
        noise = rng.standard_normal((len(self.centre), count))
        return self.centre[:, None] + self.root @ (noise - noise.mean(axis=1, keepdims=True))


def find_peak(target: Target, report: Callable[[float], None]) -> Peak:
    """Find the mode and the curvature there. `report` hears the share of the work done."""
    free = np.zeros(len(target.plan.league.assumptions.scales))
    height, inverse, previous = target(free), None, None
    for iteration in range(_MOST_ITERATIONS):
        gradient, information = _slopes(target, free)
        # Games' scores give the curvature only if the model fits, so BFGS takes over near the top.
        if inverse is None or previous is None or iteration < 3:
            inverse = np.linalg.inv(information)
        elif (bend := (moved := free - previous[0]) @ (turned := previous[1] - gradient)) > 0:
            mix = np.eye(len(free)) - np.outer(moved, turned) / bend
            inverse = mix @ inverse @ mix.T + np.outer(moved, moved) / bend
        previous, step = (free, gradient), inverse @ gradient
        if gradient @ step < _CLOSE_ENOUGH:
            break
        step /= max(1, np.abs(step).max())
        while (reached := target(free + step)) < height and np.abs(step).max() > _STEP:
            step /= 2
        if reached < height:
            break
        free, height = free + step, reached
        report(0.7 * (1 - 0.8**iteration))
    return Peak(free, _measure(target, free, np.linalg.cholesky(np.linalg.inv(information))))


def _slopes(target: Target, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the gradient, and the information from the outer product of the games' scores."""
    here = target.by_game(free)
    scores = np.array([target.by_game(free + step) - here for step in _STEP * np.eye(len(free))])
    scores /= _STEP
    below, at, above = (target.log_priors(free + step) for step in (-_STEP, 0, _STEP))
    # A half-Normal's logarithm is flat far below its mode, which would allow any step.
    bend = np.maximum((2 * at - below - above) / _STEP**2, 0.25)
    return scores.sum(axis=1) + (above - below) / (2 * _STEP), scores @ scores.T + np.diag(bend)


def _measure(target: Target, mode: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Correct a guess at the covariance's root by differences over half a standard deviation."""
    steps, top = guess.T / 2, target(mode)
    up, down = (np.array([target(mode + sign * step) for step in steps]) for sign in (1, -1))
    bend = np.diag(2 * top - up - down)
    for i, j in zip(*np.tril_indices(len(mode), -1), strict=True):
        bend[i, j] = bend[j, i] = up[i] + up[j] - top - target(mode + steps[i] + steps[j])
    if not np.isfinite(bend).all():
        return guess
    curvatures, axes = np.linalg.eigh(4 * bend)
    return np.linalg.cholesky(guess @ (axes / curvatures.clip(0.1)) @ axes.T @ guess.T)


def resample(
    target: Target, peak: Peak, proposals: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return (scales, count) free values by importance sampling, and its effective size."""
    free, weight = _propose(target, peak, int(_PILOT_SHARE * proposals), rng)
    trust = (pilot := 1 / (weight @ weight)) / (pilot + 2 * len(free))
    centre = trust * free @ weight + (1 - trust) * peak.centre
    spread = (free - centre[:, None]) * np.sqrt(trust * weight)
    covariance = spread @ spread.T + (1 - trust) * peak.root @ peak.root.T
    free, weight = _propose(target, Peak(centre, np.linalg.cholesky(covariance)), proposals, rng)
    picks = np.searchsorted(weight.cumsum(), (rng.permutation(count) + rng.uniform()) / count)
    return free[:, picks.clip(max=proposals - 1)], float(1 / (weight @ weight))


def _propose(
    target: Target, peak: Peak, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    size = len(peak.centre)
    noise = rng.standard_normal((size, count)) * np.sqrt(_FREEDOM / rng.chisquare(_FREEDOM, count))
    free = peak.centre[:, None] + peak.root @ noise
    log_weight = np.array([target(each) for each in free.T])
    log_weight += (_FREEDOM + size) / 2 * np.log1p(np.sum(noise**2, axis=0) / _FREEDOM)
    weight = np.exp(log_weight - log_weight.max())
    return free, weight / weight.sum()
