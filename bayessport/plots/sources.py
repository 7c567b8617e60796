"""From what a user hands a plot, a fit or its table, to the rows that are drawn."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from bayessport.core.errors import InputError, name_some, require_count
from bayessport.ratings.encoding import team_position

_OFF_SEASON = pd.Timedelta(days=365)


def table_from(
    source: Any, method: str, columns: Sequence[str] = (), **options: Any
) -> pd.DataFrame:
    """Return `source` if it is a table, or else the table that its `method` gives."""
    if not isinstance(source, pd.DataFrame):
        if not hasattr(source, method):
            raise InputError(
                f"This plot takes something with a .{method}() method, or the table from it, "
                f"not a {type(source).__name__}."
            )
        source = getattr(source, method)(**options)
    require_columns(source, columns, method)
    return source


def require_columns(table: pd.DataFrame, columns: Sequence[str], method: str) -> None:
    """Refuse a table that is empty, or is not what `method` returns."""
    if missing := [name for name in columns if name not in (*table.columns, *table.index.names)]:
        raise InputError(f"The table lacks {name_some(missing)}: give what .{method}() returns.")
    if table.empty:
        raise InputError("The table has no rows to draw.")


def choose_teams(
    known: pd.Index, teams: Iterable[str] | None, top: int | None, default: int
) -> pd.Index:
    """Return the named `teams`, or the first `top` of those `known`, in the order of `known`."""
    if teams is None:
        return known[: default if top is None else require_count("top", top)]
    if top is not None:
        raise InputError("Give either teams or top.")
    names = known.astype(str)
    chosen = {team_position(names, name) for name in ([teams] if isinstance(teams, str) else teams)}
    if not chosen:
        raise InputError("teams names no team.")
    return known[sorted(chosen)]


def histories(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split a fit's ``history`` by team. An empty row breaks a line where its team was away."""
    by_team = {}
    for team, rows in table.sort_values("date").groupby("team"):
        waits = rows["date"].diff()
        returns = rows.loc[(waits > _OFF_SEASON) & (waits > 3 * waits.median()), ["date"]]
        by_team[team] = pd.concat([returns, rows]).sort_values("date", kind="stable")
    return by_team


def share_shown(chosen: pd.Index, known: pd.Index) -> str:
    """Say, for a title, that some teams are left out."""
    if len(chosen) == len(known):
        return ""
    best = "top " if chosen.equals(known[: len(chosen)]) else ""
    return f": {best}{len(chosen):,} of {len(known):,}"
