"""One table, in any layout, to the tidy columns."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.limits import require_within
from bayessport.readers import layouts, sides
from bayessport.readers.calendar import implied_seasons, read_dates
from bayessport.readers.headers import column_key, is_unnamed
from bayessport.readers.results import drop_void_games, has_results, read_results
from bayessport.readers.roles import Roles
from bayessport.readers.table import Table
from bayessport.readers.teams import Roster

MAX_COUNTED_GAMES = 100_000_000
_RESERVED = {column_key(name): name for name in (*layouts.TIDY_COLUMNS, "margin", "postseason")}


@dataclass(frozen=True)
class Listing:
    """The games of one table, with teams as numbers and sides still in the table's order.

    `games` keeps the table's index, so that later messages can name a row.
    """

    name: str
    from_frame: bool
    roles: Roles
    games: pd.DataFrame
    venues: np.ndarray
    # Whether the order of the sides says who won, or whose schedule the row is from.
    order_tells: bool
    # The X of each pair of columns home_X and away_X.
    shared: list[str]
    left_out: Counter[str]
    remarks: list[str]

    def error(self, position: int, problem: str) -> InputError:
        """Build the error for the row at `position`."""
        return Table(self.name, self.games).error(position, None, problem)


def list_games(
    table: Table, roles: Roles, roster: Roster, day_first: bool | None, needs_dates: bool
) -> Listing:
    """Read a table's games and their results."""
    table = drop_void_games(table.without_captions(*roles.sides), roles)
    tidy, used, remarks = _when_and_who(table, roles, roster, day_first, needs_dates)
    counted = bool(roles.get("home_wins") and roles.get("away_wins")) and not any(
        (roles.pair("_score"), *map(roles.get, ("score", "result", "winner", "margin")))
    )
    found = read_results(table, roles)
    tidy |= {"home_score": found.first_score, "away_score": found.second_score}
    tidy |= {"result": found.result} | ({} if found.margin is None else {"margin": found.margin})
    if found.overruled:
        remarks.append(f"Scores overruled a different stated result in {found.overruled:,} games")

    venues, venue_labels = sides.read_venues(table, roles)
    order_tells = roles.layout.sides in (layouts.WINNER, layouts.TEAM)
    has_home = roles.layout.sides == layouts.HOME
    guessed = not roles.layout.marks and "home" not in roles.given
    if guessed and not order_tells and sides.is_ordered_by_result(found.result):
        order_tells, has_home = True, False
        if venues is None or not (venues == sides.AWAY).any():
            venues = None
            remarks += _winner_first_remark(roles, found.result)
    if venues is None:
        venues = np.full(len(table), sides.AT_HOME if has_home else sides.NEUTRAL, dtype=np.int8)

    counts = _counts(table, roles, counted, found.result)
    used += found.used + venue_labels + list(counts)
    games, shared = _with_other_columns(table, roles, tidy, used, order_tells or (venues < 0).any())
    if counts:
        rows, result = _expand(list(counts.values()))
        games, venues = games.iloc[rows].assign(result=result), venues[rows]
    elif not has_results(roles):
        remarks.append(f"{table.name} has no results")
    return Listing(
        table.name, table.from_frame, roles, games, venues, order_tells, ["score", *shared],
        table.left_out, remarks,
    )  # fmt: skip


def list_fixtures(
    table: Table, roles: Roles, roster: Roster, day_first: bool | None, neutral: bool
) -> Listing:
    """Read a table's match-ups. Results, if there are any, are just other columns."""
    table = table.without_captions(*roles.sides)
    tidy, used, remarks = _when_and_who(table, roles, roster, day_first, needs_dates=False)
    venues, venue_labels = sides.read_venues(table, roles)
    if venues is None:
        has_home = roles.layout.sides == layouts.HOME and not neutral
        venues = np.full(len(table), sides.AT_HOME if has_home else sides.NEUTRAL, dtype=np.int8)
    order_tells = roles.layout.sides == layouts.WINNER
    if roles.layout is layouts.TIDY:
        outcomes = ("home_score", "away_score", "result", "margin")
        tidy |= {role: table.numbers(label) for role in outcomes if (label := roles.get(role))}
        used += [roles.labels[role] for role in outcomes if role in tidy]
    elif labels := roles.pair("_score"):
        scores = table.typed(labels)
        tidy |= {"home_score": scores[labels[0]].array, "away_score": scores[labels[1]].array}
        used += labels
    reorders = order_tells or (venues < 0).any()
    games, shared = _with_other_columns(table, roles, tidy, used + venue_labels, reorders)
    return Listing(
        table.name, table.from_frame, roles, games, venues, order_tells, ["score", *shared],
        table.left_out, remarks,
    )  # fmt: skip


def _when_and_who(
    table: Table, roles: Roles, roster: Roster, day_first: bool | None, needs_dates: bool
) -> tuple[dict[str, Any], list[str], list[str]]:
    """Return the tidy columns of dates, teams and seasons; those they replace; and remarks."""
    ids = roles.pair("_id") or (None, None)
    counted = roles.layout.name.startswith("football.csv")
    home, away = (roster.enrol(table, *each, counted) for each in zip(roles.sides, ids, strict=True))
    dates, used, remark = read_dates(table, roles, day_first, needs_dates)
    tidy: dict[str, Any] = {"date": dates, "home": home, "away": away}
    if label := roles.get("season"):
        tidy["season"] = table.typed([label])[label].array
        used.append(label)
    elif roles.layout.season_shift is not None:
        seasons = implied_seasons(dates, roles.layout.season_shift)
        tidy |= {} if seasons is None else {"season": seasons}
    if (label := roles.get("postseason")) and (flags := _postseason(table, roles)) is not None:
        tidy["postseason"] = flags
        used += [label] if column_key(label) == "postseason" else []
    return tidy, [*used, *roles.sides], [remark] if remark else []


def _postseason(table: Table, roles: Roles) -> np.ndarray | None:
    label = roles.labels["postseason"]
    if roles.layout.postseason and "postseason" not in roles.given:
        pattern = re.compile(roles.layout.postseason, re.IGNORECASE)
        return table.parse(label, lambda all: np.array([*map(bool, map(pattern.fullmatch, all))]))
    try:
        return table.flags(label)
    except InputError:
        if "postseason" in roles.given:
            raise
        return None  # The name of a round, say, which stays as it is.


def _winner_first_remark(roles: Roles, result: np.ndarray) -> list[str]:
    if roles.layout.sides != layouts.HOME:
        return []
    home, unbeaten = roles.sides[0], roles.sides[int((result == 0).any())]
    return [
        f"{unbeaten!r} never loses, so it was read as the winner, with no home side "
        f"(if {home!r} is the home side, say --column home={home}, or columns={{'home': {home!r}}})"
    ]


def _counts(
    table: Table, roles: Roles, counted: bool, result: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray | float]]:
    """For each column that counts games, return the counts and those games' result."""
    outcomes: dict[str, np.ndarray | float] = (
        {"home_wins": 1.0, "ties": 0.5, "away_wins": 0.0} if counted else {"count": result}
    )
    if not counted and roles.get("date") and "count" not in roles.given:
        return {}  # Beside a date, "wins" is a running total.
    counts = {}
    for role, outcome in outcomes.items():
        if label := roles.get(role):
            times = table.integers(label, default=0 if counted else None)
            table.refuse(times < 0, label, "is a negative number of games")
            counts[label] = times, outcome
    total = sum(times.sum(dtype=float) for times, _ in counts.values())
    require_within("counted games", int(total), MAX_COUNTED_GAMES)
    return counts


def _expand(counts: list[tuple[np.ndarray, np.ndarray | float]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the result of each single game."""
    times = np.column_stack([times for times, _ in counts])
    results = np.column_stack([np.broadcast_to(result, len(times)) for _, result in counts])
    return np.arange(len(times)).repeat(times.sum(axis=1)), results.ravel().repeat(times.ravel())


def _with_other_columns(
    table: Table, roles: Roles, tidy: dict[str, Any], used: list[str], reorders: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Put the table's other columns after the tidy ones. Return the pairs' shared names too."""
    others = table.typed(label for label in table.labels if label not in used)
    blank = [label for label in others if is_unnamed(label) and others[label].isna().all()]
    labels = [label for label in others if label not in blank]
    pairs = sides.side_columns(labels, roles.layout.sides) if reorders else {}
    pairs.pop("score", None)
    renamed = {
        label: f"{side}_{shared}"
        for shared, pair in pairs.items()
        for side, label in zip(layouts.HOME, pair, strict=True)
    }
    reserved = _RESERVED | ({"season": "season"} if "season" in tidy else {})
    columns = dict(tidy)
    for label in labels:
        name = renamed.get(label, label)
        if column_key(name) in reserved:
            name = f"{reserved[column_key(name)]}_source"
        while name in columns or (label not in renamed and name in renamed.values()):
            name += "_source"
        columns[name] = others[label].array
    return pd.DataFrame(columns, index=table.frame.index, copy=False), list(pairs)
