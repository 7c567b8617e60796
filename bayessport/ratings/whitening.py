"""The coordinates in which NUTS samples a pooled effect. They change its speed, not its answer.

A centred prior mixes badly where data is thin and a non-centred one where it is rich, and a
league has teams of both kinds. So each level is measured from its rough conditional mean, in its
rough conditional standard deviation, both of which follow the spread. The games say nothing
about a group's common level, so that direction is stretched out to its prior width.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.logprob.transforms import Transform

from bayessport.ratings.pilot import Pilot


@dataclass(frozen=True)
class _Frame:
    centre: Any
    precision: Any
    # By group.
    total_precision: Any
    stretch: Any


class Whitening(Transform):
    """The transform for the effect `name`, which lies `at` this part of the pilot's vector."""

    name = "whitened"
    ndim_supp = 1

    def __init__(self, name: str, pilot: Pilot, at: slice, groups: np.ndarray) -> None:
        mode, information, spread = pilot.vector[at], pilot.information[at], pilot.prior_sd[at][0]
        pull = np.zeros_like(pilot.vector)
        pull[at] = 2 * mode / spread**2
        # How the modes move with log(spread), beyond what each level's own games explain.
        coupling = pilot.solve(pull)[at] - pull[at] / (information + spread**-2)
        self._information = pm.Data(f"{name}_pilot_information", information)
        self._evidence = pm.Data(f"{name}_pilot_evidence", mode * (information + spread**-2))
        self._coupling = pm.Data(f"{name}_pilot_coupling", coupling)
        self._spread = pm.Data(f"{name}_pilot_spread", spread)
        self._groups = pm.Data(f"{name}_pilot_groups", groups)
        self._sizes = pm.Data(f"{name}_pilot_group_sizes", np.bincount(groups).astype(float))

    def _by_group(self, values: Any) -> Any:
        return pt.zeros_like(self._sizes)[self._groups].inc(values)

    def _frame(self, inputs: tuple[Any, ...]) -> _Frame:
        mean, spread = inputs[-2], inputs[-1].ravel()[0]
        precision = self._information + spread**-2
        # It has slope 1 in log(spread) at the pilot's spread, and vanishes with the spread.
        ratio = (spread / self._spread) ** 2
        bend = 2 * ratio * (ratio - 1) / (1 + ratio) ** 2
        centre = mean + self._evidence / precision + bend * self._coupling
        total = self._by_group(precision)
        return _Frame(centre, precision, total, spread * pt.sqrt(total / self._sizes))

    def backward(self, value: Any, *inputs: Any) -> Any:
        """Map the sampler's coordinates to the effect."""
        frame = self._frame(inputs)
        departure = value / pt.sqrt(frame.precision)
        weighted = self._by_group(departure * frame.precision) / frame.total_precision
        level = frame.stretch * weighted - self._by_group(departure) / self._sizes
        return frame.centre + departure + level[self._groups]

    def forward(self, value: Any, *inputs: Any) -> Any:
        """Map the effect to the sampler's coordinates."""
        frame = self._frame(inputs)
        departure = value - frame.centre
        weighted = self._by_group(departure * frame.precision) / frame.total_precision
        level = self._by_group(departure) / self._sizes / frame.stretch - weighted
        return (departure + level[self._groups]) * pt.sqrt(frame.precision)

    def log_jac_det(self, value: Any, *inputs: Any) -> Any:
        """Return the log determinant of `backward`."""
        frame = self._frame(inputs)
        return pt.log(frame.stretch).sum() - pt.log(frame.precision).sum() / 2
