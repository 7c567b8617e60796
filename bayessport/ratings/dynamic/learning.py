"""The posterior of the scales, from the likelihood that the filter gives.

A search comes near the mode, and importance sampling starts from there. Where passes are too
costly for that, it samples a stand-in from `bayessport.ratings.dynamic.surrogate`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from bayessport.ratings.dynamic.passes import Plan, in_batches

_STEP = 1e-4
_MOST_ITERATIONS = 40
_SMALL_GAIN = 0.3
# The proposal is a Student-t, whose tails are heavier than any of the priors'.
_FREEDOM = 7
_FIRST_WIDENING, _ROUND, _MOST_ROUNDS = 1.2, 400, 20
# Once passes have cost this much, a fair effective size will do.
_BUDGET_SECONDS = 0.5
# Importance sampling with a smaller effective size than this is not to be trusted.
ENOUGH_SETS = 100
# No prior has mass this far out, where scales would overflow.
_FARTHEST = 40.0


@dataclass(frozen=True)
class Target:
    """The log posterior of the free values."""

    plan: Plan
    # A stand-in for the plan's log likelihoods.
    surrogate: Callable[[np.ndarray], np.ndarray] | None = None
    # For each scale, the slope of what the plan's log likelihood misses. It goes with the priors,
    # and levels off away from the `pivot` where it was measured.
    tilt: np.ndarray | float = 0.0
    pivot: np.ndarray | float = 0.0

    def log_priors(self, free: np.ndarray) -> np.ndarray:
        """Return each scale's log prior."""
        scales = self.plan.league.assumptions.scales
        priors = np.array([scale.log_prior(at) for scale, at in zip(scales, free, strict=True)])
        return priors + (self.tilt * np.tanh(free.T - self.pivot)).T

    def heights(self, free: np.ndarray) -> np.ndarray:
        """Return the log posterior of each column, up to a constant."""
        near = free.clip(-_FARTHEST, _FARTHEST)
        log_likelihoods = self.surrogate or self.plan.log_likelihoods
        total = log_likelihoods(near) + self.log_priors(near).sum(axis=0)
        return np.where(np.isfinite(total) & (near == free).all(axis=0), total, -np.inf)

    def __call__(self, free: np.ndarray) -> float:
        """Return the log posterior at one point."""
        return self.heights(free[:, None])[0]


@dataclass(frozen=True)
class Peak:
    """A Normal approximation: ``centre + root @ standard normal``."""

    centre: np.ndarray
    root: np.ndarray


def find_peak(target: Target, free: np.ndarray, report: Callable[[float], None]) -> Peak:
    """Come near the mode, by Newton's steps with the curvature that the games' scores suggest."""
    height = target(free)
    for iteration in range(_MOST_ITERATIONS):
        gradient, information = _slopes(target, free)
        root = np.linalg.cholesky(np.linalg.inv(information))
        before = height
        free, height = _climb(target, free, height, root @ (gradient @ root))
        if height - before < _SMALL_GAIN:
            break
        report(1 - 0.8**iteration)
    return Peak(free, root)


def corrected(
    target: Target, peak: Peak, better: Plan, report: Callable[[float], None]
) -> tuple[Target, Peak]:
    """Tilt `target` to have the slopes of a costlier plan at its peak, and find the peak again."""
    points = peak.centre[:, None] + _STEP * np.eye(len(peak.centre), len(peak.centre) + 1)
    judge = Target(better)
    heights = judge.heights(points)
    missed = heights - target.heights(points)
    # The whole tilt overshoots where the better plan also bends more.
    for share in (1, 0.5, 0.25):
        tilted = replace(target, tilt=share * (missed[:-1] - missed[-1]) / _STEP, pivot=peak.centre)
        moved = find_peak(tilted, peak.centre, report)
        if judge(moved.centre) > heights[-1] - _SMALL_GAIN:
            return tilted, moved
    return target, peak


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
    plan, size = target.plan, len(free)
    settings = plan.league.settings(free[:, None] + _STEP * np.eye(size, size + 1))

    def densities(some: slice) -> list[np.ndarray]:
        return [plan.run(settings, which)[1].log_density for which in range(size + 1)[some]]

    by_game = np.concatenate(in_batches(densities, size + 1, plan.seconds))
    scores = (by_game[:-1] - by_game[-1]) / _STEP
    below, at, above = (target.log_priors(free + step) for step in (-_STEP, 0, _STEP))
    # A Gamma's logarithm is flat far below its mode, which would allow any step.
    bend = np.maximum((2 * at - below - above) / _STEP**2, 0.25)
    return scores.sum(axis=1) + (above - below) / (2 * _STEP), scores @ scores.T + np.diag(bend)


def resample(
    target: Target, peak: Peak, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return (scales, count) free values by importance sampling, and its effective size.

    Each round's proposal is fitted to the rounds before it, and all draws are weighted against
    the mixture of all proposals (adaptive multiple importance sampling).
    """
    size, proposals = len(peak.centre), [Peak(peak.centre, _FIRST_WIDENING * peak.root)]
    free, heights = np.empty((size, 0)), np.empty(0)
    batch, cost = (max(_ROUND, count), 0) if target.surrogate else (_ROUND, target.plan.seconds)
    while True:
        noise = rng.standard_normal((size, batch))
        noise *= np.sqrt(_FREEDOM / rng.chisquare(_FREEDOM, batch))
        fresh = proposals[-1].centre[:, None] + proposals[-1].root @ noise
        free, heights = np.c_[free, fresh], np.r_[heights, target.heights(fresh)]
        proposed = special.logsumexp([_log_student(each, free) for each in proposals], axis=0)
        weight = special.softmax(heights - proposed)
        effective = float(1 / (weight @ weight))
        spent = len(heights) * cost > _BUDGET_SECONDS and effective > 2 * ENOUGH_SETS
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
