"""What one game's result says about its edge, given a Normal belief about that edge."""

import math
from functools import partial

import numpy as np
from numba.extending import register_jitable

from bayessport.core.compiled import kernel

NORMAL, STUDENT, LOGIT = range(3)

# Sums may be reordered, so that they vectorise. Infinities keep their meaning.
fast_kernel = partial(kernel, fastmath={"reassoc", "contract"})

# A Gauss-Hermite rule, in ascending order.
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(12)
_WEIGHTS /= _WEIGHTS.sum()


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
    if likelihood == LOGIT:
        mass, first, second = _result_moments(y, eta, sd, shape, weight)
        density = math.log(mass)
    else:
        mass, first, second = _student_moments((y - eta) / sigma, sd / sigma, shape, weight)
        constant = math.lgamma((shape + 1) / 2) - math.lgamma(shape / 2)
        constant -= math.log(math.sqrt(math.pi * shape) * sigma)
        density = math.log(mass) + weight * constant
    shift = first / mass
    return density, shift / sd, (1 - second / mass + shift**2) / sd**2


@register_jitable(inline="always")
def _result_moments(
    result: float, eta: float, sd: float, tie_width: float, weight: float
) -> tuple[float, float, float]:
    """Integrate the likelihood times 1, x and x^2, where the edge is ``eta + sd * x``."""
    odds, cut = math.exp(eta), math.exp(tie_width)
    mass, first, second = 1e-300, 0.0, 0.0
    for node in range(len(_NODES) // 2):
        x = -_NODES[node]
        tilt = math.exp(min(sd * x, 200.0))
        above = _ordered_logit(result, odds * tilt, cut)
        below = _ordered_logit(result, odds / tilt, cut)
        if weight != 1.0:
            above, below = above**weight, below**weight
        mass += _WEIGHTS[node] * (above + below)
        first += _WEIGHTS[node] * (above - below) * x
        second += _WEIGHTS[node] * (above + below) * x**2
    return mass, first, second


@register_jitable(inline="always")
def _student_moments(
    residual: float, sd: float, freedom: float, weight: float
) -> tuple[float, float, float]:
    """Do as `_result_moments` does, for a margin, in units of sigma.

    A margin can say far more than was known, so the nodes close in on it, unless it is so far off
    as to be an outlier.
    """
    outlying = residual**2 / (1 + sd**2) - weight * _student_fall(residual, freedom)
    reach = (3 + math.exp(min(outlying / 2, 50.0))) / weight
    centre, width = residual * sd / (reach + sd**2), math.sqrt(reach / (reach + sd**2))
    mass, first, second = 1e-300, 0.0, 0.0
    for node in range(len(_NODES)):
        x = centre + width * _NODES[node]
        fall = weight * _student_fall(residual - sd * x, freedom)
        part = width * _WEIGHTS[node] * math.exp((_NODES[node] ** 2 - x**2 - fall) / 2)
        mass, first, second = mass + part, first + part * x, second + part * x**2
    return mass, first, second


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
def _student_fall(residual: float, freedom: float) -> float:
    """Return twice the fall in the log density from its peak."""
    return (freedom + 1) * math.log(1 + residual**2 / freedom)
