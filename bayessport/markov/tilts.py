"""One small effect that runs through many rows: ``p * exp(theta * value of the outcome)``."""

import numpy as np

from bayessport.markov.rows import Rows

_NEWTON_STEPS = 100


def tilt(
    probabilities: np.ndarray, rows: Rows, value: np.ndarray, theta: float | np.ndarray
) -> np.ndarray:
    """Tilt every row toward its outcomes of higher value.

    Parameters
    ----------
    probabilities : ndarray
        (outcomes,) or (outcomes, draws).
    rows : Rows
    value : ndarray
        What each outcome is worth, (outcomes,).
    theta : float or ndarray
        One number, or anything that broadcasts against `probabilities`: (draws,) for a tilt
        with a posterior, ``rows.spread(...)`` for a tilt per row.

    Examples
    --------
    >>> tilt(np.array([0.5, 0.5]), Rows(np.array([2])), np.array([0.0, 1.0]), np.log(3))
    array([0.25, 0.75])
    """
    value = value.reshape(-1, *[1] * (probabilities.ndim - 1))
    return rows.normalize(probabilities * np.exp(theta * value))


def tilt_posterior(
    counts: np.ndarray,
    probabilities: np.ndarray,
    rows: Rows,
    value: np.ndarray,
    prior_sd: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mode and standard deviation of the tilt that explains `counts`.

    Parameters
    ----------
    counts : ndarray
        The outcomes seen in the tilted context, (outcomes,).
    probabilities : ndarray
        The untilted rows, (outcomes,) or (outcomes, draws). With draws there is one answer for
        each, so that ``rng.normal(mode, sd)`` keeps the tilt's correlation with the rows.
    rows : Rows
    value : ndarray
        What each outcome is worth, (outcomes,).
    prior_sd : float
        The tilt's Normal prior is centred on zero.

    Notes
    -----
    The log posterior is concave, with slope (observed total value - expected) - theta / sd^2.
    This is its Laplace approximation, which is close from a few dozen observations on.
    """
    column = value.reshape(-1, *[1] * (probabilities.ndim - 1))
    visits, observed = rows.sum(counts), counts @ value
    # A full Newton step can overshoot where the data are one-sided.
    longest_step = 2 / max(float(np.ptp(value)), 1e-12)
    theta = np.zeros(probabilities.shape[1:])
    for _ in range(_NEWTON_STEPS):
        weighted = tilt(probabilities, rows, value, theta) * column
        mean = rows.sum(weighted)
        precision = visits @ (rows.sum(weighted * column) - mean**2) + prior_sd**-2
        step = (observed - visits @ mean - theta / prior_sd**2) / precision
        theta = theta + np.clip(step, -longest_step, longest_step)
        if np.all(step**2 * precision < 1e-6):
            break
    return theta, precision**-0.5
