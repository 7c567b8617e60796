"""Pareto-smoothed importance sampling (Vehtari et al., 2024), for many sets of weights at once.

The largest weights are replaced by quantiles of a generalised Pareto distribution fitted to them.
Its shape, k, says whether the weights can be trusted. ArviZ takes one set at a time, and takes
longer to import than a fit does to run; a test holds these results to its own.
"""

import numpy as np
from scipy import special

MAX_PARETO_K = 0.7
# The shape is pulled toward 0.5 as if by this many weights.
_PRIOR_WEIGHTS = 10
LEAST_DRAWS = 100


def smooth(log_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (sets, draws) log weights, smoothed and summing to one, and each set's Pareto k.

    A set whose tail is too flat to fit is only normalised, and its k is NaN.
    """
    draws = log_weights.shape[1]
    size = int(min(draws / 5, 3 * np.sqrt(draws)))
    smoothed = log_weights - log_weights.max(axis=1, keepdims=True)
    sets = np.arange(len(smoothed))[:, None]
    largest = np.argpartition(smoothed, -size - 1, axis=1)[:, -size - 1 :]
    largest = largest[sets, np.argsort(smoothed[sets, largest], axis=1)]
    cutoff, tail = np.hsplit(np.exp(smoothed[sets, largest]), [1])

    with np.errstate(all="ignore"):
        shape, scale = _fit_pareto(tail - cutoff)
        depth = -np.log1p(-(np.arange(size) + 0.5) / size)
        fitted = np.log(cutoff + scale * depth * special.exprel(shape * depth)).clip(max=0)
    at = sets, largest[:, 1:]
    smoothed[at] = np.where(np.isfinite(shape), fitted, smoothed[at])
    smoothed -= np.log(np.exp(smoothed).sum(axis=1, keepdims=True))
    return smoothed, shape[:, 0]


def _fit_pareto(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the shape and scale of each sorted row, by Zhang and Stephens's (2009) quadrature."""
    size = excess.shape[1]
    nodes = 30 + int(np.sqrt(size))
    quartile = excess[:, int(size / 4 - 0.5), None]
    spacing = np.sqrt(nodes / (np.arange(nodes) + 0.5)) - 1
    # Each node is a value of shape / scale, given which the likeliest shape has a closed form.
    quartile = np.where(quartile > excess[:, :1], quartile, np.nan)
    ratios = spacing / (3 * quartile) - 1 / excess[:, -1:]
    shapes = np.log(1 + ratios[:, :, None] * excess[:, None, :]).mean(axis=2)
    odds = special.softmax(size * (np.log(ratios / shapes) - shapes), axis=1)
    ratio = (odds * ratios).sum(axis=1, keepdims=True)
    shape = np.log1p(ratio * excess).mean(axis=1, keepdims=True)
    return (size * shape + _PRIOR_WEIGHTS / 2) / (size + _PRIOR_WEIGHTS), shape / ratio
