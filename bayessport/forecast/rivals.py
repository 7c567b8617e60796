"""Other people's forecasts: columns of probabilities, and bookmakers' odds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some, unknown_name
from bayessport.core.notes import note
from bayessport.forecast.scoring import Forecast
from bayessport.ratings.encoding import find_column, numbers

# What a game's implied probabilities may add up to, with a bookmaker's margin or rounding.
_LEAST_BOOK, _MOST_BOOK = 0.85, 1.35


def column_of(games: pd.DataFrame, name: str) -> pd.Series:
    """Return the column with this name, or the error that lists the nearest."""
    if (column := find_column(games, name)) is None:
        raise unknown_name("column", name, games.columns)
    return column


def from_probability(column: pd.Series) -> Forecast:
    """Read the home side's probability of winning, with a tie counted as half."""
    share = numbers(column)
    if (bad := (share < 0) | (share > 1)).any():
        raise InputError(
            f"Column {column.name!r} holds {share[bad][0]:g}, which is no probability. For odds "
            "or percentages, give the home side's column and the away side's together."
        )
    return Forecast(share)


def from_book(columns: Sequence[pd.Series]) -> Forecast:
    """Read (home, away) or (home, tie, away): probabilities, or decimal or American odds.

    The bookmaker's margin is removed in proportion.

    Examples
    --------
    >>> from_book([pd.Series([-150.0]), pd.Series([150.0])]).share
    array([0.6])
    """
    names = name_some(column.name for column in columns)
    if len(columns) not in (2, 3):
        raise InputError(f"Give columns for (home, away) or (home, tie, away), not {names}.")
    given = np.array([numbers(column) for column in columns])
    quoted = ~np.isnan(given).any(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        american = np.where(given < 0, given / (given - 100), 100 / (100 + given))
        readings = [
            np.where((given >= 0) & (given <= 1), given, np.nan),
            np.where(given >= 1, 1 / given, np.nan),
            np.where(np.abs(given) >= 100, american, np.nan),
            np.where((given >= 0) & (given <= 100), given / 100, np.nan),
        ]
    totals = np.sum(readings, axis=1)
    sound = (totals >= _LEAST_BOOK) & (totals <= _MOST_BOOK)
    best = int(sound.sum(axis=1).argmax())
    if sound[best].sum() < 0.9 * quoted.sum():
        raise InputError(
            f"{names} do not add up to a whole game as probabilities, percentages, decimal odds "
            "or American odds. Where games can tie, give three columns: home, tie, away."
        )
    if unsound := int(quoted.sum() - sound[best].sum()):
        note(f"{names} do not add up in {unsound:,} games, which are left out of the comparison.")
    fair = readings[best] / np.where(sound[best], totals[best], np.nan)
    return Forecast(fair[0]) if len(fair) == 2 else Forecast(fair[0] + fair[1] / 2, fair[1])
