"""Plays as steps through a chain. A step adds r + v(s') - v(s), taken within each draw."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayessport.core.summary import Interval, blocks
from bayessport.core.threads import in_threads

_COLUMNS = ("value", "value_lower", "value_upper", "after", "added_lower", "added_upper")


@dataclass(frozen=True, eq=False)
class Steps:
    """Where each play starts and ends.

    Parameters
    ----------
    values : callable
        From states to their values, (states, draws). It is called from several threads.
    before, after : ndarray
        Each play's states, as numbers from 0 up.
    reward : ndarray, optional
        What each play pays.

    Examples
    --------
    >>> table = np.array([[0.25, 0.5], [0.5, 0.75]])
    >>> steps = Steps(lambda states: table[states], before=np.array([0]), after=np.array([1]))
    >>> steps.summarize(Interval())[["value", "added", "added_lower", "added_upper"]]
       value  added  added_lower  added_upper
    0  0.375   0.25         0.25         0.25
    """

    values: Callable[[np.ndarray], np.ndarray]
    before: np.ndarray
    after: np.ndarray
    reward: np.ndarray | None = None

    def summarize(self, interval: Interval) -> pd.DataFrame:
        """Tabulate ``value`` and ``added`` with their intervals, and the value ``after``."""
        # Plays repeat, so each distinct step is worked out once.
        ends, states = pd.factorize(np.append(self.before, self.after), sort=True)
        first, last = ends.reshape(2, -1)
        step, distinct = pd.factorize(first * len(states) + last, sort=True)
        before, after = np.divmod(distinct, len(states))
        draws = self.values(states[:1]).shape[1]
        table = np.empty((len(_COLUMNS), len(distinct)))

        def fill(block: slice) -> None:
            used, at = np.unique([before[block], after[block]], return_inverse=True)
            values = self.values(states[used])
            means = values.mean(axis=1, dtype=float)
            starts, start = np.unique(at[0], return_inverse=True)
            table[0, block], table[3, block] = means[at]
            table[1:3, block] = np.array(interval.bounds(values[starts]))[:, start]
            table[4:, block] = interval.bounds(values[at[1]] - values[at[0]])

        parts = list(blocks(len(distinct), draws))
        list(in_threads(fill, parts, "Valuing plays", 10 * len(distinct) * draws))
        summary = pd.DataFrame(table.take(step, axis=1).T, columns=_COLUMNS, copy=False)
        summary["added"] = summary["after"] - summary["value"]
        if self.reward is not None:
            summary[["added", "added_lower", "added_upper"]] += self.reward[:, None]
        return summary
