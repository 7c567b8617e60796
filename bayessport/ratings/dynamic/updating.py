"""Joining new games to those of a fit."""

import pandas as pd

from bayessport.core.notes import note

_MEETING = ["day", "home", "away"]
_OUTCOME = [*_MEETING, "result", "home_score", "away_score"]


def join_games(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Append `new`, less the games already there, and drop the fixtures that it settles."""
    if new.empty:
        return old
    nearby = _days(old) >= _days(new).min()
    earlier, unplayed = old[nearby], old["result"].isna()
    if (repeated := _is_among(new, earlier, _OUTCOME)).any():
        if known := int((repeated & new["result"].notna()).sum()):
            note(f"{known:,} of these games are already in the fit, and count once.")
        new = new[~repeated]
    has_result = new["result"].notna()
    # A fixture that the fit already has a result for comes from an older schedule.
    stale = _is_among(new[~has_result], old[nearby & ~unplayed], _MEETING)
    settled = _is_among(old[nearby & unplayed], new[has_result], _MEETING)
    kept = old.drop(settled.index[settled]), new.drop(stale.index[stale])
    return pd.concat(kept, ignore_index=True)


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
