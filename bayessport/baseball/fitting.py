"""Fitting the baseball model, to your plays or to the counts that ship with the package."""

from importlib.resources import files

import pandas as pd

from bayessport.baseball.counts import Counts
from bayessport.baseball.model import BaseballModel
from bayessport.baseball.posterior import Posterior
from bayessport.core.errors import require_count
from bayessport.core.limits import MAX_DRAWS
from bayessport.core.seeds import resolve_seed
from bayessport.readers.table import Sources

SHIPPED_COUNTS = files("bayessport.baseball") / "counts.csv.gz"


def fit(
    plays: Sources, *, draws: int = 1000, seed: int | None = None, season_variation: bool = True
) -> BaseballModel:
    """Fit run expectancy and win probability to play-by-play.

    Parameters
    ----------
    plays : path, DataFrame, or a list of them
        Whole games, as Chadwick's ``cwevent`` writes them or as Baseball Savant exports them.
        Files are read one at a time, and only counts are kept.
    draws : int
        The number of posterior draws.
    seed : int, optional
    season_variation : bool
        By default, intervals are for another season like these. With False they are for the
        fitted plays' own average, and shrink to nothing as plays are added.

    Returns
    -------
    BaseballModel
    """
    draws, seed = require_count("draws", draws, most=MAX_DRAWS), resolve_seed(seed)
    counts = Counts.of_plays(plays)
    return BaseballModel(counts, Posterior.fit(counts, draws, seed, season_variation), seed)


def pretrained(*, draws: int = 1000, seed: int | None = None) -> BaseballModel:
    """Return the ready-made model of the major leagues in 2020-2023, under today's rules.

    The information used here was obtained free of charge from and is copyrighted by Retrosheet.
    Interested parties may contact Retrosheet at "www.retrosheet.org".

    Parameters
    ----------
    draws : int
        The number of posterior draws.
    seed : int, optional

    Returns
    -------
    BaseballModel

    Examples
    --------
    >>> mlb = pretrained(seed=1)
    >>> float(mlb.run_expectancy().loc[(0, "___"), "mean"].round(1))
    0.5
    """
    draws, seed = require_count("draws", draws, most=MAX_DRAWS), resolve_seed(seed)
    with SHIPPED_COUNTS.open("rb") as file:
        labels = dict.fromkeys(["batting", "stage", "lead", "before", "after"], "category")
        counts = Counts.from_table(pd.read_csv(file, compression="gzip", comment="#", dtype=labels))
    return BaseballModel(counts, Posterior.fit(counts, draws, seed, season_variation=True), seed)
