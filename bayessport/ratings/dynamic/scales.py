"""The scales that are learned, with their priors, for both the filter and PyMC.

The filter works with each scale's *free* value, which can be any real number: a logarithm, a
log-odds, or a multiple of the prior's standard deviation. A half-Normal's is the Normal score of
its quantile, since its logarithm has a long tail that importance sampling misses.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from bayessport.ratings import priors as constants

type Family = Literal["HalfNormal", "InverseGamma", "Gamma", "LogNormal", "LogitNormal", "Normal"]


@dataclass(frozen=True)
class Scale:
    """One learned number. `size` sets where its prior lies, as `bayessport.Priors` describes."""

    name: str
    family: Family
    size: float

    def value(self, free: Any) -> Any:
        """Turn free values into the scale's own."""
        match self.family:
            case "Normal":
                return self.size * free
            case "LogitNormal":
                return 1 / (1 + (1 / self.size - 1) * np.exp(-free))
            case "HalfNormal":
                return -self.size * special.ndtri_exp(special.log_ndtr(-free) - math.log(2))
        return self._floor + self.size * np.exp(free)

    def free(self, value: np.ndarray) -> np.ndarray:
        """Undo `value`."""
        match self.family:
            case "Normal":
                return value / self.size
            case "LogitNormal":
                return special.logit(value) - special.logit(self.size)
            case "HalfNormal":
                return -special.ndtri_exp(special.log_ndtr(-value / self.size) + math.log(2))
        return np.log((value - self._floor) / self.size)

    def straightened(self, free: np.ndarray) -> np.ndarray:
        """Return the form of the scale in which the log likelihood is nearest to a quadratic."""
        # Movements add up as variances, but the square is too steep for one that dominates.
        moves = self.name.endswith(("drift", "shift"))
        return self.value(free) ** (-1 if self.family == "Gamma" else 1.6 if moves else 1)

    def log_prior(self, free: np.ndarray) -> np.ndarray:
        """Return the log density of free values, up to a constant."""
        match self.family:
            case "InverseGamma":
                return -constants.SIGMA_SHAPE * free - (constants.SIGMA_SHAPE - 1) * np.exp(-free)
            case "Gamma":
                return constants.NU_SHAPE * free - np.exp(free)
        return -((free / self._free_sd) ** 2) / 2

    def variable(self) -> Any:
        """Add the scale to the PyMC model being built. The likelihood adds its own scales."""
        import pymc as pm

        match self.family:
            case "HalfNormal":
                return pm.HalfNormal(self.name, self.size)
            case "LogNormal":
                return pm.LogNormal(self.name, math.log(self.size), self._free_sd)
            case "LogitNormal":
                # pm.LogitNormal is sampled on its own scale, where NUTS diverges at 0 and 1.
                logit = pm.Normal(f"{self.name}_logit", special.logit(self.size), self._free_sd)
                return pm.Deterministic(self.name, pm.math.sigmoid(logit))
        return pm.Normal(self.name, 0, self.size)

    @property
    def _floor(self) -> float:
        return constants.NU_FLOOR if self.family == "Gamma" else 0.0

    @property
    def _free_sd(self) -> float:
        sds = {"LogNormal": constants.LOG_SCALE_SD, "LogitNormal": constants.CARRYOVER_LOGIT_SD}
        return sds.get(self.family, 1.0)
