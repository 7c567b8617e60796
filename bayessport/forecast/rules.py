"""A league's rules, from the forms in which users give them: points, adjustments and groups."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some, unknown_name
from bayessport.core.notes import note
from bayessport.ratings.encoding import find_column, team_position
from bayessport.readers.cells import cell_text, name_key
from bayessport.readers.table import read_table

_MOST_POINTS = 100
_MOST_ADJUSTMENT = 10_000

# Soccer has a quarter of ties and under three goals a game. Hockey had ties, but more goals.
_SOCCER_GOALS, _SOCCER_TIES, _SOCCER_TIES_UNSCORED = 5.0, 0.05, 0.15


@dataclass(frozen=True)
class Points:
    """What each result earns. All are multiples of a half.

    Examples
    --------
    >>> print(Points.of("3-1-0"))
    3 points for a win, 1 for a tie and 0 for a loss
    """

    win: float = 1.0
    tie: float = 0.5
    loss: float = 0.0

    @classmethod
    def of(cls, points: str | Sequence[float]) -> Self:
        """Read "wins", "3-1-0" or (3, 1, 0)."""
        if isinstance(points, str) and points.strip().casefold() == "wins":
            return cls()
        parts = re.split(r"\s*[-,/]\s*|\s+", points.strip()) if isinstance(points, str) else points
        try:
            win, tie, loss = map(float, parts)
        except (TypeError, ValueError):
            raise InputError(
                "points must be 'wins', or those for a win, a tie and a loss, as in '3-1-0', "
                f"not {points!r}."
            ) from None
        if not all(_in_halves(each, _MOST_POINTS) for each in (win, tie, loss)):
            raise InputError(f"points must be whole or halves, up to {_MOST_POINTS}: {points!r}.")
        if not win >= tie >= loss or win == loss:
            raise InputError(f"points must fall from a win to a tie to a loss, unlike {points!r}.")
        return cls(win, tie, loss)

    @classmethod
    def usual_for(cls, games: pd.DataFrame) -> Self:
        """Choose 3-1-0 for games that look like soccer, and otherwise wins."""
        ties = (games["result"].dropna() == 0.5).mean()
        goals = (games["home_score"] + games["away_score"]).mean()
        if np.isnan(goals):
            is_soccer = ties >= _SOCCER_TIES_UNSCORED
        else:
            is_soccer = ties >= _SOCCER_TIES and goals < _SOCCER_GOALS
        if not is_soccer:
            return cls()
        note(
            f"With {ties:.0%} of games tied this looks like soccer, so points are 3-1-0. "
            "Set points to change that."
        )
        return cls(3, 1, 0)

    @property
    def halves(self) -> np.ndarray:
        """Twice the points for a win, a tie and a loss, which are whole numbers."""
        return (2 * np.array([self.win, self.tie, self.loss])).astype(int)

    def __str__(self) -> str:
        if self == Points():
            return "wins, with a tie as half a win"
        return f"{self.win:g} points for a win, {self.tie:g} for a tie and {self.loss:g} for a loss"


def _in_halves(value: object, most: float) -> bool:
    return isinstance(value, Real) and abs(float(value)) <= most and float(value) % 0.5 == 0


def read_adjustments(adjustments: Mapping[Any, float] | None, teams: pd.Index) -> np.ndarray:
    """Return the points that each team is given, or docked, off the field."""
    added = np.zeros(len(teams))
    if adjustments is None:
        return added
    if not isinstance(adjustments, Mapping | pd.Series):
        raise InputError("adjustments must map teams to points, as in {'Everton': -8}.")
    for team, points in adjustments.items():
        if not _in_halves(points, _MOST_ADJUSTMENT):
            raise InputError(
                f"The adjustment for {str(team)!r} must be whole points or halves, up to "
                f"{_MOST_ADJUSTMENT:,}, not {points!r}."
            )
        added[team_position(teams, cell_text(team))] += points
    return added


def read_groups(groups: Any, teams: pd.Index, games: pd.DataFrame) -> pd.Series:
    """Return each team's group. Teams that are not in this season may be listed too."""
    listed: dict[str, set[str]] = {}
    for team, group in _memberships(groups, games):
        if name := cell_text(group):
            listed.setdefault(name_key(cell_text(team)), set()).add(name)
    found = [listed.pop(name_key(team), set()) for team in teams]
    if missing := [team for team, names in zip(teams, found, strict=True) if not names]:
        unused = f" It names {name_some(listed)}, not in this season." if listed else ""
        raise InputError(f"groups has no group for {name_some(missing)}.{unused}")
    for team, names in zip(teams, found, strict=True):
        if len(names) > 1:
            raise InputError(f"{team!r} is in more than one group: {name_some(sorted(names))}.")
    return pd.Series([names.pop() for names in found], index=teams, name="group")


def _memberships(groups: Any, games: pd.DataFrame) -> Iterable[tuple[object, object]]:
    if isinstance(groups, Mapping | pd.Series):
        return _from_mapping(groups)
    if isinstance(groups, str):
        if pairs := _from_columns(groups, games):
            return pairs
        if not (Path(groups).suffix or os.path.exists(groups)):  # noqa: PTH110 (never raises)
            advice = "groups may also be a mapping, or a file of teams and their groups."
            raise unknown_name("column of groups", groups, games.columns, advice)
    if isinstance(groups, str | os.PathLike | pd.DataFrame):
        return _from_table(groups)
    raise InputError("groups must map groups to their teams, as in {'East': ['BUF', 'MIA']}.")


def _from_mapping(groups: Mapping[Any, Any] | pd.Series) -> Iterable[tuple[object, object]]:
    for key, value in groups.items():
        if pd.api.types.is_list_like(value):
            yield from ((team, key) for team in value)
        else:
            yield key, value


def _from_columns(name: str, games: pd.DataFrame) -> set[tuple[object, object]]:
    pairs: set[tuple[object, object]] = set()
    for side in ("home", "away"):
        own = find_column(games, f"{side}_{name}")
        if (column := find_column(games, name) if own is None else own) is not None:
            pairs.update(zip(games[side].tolist(), column.tolist(), strict=True))
    return pairs


def _from_table(source: Any) -> Iterable[tuple[object, object]]:
    if isinstance(source, pd.DataFrame) and source.shape[1] == 1:
        return source.iloc[:, 0].items()
    table = read_table(source, expect=("team", "group", "division", "conference"))
    if len(table.labels) < 2:
        raise InputError(f"{table.name} needs two columns: teams, then their groups.")
    team = table.find("team") or table.labels[0]
    others = [label for label in table.labels if label != team]
    group = others[0] if len(others) == 1 else table.require("group", "division", "conference")
    # The header is one more pair, in case the file has none.
    return [(team, group), *zip(table.text(team), table.text(group), strict=True)]
