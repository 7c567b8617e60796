"""Fitting the football model, to your plays or to the counts that ship with the package."""

from importlib.resources import files

import numpy as np

from bayessport.core.errors import InputError, name_some, require_count
from bayessport.core.notes import note
from bayessport.core.seeds import resolve_seed
from bayessport.football.counts import DIMENSIONS, shape_of, tally
from bayessport.football.model import FootballModel
from bayessport.football.saving import checked_counts
from bayessport.readers.football import iter_play_by_play
from bayessport.readers.table import Sources

SHIPPED_COUNTS = files("bayessport.football") / "counts.npz"
# A solved draw takes about 1.6 MB.
MOST_DRAWS = 4000


def fit(plays: Sources, *, draws: int = 200, seed: int | None = None) -> FootballModel:
    """Fit expected points and win probability to play-by-play.

    Parameters
    ----------
    plays : path, DataFrame, or a list of them
        Whole games from nflfastR or nflscrapR, with their kicks. Files are read one at a time,
        and only counts are kept.
    draws : int
        The number of posterior draws. Each is a whole game to solve.
    seed : int, optional

    Returns
    -------
    FootballModel
    """
    draws, seed = require_count("draws", draws, 2, MOST_DRAWS), resolve_seed(seed)
    totals = {name: np.zeros(shape_of(name)) for name in DIMENSIONS}
    seasons: set[int] = set()
    seen: set[str] = set()
    for file in iter_play_by_play(plays):
        if twice := seen.intersection(file.games["game_id"]):
            raise InputError(f"Some games are in two files: {name_some(sorted(twice))}.")
        seen.update(file.games["game_id"])
        seasons.update(file.games["season"].dropna().astype(int))
        if file.games["filtered"].any():
            games = name_some(file.games["game_id"][file.games["filtered"]], 3)
            raise InputError(
                f"{file.table.name}: a fit needs whole games, with their kicks and both teams' "
                f"plays. These have been filtered: {games}."
            )
        counts, unusable = tally(file.plays, file.games)
        if unusable:
            note(f"{file.table.name}: plays left out, with no usable result: {unusable:,}.")
        totals = {name: totals[name] + counts[name] for name in totals}
    if not totals["plays"].any():
        raise InputError("There are no runs or passes to fit.")
    return FootballModel(checked_counts(totals), tuple(sorted(seasons)), draws, seed)


def pretrained(*, draws: int = 200, seed: int | None = None) -> FootballModel:
    """Return the ready-made model of the NFL in 2019-2024. The plays behind it are the NFL's data.

    Parameters
    ----------
    draws : int
        The number of posterior draws.
    seed : int, optional
        By default 0, so that the solution kept on disk serves every process.

    Returns
    -------
    FootballModel

    Examples
    --------
    >>> pretrained().seasons
    (2019, 2020, 2021, 2022, 2023, 2024)
    """
    draws, seed = require_count("draws", draws, 2, MOST_DRAWS), resolve_seed(seed or 0)
    with SHIPPED_COUNTS.open("rb") as file, np.load(file) as shipped:
        return FootballModel(
            checked_counts(shipped), tuple(shipped["seasons"].tolist()), draws, seed
        )
