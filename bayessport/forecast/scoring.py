"""Scores of probability forecasts, game by game. Lower is better, except for accuracy.

A forecast's *share* is ``p_home + p_tie / 2``, and a result is 1, 0.5 or 0::

    brier    = (share - result)^2
    log_loss = -result log(share) - (1 - result) log(1 - share)
    rps      = ((p_home - [home won])^2 + (p_away - [away won])^2) / 2
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

# A forecast of exactly 0 or 1 that turns out wrong would make every average infinite.
_LEAST = 1e-12


@dataclass(frozen=True)
class Forecast:
    """One forecaster's probabilities, NaN for the games that it skips."""

    share: np.ndarray
    # None if the forecaster says nothing about ties.
    tie: np.ndarray | None = None

    @classmethod
    def of(cls, predictions: pd.DataFrame) -> Self:
        """Read the columns that `predict` gives."""
        tie = predictions["p_tie"].to_numpy(float)
        return cls(predictions["p_home"].to_numpy(float) + tie / 2, tie)

    def scores(self, result: np.ndarray) -> pd.DataFrame:
        """Score each game. Accuracy is whether the favourite won, and leaves out ties.

        ``log_loss_3way`` takes a tie as a result of its own. It is given if there are ties, and
        the forecaster allows for them.

        Examples
        --------
        >>> Forecast(np.array([0.8, 0.5])).scores(np.array([1.0, 0.5])).round(3)
           log_loss  brier  accuracy
        0     0.223   0.04       1.0
        1     0.693   0.00       NaN
        """
        share, tied = self.share, result == 0.5
        table = {
            "log_loss": result * _surprise(share) + (1 - result) * _surprise(1 - share),
            "brier": (share - result) ** 2,
        }
        if self.tie is not None:
            home, away = share - self.tie / 2, 1 - share - self.tie / 2
            table["rps"] = ((home - (result == 1)) ** 2 + (away - (result == 0)) ** 2) / 2
            if tied.any() and not (self.tie[tied] == 0).any():
                happened = np.select([result == 1, tied], [home, self.tie], away)
                table["log_loss_3way"] = _surprise(happened)
        picked = (1 + np.sign(share - 0.5) * np.sign(result - 0.5)) / 2
        return pd.DataFrame(table | {"accuracy": np.where(tied, np.nan, picked)})


def _surprise(probability: np.ndarray) -> np.ndarray:
    return -np.log(probability.clip(_LEAST))


def calibration_table(
    probability: np.ndarray, happened: np.ndarray, bins: int, ci_prob: float
) -> pd.DataFrame:
    """Compare forecasts with what happened, in equal bins, with Jeffreys intervals."""
    position = np.minimum((probability * bins).astype(int), bins - 1)
    groups = pd.DataFrame({"predicted": probability, "observed": happened}).groupby(position)
    table = groups.mean()
    table.insert(0, "games", groups.size())
    hits, tail = table["observed"] * table["games"], (1 - ci_prob) / 2
    shape = hits + 0.5, table["games"] - hits + 0.5
    table["lower"] = np.minimum(special.betaincinv(*shape, tail), table["observed"])
    table["upper"] = np.maximum(special.betaincinv(*shape, 1 - tail), table["observed"])
    labels = [f"{each / bins:.3g}-{(each + 1) / bins:.3g}" for each in table.index]
    return table.set_axis(pd.Index(labels, name="bin"))


def paired_difference(
    ours: np.ndarray, theirs: np.ndarray, days: np.ndarray, ci_prob: float
) -> dict[str, float]:
    """Compare mean scores on the games that both have.

    The Student-t interval takes days as independent, not games: a day's forecasts share errors.
    """
    both = ~np.isnan(ours - theirs)
    gap = (ours - theirs)[both]
    if not len(gap):
        return {"games": 0}
    by_day = np.bincount(pd.factorize(days[both])[0], gap - gap.mean())
    freedom, half_width = len(by_day) - 1, np.nan
    if freedom:
        error = np.sqrt(by_day @ by_day * len(by_day) / freedom) / len(gap)
        half_width = special.stdtrit(freedom, (1 + ci_prob) / 2) * error
    return {
        "games": len(gap),
        "ours": ours[both].mean(),
        "theirs": theirs[both].mean(),
        "difference": gap.mean(),
        "lower": gap.mean() - half_width,
        "upper": gap.mean() + half_width,
    }
