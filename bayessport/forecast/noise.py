"""Game-to-game noise for many simulated seasons, at the cost of a copy.

Drawing a Normal number takes far longer than all the rest of a simulated game. So evenly spaced
quantiles are shuffled once into a pool, and each game reads a run of it, one number for each
season, from a random start of its own. Within a season the games' noises are then independent,
with the right distribution. Two seasons share a number only by chance and in unrelated games,
which leaves the Monte Carlo error as it is for independent seasons.

Noise is counted in whole steps, as 16-bit integers, which NumPy handles several times faster
than floats.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bayessport.ratings.link import Link

# Steps in one unit of the noise's scale, and the most steps that a noise or an edge can have.
STEPS = 64
MOST_STEPS = 64 * STEPS
LONGEST_RUN = 2_000

_POOL_SIZE = 2**16


def in_steps(values: np.ndarray) -> np.ndarray:
    """Round numbers of steps, overwriting them."""
    return np.rint(values, out=values).clip(-MOST_STEPS, MOST_STEPS, out=values).astype(np.int16)


class Pool:
    """Shuffled quantiles of one distribution."""

    def __init__(
        self, quantile: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator
    ) -> None:
        values = quantile((rng.permutation(_POOL_SIZE) + 0.5) / _POOL_SIZE)
        self._runs = sliding_window_view(np.r_[values, values[:LONGEST_RUN]], LONGEST_RUN)

    def draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """Return a new (games, seasons) array, for at most `LONGEST_RUN` seasons."""
        games, seasons = shape
        return self._runs[rng.integers(_POOL_SIZE, size=games), :seasons]


@dataclass(frozen=True)
class Noise:
    """The noise of `Link.noise`, in steps.

    Student-t noise has other degrees of freedom in each posterior draw, so it is built from two
    pools by the polar method: ``sqrt(nu * (U ** (-2 / nu) - 1)) * cos(pi * V)``.
    """

    pool: Pool
    log_radii: Pool | None = None

    @classmethod
    def of(cls, link: Link, rng: np.random.Generator) -> Self:
        """Fill the pools for the kind of noise that `link` has."""
        if link.nu is None:
            standard = Link(None if link.sigma is None else 1.0)
            return cls(Pool(lambda level: in_steps(STEPS * standard.quantile(level)), rng))
        cosines = Pool(lambda level: np.cos(np.pi * level, dtype=np.float32), rng)
        return cls(cosines, Pool(lambda level: -2 * np.log(level, dtype=np.float32), rng))

    def draw(self, link: Link, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """Return (games, seasons) noise, for a link with one posterior draw for each season."""
        if link.nu is None or self.log_radii is None:
            return self.pool.draw(shape, rng)
        nu = np.asarray(link.nu, np.float32)
        noise = self.log_radii.draw(shape, rng)
        noise /= nu
        np.exp(noise, out=noise)
        noise -= 1
        noise *= nu * STEPS**2
        np.sqrt(noise, out=noise)
        noise *= self.pool.draw(shape, rng)
        return in_steps(noise)
