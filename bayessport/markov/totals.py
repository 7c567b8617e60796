"""Totals of what plays added, by player or team.

Plays share their draws of the chain, so their errors do not cancel as independent ones would.
Each total is therefore summed within a draw, and only then summarised. It is the plays' rewards,
plus each state's value times how much more often they entered that state than left it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.limits import require_memory
from bayessport.core.summary import Interval, blocks, label_draws
from bayessport.core.threads import in_threads
from bayessport.markov.steps import Steps

if TYPE_CHECKING:
    import xarray as xr

# Each block of states is added to the totals that it touches, so blocks should be few.
_VALUES_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Totals:
    """Those credited, their numbers of `plays`, and each total's (credited, draws) array."""

    index: pd.Index
    plays: np.ndarray
    draws: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, keys: pd.Series, sign: np.ndarray, steps: Mapping[str, Steps]) -> Self:
        """Credit some plays.

        Parameters
        ----------
        keys : Series
            Whom each play is credited to, or missing for nobody. Where a play has several roles,
            it runs through all the plays for each role in turn.
        sign : ndarray
            For each key, 1, or -1 to turn one side's gain into the other's.
        steps : mapping
            The plays' steps, under the name of each total.

        Examples
        --------
        >>> steps = Steps(np.array([[1.0], [3.0]]).__getitem__, np.array([0]), np.array([1]))
        >>> Totals.of(pd.Series(["us", "them"]), np.array([1, -1]), {"gain": steps}).draws
        {'gain': array([[-2.],
               [ 2.]])}
        """
        codes, index = pd.factorize(keys, sort=True)
        if not len(index):
            raise InputError(f"The plays name no {keys.name}.")
        at = np.flatnonzero(codes >= 0)
        draws = {
            name: _summed(each, at % len(each.before), codes[at], sign[at])
            for name, each in steps.items()
        }
        return cls(index.rename(keys.name), np.bincount(codes[at]), draws)

    def __add__(self, other: Self) -> Self:
        index = self.index.union(other.index)
        plays = np.zeros(len(index), dtype=int)
        draws = {name: np.zeros((len(index), each.shape[1])) for name, each in self.draws.items()}
        for part in (self, other):
            rows = index.get_indexer(part.index)
            plays[rows] += part.plays
            for name, total in draws.items():
                total[rows] += part.draws[name]
        return type(self)(index, plays, draws)

    def table(self, interval: Interval) -> pd.DataFrame:
        """Tabulate ``plays`` and each total with its interval, the largest first total on top."""
        columns = {"plays": self.plays}
        for name, draws in self.draws.items():
            columns |= interval.columns(name, draws)
        table = pd.DataFrame(columns, index=self.index)
        return table.sort_values(next(iter(self.draws)), ascending=False, kind="stable")

    def labelled(self) -> "xr.Dataset":
        """Label the draws of each total, along a dimension named like `index`."""
        import xarray as xr

        axis = {str(self.index.name): self.index.to_numpy()}
        return xr.Dataset({name: label_draws(draws, axis) for name, draws in self.draws.items()})


def _summed(steps: Steps, plays: np.ndarray, codes: np.ndarray, sign: np.ndarray) -> np.ndarray:
    from scipy.sparse import csc_array

    column, states = pd.factorize(np.append(steps.after[plays], steps.before[plays]), sort=True)
    entered = csc_array((np.append(sign, -sign).astype(float), (np.tile(codes, 2), column)))
    # A team's consecutive plays cancel, so most states need no value at all.
    entered.eliminate_zeros()
    needed = np.flatnonzero(np.diff(entered.indptr))
    credited, draws = entered.shape[0], steps.values(states[:1]).shape[1]
    require_memory("The totals", credited * draws)
    totals = np.zeros((credited, draws))

    def one_block(block: slice) -> tuple[np.ndarray, np.ndarray]:
        net = entered[:, needed[block]].tocsr()
        touched = np.flatnonzero(np.diff(net.indptr))
        return touched, net[touched] @ steps.values(states[needed[block]])

    parts = list(blocks(len(needed), draws, _VALUES_AT_ONCE))
    for touched, part in in_threads(one_block, parts, "Totalling plays", entered.nnz * draws):
        totals[touched] += part
    if steps.reward is not None:
        totals += np.bincount(codes, sign * steps.reward[plays])[:, None]
    return totals
