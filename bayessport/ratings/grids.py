"""Integrating over one or two scales, and drawing them, on a grid that finds its own bounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from bayessport.core.errors import InputError

# A grid covers all that is within this many nats of its peak.
_NEGLIGIBLE = 14.0
_MOST_ZOOMS = 200

type Range = tuple[float, float]
# Takes the points along each axis, and returns the log density at every combination of them.
type LogDensity = Callable[..., np.ndarray]


@dataclass(frozen=True)
class Grid:
    """A log density, taken as constant within each cell of a box."""

    ranges: Sequence[Range]
    log_density: np.ndarray

    @classmethod
    def over(
        cls, log_density: LogDensity, ranges: Sequence[Range], search: int, cells: int
    ) -> Self:
        """Find the density within `ranges` on `search` cells a side, then lay `cells` over it."""
        ranges = zoom(log_density, ranges, search)
        return cls(ranges, log_density(*(centres(each, cells) for each in ranges)))

    @property
    def log_integral(self) -> float:
        """The log of the density's integral."""
        volume = np.prod([high - low for low, high in self.ranges])
        return float(logsumexp(self.log_density, b=volume / self.log_density.size))

    def means(self) -> list[float]:
        """Return the mean along each axis."""
        return [float(each @ softmax(self.log_density.ravel())) for each in self._points(None, 0.5)]

    def draw(self, count: int, rng: np.random.Generator) -> tuple[list[np.ndarray], np.ndarray]:
        """Return draws along each axis, and the log density there."""
        flat = self.log_density.ravel()
        cells = rng.choice(len(flat), count, p=softmax(flat))
        return self._points(cells, rng.random((len(self.ranges), count))), flat[cells]

    def _points(self, cells: np.ndarray | None, within: np.ndarray | float) -> list[np.ndarray]:
        shape = self.log_density.shape
        places = np.unravel_index(
            np.arange(self.log_density.size) if cells is None else cells, shape
        )
        shares = (np.array(places) + within) / np.array(shape)[:, None]
        return [
            low + (high - low) * at for (low, high), at in zip(self.ranges, shares, strict=False)
        ]


def centres(span: Range, cells: int) -> np.ndarray:
    """Return the centres of equal cells that fill `span`."""
    low, high = span
    return low + (high - low) * (np.arange(cells) + 0.5) / cells


def zoom(log_density: LogDensity, ranges: Sequence[Range], cells: int) -> Sequence[Range]:
    """Find a box within `ranges` that holds the density, and is well filled along every axis.

    A coarse grid can miss the top of a narrow ridge, so a side that the density reaches is
    moved out again.
    """
    limits = box = np.array(ranges)
    for _ in range(_MOST_ZOOMS):
        grid = log_density(*(centres(each, cells) for each in box))
        inside = np.argwhere(grid > grid.max() - _NEGLIGIBLE)
        first, last = inside.min(axis=0), inside.max(axis=0)
        cut_low = (first == 0) & (box[:, 0] > limits[:, 0])
        cut_high = (last == cells - 1) & (box[:, 1] < limits[:, 1])
        edges = np.column_stack([first - 1 - cells * cut_low, last + 2 + cells * cut_high])
        box = (box[:, :1] + np.diff(box) * edges / cells).clip(limits[:, :1], limits[:, 1:])
        if not (cut_low | cut_high).any() and (last - first + 3 >= cells / 2).all():
            return [(low, high) for low, high in box]
    raise InputError("The model's scales could not be located. Try method='nuts'.")
