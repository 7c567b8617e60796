"""Dirichlet rows whose prior mean is a smooth function of the row's situation.

::

    log m[row] = offset[row] + features[row] @ beta + constant,   beta ~ Normal(0, 1)
    p[row] ~ Dirichlet(strength * m[row]),   counts[row] ~ Multinomial(p[row])

The strength is learned by marginal likelihood. Each posterior draw takes its own beta from a
Laplace approximation, so doubt about the trend reaches all rows together.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import linalg

from bayessport.markov.dirichlet import draw_rows, learn_strength
from bayessport.markov.rows import Rows

_MOST_STEPS = 100
# The trend has seen every row, which flatters it, so a row with this many plays keeps half its say.
_MOST_STRENGTH = 1000.0


def stack_features(shape: tuple[int, ...], *blocks: tuple[float, Any]) -> np.ndarray:
    """Join (prior sd, features) blocks, each broadcast to ``(*shape, n)``, as (rows, features)."""
    scaled = [sd * np.atleast_1d(np.asarray(block, dtype=float)) for sd, block in blocks]
    whole = [np.broadcast_to(block, (*shape, block.shape[-1])) for block in scaled]
    return np.concatenate(whole, axis=-1).reshape(int(np.prod(shape)), -1)


def steps(values: np.ndarray, middle: float, edges: Any = None) -> np.ndarray:
    """Return features whose weights make a random walk outward from `middle`.

    Examples
    --------
    >>> steps(np.arange(4), middle=1).T
    array([[-1,  0,  0,  0],
           [ 0,  0,  1,  1],
           [ 0,  0,  0,  1]])
    """
    edges = np.unique(values)[1:] if edges is None else np.asarray(edges)
    return (values[..., None] >= edges).astype(int) - (middle >= edges)


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the product of every pair of features."""
    product = first[..., :, None] * second[..., None, :]
    return product.reshape(*product.shape[:-2], -1)


@dataclass(frozen=True, eq=False)
class Trend:
    """A multinomial logistic regression, and the Laplace approximation to its posterior."""

    features: np.ndarray
    mode: np.ndarray
    # The lower Cholesky factor of the posterior precision of the flattened coefficients.
    precision_root: np.ndarray

    @classmethod
    def fit(
        cls, counts: np.ndarray, features: np.ndarray, offset: np.ndarray, start: Self | None = None
    ) -> Self:
        """Find the mode by Newton's method. An offset of minus infinity rules an outcome out."""
        seen = counts.sum(axis=1) > 0
        n, x, offset = counts[seen], features[seen], offset[seen]
        totals = n.sum(axis=1, keepdims=True)

        def evaluate(beta: np.ndarray) -> tuple[float, np.ndarray]:
            p = softmax(offset + x @ beta.T)
            return (n * np.log(p + 1e-300)).sum() - (beta**2).sum() / 2, p

        beta = np.zeros((n.shape[1], x.shape[1])) if start is None else start.mode
        value, p = evaluate(beta)
        for _ in range(_MOST_STEPS):
            root = linalg.cholesky(_precision(x, totals, p), lower=True, check_finite=False)
            gradient = ((n - totals * p).T @ x - beta).ravel()
            step = linalg.cho_solve((root, True), gradient, check_finite=False)
            if gradient @ step < 1e-3:
                break
            step = step.reshape(beta.shape)
            while (tried := evaluate(beta + step))[0] < value:
                step /= 2
            beta, (value, p) = beta + step, tried
        return cls(features, beta, root)

    def effects(self, rng: np.random.Generator | None = None) -> np.ndarray:
        """Return ``features @ beta`` for one draw, or for the mode."""
        if rng is None:
            return self.features @ self.mode.T
        noise = linalg.solve_triangular(
            self.precision_root,
            rng.normal(size=self.mode.size),
            trans="T",
            lower=True,
            check_finite=False,
        )
        return self.features @ (self.mode + noise.reshape(self.mode.shape)).T


def softmax(logits: np.ndarray) -> np.ndarray:
    """Normalize ``exp(logits)`` along the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _precision(x: np.ndarray, totals: np.ndarray, p: np.ndarray) -> np.ndarray:
    shared = (np.sqrt(totals) * p)[:, :, None] * x[:, None, :]
    shared = shared.reshape(len(x), p.shape[1] * x.shape[1])
    own = [(x * expected[:, None]).T @ x for expected in (totals * p).T]
    return np.eye(shared.shape[1]) + linalg.block_diag(*own) - shared.T @ shared


@dataclass(frozen=True, eq=False)
class SmoothRows:
    """The posterior of a table of probabilities, whose last axis is the outcomes."""

    counts: np.ndarray
    offset: np.ndarray
    trend: Trend
    strength: float
    shape: tuple[int, ...]

    @classmethod
    def fit(
        cls, counts: np.ndarray, features: np.ndarray, possible: Any = True, offset: Any = 0.0
    ) -> Self:
        """Learn the trend and its strength. Counts of impossible outcomes are passed over."""
        shape = counts.shape
        possible = np.broadcast_to(possible, shape)
        offset = np.where(possible, offset, -np.inf).reshape(-1, shape[-1])
        counts = (counts * possible).reshape(offset.shape)
        trend = Trend.fit(counts, features, offset)
        mean, rows = softmax(offset + trend.effects()), _rows(counts)
        strength = learn_strength(counts.ravel(), mean.ravel(), rows, 10.0, _MOST_STRENGTH)
        # A row may stray from the trend, so its plays say less about the trend than their number.
        say = strength / (strength + counts.sum(axis=1, keepdims=True))
        return cls(
            counts, offset, Trend.fit(counts * say, features, offset, trend), strength, shape
        )

    def probabilities(self, rng: np.random.Generator | None = None) -> np.ndarray:
        """Return one posterior draw, or the central value."""
        weights = self.counts + self.strength * softmax(self.offset + self.trend.effects(rng))
        if rng is None:
            return (weights / weights.sum(axis=1, keepdims=True)).reshape(self.shape)
        return draw_rows(weights.ravel(), _rows(weights), 1, rng).reshape(self.shape)


def _rows(table: np.ndarray) -> Rows:
    return Rows(np.full(len(table), table.shape[1]))
