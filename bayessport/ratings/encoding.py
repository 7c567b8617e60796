"""From tidy tables of games and fixtures to the arrays that the models use."""

from typing import Literal

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some, unknown_name
from bayessport.core.limits import MAX_TEAMS, require_within
from bayessport.core.notes import note
from bayessport.ratings.matchups import NOBODY, Lineup, Matchups
from bayessport.ratings.options import Options
from bayessport.ratings.schedule import Schedule
from bayessport.readers.cells import cell_text, name_key
from bayessport.readers.table import column_key

type Unknown = Literal["error", "prior"]

_SIDES = ("home", "away")


def margins(games: pd.DataFrame) -> np.ndarray:
    """Return home score minus away score, from the scores or else from a margin column."""
    from_scores = (games["home_score"] - games["away_score"]).to_numpy(float)
    if "margin" in games and np.isnan(from_scores).all():
        return pd.to_numeric(games["margin"], errors="coerce").to_numpy(float)
    return from_scores


def encode_games(games: pd.DataFrame, options: Options) -> Schedule:
    """Encode the played games of a table from `bayessport.read_games`."""
    (home, away), teams = _codes(games["home"], games["away"])
    require_within("teams", len(teams), MAX_TEAMS)
    result = games["result"].to_numpy(float)
    rows = np.flatnonzero(~np.isnan(result))
    if not len(rows):
        raise InputError(f"None of the {len(games):,} games has a result, so none can be rated.")
    weight = _weights(games, rows, options)
    if not weight.all():
        note(f"{np.sum(weight == 0):,} games have a weight of zero, and do not count.")
        rows, weight = rows[weight > 0], weight[weight > 0]

    margin = margins(games)[rows]
    if options.outcome == "margin":
        _require_known(games, rows, margin, "score", "Give the score, or use outcome='win'.")
    covariates = np.empty((len(rows), len(options.covariates)))
    for column, name in zip(covariates.T, options.covariates, strict=True):
        column[:] = _covariate(games, name)[rows]
        _require_known(games, rows, column, name, "Fill it in, or leave the game out.")
    at_home = ~games["neutral"].to_numpy(bool)[rows] & bool(options.home_advantage)
    matchups = Matchups(
        teams=teams.rename("team"),
        home=home[rows],
        away=away[rows],
        at_home=at_home & _sides_are_venues(result[rows][at_home]),
        covariate_names=pd.Index(options.covariates, name="covariate", dtype="str"),
        covariates=covariates,
        lineups={role: _lineup(games, rows, role) for role in options.players},
        date=games["date"].to_numpy()[rows],
    )
    return Schedule(matchups, margin, result[rows], weight, rows)


def encode_fixtures(
    fixtures: pd.DataFrame, schedule: Schedule, games: pd.DataFrame, unknown: Unknown = "error"
) -> Matchups:
    """Encode fixtures with the codes of `schedule`. New names get the codes after those."""
    known = schedule.matchups
    (home, away), teams = _codes(fixtures["home"], fixtures["away"], known.teams)
    if unknown == "error" and len(teams) > len(known.teams):
        advice = "To treat it as a typical team of the league, pass unknown='prior'."
        raise unknown_name("team", teams[len(known.teams)], known.teams, advice)
    if (home == away).any():
        raise InputError(f"{teams[home[home == away][0]]!r} cannot play itself.")
    covariates = np.empty((len(fixtures), len(known.covariate_names)))
    for position, name in enumerate(known.covariate_names):
        covariates[:, position] = _fixture_covariate(fixtures, name, games)
    return Matchups(
        teams=teams,
        home=home,
        away=away,
        at_home=~fixtures["neutral"].to_numpy(bool) & schedule.has_home,
        covariate_names=known.covariate_names,
        covariates=covariates,
        lineups={
            role: _fixture_lineup(fixtures, role, known, home, away) for role in known.lineups
        },
        date=fixtures["date"].to_numpy(),
    )


def team_position(teams: pd.Index, name: object) -> int:
    """Find one team by name, in any letter case."""
    position = _positions(teams, pd.Index([str(name)]))[0]
    if position == NOBODY:
        raise unknown_name("team", name, teams)
    return int(position)


def find_column(table: pd.DataFrame, name: str) -> pd.Series | None:
    """Return the column with this name, whatever its letter case, spaces and punctuation."""
    if name in table:
        return table[name]
    folded = [column_key(column) for column in table.columns]
    return table.iloc[:, folded.index(column_key(name))] if column_key(name) in folded else None


def numbers(column: pd.Series) -> np.ndarray:
    """Return a column as floats, with NaN for blanks, refusing anything else."""
    values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    bad = ~np.isfinite(values) & column.notna().to_numpy()
    if bad.any():
        row = int(bad.argmax())
        raise InputError(
            f"Column {column.name!r}, game {row + 1:,}: {str(column.iloc[row])!r} is not a number."
        )
    return values


def _positions(known: pd.Index, names: pd.Index) -> np.ndarray:
    positions = known.get_indexer(names)
    if (missing := positions == NOBODY).any():
        folded = {name_key(cell_text(name)): code for code, name in enumerate(known)}
        wanted = (name_key(cell_text(name)) for name in names[missing])
        positions[missing] = [folded.get(name, NOBODY) for name in wanted]
    return positions


def _codes(
    home: pd.Series, away: pd.Series, known: pd.Index | None = None
) -> tuple[list[np.ndarray], pd.Index]:
    """Code both sides' names by one sorted list, which starts with the `known` names."""
    sides = [pd.factorize(side) for side in (home, away)]
    found = [_as_names(values) for _, values in sides]
    names = found[0].append(found[1]).unique().sort_values()
    if known is not None:
        names = known.append(names[_positions(known, names) == NOBODY])
    # The extra last entry serves blanks, which factorize codes as -1.
    lookups = [np.append(_positions(names, each), NOBODY).astype(np.int32) for each in found]
    return [lookup[codes] for lookup, (codes, _) in zip(lookups, sides, strict=True)], names


def _as_names(values: pd.Index) -> pd.Index:
    # A blank cell turns a column of whole-number ids into floats.
    if values.dtype.kind == "f" and (values.to_numpy() % 1 == 0).all():
        values = values.astype(int)
    return values.astype("str")


def _sides_are_venues(results: np.ndarray) -> bool:
    """Whether the order of the sides can be the venue, and not just the result."""
    first, second = np.sum(results == 1), np.sum(results == 0)
    if (first == 0) == (second == 0):
        return True
    note(
        f"The side listed {'first' if first else 'second'} never lost, so the order is not "
        "taken to show a home side, and no home advantage is fitted."
    )
    return False


def _weights(games: pd.DataFrame, rows: np.ndarray, options: Options) -> np.ndarray:
    weight = np.ones(len(rows))
    if options.weights is not None:
        column = find_column(games, options.weights)
        if column is None:
            raise unknown_name("column of weights", options.weights, games.columns)
        weight = numbers(column)[rows]
        usable = np.where(weight >= 0, weight, np.nan)
        _require_known(games, rows, usable, options.weights, "A weight is a number from 0 up.")
        if not weight.any():
            raise InputError(f"Every weight in {options.weights!r} is zero.")
    if options.half_life is not None:
        age = ((games["date"].iloc[rows].max() - games["date"]) / pd.Timedelta(days=1)).to_numpy()
        _require_known(games, rows, age[rows], "date", "half_life needs every game's date.")
        weight = weight * 0.5 ** (age[rows] / options.half_life)
    return weight


def _require_known(
    games: pd.DataFrame, rows: np.ndarray, values: np.ndarray, what: str, advice: str
) -> None:
    if (missing := np.isnan(values)).any():
        row = int(rows[missing.argmax()])
        game = f"{games['home'].iloc[row]} v {games['away'].iloc[row]}"
        others = f", nor have {missing.sum() - 1:,} others" if missing.sum() > 1 else ""
        raise InputError(f"Game {row + 1:,} ({game}) has no usable {what}{others}. {advice}")


def _both_sides(table: pd.DataFrame, name: str) -> list[pd.Series]:
    columns = [find_column(table, f"{side}_{name}") for side in _SIDES]
    return [column for column in columns if column is not None]


def _covariate(games: pd.DataFrame, name: str) -> np.ndarray:
    if len(sides := _both_sides(games, name)) == 2:
        return numbers(sides[0]) - numbers(sides[1])
    if (column := find_column(games, name)) is None:
        advice = f"It needs a column {name}, or the two columns home_{name} and away_{name}."
        raise unknown_name("covariate", name, games.columns, advice)
    return numbers(column)


def _fixture_covariate(fixtures: pd.DataFrame, name: str, games: pd.DataFrame) -> np.ndarray:
    per_side = len(_both_sides(games, name)) == 2
    sides = _both_sides(fixtures, name)
    if per_side and len(sides) == 1:
        raise InputError(f"Give both home_{name} and away_{name}, or neither.")
    given = len(sides) == 2 or find_column(fixtures, name) is not None
    values = _covariate(fixtures, name) if given else np.full(len(fixtures), np.nan)
    if not (missing := np.isnan(values)).any():
        return values
    usual = 0.0 if per_side else np.nanmean(_covariate(games, name)[games["result"].notna()])
    assumed = "equal for both sides" if per_side else f"its average, {usual:.3g}"
    note(f"{name} is not given for {missing.sum():,} of the fixtures: taken as {assumed}.")
    return np.where(missing, usual, values)


def _lineup(games: pd.DataFrame, rows: np.ndarray, role: str) -> Lineup:
    if len(sides := _both_sides(games, role)) < 2:
        roles = [str(column)[5:] for column in games if str(column).startswith("home_")]
        advice = f"It needs the two columns home_{role} and away_{role}."
        raise unknown_name("role of players", role, roles, advice)
    (home, away), names = _codes(sides[0].iloc[rows], sides[1].iloc[rows])
    if names.empty:
        raise InputError(f"No played game names anyone in home_{role} or away_{role}.")
    if unnamed := np.sum(home == NOBODY) + np.sum(away == NOBODY):
        note(f"{role} is blank {unnamed:,} times in played games: taken as an average player.")
    return Lineup(names, home, away)


def _fixture_lineup(
    fixtures: pd.DataFrame, role: str, known: Matchups, home: np.ndarray, away: np.ndarray
) -> Lineup:
    played = known.lineups[role]
    blank = pd.Series(np.nan, index=fixtures.index)
    given = [find_column(fixtures, f"{side}_{role}") for side in _SIDES]
    first, second = (blank if column is None else column for column in given)
    codes, names = _codes(first, second, played.names)
    if len(newcomers := names[len(played.names) :]):
        note(f"No games as {role} for {name_some(newcomers)}: taken as a typical newcomer.")
    if unnamed := sum(np.sum(side == NOBODY) for side in codes):
        last = _last_starters(known, played)
        codes = [
            np.where(side == NOBODY, last.reindex(teams, fill_value=NOBODY), side)
            for side, teams in zip(codes, (home, away), strict=True)
        ]
        note(f"{role} is not named for {unnamed:,} sides: each takes its team's last starter.")
    return Lineup(names, *codes)


def _last_starters(known: Matchups, lineup: Lineup) -> pd.Series:
    order = np.argsort(known.date, kind="stable")
    teams = np.column_stack([known.home, known.away])[order].ravel()
    starters = pd.Series(np.column_stack([lineup.home, lineup.away])[order].ravel(), index=teams)
    return starters[starters != NOBODY].groupby(level=0).last()
