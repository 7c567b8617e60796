"""A cheap stand-in for the log likelihood of the scales, fitted to a few passes of the filter.

A Normal posterior will not do even in a large league: the games bound some scales only from
above, and trade one kind of movement against another. The stand-in is a quadratic in the scales
themselves, plus a Gaussian process for what that misses (universal kriging). The priors stay
exact. Some of its draws get a real pass, and it is refined with those until it predicts them.
"""

from dataclasses import replace

import numpy as np

from bayessport.core.summary import blocks
from bayessport.ratings.dynamic.learning import Peak, Target, resample

_MOST_ROUNDS = 8
# The mean error in the log likelihood of the draws that ends the rounds, and the one past which
# the stand-in is not to be trusted.
_CLOSE_ENOUGH, _TOO_FAR = 0.3, 1.0
# The Gaussian process: its length for a scale whose free value has an sd of 1, and its noise.
_LENGTH, _NUGGET = 3.0, 1e-3
# The stand-in reaches past the points that it was fitted to by this share of their range.
_REACH = 0.3


def sample_surrogate(
    target: Target, peak: Peak, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, bool]:
    """Return (scales, count) free values, and whether the stand-in that gave them was close."""
    size = len(peak.centre)
    terms = (size + 1) * (size + 2) // 2
    free = peak.centre[:, None] + peak.root @ rng.standard_normal((size, 3 * terms // 2))
    heights = target.heights(free)
    for _ in range(_MOST_ROUNDS):
        peak = replace(peak, centre=free[:, heights.argmax()])
        stand_in = _fit(target, peak, free, heights)
        tried = resample(stand_in, peak, 2 * terms // 3, rng)[0]
        found = target.heights(tried)
        if (error := np.abs(found - stand_in.heights(tried)).mean()) < _CLOSE_ENOUGH:
            break
        free, heights = np.c_[free, tried], np.r_[heights, found]
    draws, effective = resample(stand_in, peak, count, rng)
    return draws, bool(error < _TOO_FAR and effective > count / 10)


def _fit(target: Target, peak: Peak, free: np.ndarray, heights: np.ndarray) -> Target:
    """Fit the stand-in to the log posterior's `heights`, most closely where they are high."""
    free, heights = free[:, np.isfinite(heights)], heights[np.isfinite(heights)]
    top, scales = heights.max(), target.plan.league.assumptions.scales
    observed = heights - top - target.log_priors(free).sum(axis=0)
    length = _LENGTH * np.sqrt(np.linalg.norm(peak.root, axis=1, keepdims=True))
    knots = (free - peak.centre[:, None]) / length

    def straighten(points: np.ndarray) -> np.ndarray:
        return np.array([scale.straightened(at) for scale, at in zip(scales, points, strict=True)])

    least, most = np.quantile(straighten(free), [0, 1], axis=1, keepdims=True)

    def position(points: np.ndarray) -> np.ndarray:
        return (straighten(points) - (least + most) / 2) / (most - least)

    def similarity(points: np.ndarray) -> np.ndarray:
        at = (points - peak.centre[:, None]) / length
        return np.exp(knots.T @ at - np.add.outer((knots**2).sum(axis=0), (at**2).sum(axis=0)) / 2)

    covariance = similarity(free) + np.diag(_NUGGET * (1 + ((top - heights) / 6) ** 4))
    root, terms = np.linalg.cholesky(covariance), _quadratic_terms(position(free)).T
    fitted = np.linalg.lstsq(np.linalg.solve(root, terms), np.linalg.solve(root, observed))[0]
    weights = np.linalg.solve(covariance, observed - terms @ fitted)

    def predict(points: np.ndarray) -> np.ndarray:
        at = position(points)
        found = top + fitted @ _quadratic_terms(at) + weights @ similarity(points)
        return np.where(np.abs(at).max(axis=0) < 0.5 + _REACH, found, -np.inf)

    def log_likelihoods(points: np.ndarray) -> np.ndarray:
        parts = blocks(points.shape[1], len(weights))
        return np.concatenate([predict(points[:, some]) for some in parts])

    return replace(target, surrogate=log_likelihoods)


def _quadratic_terms(x: np.ndarray) -> np.ndarray:
    i, j = np.tril_indices(len(x))
    return np.r_[np.ones((1, x.shape[1])), x, x[i] * x[j]]
