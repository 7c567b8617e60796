"""Game states that a user gives as keywords or as a table, for any sport."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, unknown_name
from bayessport.readers.table import Source, Table, read_table

_TEAM_COLUMNS = ("game_id", "home", "away", "date", "neutral")


class _Keywords(Table):
    """One state given as keywords, whose faults have no row or column to name."""

    def error(self, position: int, column: str | None, problem: str) -> InputError:
        return InputError(f"{column}: {problem}" if column else problem[0].upper() + problem[1:])


def one_state(**keywords: Any) -> Table:
    """Hold single values as a table, to check them as its cells are checked."""
    return _Keywords("", pd.DataFrame([keywords]), from_frame=True)


def read_states(
    states: Source | None,
    keywords: Mapping[str, Any],
    known: Collection[str],
    usual: Mapping[str, Any],
    alone: Mapping[str, Any],
) -> Table:
    """Return a table of states, with `keywords` as the columns that `states` lacks.

    Parameters
    ----------
    states : path, DataFrame or None
    keywords : mapping
        None stands for a keyword that was not given.
    known : collection of str
        The keywords that exist.
    usual, alone : mapping
        Defaults: those that serve a table too, and those that only serve where there is none.
    """
    for name in keywords.keys() - set(known):
        raise unknown_name("option", name, known)
    given = {name: value for name, value in keywords.items() if value is not None}
    for name, value in given.items():
        if pd.api.types.is_list_like(value):
            raise InputError(f"{name} takes one value. Give several states as a DataFrame.")
    if states is None:
        return one_state(**{**alone, **usual, **given})
    table = read_table(states, expect=known)
    if not len(table):
        raise InputError(f"{table.name} has no states.")
    for name in filter(table.find, given):
        raise InputError(f"{name} is given twice: as an option, and as a column of {table.name}.")
    missing = {name: value for name, value in {**usual, **given}.items() if not table.find(name)}
    return replace(table, frame=table.frame.assign(**missing))


def bounded(table: Table, column: str, least: int, most: int) -> np.ndarray:
    """Read a column of whole numbers, refusing any outside the range."""
    numbers = table.integers(column)
    table.refuse((numbers < least) | (numbers > most), column, f"is not from {least} to {most}")
    return numbers


def coded(table: Table, column: str, codes: Mapping[str, int], problem: str) -> np.ndarray:
    """Read a column of words as their codes, in any letter case."""
    at, texts = table.coded(column)
    found = np.array([codes.get(text.lower().replace("-", "_"), -1) for text in texts])[at]
    table.refuse(found < 0, column, problem)
    return found


def team_columns(table: Table) -> dict[str, np.ndarray]:
    """Read whichever columns the table has that say which game a state is from."""
    readers: dict[str, Any] = {"date": table.dates, "neutral": table.flags}
    found = filter(table.find, _TEAM_COLUMNS)
    return {name: np.asarray(readers.get(name, table.text)(name)) for name in found}


def distinct_games(games: pd.DataFrame, pregame: Any) -> tuple[pd.DataFrame, np.ndarray]:
    """Merge the states of one game, which must share its draws of team strength.

    Returns the games and each state's game. A `pregame` for each state keeps them apart.
    """
    if pd.api.types.is_list_like(pregame) and not isinstance(pregame, pd.DataFrame):
        return games, np.arange(len(games))
    game = games.groupby(list(games), dropna=False, sort=False).ngroup().to_numpy()
    return games.drop_duplicates(), game
