"""Who was at home, and putting the two sides of a game in that order."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayessport.readers.cells import BadCell
from bayessport.readers.games import layouts
from bayessport.readers.games.roles import Roles, naming
from bayessport.readers.table import Table
from bayessport.readers.table.columns import with_columns
from bayessport.readers.table.headers import column_key

# Where the side that a row lists first played.
AT_HOME, NEUTRAL, AWAY = 1, 0, -1
_PLACES = {
    **dict.fromkeys(["h", "home", "vs", "vs."], AT_HOME),
    **dict.fromkeys(["n", "neutral", "neutral site"], NEUTRAL),
    **dict.fromkeys(["a", "away", "v", "visitor", "road", "@", "at"], AWAY),
}
_AWAY_MARK, _HOME_MARK = r"^(@ ?|at )", r"^vs(\. ?| )"
# With a 60% home win rate, this many straight happens in under one file in 25,000.
_LEAST_GAMES_FOR_WINNER_FIRST = 20
# How the names of two columns differ when each describes one side. * is the shared part.
_SIDE_COLUMNS = {
    layouts.HOME: ["home* away*", "*home *away", "*1 *2"],
    layouts.WINNER: ["winner* loser*", "winning* losing*", "*winner *loser", "w* l*", "*w *l"],
    layouts.TEAM: ["team* opponent*", "team* opp*", "* opponent*", "* opp*"],
    layouts.FIRST: ["*1 *2", "*_a *_b", "left* right*"],
}


def read_venues(
    table: Table, roles: Roles, venues: np.ndarray | None
) -> tuple[np.ndarray | None, list[str]]:
    """Return where each first side played, if the table says, and the columns that said so.

    `venues` is what is known without those columns.
    """
    used = []
    at_home = roles.layout.sides == layouts.HOME
    if (label := roles.get("location")) and _holds_places(table, roles, label):
        venues, used = table.parse(label, _parse_places), [label]
        if not at_home and {"h", "home"} & {text.casefold() for text in table.distinct(label)}:
            table.coded(label, required=True)  # An empty cell is not the way this file says home.
        if at_home and (column_key(roles.sides[0]).startswith("home") or "home" in roles.given):
            venues = np.abs(venues)  # "Away" is then some club's own view of the game.
    elif (label := roles.get("at_home")) and not at_home:
        venues, used = _home_flags(table, roles, label), [label]
    if label := roles.get("neutral"):
        # A table that marks its neutral games lists the home side first in the others.
        listed = np.int8(AT_HOME if roles.layout.sides != layouts.WINNER else NEUTRAL)
        venues = np.where(
            _neutral_flags(table, roles), NEUTRAL, listed if venues is None else venues
        )
        used.append(label)
    return venues, used


def _neutral_flags(table: Table, roles: Roles) -> np.ndarray:
    label = roles.labels["neutral"]
    in_doubt = "neutral" not in roles.given and table.frame[label].dtype.kind not in "biuf"
    if in_doubt and set(map(str.casefold, table.distinct(label))) == {"n", ""}:
        problem = (
            f"among empty cells could mean neutral or no. For neutral, say "
            f"{naming({'location': label})}. For no, say {naming({'neutral': label})}"
        )
        table.refuse(table.holds(label, bool), label, problem)
    return table.flags(label)


def split_marked_opponents(table: Table, roles: Roles) -> tuple[Table, np.ndarray | None]:
    """Take "@" or "vs" off the names in a team's schedule, and return where that says it played."""
    if roles.layout.sides != layouts.TEAM:
        return table, None
    names = table.text(roles.sides[1])
    away, home = (names.str.match(marker).to_numpy() for marker in (_AWAY_MARK, _HOME_MARK))
    if not (away | home).any():
        return table, None
    bare = names.str.replace(f"{_AWAY_MARK}|{_HOME_MARK}", "", regex=True)
    table = replace(table, frame=table.frame.assign(**{roles.sides[1]: bare.array}))
    return table, np.where(away, AWAY, AT_HOME)


def _holds_places(table: Table, roles: Roles, label: str) -> bool:
    """Whether a column says home or away, and not a stadium or a city."""
    if "location" in roles.given:
        return True
    known, filled = (
        table.holds(label, lambda text: text.casefold() in _PLACES),
        table.holds(label, bool),
    )
    return bool(2 * known.sum() > filled.sum()) if filled.any() else roles.layout.lists_unplayed


def _parse_places(texts: list[str]) -> np.ndarray:
    places = [_PLACES.get(text.casefold()) if text else AT_HOME for text in texts]
    if None in places:
        raise BadCell(places.index(None), "is not home, away or neutral (H, A, N or @)")
    return np.array(places, dtype=np.int8)


def _home_flags(table: Table, roles: Roles, label: str) -> np.ndarray:
    """Read a column that says yes or no, H or A, or which of the two teams was the host."""
    hosts = table.text(label).str.casefold()
    first, second = ((table.text(side).str.casefold() == hosts).to_numpy() for side in roles.sides)
    if 2 * (first | second).sum() > (hosts != "").sum() and hosts.nunique() > 1:
        return np.select([first, second], [AT_HOME, AWAY], NEUTRAL)
    if hosts.isin(["h", "home", "a", "away"]).any():
        return table.parse(label, _parse_places)
    return np.where(table.flags(label), AT_HOME, AWAY)


def is_ordered_by_result(result: np.ndarray) -> bool:
    """Whether one of two columns of teams holds the winner of every game, beyond chance."""
    wins, losses = np.count_nonzero(result == 1), np.count_nonzero(result == 0)
    return bool(min(wins, losses) == 0 and wins + losses >= _LEAST_GAMES_FOR_WINNER_FIRST)


def side_columns(labels: Iterable[str], sides: tuple[str, str]) -> dict[str, tuple[str, str]]:
    """Find the pairs of columns that describe the first and second side, by what they share.

    Examples
    --------
    >>> side_columns(["winner_age", "loser_age", "YdsW", "YdsL", "week"], layouts.WINNER)
    {'age': ('winner_age', 'loser_age'), 'Yds': ('YdsW', 'YdsL')}
    """
    free = {label.casefold(): label for label in labels}
    pairs: dict[str, tuple[str, str]] = {}
    for patterns in _SIDE_COLUMNS[sides]:
        first, second = patterns.split()
        for label in list(free.values()):
            match = re.fullmatch(second.replace("*", "(.+)"), label, re.IGNORECASE)
            if not match or label.casefold() not in free:
                continue
            shared = match[1].strip("_ .-")
            for partner in (first.replace("*", part).casefold() for part in (match[1], shared)):
                if partner in free and shared and shared not in pairs:
                    pairs[shared] = free.pop(partner), free.pop(label.casefold())
    return pairs


def swap_sides(games: pd.DataFrame, swap: np.ndarray, shared: Iterable[str]) -> pd.DataFrame:
    """Exchange the sides of some games, with each pair of columns ``home_X`` and ``away_X``."""
    if not swap.any():
        return games
    changed = {}
    for suffix in ["", *(f"_{name}" for name in shared)]:
        if (home := f"home{suffix}") in games and (away := f"away{suffix}") in games:
            changed[home], changed[away] = _exchanged(games[home], games[away], swap)
    if "result" in games:
        changed["result"] = np.where(swap, 1 - games["result"], games["result"])
    if "margin" in games:
        changed["margin"] = np.where(swap, 0 - games["margin"], games["margin"])
    return with_columns(games, **changed)


def _exchanged(first: pd.Series, second: pd.Series, swap: np.ndarray) -> tuple[Any, Any]:
    if first.dtype == second.dtype and isinstance(first.dtype, np.dtype):
        return np.where(swap, second, first), np.where(swap, first, second)
    both, rows = pd.concat([first, second]).array, np.arange(len(swap))
    return both.take(rows + len(swap) * swap), both.take(rows + len(swap) * ~swap)
