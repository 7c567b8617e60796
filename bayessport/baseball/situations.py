"""The game states that a user asks about, as keywords or as a table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from bayessport.baseball.outcomes import BASES, base_out
from bayessport.baseball.rules import FIRST_AUTOMATIC_RUNNER_SEASON, MOST_INNINGS
from bayessport.baseball.solving import Positions
from bayessport.core.errors import InputError, unknown_name
from bayessport.readers.baseball_plays import MOST_INNINGS_PLAYED, MOST_SCORE, bounded
from bayessport.readers.table import Source, Table, read_table


class Situation(TypedDict, total=False):
    """The keywords that describe a game. See `BaseballModel.win_probability`."""

    inning: int
    half: str
    outs: int
    bases: str | None
    home_score: int
    away_score: int
    season: int | None
    postseason: bool | None
    innings: int
    home_bats_first: bool
    home: str | None
    away: str | None
    date: Any
    neutral: bool


_FIRST_PITCH = {"inning": 1, "half": "top", "outs": 0, "home_score": 0, "away_score": 0}
_USUAL_RULES = {"postseason": False, "innings": 9, "home_bats_first": False}
_HALVES = {"top": 0, "t": 0, "bottom": 1, "bot": 1, "b": 1}
_BASES = {label: code for code, label in enumerate(BASES)} | {"empty": 0, "loaded": 7}
_TEAM_COLUMNS = ("game_id", "home", "away", "date", "neutral")


@dataclass(frozen=True, eq=False)
class Situations:
    """Checked game states. `lead` is the batting side's, and `game` is a row of `games`."""

    index: pd.Index
    games: pd.DataFrame
    game: np.ndarray
    inning: np.ndarray
    bottom: np.ndarray
    lead: np.ndarray
    outs: np.ndarray
    bases: np.ndarray

    def positions(self) -> Positions:
        """Find the states in their chains."""
        state = base_out(self.outs, self.bases)
        return Positions.of(self.games, self.game, self.inning, self.bottom, self.lead, state)


class _Keywords(Table):
    """One state given as keywords, whose faults have no row or column to name."""

    def error(self, position: int, column: str | None, problem: str) -> InputError:
        return InputError(f"{column}: {problem}" if column else problem[0].upper() + problem[1:])


def read_situations(
    states: Source | None, keywords: Mapping[str, Any], season: int, each_a_game: bool = False
) -> Situations:
    """Read and check game states. `keywords` fill in the columns that `states` lacks."""
    table = _table(states, keywords, season)
    inning, outs = bounded(table, "inning", 1, MOST_INNINGS_PLAYED), bounded(table, "outs", 0, 2)
    bottom = _coded(table, "half", _HALVES, "is not top or bottom") == 1
    home, away = (bounded(table, name, 0, MOST_SCORE) for name in ("home_score", "away_score"))
    games = _games(table)
    home_bats = bottom != games["home_bats_first"].to_numpy()
    batting, fielding = np.where(home_bats, [home, away], [away, home])
    lead, extra = batting - fielding, inning > games["innings"].to_numpy()
    runner = extra & games["automatic_runner"].to_numpy()
    bases = read_bases(table) if table.find("bases") else BASES.index("_2_") * runner

    impossible = {
        "the side that bats second has runs before it has batted.": (
            (inning == 1) & ~bottom & (fielding > 0)
        ),
        "the side that bats last has already won.": (
            bottom & (inning >= games["innings"].to_numpy()) & (lead > 0)
        ),
        "an extra inning starts level, so the side that bats first cannot trail.": (
            extra & ~bottom & (lead < 0)
        ),
        "the automatic runner is neither on base, out nor home. Put him on second, or pick "
        "rules without him: the postseason, or a season before 2020.": (
            runner & ~bottom & (lead == 0) & (outs == 0) & (bases < BASES.index("_2_"))
        ),
    }
    for reason, found in impossible.items():
        if found.any():
            raise table.error(int(found.argmax()), None, f"this state is impossible: {reason}")

    game = np.arange(len(games))
    if not each_a_game:
        # States of one game must share its draws of team strength.
        game = games.groupby(list(games), dropna=False, sort=False).ngroup().to_numpy()
        games = games.drop_duplicates()
    return Situations(table.frame.index, games, game, inning, bottom, lead, outs, bases)


def read_bases(table: Table) -> np.ndarray:
    """Code a column of labels such as ``1_3``."""
    return _coded(table, "bases", _BASES, f"is not one of {', '.join(BASES)}")


def one_state(**keywords: Any) -> Table:
    """Hold single values as a table, to check them as its cells are checked."""
    return _Keywords("", pd.DataFrame([keywords]), from_frame=True)


def _table(states: Source | None, keywords: Mapping[str, Any], season: int) -> Table:
    for name in keywords.keys() - Situation.__annotations__.keys():
        raise unknown_name("option", name, Situation.__annotations__)
    given = {name: value for name, value in keywords.items() if value is not None}
    for name, value in given.items():
        if pd.api.types.is_list_like(value):
            raise InputError(f"{name} takes one value. Give several states as a DataFrame.")
    usual = {**_USUAL_RULES, "season": season}
    if states is None:
        return one_state(**{**_FIRST_PITCH, **usual, **given})
    table = read_table(states, expect=Situation.__annotations__)
    if not len(table):
        raise InputError(f"{table.name} has no states.")
    for name in filter(table.find, given):
        raise InputError(f"{name} is given twice: as an option, and as a column of {table.name}.")
    missing = {name: value for name, value in (usual | given).items() if not table.find(name)}
    table = replace(table, frame=table.frame.assign(**missing))
    table.require("bases")
    return table


def _coded(table: Table, column: str, codes: Mapping[str, int], problem: str) -> np.ndarray:
    at, texts = table.coded(column)
    found = np.array([codes.get(text.lower().replace("-", "_"), -1) for text in texts])[at]
    table.refuse(found < 0, column, problem)
    return found


def _games(table: Table) -> pd.DataFrame:
    season = bounded(table, "season", 1800, 9999)
    runner = (season >= FIRST_AUTOMATIC_RUNNER_SEASON) & ~table.flags("postseason")
    readers = {"date": table.dates, "neutral": table.flags}
    games = {
        "innings": bounded(table, "innings", 1, MOST_INNINGS),
        "automatic_runner": runner,
        "home_bats_first": table.flags("home_bats_first"),
        **{
            name: np.asarray(readers.get(name, table.text)(name))
            for name in filter(table.find, _TEAM_COLUMNS)
        },
    }
    return pd.DataFrame(games, index=table.frame.index)
