"""The Dirichlet posterior of ragged rows, and how strongly rows borrow from their prior mean."""

import numpy as np

from bayessport.markov.rows import Rows

# No possible outcome is rounded to impossible, which could trap a chain for ever.
_LEAST_PROBABILITY = 1e-100
# A gamma draw of this shape underflows once in 1e30 times.
_SAFE_WEIGHT = 0.1


def draw_rows(weights: np.ndarray, rows: Rows, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Draw every row from its Dirichlet distribution.

    Parameters
    ----------
    weights : ndarray
        Prior weights plus counts: (outcomes,), or (outcomes, draws) where the prior is itself
        uncertain. Zero marks an impossible outcome; each row needs a positive weight.
    rows : Rows
    draws : int
    rng : Generator

    Returns
    -------
    ndarray
        Probabilities, (outcomes, draws).

    Notes
    -----
    Each row is a set of gamma draws over their sum. Where all of a row's weights are tiny, all
    could underflow, so logarithms are drawn: Gamma(a) = Gamma(a + 1) * Uniform ** (1 / a).
    """
    weights = np.asarray(weights, dtype=float).reshape(rows.outcomes, -1)
    probabilities = rng.standard_gamma(weights, (rows.outcomes, draws))
    faint = np.maximum.reduceat(weights, rows.starts, axis=0).min(axis=1) < _SAFE_WEIGHT
    if faint.any():
        where = rows.spread(faint)
        tiny, shape = weights[where], (int(where.sum()), draws)
        with np.errstate(divide="ignore"):
            logs = np.log(rng.standard_gamma(tiny + 1, shape)) - rng.exponential(size=shape) / tiny
        probabilities[where] = Rows(rows.sizes[faint]).softmax(logs)
    probabilities = rows.normalize(probabilities)
    return np.maximum(probabilities, _LEAST_PROBABILITY * (weights > 0), out=probabilities)


def log_evidence(counts: np.ndarray, weights: np.ndarray, rows: Rows) -> float:
    """Return the log probability of the counted sequences under a Dirichlet prior."""
    from scipy.special import gammaln

    seen, totals = counts > 0, rows.sum(weights)
    within = gammaln(weights[seen] + counts[seen]) - gammaln(weights[seen])
    return float(within.sum() - (gammaln(totals + rows.sum(counts)) - gammaln(totals)).sum())


def learn_strength(
    counts: np.ndarray, mean: np.ndarray, rows: Rows, least: float = 0.1, most: float = 1e6
) -> float:
    """Find how many observations a prior mean is worth, by maximum marginal likelihood.

    The posterior's weights are then ``counts + strength * mean``. `mean` should come from other
    rows than the one it serves, or from many: a row always agrees with itself.

    Parameters
    ----------
    counts, mean : ndarray
        Observed counts and the prior's mean, both (outcomes,). `mean` is positive wherever
        there is a count.
    rows : Rows
    least, most : float
        The range searched.
    """
    low, high = np.log([least, most])
    # The evidence can be flat or have two peaks, so a grid is narrowed, not a slope followed.
    for _ in range(3):
        grid = np.linspace(low, high, 11)
        best = int(np.argmax([log_evidence(counts, np.exp(at) * mean, rows) for at in grid]))
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    return float(np.exp(grid[best]))
