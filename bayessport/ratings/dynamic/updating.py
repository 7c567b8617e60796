"""Joining new games to those of a fit."""

import pandas as pd

from bayessport.core.notes import note

_MEETING = ["day", "home", "away"]
_OUTCOME = [*_MEETING, "result", "home_score", "away_score"]


def join_games(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.Timestamp]:
    """Return the games of both, once each, and the first day that has a new result."""
    nearby = old[~(_days(old) < _days(new).min())]
    (played, fixtures), (results, coming) = _by_status(nearby), _by_status(new)
    repeated = _is_among(results, played, _OUTCOME)
    played, results = played[~_is_among(played, results, _OUTCOME)], results[~repeated]
    # Another score for the same meeting is a correction in a refreshed file, which repeats other
    # games. On its own it is the second game of a doubleheader.
    corrected = played[_is_among(played, results, _MEETING)]
    if repeated.any():
        changed = f" {len(corrected):,} more have a corrected result." if len(corrected) else ""
        note(f"{repeated.sum():,} of these games are already in the fit, and count once.{changed}")
    elif len(corrected):
        note(f"{len(corrected):,} of these games are taken as second meetings on the same day.")
        corrected = corrected[:0]
    # A fixture that the fit has a result for comes from an older schedule.
    added = pd.concat([results, coming[~_is_among(coming, played, _MEETING)]]).sort_index()
    replaced = fixtures[_is_among(fixtures, added, _MEETING)]
    kept = old.drop(replaced.index.append(corrected.index))
    return pd.concat([kept, added], ignore_index=True), _days(results).min()


def _by_status(games: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return games[games["result"].notna()], games[games["result"].isna()]


def _days(games: pd.DataFrame) -> pd.Series:
    return games["date"].dt.normalize()


def _is_among(games: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> pd.Series:
    """Pair off games with `others` that agree in `columns`, so that a doubleheader stays two."""
    if games.empty or others.empty:
        return pd.Series(False, index=games.index)

    def keys(table: pd.DataFrame) -> pd.MultiIndex:
        alike = pd.util.hash_pandas_object(table.assign(day=_days(table))[columns], index=False)
        return pd.MultiIndex.from_arrays([alike, alike.groupby(alike).cumcount()])

    return pd.Series(keys(games).isin(keys(others)), index=games.index)
