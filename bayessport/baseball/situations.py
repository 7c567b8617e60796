"""The game states that a user asks about, as keywords or as a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from bayessport.baseball.games import after_regular_season
from bayessport.baseball.outcomes import BASES, base_out
from bayessport.baseball.rules import FIRST_AUTOMATIC_RUNNER_SEASON, MOST_INNINGS
from bayessport.baseball.solving import Positions
from bayessport.readers.baseball import MOST_INNINGS_PLAYED, MOST_SCORE
from bayessport.readers.states import bounded, coded, distinct_games, read_states, team_columns
from bayessport.readers.table import Source, Table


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
_USUAL_RULES = {"innings": 9, "home_bats_first": False}
_HALVES = {"top": 0, "t": 0, "bottom": 1, "bot": 1, "b": 1}
_BASES = {label: code for code, label in enumerate(BASES)} | {"empty": 0, "loaded": 7}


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


def read_situations(
    states: Source | None, keywords: Mapping[str, Any], season: int, pregame: Any = None
) -> Situations:
    """Read and check game states. `keywords` fill in the columns that `states` lacks."""
    table = read_states(states, keywords, Situation.__annotations__, _USUAL_RULES, _FIRST_PITCH)
    inning, outs = bounded(table, "inning", 1, MOST_INNINGS_PLAYED), bounded(table, "outs", 0, 2)
    bottom = coded(table, "half", _HALVES, "is not top or bottom") == 1
    home, away = (bounded(table, name, 0, MOST_SCORE) for name in ("home_score", "away_score"))
    games = _games(table, season)
    home_bats = bottom != games["home_bats_first"].to_numpy()
    batting, fielding = np.where(home_bats, [home, away], [away, home])
    lead, extra = batting - fielding, inning > games["innings"].to_numpy()
    runner = extra & games["automatic_runner"].to_numpy()
    opens_half = states is None and not table.find("bases")
    bases = BASES.index("_2_") * runner if opens_half else read_bases(table)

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

    games, game = distinct_games(games, pregame)
    return Situations(table.frame.index, games, game, inning, bottom, lead, outs, bases)


def read_bases(table: Table) -> np.ndarray:
    """Code a column of labels such as ``1_3``."""
    return coded(table, "bases", _BASES, f"is not one of {', '.join(BASES)}")


def _games(table: Table, usual_season: int) -> pd.DataFrame:
    season = np.full(len(table), usual_season)
    if table.find("season"):
        season = bounded(table, "season", 1800, 9999)
    elif table.find("date"):
        season = pd.DatetimeIndex(table.dates("date", required=True)).year.to_numpy()
    postseason = np.zeros(len(table), dtype=bool)
    if table.find("postseason"):
        postseason = table.flags("postseason")
    elif table.find("date"):
        postseason = after_regular_season(table.dates("date"))
    runner = (season >= FIRST_AUTOMATIC_RUNNER_SEASON) & ~postseason
    games = {
        "innings": bounded(table, "innings", 1, MOST_INNINGS),
        "automatic_runner": runner,
        "home_bats_first": table.flags("home_bats_first"),
        **team_columns(table),
    }
    return pd.DataFrame(games, index=table.frame.index)
