"""Simulation-based calibration (Talts et al., 2018), for any model.

Draw parameters from the prior, simulate data from them, and fit. If the posterior is right,
the true value's rank among the posterior draws is uniform, and 90% intervals cover it 90% of
the time.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy import stats

from bayessport import quiet
from bayessport.core.progress import track

# One simulated data set: for each quantity, its true value and its posterior draws.
type Trial = Callable[[np.random.Generator], Mapping[str, tuple[float, np.ndarray]]]

# A table has many rows, so each is held to a strict level.
LEVEL = 0.001


def calibrate(trial: Trial, data_sets: int, seed: int = 0) -> pd.DataFrame:
    """Run `trial` on many data sets, and test each quantity's ranks and coverage."""
    ranks = []
    for rng in track(np.random.default_rng(seed).spawn(data_sets), "Simulating"):
        with quiet():
            ranks.append({name: _rank(*pair, rng) for name, pair in trial(rng).items()})
    rows = {name: _judge(column.dropna()) for name, column in pd.DataFrame(ranks).items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("quantity")


def _rank(truth: float, draws: np.ndarray, rng: np.random.Generator) -> float:
    """Return the rank on a scale of 0 to 1, with ties broken at random."""
    below, level = np.sum(draws < truth), np.sum(draws == truth)
    return (below + rng.uniform() * (level + 1)) / (np.size(draws) + 1)


def _judge(ranks: pd.Series) -> dict[str, float]:
    counts, _ = np.histogram(ranks, bins=min(20, len(ranks) // 10), range=(0, 1))
    covered = int(ranks.between(0.05, 0.95).sum())
    p_uniform = stats.chisquare(counts).pvalue
    p_coverage = stats.binomtest(covered, len(ranks), 0.9).pvalue
    return {
        "data_sets": len(ranks),
        "coverage": covered / len(ranks),
        "p_uniform": p_uniform,
        "calibrated": bool(min(p_uniform, p_coverage) > LEVEL),
    }
