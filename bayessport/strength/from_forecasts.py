"""Pre-game probabilities that the user brings: numbers, or a table of predictions."""

import os
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.files import PathLike
from bayessport.readers.table import read_table
from bayessport.strength.schedule import has, locate, name_games
from bayessport.strength.teams import Franchises

_TEXT = ("game_id", "home", "away")
_NUMBERS = ("p_home", "p_tie", "p_home_lower", "p_home_upper", "season", "game_number")


def forecast_draws(
    games: pd.DataFrame, pregame: Any, franchises: Franchises, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Return draws of ``p_home + p_tie / 2``, (games, draws)."""
    if hasattr(pregame, "predict_draws"):
        raise InputError("A rating fit goes in ratings, not in pregame.")
    pregame = getattr(pregame, "predictions", pregame)
    if isinstance(pregame, str | os.PathLike):
        pregame = _read_predictions(pregame)
    if isinstance(pregame, pd.DataFrame):
        return _from_table(games, pregame, franchises, draws, rng)
    if isinstance(pregame, Mapping | pd.Series):
        pregame = _by_game(games, pd.Series(pregame))
    chances = _probabilities(pregame, "pregame")
    if chances.shape not in ((), (1,), (len(games),)):
        raise InputError(f"pregame has {chances.size:,} probabilities for {len(games):,} games.")
    return np.broadcast_to(chances.reshape(-1, 1), (len(games), draws))


def _read_predictions(path: PathLike) -> pd.DataFrame:
    table = read_table(path, columns=_TEXT + _NUMBERS + ("date",))
    table.require("p_home")
    columns: dict[str, Any] = {name: table.text(name) for name in _TEXT if table.find(name)}
    columns |= {name: table.numbers(name) for name in _NUMBERS if table.find(name)}
    if table.find("date"):
        columns["date"] = table.dates("date")
    return pd.DataFrame(columns)


def _by_game(games: pd.DataFrame, chances: pd.Series) -> pd.Series:
    """Look games up by id or, where they have none, by their label in the user's table."""
    labels = chances.index.astype("str")
    wanted = pd.Index(games.get("game_id", games.index)).astype("str")
    if len(chances) == 1 and "game_id" not in games:
        return chances
    if labels.has_duplicates:
        raise InputError(f"pregame names {labels[labels.duplicated()][0]!r} more than once.")
    rows = labels.get_indexer(wanted)
    _require_all(games, rows, "Its keys must be the games' ids.")
    return chances.iloc[rows]


def _require_all(games: pd.DataFrame, rows: np.ndarray, advice: str) -> None:
    if (rows < 0).any():
        raise InputError(
            f"pregame has no probability for {(rows < 0).sum():,} of {len(games):,} games: "
            f"{name_games(games[rows < 0])}. {advice}"
        )


def _probabilities(given: Any, what: str) -> np.ndarray:
    try:
        chances = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(
            f"{what} must be a probability, one for each game, or a backtest's predictions."
        ) from None
    wrong = ~((chances > 0) & (chances < 1))
    if wrong.any():
        raise InputError(
            f"{what} must be above 0 and below 1, such as 0.55, not {chances[wrong].flat[0]:g}."
        )
    return chances


def _from_table(
    games: pd.DataFrame,
    table: pd.DataFrame,
    franchises: Franchises,
    draws: int,
    rng: np.random.Generator,
) -> np.ndarray:
    if "p_home" not in table:
        raise InputError("A table given as pregame needs a p_home column, as predictions have.")
    table = table[table["p_home"].notna()]
    if len(table) == 1 and not (has(games, "game_id") or has(games, "home", "away")):
        rows, swapped = np.zeros(len(games), dtype=int), np.zeros(len(games), dtype=bool)
    else:
        rows, swapped = locate(games, table, franchises)
    _require_all(games, rows, "Games are matched by game_id, or by home, away and date.")
    found = table.iloc[rows]
    tie = _numbers(found, "p_tie") / 2
    mean = _probabilities(_numbers(found, "p_home") + tie, "pregame's p_home + p_tie / 2")
    spread = np.zeros(len(games))
    if has(found, "p_home_lower", "p_home_upper"):
        lower, upper = (_numbers(found, f"p_home_{end}") + tie for end in ("lower", "upper"))
        width = 2 * NormalDist().inv_cdf((1 + table.attrs.get("ci_prob", 0.9)) / 2)
        spread = (_logit(upper) - _logit(lower)) / width
    chances = _logit_normal(mean, spread, draws, rng)
    return np.where(swapped[:, None], 1 - chances, chances)


def _numbers(table: pd.DataFrame, column: str) -> np.ndarray:
    try:
        return table[column].fillna(0).to_numpy(float) if column in table else np.zeros(len(table))
    except (TypeError, ValueError):
        raise InputError(f"pregame's column {column} must hold numbers.") from None


def _logit(chance: np.ndarray) -> np.ndarray:
    chance = np.clip(chance, 1e-9, 1 - 1e-9)
    return np.log(chance / (1 - chance))


def _logit_normal(
    mean: np.ndarray, spread: np.ndarray, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw probabilities that average `mean`, with standard deviation `spread` in log-odds."""
    quantiles = np.array([NormalDist().inv_cdf((rank + 0.5) / draws) for rank in range(draws)])
    centre = _logit(mean)[:, None] * np.sqrt(1 + np.pi * spread[:, None] ** 2 / 8)
    for _ in range(4):
        chances = 1 / (1 + np.exp(-centre - spread[:, None] * quantiles))
        slope = (chances * (1 - chances)).mean(axis=1, keepdims=True)
        centre += (mean[:, None] - chances.mean(axis=1, keepdims=True)) / slope
    return rng.permuted(chances, axis=1)
