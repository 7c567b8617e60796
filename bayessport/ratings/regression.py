"""What the pilot and importance sampling need from a likelihood that is not Gaussian."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from bayessport.core.notes import quiet
from bayessport.core.summary import blocks
from bayessport.core.threads import in_threads

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)


@dataclass(frozen=True)
class Regression:
    """Weighted rows whose log-likelihood depends on one value, ``matrix @ vector + offset``.

    Attributes
    ----------
    ties : float
        The weight of the ties in a win model. If there are any, the tie width ends the vector.
    reach : float
        The most that one Newton step may change a row's value.
    """

    matrix: sparse.csr_array
    offset: np.ndarray
    weight: np.ndarray
    ties: float
    reach: float

    def derivatives(self, value: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's slope and curvature, averaged over the doubt about its value."""
        raise NotImplementedError

    def weigh(
        self, vectors: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the log-likelihood of (size, draws) vectors, and any scales drawn for them."""
        raise NotImplementedError

    def start(self) -> np.ndarray:
        """Return a vector to search from: equal teams, and about the right rate of ties."""
        vector = np.zeros(self.matrix.shape[1])
        if self.ties:
            vector[-1] = 2 * self.ties / self.weight.sum()
        return vector

    def stepped(self, vector: np.ndarray, step: np.ndarray) -> np.ndarray:
        """Take a Newton step, shortened if it would overshoot or take the tie width to zero."""
        excess = np.abs(self.matrix @ step).max() / self.reach
        if self.ties:
            excess = max(excess, -2 * step[-1] / vector[-1])
        return vector + step / max(1.0, excess)

    def total(
        self, function: Callable[[np.ndarray], np.ndarray], vectors: np.ndarray
    ) -> np.ndarray:
        """Return the weighted sum of `function`, which may overwrite (rows, draws) values."""
        # Single precision is several times faster, and its error is far below a weight's noise.
        single = np.ascontiguousarray(vectors, np.float32)

        def part(rows: slice) -> np.ndarray:
            values = self.matrix[rows].astype(np.float32) @ single
            values += self.offset[rows, None].astype(np.float32)
            # Not a matrix product, whose own threads would fight with these.
            return np.einsum("r,rd->d", self.weight[rows], function(values))

        parts = list(blocks(len(self.weight), vectors.shape[1], 2**20))
        with quiet():
            return sum(in_threads(part, parts, "Weighing"), np.zeros(vectors.shape[1]))


def averaged(
    function: Callable[[np.ndarray], np.ndarray], mean: np.ndarray, variance: np.ndarray
) -> np.ndarray:
    """Average `function` over Normal variables, by Gauss-Hermite quadrature."""
    if not variance.any():
        return function(mean)
    sd, shares = np.sqrt(variance), _NODE_WEIGHTS / _NODE_WEIGHTS.sum()
    terms = (share * function(mean + node * sd) for node, share in zip(_NODES, shares, strict=True))
    return sum(terms, np.zeros(()))
