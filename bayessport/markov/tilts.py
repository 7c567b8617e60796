"""One small effect that runs through many rows: ``p * exp(theta * value of the outcome)``.

`seasons` and `lean` find the posterior of such tilts.
"""

import numpy as np

from bayessport.markov.rows import Rows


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
