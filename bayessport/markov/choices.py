"""Comparing choices draw by draw, so that the doubt they share cancels."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bayessport.core.summary import Interval


def compare_choices(values: Mapping[str, np.ndarray], interval: Interval) -> pd.DataFrame:
    """Tabulate each choice's value, and the posterior probability that it is the best.

    Parameters
    ----------
    values : mapping
        For each choice, its value to the chooser in every draw.
    interval : Interval

    Returns
    -------
    DataFrame
        Index ``choice``; ``mean, sd, lower, upper, p_best``. Equal values share a draw's credit.

    Examples
    --------
    >>> values = {"go": np.array([0.6, 0.4, 0.7, 0.5]), "stay": np.array([0.5, 0.5, 0.5, 0.5])}
    >>> compare_choices(values, Interval())["p_best"].to_dict()
    {'go': 0.625, 'stay': 0.375}
    """
    draws = np.stack(list(values.values()))
    best = draws == draws.max(axis=0)
    table = interval.summarize(draws, pd.Index(list(values), name="choice"))
    return table.assign(p_best=(best / best.sum(axis=0)).mean(axis=1))


def break_even(success: np.ndarray, failure: np.ndarray, alternative: np.ndarray) -> np.ndarray:
    """Return the success rate at which a gamble is worth as much as the alternative.

    Above 1, even sure success does not pay; below 0, even sure failure does. Where success and
    failure are worth the same there is no such rate, and the result is NaN.

    Examples
    --------
    >>> break_even(np.array([0.75]), np.array([0.25]), np.array([0.625]))
    array([0.75])
    """
    stake = success - failure
    rate = np.full(stake.shape, np.nan)
    return np.divide(alternative - failure, stake, out=rate, where=stake != 0)
