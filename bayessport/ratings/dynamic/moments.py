"""What one game's result says about its edge, given a Normal belief about that edge."""

import math
from functools import partial

import numpy as np
from numba.extending import register_jitable

from bayessport.core.compiled import kernel

NORMAL, STUDENT, LOGIT = range(3)

# Sums may be reordered, so that they vectorise. Infinities keep their meaning.
fast_kernel = partial(kernel, fastmath={"reassoc", "contract"})

# The positive half of a Gauss-Hermite rule.
_NODES, _WEIGHTS = (half[6:].copy() for half in np.polynomial.hermite_e.hermegauss(12))
_WEIGHTS /= 2 * _WEIGHTS.sum()


@fast_kernel
def predictive(
    likelihood: int, sigma: float, shape: float, y: float, weight: float, eta: float, spread: float
) -> tuple[float, float, float]:
    """Return a result's log density ``L``, ``L'`` and ``-L''``, for ``eta ~ N(eta, spread)``.

    The likelihood is raised to the power `weight`.
    """
    if likelihood == NORMAL:
        total = spread + sigma**2 / weight
        density = -0.5 * (math.log(2 * math.pi * weight * total) + (y - eta) ** 2 / total)
        if weight != 1.0:
            density += (1 - weight) * math.log(math.sqrt(2 * math.pi) * sigma)
        return density, (y - eta) / total, 1 / total

    sd = math.sqrt(max(spread, 1e-12 * sigma**2))
    odds, cut = (math.exp(eta), math.exp(shape)) if likelihood == LOGIT else (1.0, 1.0)
    mass, first, second = 1e-300, 0.0, 0.0
    for node in range(len(_NODES)):
        x = _NODES[node]
        if likelihood == LOGIT:
            tilt = math.exp(min(sd * x, 200.0))
            above, below = _ordered_logit(y, odds * tilt, cut), _ordered_logit(y, odds / tilt, cut)
        else:
            above = _student((y - eta - sd * x) / sigma, shape)
            below = _student((y - eta + sd * x) / sigma, shape)
        if weight != 1.0:
            above, below = above**weight, below**weight
        mass += _WEIGHTS[node] * (above + below)
        first += _WEIGHTS[node] * (above - below) * x
        second += _WEIGHTS[node] * (above + below) * x**2
    shift, density = first / mass, math.log(mass)
    if likelihood == STUDENT:
        constant = math.lgamma((shape + 1) / 2) - math.lgamma(shape / 2)
        density += weight * (constant - math.log(math.sqrt(math.pi * shape) * sigma))
    return density, shift / sd, (1 - second / mass + shift**2) / sd**2


@register_jitable(inline="always")
def _ordered_logit(result: float, odds: float, cut: float) -> float:
    if result == 1:
        return odds / (odds + cut)
    if result == 0:
        return 1 / (1 + odds * cut)
    if cut == 1:  # The first tie in a league that was fitted without any: half a win.
        return math.sqrt(odds) / (1 + odds)
    return odds * (cut**2 - 1) / ((odds + cut) * (1 + odds * cut))


@register_jitable(inline="always")
def _student(residual: float, freedom: float) -> float:
    return (1 + residual**2 / freedom) ** (-(freedom + 1) / 2)
