"""One tilt through all the rows of a user's chain, for when the flat prior pulls them all one way.

A flat prior makes a rare, rich outcome too likely. In one row that is lost in the noise, but a
value sums many rows: their noise averages out, and a pull that they share does not. So each row is
tilted by ``exp(theta * lean)``, with one theta for all. With worth in units of its spread under
the row's prior of total weight A, and n counts in the row,

    gap = mean worth of the counts - mean worth under the prior ~ Normal(theta, 1 / (A + 1) + 1 / n)

and `lean` is set so that the tilt moves the row's mean worth by ``theta * A / (A + n)``, which is
the share that the prior has in it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayessport.markov.rows import Rows

# Fewer rows than this cannot show a pull that they share.
_FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Lean:
    """Each outcome's `lean`, and the mean and standard deviation of theta's Normal posterior."""

    lean: np.ndarray
    mean: float
    sd: float

    @classmethod
    def of(
        cls, counts: np.ndarray, prior: np.ndarray, worth: np.ndarray, rows: Rows
    ) -> Self | None:
        """Learn the tilt, or return None if there are too few rows. The arrays are by outcome."""
        seen, weight = rows.sum(counts), rows.sum(prior)
        centred = worth - rows.spread(rows.sum(prior * worth) / weight)
        spread = np.sqrt(rows.sum(prior * centred**2) / weight)
        telling = (spread > 1e-9 * np.abs(worth).max()) & (seen > 0)
        if telling.sum() < _FEWEST_ROWS:
            return None
        scaled = centred * rows.spread(np.divide(1, spread, np.zeros(len(rows)), where=telling))
        gap = rows.sum(counts * scaled)[telling] / seen[telling]
        precision = 1 / (1 / (weight[telling] + 1) + 1 / seen[telling])
        mean, sd = np.average(gap, weights=precision), precision.sum() ** -0.5
        weights = counts + prior
        scaled -= rows.spread(rows.sum(weights * scaled) / (seen + weight))
        squares = np.where(telling, rows.sum(weights * scaled**2), 1)
        return cls(scaled * rows.spread(weight / squares), float(mean), float(sd))

    @property
    def contradicts_prior(self) -> bool:
        """Whether theta is clearly not 0."""
        return abs(self.mean) > 2 * self.sd
