"""One table, in any layout, to the tidy columns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.limits import require_within
from bayessport.readers.cells import matching
from bayessport.readers.games import layouts, sides
from bayessport.readers.games.days import implied_seasons, read_dates
from bayessport.readers.games.results import has_results, read_results
from bayessport.readers.games.roles import Roles, naming
from bayessport.readers.games.teams import Roster
from bayessport.readers.games.voids import drop_void_games
from bayessport.readers.table import Table
from bayessport.readers.table.columns import with_columns
from bayessport.readers.table.headers import column_key, is_unnamed

MAX_COUNTED_GAMES = 100_000_000
_ALWAYS_READ = ("home_score", "away_score", "score", "result", "neutral", "location")
_RESERVED = {column_key(name): name for name in (*layouts.TIDY_COLUMNS, "margin", "postseason")}


@dataclass
class Listing:
    """The games of one table, with teams as numbers and sides still in the table's order."""

    name: str
    from_frame: bool
    roles: Roles
    left_out: Counter[str]
    # It keeps the table's index, so that later messages can name a row.
    games: pd.DataFrame
    # The table's columns that those of `games` replace.
    used: list[str]
    # Why the table's dates were not read.
    undated: InputError | None
    # Where each row's first side played.
    venues: np.ndarray
    # Whether the order of the sides says who won, or whose schedule the row is from.
    order_tells: bool = False
    # The X of each pair of columns home_X and away_X.
    shared: list[str] = field(default_factory=lambda: ["score"])
    remarks: list[str] = field(default_factory=list)

    def error(self, position: int, problem: str) -> InputError:
        """Build the error for the row at `position`."""
        return Table(self.name, self.games).error(position, None, problem)


def list_games(table: Table, roles: Roles, roster: Roster, day_first: bool | None) -> Listing:
    """Read a table's games and their results."""
    table.prepare([*roles.sides, *filter(None, map(roles.get, _ALWAYS_READ))])
    table = drop_void_games(table.without_captions(*roles.sides), roles)
    listing = _list_matchups(table, roles, roster, day_first, neutral=False)
    found = read_results(table, roles, listing.games["date"].to_numpy())
    listing.games = with_columns(
        listing.games,
        home_score=found.first_score,
        away_score=found.second_score,
        result=found.result,
    )
    if found.margin is not None:
        listing.games["margin"] = found.margin
    if found.overruled:
        listing.remarks.append(f"Stated results overruled by their scores: {found.overruled:,}")
    if found.placeholders:
        listing.remarks.append(f"Scores of 0-0 or -1 taken as unplayed: {found.placeholders:,}")
    if found.filled_in:
        listing.remarks.append(
            f"Empty results taken from their scores: {found.filled_in:,} (to make a game "
            "unplayed, clear its scores too, or use as_of)"
        )
    if not has_results(roles):
        listing.remarks.append(f"{table.name} has no results")

    listing.order_tells = roles.layout.sides in (layouts.WINNER, layouts.TEAM)
    guessed = not roles.layout.marks and "home" not in roles.given
    if guessed and not listing.order_tells and sides.is_ordered_by_result(found.result):
        _read_as_winner_first(listing, second_wins=bool((found.result == 0).any()))

    counts = _counts(table, roles, found.result)
    listing.used += [*found.used, *counts]
    _add_other_columns(listing, table)
    if counts:
        rows, result = _expand(list(counts.values()))
        listing.games = listing.games.iloc[rows].assign(result=result)
        listing.venues = listing.venues[rows]
    return listing


def list_fixtures(
    table: Table, roles: Roles, roster: Roster, day_first: bool | None, neutral: bool
) -> Listing:
    """Read a table's match-ups. Its results, if it has any, are carried along unchecked."""
    table.prepare([*roles.sides, *filter(None, [roles.get("neutral")])])
    table = table.without_captions(*roles.sides)
    listing = _list_matchups(table, roles, roster, day_first, neutral)
    listing.order_tells = roles.layout.sides == layouts.WINNER
    carried = dict(zip(("home_score", "away_score"), roles.pair("_score") or (), strict=False))
    if roles.layout is layouts.TIDY:
        carried |= {role: label for role in ("result", "margin") if (label := roles.get(role))}
    for role, label in carried.items():
        listing.games[role] = table.typed([label])[label].array
        listing.used.append(label)
    _add_other_columns(listing, table)
    return listing


def _list_matchups(
    table: Table, roles: Roles, roster: Roster, day_first: bool | None, neutral: bool
) -> Listing:
    """Read who played, when and where."""
    table, marked = sides.split_marked_opponents(table, roles)
    ids = roles.pair("_id") or (None, None)
    counted = roles.layout.name.startswith("football.csv")
    home, away = (
        roster.enrol(table, *each, counted) for each in zip(roles.sides, ids, strict=True)
    )
    dates, used, undated = read_dates(table, roles, day_first)
    tidy: dict[str, Any] = {"date": dates, "home": home, "away": away}
    if label := roles.get("season"):
        tidy["season"] = table.typed([label])[label]
        used.append(label)
    elif (seasons := implied_seasons(table, roles.layout, dates)) is not None:
        tidy["season"] = seasons
    if (label := roles.get("postseason")) and (flags := _postseason(table, roles)) is not None:
        tidy["postseason"] = flags
        used += [label] if column_key(label) == "postseason" else []
    venues, venue_labels = sides.read_venues(table, roles, marked)
    if venues is None:
        has_home = roles.layout.sides == layouts.HOME and not neutral
        venues = np.full(len(table), sides.AT_HOME if has_home else sides.NEUTRAL, dtype=np.int8)
    games = pd.DataFrame(tidy, index=table.frame.index, copy=False)
    used += [*roles.sides, *venue_labels]
    return Listing(
        table.name, table.from_frame, roles, table.left_out, games, used, undated, venues
    )


def _postseason(table: Table, roles: Roles) -> np.ndarray | None:
    label = roles.labels["postseason"]
    if roles.layout.postseason and "postseason" not in roles.given:
        pattern = f"(?i){roles.layout.postseason}"
        return table.parse(label, lambda texts: matching(pattern, texts))
    try:
        return table.flags(label)
    except InputError:
        if "postseason" in roles.given:
            raise
        return None  # The name of a round, say, which stays as it is.


def _read_as_winner_first(listing: Listing, second_wins: bool) -> None:
    """Stop trusting the order of two columns of teams, one of which never loses."""
    listing.order_tells = True
    if (listing.venues == sides.AWAY).any() or not listing.venues.any():
        return  # Another column says where the games were, or none was at home.
    listing.venues = np.full_like(listing.venues, sides.NEUTRAL)
    home, unbeaten = listing.roles.sides[0], listing.roles.sides[second_wins]
    listing.remarks.append(
        f"{unbeaten!r} never loses, so it was read as the winner, with no home side (if {home!r} "
        f"is the home side, say {naming({'home': home})})"
    )


def _counts(
    table: Table, roles: Roles, result: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray | float]]:
    """For each column that counts games, return the counts and those games' result."""
    counted = bool(roles.get("home_wins") and roles.get("away_wins") and np.isnan(result).all())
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


def _add_other_columns(listing: Listing, table: Table) -> None:
    """Bring along the table's other columns, renamed where they clash or follow a side."""
    others = table.typed(label for label in table.labels if label not in listing.used)
    blank = [label for label in others if is_unnamed(label) and others[label].isna().all()]
    labels = [label for label in others if label not in blank]
    reorders = listing.order_tells or (listing.venues == sides.AWAY).any()
    pairs = sides.side_columns(labels, listing.roles.layout.sides) if reorders else {}
    pairs.pop("score", None)
    renamed = {
        label: f"{side}_{shared}"
        for shared, pair in pairs.items()
        for side, label in zip(layouts.HOME, pair, strict=True)
    }
    columns = dict(listing.games.items())
    reserved = _RESERVED | ({"season": "season"} if "season" in columns else {})
    for label in labels:
        name = renamed.get(label, label)
        if column_key(name) in reserved:
            name = f"{reserved[column_key(name)]}_source"
        while name in columns or (label not in renamed and name in renamed.values()):
            name += "_source"
        columns[name] = others[label]
    listing.games = pd.DataFrame(columns, index=table.frame.index, copy=False)
    listing.shared += pairs
