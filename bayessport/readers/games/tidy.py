"""The tidy table of games: knowing one on sight, and describing one."""

from typing import TypeGuard

import numpy as np
import pandas as pd

from bayessport.readers.calendar import span
from bayessport.readers.cells import cell_text, spelling_key
from bayessport.readers.dates import DATE_TYPE
from bayessport.readers.games.results import result_of
from bayessport.readers.games.teams import bare_name
from bayessport.readers.table import counted

_TYPES = {
    "date": DATE_TYPE,
    "home": "str",
    "away": "str",
    "home_score": "float64",
    "away_score": "float64",
    "result": "float64",
    "neutral": "bool",
}
_OPTIONAL_TYPES = {"margin": "float64", "postseason": "bool"}


def is_tidy(games: object) -> TypeGuard[pd.DataFrame]:
    """Whether `games` is a frame that reading would not change. Every fit asks, so it is quick."""
    if not isinstance(games, pd.DataFrame) or games.empty or not games.columns.is_unique:
        return False
    if games.index.names != [None] or not all(label in games for label in _TYPES):
        return False
    types = _TYPES | _OPTIONAL_TYPES
    columns = {label: games[label] for label in types if label in games}
    if any(values.dtype != types[label] for label, values in columns.items()):
        return False
    numbers = {label: each.to_numpy() for label, each in columns.items() if each.dtype == float}
    return _results_agree(**numbers) and _names_are_clean(columns["home"], columns["away"])


def _results_agree(
    home_score: np.ndarray,
    away_score: np.ndarray,
    result: np.ndarray,
    margin: np.ndarray | None = None,
) -> bool:
    if (np.isnan(home_score) != np.isnan(away_score)).any():
        return False
    if any(np.isinf(each).any() for each in (home_score, away_score, margin) if each is not None):
        return False
    scored = home_score - away_score
    if margin is not None and ((margin != scored) & ~np.isnan(scored)).any():
        return False
    implied = result_of(scored if margin is None else margin)
    valid = (result == 1) | (result == 0) | (result == 0.5) | np.isnan(result)
    return bool(((result == implied) | (np.isnan(implied) & valid)).all())


def _names_are_clean(home: pd.Series, away: pd.Series) -> bool:
    names = {*home.array.unique().tolist(), *away.array.unique().tolist()}
    return (
        all(name == bare_name(cell_text(name)) != "" for name in names)
        and len(set(map(spelling_key, names))) == len(names)
        and not (home.array == away.array).any()
    )


def describe(games: pd.DataFrame, teams: int) -> str:
    """Count games, teams, ties, neutral sites and unplayed games."""
    result, neutral = games["result"].to_numpy(), np.count_nonzero(games["neutral"])
    venues = "no home side" if neutral == len(games) else f"{neutral:,} neutral"
    undated = np.count_nonzero(games["date"].isna())
    dates = span(games) + (f" ({undated:,} undated)" if 0 < undated < len(games) else "")
    return (
        f"{counted(len(games), 'game')} among {teams:,} teams, {dates}; "
        f"{counted(int(np.count_nonzero(result == 0.5)), 'tie')}, {venues}, "
        f"{np.count_nonzero(np.isnan(result)):,} unplayed"
    )
