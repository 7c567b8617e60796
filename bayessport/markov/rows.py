"""Ragged rows of outcomes, laid end to end along the first axis of an array."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Rows:
    """How many outcomes each row of probabilities has; at least one.

    Examples
    --------
    >>> Rows(np.array([2, 1])).normalize(np.array([1.0, 3.0, 5.0]))
    array([0.25, 0.75, 1.  ])
    """

    sizes: np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "sizes", np.asarray(self.sizes, dtype=np.int64))
        if (self.sizes < 1).any():
            raise ValueError("Every row needs an outcome.")

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> np.ndarray:
        """Each row's first outcome."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def outcomes(self) -> int:
        """The number of outcomes in all rows."""
        return int(self.sizes.sum())

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        """Repeat each row's entry for each of its outcomes."""
        return np.repeat(per_row, self.sizes, axis=0)

    def sum(self, per_outcome: np.ndarray) -> np.ndarray:
        """Add up each row."""
        return np.add.reduceat(per_outcome, self.starts, axis=0)

    def normalize(self, weights: np.ndarray) -> np.ndarray:
        """Scale each row to sum to one."""
        totals = self.spread(self.sum(np.asarray(weights, dtype=float)))
        return np.divide(weights, totals, out=totals)

    def softmax(self, log_weights: np.ndarray) -> np.ndarray:
        """Normalize ``exp(log_weights)``, without overflow."""
        largest = np.maximum.reduceat(log_weights, self.starts, axis=0)
        return self.normalize(np.exp(log_weights - self.spread(largest)))

    def tilt(self, probabilities: np.ndarray, value: np.ndarray, theta: Any) -> np.ndarray:
        """Normalize ``probabilities * exp(theta * value)``: one small effect through many rows.

        `value` is what each outcome is worth. `theta` is one number, or one for each draw.

        Examples
        --------
        >>> Rows(np.array([2])).tilt(np.array([0.5, 0.5]), np.array([0.0, 1.0]), np.log(3))
        array([0.25, 0.75])
        """
        value = value.reshape(-1, *[1] * (probabilities.ndim - 1))
        return self.normalize(probabilities * np.exp(theta * value))

    def edges(self, state_row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """List every (state, outcome) pair, given each state's row, or -1 if it is terminal.

        Examples
        --------
        >>> Rows(np.array([2, 1])).edges(np.array([1, -1, 0]))
        (array([0, 2, 2]), array([2, 0, 1]))
        """
        live = np.flatnonzero(state_row >= 0)
        sizes = self.sizes[state_row[live]]
        shift = self.starts[state_row[live]] - (np.cumsum(sizes) - sizes)
        return np.repeat(live, sizes), np.arange(sizes.sum()) + np.repeat(shift, sizes)
