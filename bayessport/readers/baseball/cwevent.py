"""Retrosheet's play-by-play as Chadwick's ``cwevent`` writes it: one row for each event."""

import re

import numpy as np
import pandas as pd

from bayessport.readers.baseball.plays import (
    MOST_INNINGS_PLAYED,
    MOST_SCORE,
    Plays,
    names,
    occupied_bases,
    one_row_each,
    sort_games,
)
from bayessport.readers.states import bounded
from bayessport.readers.table import Table

_RUNNERS = ("BASE1_RUN_ID", "BASE2_RUN_ID", "BASE3_RUN_ID")
_DESTINATIONS = ("BAT_DEST_ID", "RUN1_DEST_ID", "RUN2_DEST_ID", "RUN3_DEST_ID")
# Each field's position among the 36 default fields, and among all of them.
_POSITIONS = {
    "GAME_ID": (0, 0),
    "AWAY_TEAM_ID": (1, 1),
    "INN_CT": (2, 2),
    "BAT_HOME_ID": (3, 3),
    "OUTS_CT": (4, 4),
    "AWAY_SCORE_CT": (7, 8),
    "HOME_SCORE_CT": (8, 9),
    "BAT_ID": (None, 10),
    "RESP_BAT_ID": (9, 12),
    "PIT_ID": (None, 14),
    "RESP_PIT_ID": (11, 16),
    **{name: (13 + at, 26 + at) for at, name in enumerate(_RUNNERS)},
    "EVENT_TX": (16, 29),
    "EVENT_CD": (21, 34),
    "EVENT_OUTS_CT": (27, 40),
    **{name: (32 + at, 58 + at) for at, name in enumerate(_DESTINATIONS)},
    "GAME_END_FL": (None, 79),
    "EVENT_ID": (None, 96),
}
_DEFAULT_FIELDS, _ALL_FIELDS = 36, 97
COLUMNS = (*_POSITIONS, "BAT_LAST_ID")

# The home team, the date, and the game's number in a doubleheader.
_GAME_ID = r"^([A-Za-z0-9]{3})(\d{8})(\d)$"
# By EVENT_CD.
_EVENTS = (
    *("Play", "No play", "Out", "Strikeout", "Stolen base", "Defensive indifference"),
    *("Caught stealing", "Pickoff error", "Pickoff", "Wild pitch", "Passed ball", "Balk"),
    *("Runner's advance", "Error on a foul", "Walk", "Intentional walk", "Hit by pitch"),
    *("Interference", "Error", "Fielder's choice", "Single", "Double", "Triple", "Home run"),
    "Missing play",
)
_RUNNING_EVENTS = range(_EVENTS.index("Stolen base"), _EVENTS.index("Walk"))


def field_names(row: list[str]) -> list[str] | None:
    """Name the fields of a file that ``cwevent`` wrote without ``-n``, which has no header."""
    if not re.match(_GAME_ID, row[0]) or not (
        len(row) == _DEFAULT_FIELDS or len(row) >= _ALL_FIELDS
    ):
        return None
    known = {places[len(row) != _DEFAULT_FIELDS]: name for name, places in _POSITIONS.items()}
    return [known.get(position, "") for position in range(len(row))]


def read_cwevent(table: Table) -> Plays:
    """Read default or all fields. Each row holds its own result, so any selection of rows works."""
    games, game = _games(table)
    outs = bounded(table, "OUTS_CT", 0, 2)
    outs_after = outs + bounded(table, "EVENT_OUTS_CT", 0, 3)
    table.refuse(outs_after > 3, "EVENT_OUTS_CT", "makes more than three outs")
    # 0 is out or absent, 1 to 3 are bases, and the rest are kinds of run.
    ends = np.array([bounded(table, column, 0, 7) for column in _DESTINATIONS])
    code = bounded(table, "EVENT_CD", 0, 100) if table.find("EVENT_CD") else np.zeros_like(outs)
    batter = pd.Series(names(table, "RESP_BAT_ID", "BAT_ID"))
    events = pd.DataFrame(
        {
            "row": np.arange(len(table)),
            "game": game,
            "inning": bounded(table, "INN_CT", 1, MOST_INNINGS_PLAYED),
            "home_bats": table.flags("BAT_HOME_ID", required=True),
            "outs": outs,
            "bases": occupied_bases(table, _RUNNERS),
            "home_score": bounded(table, "HOME_SCORE_CT", 0, MOST_SCORE),
            "away_score": bounded(table, "AWAY_SCORE_CT", 0, MOST_SCORE),
            "outs_after": outs_after,
            "bases_after": np.bitwise_or.reduce(np.array([0, 1, 2, 4, 0, 0, 0, 0])[ends]),
            "runs": (ends > 3).sum(axis=0),
            "event": pd.Categorical.from_codes(np.where(code < len(_EVENTS), code, 0), _EVENTS),
            "batter": batter.mask(np.isin(code, _RUNNING_EVENTS)),
            "pitcher": names(table, "RESP_PIT_ID", "PIT_ID"),
        },
        copy=False,
    )
    games["home_bats_first"] = np.isin(games.index, game[_shows_home_first(table, events)])
    if table.find("GAME_END_FL"):
        games["finished"] = np.isin(games.index, game[table.flags("GAME_END_FL")])
    order, repeated = _playing_order(events, games["home_bats_first"].to_numpy())
    events["row"] -= np.cumsum(repeated)
    events = events.take(order[~repeated[order]]).reset_index(drop=True)
    return Plays(table.drop(repeated, "repeated play"), games, events, last_game=game[-1])


def _games(table: Table) -> tuple[pd.DataFrame, np.ndarray]:
    codes, ids = table.coded("GAME_ID", required=True)
    parts = pd.Series(ids).str.extract(_GAME_ID)
    dates = pd.to_datetime(parts[1], format="%Y%m%d", errors="coerce")
    table.refuse(dates.isna().to_numpy()[codes], "GAME_ID", "is not an id such as NYA202104010")
    games = {
        "game_id": ids,
        "date": dates,
        "home": parts[0],
        "away": table.take(one_row_each(codes)).text("AWAY_TEAM_ID", required=True).array,
        "game_number": parts[2].astype(int),
    }
    return sort_games(pd.DataFrame(games), codes, "game_id")


def _shows_home_first(table: Table, events: pd.DataFrame) -> np.ndarray:
    """Mark plays that show the home team batting first, as in a game moved from the other park."""
    home_bats = events["home_bats"].to_numpy()
    if table.find("BAT_LAST_ID"):
        return home_bats != table.flags("BAT_LAST_ID", required=True)
    # Otherwise the scores tell: only the side that bats second sees the other's runs.
    total = events["home_score"] + events["away_score"]
    innings = events["game"] * (MOST_INNINGS_PLAYED + 1) + events["inning"]
    visitors_reach = (total + events["runs"]).mask(home_bats).groupby(innings).transform("max")
    return home_bats & (total < visitors_reach).to_numpy()


def _playing_order(events: pd.DataFrame, home_first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows in playing order, and which of them repeat another.

    A half-inning never goes back: outs, then runs, then runners, then their bases only rise.
    """
    game, inning, outs, bases, runs = (
        events[name].to_numpy() for name in ("game", "inning", "outs", "bases", "runs")
    )
    bottom = events["home_bats"].to_numpy() != home_first[game]
    total = (events["home_score"] + events["away_score"]).to_numpy()
    moved = (runs > 0) | (outs != events["outs_after"]) | (bases != events["bases_after"])
    moved = moved.to_numpy()
    moment = np.ravel_multi_index(
        (game, inning, bottom, outs, total, np.bitwise_count(bases), bases, moved),
        (len(home_first), MOST_INNINGS_PLAYED + 1, 2, 3, 2 * MOST_SCORE + 1, 4, 8, 2),
    )
    order = np.argsort(moment, kind="stable")
    repeated = np.zeros(len(order), dtype=bool)
    repeated[order[1:]] = np.diff(moment[order]) == 0
    return order, repeated & moved
