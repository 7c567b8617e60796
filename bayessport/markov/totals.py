"""Totals of what plays added, by player or team.

Plays share their draws of the chain, so their errors do not cancel as independent ones would.
Each total is therefore summed within a draw, and only then summarised.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bayessport.core.limits import require_memory
from bayessport.core.summary import Interval, blocks, label_draws

if TYPE_CHECKING:
    import xarray as xr

# Given the positions of some plays, what each added in every draw: (plays, draws).
type Added = Callable[[np.ndarray], np.ndarray]


def total_draws(
    keys: pd.Series, added: Added, sign: np.ndarray | None = None
) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """Sum what the plays added for each key, a block of plays at a time.

    Parameters
    ----------
    keys : Series
        Whom each play is credited to. A play with no key is credited to nobody.
    added : callable
        From positions in `keys` to a (positions, draws) array.
    sign : ndarray, optional
        Each play's multiplier: -1 turns the home team's gain into the visitors'.

    Returns
    -------
    index, plays, totals
        The sorted keys, the number of plays of each, and a (keys, draws) array.

    Examples
    --------
    >>> gains = np.array([[1.0, 2.0], [10.0, 20.0], [3.0, 4.0]])
    >>> total_draws(pd.Series(["a", "b", "a"]), lambda plays: gains[plays])[2]
    array([[ 4.,  6.],
           [10., 20.]])
    """
    from scipy.sparse import csr_array

    codes, index = pd.factorize(keys, sort=True)
    credited = np.flatnonzero(codes >= 0)
    draws = added(credited[:1]).shape[1]
    require_memory("The totals", len(index) * draws)
    totals = np.zeros((len(index), draws))
    credited = credited[np.argsort(codes[credited], kind="stable")]
    for block in blocks(len(credited), draws):
        plays = credited[block]
        gains, first, last = added(plays), codes[plays[0]], codes[plays[-1]]
        weights = np.ones(len(plays)) if sign is None else sign[plays]
        starts = np.searchsorted(codes[plays], np.arange(first, last + 2))
        credit = csr_array((weights.astype(gains.dtype), np.arange(len(plays)), starts))
        totals[first : last + 1] += credit @ gains
    return index.rename(keys.name), np.bincount(codes[credited], minlength=len(index)), totals


def totals_table(
    index: pd.Index, plays: np.ndarray, totals: Mapping[str, np.ndarray], interval: Interval
) -> pd.DataFrame:
    """Tabulate ``plays`` and each total with its interval, the largest first total on top."""
    columns = {"plays": plays}
    for name, draws in totals.items():
        columns |= interval.columns(name, draws)
    table = pd.DataFrame(columns, index=index)
    return table.sort_values(next(iter(totals)), ascending=False, kind="stable")


def label_totals(index: pd.Index, totals: Mapping[str, np.ndarray]) -> "xr.Dataset":
    """Label the draws of each total, along a dimension named like `index`."""
    import xarray as xr

    axis = {str(index.name): index.to_numpy()}
    return xr.Dataset({name: label_draws(draws, axis) for name, draws in totals.items()})
