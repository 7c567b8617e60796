"""The posterior of the scales, from the likelihood that the filter gives.

A search finds the mode. Around it the posterior of the free values is nearly Normal, and where
passes are cheap, importance sampling removes what error is left.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from bayessport.ratings.dynamic.passes import Plan

_STEP = 1e-4
_MOST_ITERATIONS = 40
# Within a squared distance of this many standard deviations, one more step is the last.
_SMALL_GAIN, _CLOSE_ENOUGH = 0.3, 0.5
# The proposal is a Student-t, whose tails are heavier than any of the priors'.
_FREEDOM = 7
_FIRST_WIDENING, _ROUND, _MOST_ROUNDS, _BUDGET_SECONDS = 1.2, 400, 20, 0.5
# Importance sampling with a smaller effective size than this is not to be trusted.
ENOUGH_SETS = 100
# No prior has mass this far out, where scales would overflow.
_FARTHEST = 15.0


@dataclass(frozen=True)
class Target:
    """The log posterior of the free values."""

    plan: Plan

    def log_priors(self, free: np.ndarray) -> np.ndarray:
        """Return each scale's log prior."""
        scales = self.plan.league.assumptions.scales
        return np.array([scale.log_prior(at) for scale, at in zip(scales, free, strict=True)])

    def heights(self, free: np.ndarray) -> np.ndarray:
        """Return the log posterior of each column, up to a constant."""
        near = free.clip(-_FARTHEST, _FARTHEST)
        total = self.plan.log_likelihoods(near) + self.log_priors(near).sum(axis=0)
        return np.where(np.isfinite(total) & (near == free).all(axis=0), total, -np.inf)

    def __call__(self, free: np.ndarray) -> float:
        """Return the log posterior at one point."""
        return self.heights(free[:, None])[0]


@dataclass(frozen=True)
class Peak:
    """A Normal approximation: ``centre + root @ standard normal``."""

    centre: np.ndarray
    root: np.ndarray

    def draws(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return (scales, count) free values whose mean is the centre."""
        noise = rng.standard_normal((len(self.centre), count))
        return self.centre[:, None] + self.root @ (noise - noise.mean(axis=1, keepdims=True))


def find_peak(target: Target, report: Callable[[float], None]) -> tuple[Peak, bool]:
    """Find the mode and the curvature there, and say whether the search reached it.

    The spread of the games' scores gives the curvature for free, but only if the model fits.
    So once its steps stop gaining, the curvature is measured, and Newton's steps finish.
    """
    free = np.zeros(len(target.plan.league.assumptions.scales))
    height, gain, measured = target(free), np.inf, None
    for iteration in range(_MOST_ITERATIONS):
        gradient, information = _slopes(target, free)
        root = np.linalg.cholesky(np.linalg.inv(information))
        if measured is not None or gain < _SMALL_GAIN or iteration >= _MOST_ITERATIONS // 2:
            root = measured = _measure(target, free, root if measured is None else measured)
            if np.sum((gradient @ root) ** 2) < _CLOSE_ENOUGH:
                return Peak(_climb(target, free, height, root @ (gradient @ root))[0], root), True
        free, reached = _climb(target, free, height, root @ (gradient @ root))
        height, gain = reached, reached - height
        report(1 - 0.8**iteration)
    return Peak(free, root), False


def _climb(
    target: Target, free: np.ndarray, height: float, step: np.ndarray
) -> tuple[np.ndarray, float]:
    """Halve the step until it gains, or double it while it gains more."""
    step = step / max(1, np.abs(step).max())
    reached = target(free + step)
    factor = 2.0 if reached > height else 0.5
    while _STEP < np.abs(factor * step).max() < 2:
        further = target(free + factor * step)
        if further <= reached and reached > height:
            break
        step, reached = factor * step, further
    return (free + step, reached) if reached > height else (free, height)


def _slopes(target: Target, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the gradient, and the information from the outer product of the games' scores."""
    settings = target.plan.league.settings(free[:, None] + _STEP * np.eye(len(free), len(free) + 1))
    by_game = np.array(
        [target.plan.run(settings, at)[1].log_density for at in range(len(free) + 1)]
    )
    scores = (by_game[:-1] - by_game[-1]) / _STEP
    below, at, above = (target.log_priors(free + step) for step in (-_STEP, 0, _STEP))
    # A half-Normal's logarithm is flat far below its mode, which would allow any step.
    bend = np.maximum((2 * at - below - above) / _STEP**2, 0.25)
    return scores.sum(axis=1) + (above - below) / (2 * _STEP), scores @ scores.T + np.diag(bend)


def _measure(target: Target, mode: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Correct a guess at the covariance's root by differences over half a standard deviation."""
    steps, top, (i, j) = guess / 2, target(mode), np.tril_indices(len(mode), -1)
    up, down, both = (
        target.heights(mode[:, None] + each) for each in (steps, -steps, steps[:, i] + steps[:, j])
    )
    with np.errstate(invalid="ignore"):
        bend = np.diag(2 * top - up - down)
        bend[i, j] = bend[j, i] = up[i] + up[j] - top - both
    if not np.isfinite(bend).all():
        return guess
    curvatures, axes = np.linalg.eigh(4 * bend)
    return np.linalg.cholesky(guess @ (axes / curvatures.clip(0.1)) @ axes.T @ guess.T)


def resample(
    target: Target, peak: Peak, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return (scales, count) free values by importance sampling, and its effective size.

    Each round's proposal is fitted to the rounds before it, and all draws are weighted against
    the mixture of all proposals (adaptive multiple importance sampling).
    """
    size, proposals = len(peak.centre), [Peak(peak.centre, _FIRST_WIDENING * peak.root)]
    free, heights = np.empty((size, 0)), np.empty(0)
    while True:
        noise = rng.standard_normal((size, _ROUND))
        noise *= np.sqrt(_FREEDOM / rng.chisquare(_FREEDOM, _ROUND))
        fresh = proposals[-1].centre[:, None] + proposals[-1].root @ noise
        free, heights = np.c_[free, fresh], np.r_[heights, target.heights(fresh)]
        proposed = special.logsumexp([_log_student(each, free) for each in proposals], axis=0)
        weight = special.softmax(heights - proposed)
        effective = float(1 / (weight @ weight))
        spent = len(heights) * target.plan.seconds > _BUDGET_SECONDS and effective > 2 * ENOUGH_SETS
        if len(proposals) == _MOST_ROUNDS or (len(proposals) > 1 and (spent or effective > count)):
            break
        trust = effective / (effective + size)
        centre = trust * free @ weight + (1 - trust) * peak.centre
        spread = (free - centre[:, None]) * np.sqrt(trust * weight)
        covariance = spread @ spread.T + (1 - trust) * peak.root @ peak.root.T
        proposals.append(Peak(centre, np.linalg.cholesky(covariance)))
    picks = np.searchsorted(weight.cumsum(), (rng.permutation(count) + rng.uniform()) / count)
    return free[:, picks.clip(max=len(weight) - 1)], effective


def _log_student(proposal: Peak, free: np.ndarray) -> np.ndarray:
    noise = np.linalg.inv(proposal.root) @ (free - proposal.centre[:, None])
    tails = (_FREEDOM + len(noise)) / 2 * np.log1p(np.sum(noise**2, axis=0) / _FREEDOM)
    return -tails - np.log(np.diag(proposal.root)).sum()
