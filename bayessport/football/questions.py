"""The game states that a user asks about, as keywords or as a table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from bayessport.football.contexts import HALF, QUARTER
from bayessport.football.situations import OPENING, situations
from bayessport.football.states import OVERTIME, PHASES, UNKNOWN_LEAD, States, turn_and_clock
from bayessport.readers.states import bounded, coded, distinct_games, read_states, team_columns
from bayessport.readers.table import Source, Table


class _Ball(TypedDict, total=False):
    down: int | None
    distance: int | None
    yards_to_goal: int | None
    quarter: int | None
    clock: str | int | None
    phase: str | None


class Spot(_Ball, total=False):
    """The keywords that expected points depend on. See `FootballModel.expected_points`."""

    lead: int | None


class Situation(_Ball, total=False):
    """The keywords that describe a game. See `FootballModel.win_probability`."""

    possession: str | None
    home_score: int | None
    away_score: int | None
    home_timeouts: int | None
    away_timeouts: int | None
    second_half_receiver: str | None
    overtime_possession: int | None
    season: int | None
    postseason: bool | None
    home: str | None
    away: str | None
    date: Any
    neutral: bool | None
    spread: float | None


_FIRST_SNAP = {"down": 1, "yards_to_goal": 75}
_LEVEL = {"possession": "home", "home_score": 0, "away_score": 0, "quarter": 1}
_PHASE_CODES = {name: code for code, name in enumerate(PHASES)}
_CLOCK = re.compile(r"(\d*):([0-5]\d)(?::00)?|(\d+)(?:\.0*)?")
_MOST_SCORE = 200
# The season whose overtime rules apply unless another is asked for.
CURRENT_SEASON = 2025


@dataclass(frozen=True, eq=False)
class Question:
    """Checked states, the games that they belong to, and the table that they came from."""

    table: Table
    states: States
    games: pd.DataFrame

    @property
    def index(self) -> pd.Index:
        """The labels of the states."""
        return self.table.frame.index


def read_spots(source: Source | None, keywords: Mapping[str, Any]) -> Question:
    """Read states for expected points. With no clock, a whole half is left."""
    table = read_states(source, keywords, Spot.__annotations__, {"phase": "snap"}, _FIRST_SNAP)
    half, seconds = _read_clock(table)
    lead = bounded(table, "lead", -_MOST_SCORE, _MOST_SCORE) if table.find("lead") else UNKNOWN_LEAD
    unused = dict.fromkeys(["turn", "timeouts", "other_timeouts", "home_ball", "game"], 0)
    states = States.of(*_read_spot(table), half=half, seconds=seconds, lead=lead, **unused)
    return Question(table, states, pd.DataFrame())


def read_situations(source: Source | None, keywords: Mapping[str, Any], pregame: Any) -> Question:
    """Read and check states for win probability. `keywords` fill in the columns that are absent."""
    usual = {"phase": "snap", "home_timeouts": 3, "away_timeouts": 3, "postseason": False}
    table = read_states(source, keywords, Situation.__annotations__, usual, _FIRST_SNAP | _LEVEL)
    table.require("quarter")
    (phase, spot), (half, seconds) = _read_spot(table), _read_clock(table)
    home_ball = _is_home(table, "possession") == 1
    table.refuse(np.isnan(_is_home(table, "possession")), "possession", "is not home or away")
    scores = [bounded(table, f"{side}_score", 0, _MOST_SCORE) for side in ("home", "away")]
    timeouts = np.array([bounded(table, f"{side}_timeouts", 0, 3) for side in ("home", "away")])
    lead = np.where(home_ball, 1, -1) * (scores[0] - scores[1])

    games = pd.DataFrame(team_columns(table), index=table.frame.index)
    home_receives = _is_home(table, "second_half_receiver")
    opening = (phase == PHASES.index("kickoff")) & (half == 1) & (seconds == HALF) & (lead == 0)
    home_receives = np.where(opening & np.isnan(home_receives), ~home_ball, home_receives)
    games["home_receives"] = home_receives
    if table.find("spread"):
        games["spread"] = table.numbers("spread", required=True)
    season = np.full(len(table), CURRENT_SEASON)
    if table.find("season"):
        season = games["season"] = bounded(table, "season", 1974, 9999)
    rules = turn_and_clock(
        half,
        seconds,
        receives=np.where(home_ball, home_receives, 1 - home_receives),
        possession=_overtime_possession(table, half, seconds, lead, phase),
        season=season,
        postseason=table.flags("postseason"),
    )
    _refuse_decided(table, half == OVERTIME, lead, rules["turn"], phase)
    games, game = distinct_games(games, pregame)
    own, other = np.where(home_ball, timeouts, timeouts[::-1])
    sides = {"timeouts": own, "other_timeouts": other, "home_ball": home_ball, "game": game}
    return Question(table, States.of(phase, spot, half=half, lead=lead, **rules, **sides), games)


def _read_spot(table: Table) -> tuple[np.ndarray, list[np.ndarray]]:
    phase = coded(table, "phase", _PHASE_CODES, f"is not one of {', '.join(PHASES)}")
    snap = phase == 0
    down, distance, yards = np.ones((3, len(table)), dtype=int)
    if snap.any():
        snaps = table.take(snap)
        down[snap], yards[snap] = (
            bounded(snaps, "down", 1, 4),
            bounded(snaps, "yards_to_goal", 1, 99),
        )
        distance = np.minimum(10, yards)
        if table.find("distance"):
            distance[snap] = bounded(snaps, "distance", 1, 99)
            problem = "is farther than the goal line. With goal to go, it equals yards_to_goal"
            table.refuse(distance > yards, "distance", problem)
    return phase, [down, distance, yards]


def _read_clock(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Return the half, and the seconds left in it."""
    if not table.find("quarter", "clock"):
        return np.ones(len(table), dtype=int), np.full(len(table), HALF)
    if not table.find("quarter"):
        raise table.error(0, "clock", "say which quarter this time is left in.")
    quarter = bounded(table, "quarter", 1, 5)
    seconds = np.where(quarter == 5, 600, QUARTER)
    if table.find("clock"):
        at, texts = table.coded("clock")
        seconds = np.array([_parse_clock(text) for text in texts])[at]
        problem = "is not the time left in a quarter, such as 2:30, or 150 seconds"
        table.refuse((seconds < 0) | (seconds > QUARTER), "clock", problem)
    return (quarter + 1) // 2, seconds + QUARTER * np.isin(quarter, [1, 3])


def _parse_clock(text: str) -> int:
    """Read minutes and seconds, also as a spreadsheet rewrites them, or plain seconds."""
    found = _CLOCK.fullmatch(text[:12])
    if found is None:
        return -1
    return int(found[3]) if found[3] else 60 * int(found[1] or 0) + int(found[2])


def _is_home(table: Table, column: str) -> np.ndarray:
    """Read a column that says "home", "away" or a team's name, as 1, 0 or NaN if empty."""
    if not table.find(column):
        return np.full(len(table), np.nan)
    said = table.text(column).str.casefold()
    home, away = (
        (said == side) | (said == table.text(side).str.casefold() if table.find(side) else False)
        for side in ("home", "away")
    )
    table.refuse((~home & ~away & (said != "")).to_numpy(), column, "is not home or away")
    return np.where(said == "", np.nan, home)


def _overtime_possession(
    table: Table, half: np.ndarray, seconds: np.ndarray, lead: np.ndarray, phase: np.ndarray
) -> np.ndarray:
    """Count changes of possession in overtime, from the score and clock if they are not given."""
    trying = phase >= PHASES.index("extra_point")
    guess = np.select([trying & (lead == 6), trying | (lead < 0), seconds >= 600], [1, 2, 1], 3)
    if not table.find("overtime_possession"):
        return guess - 1
    given = table.numbers("overtime_possession")
    bad = (half == OVERTIME) & ((given < 1) | (given % 1 > 0))
    table.refuse(bad, "overtime_possession", "is not 1, 2, 3 or more")
    return np.where(np.isnan(given), guess, given) - 1


def _refuse_decided(
    table: Table, overtime: np.ndarray, lead: np.ndarray, turn: np.ndarray, phase: np.ndarray
) -> None:
    each, trying = situations("overtime"), phase >= PHASES.index("extra_point")
    turn = np.where(overtime, turn, OPENING).astype(int)
    opening = turn <= OPENING + 1
    over = each.decided[each.find(lead, turn)] | opening & (lead != 6 * trying)
    if (over := over & overtime).any():
        problem = "this state is impossible: overtime cannot go on with this score and possession."
        raise table.error(int(over.argmax()), None, problem)
