"""ArviZ's rank-normalised R-hat and effective sample sizes, for many parameters at once.

Left to itself, ArviZ spends most of its time ranking each parameter's draws, three times over.
Here they are ranked in bulk, and ArviZ does the rest. A test holds the results to its own.
"""

import numpy as np
from scipy.special import ndtri

from bayessport.core.summary import Interval


def mixing(draws: np.ndarray) -> np.ndarray:
    """Return the R-hat, bulk ESS and tail ESS of (parameters, chains, draws), as three rows."""
    from arviz_stats.base import array_stats

    count, chains, length = draws.shape
    bounds = np.array(Interval(0.9).bounds(draws.reshape(count, -1)))
    # Chains are split in halves, which leaves out the middle draw of an odd number.
    halves = np.delete(draws, length // 2, axis=2) if length % 2 else draws
    scores = _normal_scores(halves)
    folded = _normal_scores(np.abs(halves - np.median(halves, axis=(1, 2), keepdims=True)))
    with np.errstate(invalid="ignore", divide="ignore"):
        r_hat = np.full(count, np.nan)
        if chains > 1:
            r_hat = array_stats.rhat(np.array([scores, folded]), method="split").max(axis=0)
        bulk = array_stats.ess(scores, method="mean")
        tail = array_stats.ess(1.0 * (draws <= bounds[..., None, None]), method="mean").min(axis=0)
    return np.array([r_hat, bulk, tail])


def _normal_scores(draws: np.ndarray) -> np.ndarray:
    """Replace each parameter's draws by the Normal quantiles of their ranks, averaging ties."""
    flat = draws.reshape(len(draws), -1)
    order, size = np.argsort(flat, axis=1), flat.shape[1]
    ordered = np.take_along_axis(flat, order, axis=1)
    starts = np.flatnonzero(np.diff(ordered, axis=1, prepend=-np.inf))
    tied = np.diff(starts, append=flat.size)
    # Blom's scores, for ranks that rise from 1 in halves.
    table = ndtri((1 + np.arange(2 * size) / 2 - 3 / 8) / (size + 1 / 4))
    scores = np.empty_like(flat, dtype=float)
    in_order = table[2 * (starts % size) + tied - 1].repeat(tied).reshape(flat.shape)
    np.put_along_axis(scores, order, in_order, axis=1)
    return scores.reshape(draws.shape)
