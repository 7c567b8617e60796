"""Game-to-game noise for many simulated seasons, at the cost of reading it.

Drawing a Normal number takes far longer than all the rest of a simulated game. So evenly spaced
quantiles are shuffled once into a pool, and each game reads a run of it, one number for each
season, from a random start of its own. Within a season the games' noises are then independent,
with the right distribution. Two seasons share a number only by chance and in unrelated games,
which leaves the Monte Carlo error as it is for independent seasons.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from bayessport.ratings.link import Link

# A game's probabilities are right to one part in this many.
POOL_SIZE = 2**16
# A whole number of vectors, but no power of two: a table's rows would compete for cache lines.
LONGEST_RUN = 672

_UNUSED = np.empty(0, np.float32)


class Pools(NamedTuple):
    """Shuffled quantiles. Those that a model does not need are empty.

    Attributes
    ----------
    noise
        Standard Normal or logistic; for Student-t noise, ``cos(pi * V)`` with V uniform.
    log_radius
        ``-2 * log(U)``. Each draw has its own degrees of freedom, so Student-t noise is built by
        the polar method: ``sqrt(nu * (U ** (-2 / nu) - 1)) * cos(pi * V)``.
    size
        Past winning margins, for a win model, which has no margins of its own.
    """

    noise: np.ndarray
    log_radius: np.ndarray = _UNUSED
    size: np.ndarray = _UNUSED

    @classmethod
    def of(cls, link: Link, past_margins: np.ndarray, rng: np.random.Generator) -> Self:
        """Fill the pools for the kind of noise that `link` has."""
        if link.nu is not None:
            cosines = _pool(lambda level: np.cos(np.pi * level), rng)
            return cls(cosines, _pool(lambda level: -2 * np.log(level), rng))
        noise = _pool(Link(None if link.sigma is None else 1.0).quantile, rng)
        sizes = np.abs(past_margins)
        if link.sigma is not None or not len(sizes := np.sort(sizes[sizes > 0])):
            return cls(noise)
        return cls(noise, size=_pool(lambda level: sizes[(level * len(sizes)).astype(int)], rng))


def _pool(quantile: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator) -> np.ndarray:
    values = quantile((rng.permutation(POOL_SIZE) + 0.5) / POOL_SIZE).astype(np.float32)
    return np.r_[values, values[:LONGEST_RUN]]
