"""Ranks with their uncertainty, from (teams, draws) ratings."""

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.limits import MAX_HEAD_TO_HEAD, require_memory
from bayessport.core.summary import Interval, blocks
from bayessport.core.threads import in_threads
from bayessport.ratings.link import Link


def rank_draws(ratings: np.ndarray) -> np.ndarray:
    """Return each team's rank in each draw, from 1 for the best."""
    teams, draws = ratings.shape
    ranks = np.empty((draws, teams), dtype=np.int32)
    places = np.arange(1, teams + 1, dtype=np.int32)[None]
    for some in blocks(draws, teams):
        order = np.argsort(np.ascontiguousarray(-ratings[:, some].T), axis=1)
        np.put_along_axis(ranks[some], order, places, axis=1)
    return ranks.T


def rank_table(ratings: np.ndarray, teams: pd.Index, top: int, interval: Interval) -> pd.DataFrame:
    """Summarise ranks, with the probabilities of being best and of being in the `top`."""
    ranks = rank_draws(ratings)
    table = interval.summarize(ranks, teams)
    return table.assign(
        lower=np.floor(table["lower"]).astype(int),
        upper=np.ceil(table["upper"]).astype(int),
        p_best=(ranks == 1).mean(axis=1),
        **{f"p_top_{top}": (ranks <= top).mean(axis=1)},
    ).sort_values("mean")


def rank_probabilities(ratings: np.ndarray, teams: pd.Index, places: int) -> pd.DataFrame:
    """Return each team's probability of each of the first `places` ranks."""
    require_memory("The table of ranks", len(teams) * places, "Ask for fewer places with top=.")
    ranks = rank_draws(ratings)
    counts = np.array([np.bincount(row, minlength=places + 1)[1 : places + 1] for row in ranks])
    columns = pd.RangeIndex(1, places + 1, name="rank")
    table = pd.DataFrame(counts / ranks.shape[1], index=teams, columns=columns)
    return table.iloc[np.argsort(ranks.mean(axis=1), kind="stable")]


def head_to_head(ratings: np.ndarray, teams: pd.Index, link: Link | None) -> pd.DataFrame:
    """Return the chance that each team beats each other one or, with no `link`, is better."""
    if len(teams) > MAX_HEAD_TO_HEAD:
        raise InputError(
            f"A head-to-head table of {len(teams):,} teams is past the limit of "
            f"{MAX_HEAD_TO_HEAD:,}. Name the teams that you want."
        )

    def against_earlier(team: int) -> np.ndarray:
        parts = [_chances(ratings[team] - ratings[others], link) for others in blocks(team, draws)]
        return np.concatenate([*parts, [0.5]])

    table, draws = np.empty((len(teams), len(teams))), ratings.shape[1]
    for team, row in enumerate(in_threads(against_earlier, range(len(teams)), "Comparing teams")):
        table[team, : team + 1], table[: team + 1, team] = row, 1 - row
    return pd.DataFrame(table, index=teams, columns=teams.rename("opponent"))


def _chances(gap: np.ndarray, link: Link | None) -> np.ndarray:
    if link is None:
        return (gap > 0).mean(axis=1)
    if not np.any(link.tie_width):
        # In place: with more temporary arrays, fetching their memory takes as long as the maths.
        return link.cdf(gap, out=gap).mean(axis=1)
    win, tie, _ = link.probabilities(gap, at_home=np.zeros(len(gap), bool))
    return win.mean(axis=1) + tie.mean(axis=1) / 2
