"""The ``ratings=`` and ``pregame=`` options of every sport."""

from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.limits import require_memory
from bayessport.core.seeds import generator
from bayessport.strength.from_forecasts import forecast_draws
from bayessport.strength.from_ratings import rated_draws
from bayessport.strength.teams import Franchises, Synonyms


def pregame_draws(
    games: pd.DataFrame,
    *,
    draws: int,
    seed: int | None,
    ratings: Any = None,
    pregame: Any = None,
    teams: Synonyms = (),
) -> np.ndarray | None:
    """Draw the home side's chance before each game, counting a tie as half.

    Parameters
    ----------
    games : DataFrame
        One row per game, in playing order, with whichever of ``game_id, home, away, date,
        season, neutral, game_number`` are known. ``game_number`` is 1 or 2 in a doubleheader.
    draws : int
    seed : int
        May be the chain's own seed: the stream is a different one.
    ratings : rating fit, optional
        Warns if it already contains a game's day, or ended over a year before it.
    pregame : float, sequence, mapping, Series, DataFrame, path or backtest, optional
        One probability, one per game (by ``game_id``), or predictions, whose ``p_home_lower``
        and ``p_home_upper`` are read as a 90% interval unless ``attrs["ci_prob"]`` says otherwise.
    teams : sequence of sequences of str
        The codes and names of each franchise.

    Returns
    -------
    ndarray or None
        (games, draws), or None if neither `ratings` nor `pregame` is given.

    Examples
    --------
    >>> games = pd.DataFrame({"game_id": ["a", "b"]})
    >>> pregame_draws(games, draws=2, seed=1, pregame={"b": 0.4, "a": 0.7})
    array([[0.7, 0.7],
           [0.4, 0.4]])
    """
    if ratings is None and pregame is None:
        return None
    if ratings is not None and pregame is not None:
        raise InputError("Give ratings or pregame, not both.")
    if len(games) == 0:
        return np.empty((0, draws))
    require_memory("The pre-game probabilities", len(games) * draws)
    franchises, rng = Franchises(teams), generator(seed, "strength")
    if ratings is not None:
        return rated_draws(games, ratings, franchises, draws, rng)
    return forecast_draws(games, pregame, franchises, draws, rng)
