"""Finding the games that a sport asks about in another publisher's table of games."""

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.strength.teams import Franchises


def days(games: pd.DataFrame) -> pd.Series:
    """Return each game's calendar day, missing where it is not known."""
    if "date" not in games:
        return pd.Series(pd.NaT, index=games.index, dtype="datetime64[s]")
    dates = games["date"]
    if not pd.api.types.is_datetime64_any_dtype(dates):
        try:
            dates = pd.to_datetime(dates.astype("str"), format="ISO8601")
        except ValueError:
            raise InputError("Write the games' dates as year-month-day: 2024-09-05.") from None
    return dates.dt.tz_localize(None).dt.normalize().astype("datetime64[s]")


def has(games: pd.DataFrame, *columns: str) -> bool:
    """Whether every game has a value in each of `columns`."""
    return all(column in games and games[column].notna().all() for column in columns)


def name_games(games: pd.DataFrame) -> str:
    """Name the first few games for a message."""
    if has(games, "game_id") or not has(games, "home", "away"):
        return name_some(games.get("game_id", games.index))
    when = days(games).dt.strftime(" on %Y-%m-%d").fillna("")
    return name_some(games["away"].astype(str) + " at " + games["home"].astype(str) + when)


def locate(
    games: pd.DataFrame, table: pd.DataFrame, franchises: Franchises
) -> tuple[np.ndarray, np.ndarray]:
    """Return each game's row in `table`, or -1, and whether that row has the sides swapped.

    Games are recognised by ``game_id``, or else by their teams and day. Without a day, the teams
    must meet only once in the table, or in the game's season.
    """
    rows, swapped = np.full(len(games), -1), np.zeros(len(games), dtype=bool)
    if "game_id" in games and "game_id" in table:
        ids = pd.Series(np.arange(len(table)), table["game_id"].astype("str")).loc[
            lambda found: found.index.notna() & ~found.index.duplicated(keep=False)
        ]
        rows = ids.reindex(games["game_id"].astype("str"), fill_value=-1).to_numpy(copy=True)
    if not (has(games, "home", "away") and has(table, "home", "away")):
        return rows, swapped

    asked, listed = _keys(games, franchises), _keys(table, franchises)
    if "game_id" in games:
        in_order = asked.groupby(["home", "away", "day"], dropna=False).cumcount() + 1
        asked["game_number"] = asked["game_number"].fillna(in_order)
    dated = asked["day"].notna().all() and listed["day"].notna().any()
    when = ["day"] if dated else ["season"] if has(games, "season") and "season" in table else []
    mirrored = asked.rename(columns={"home": "away", "away": "home"})
    for each in (asked, mirrored):
        rows = np.where(rows < 0, _meetings(each, listed, ["home", "away", *when]), rows)
    if len(listed):
        found = listed.iloc[rows].reset_index(drop=True)
        swapped = (found["home"] == asked["away"]) | (found["away"] == asked["home"])
    return rows, np.asarray(swapped) & (rows >= 0)


def _keys(games: pd.DataFrame, franchises: Franchises) -> pd.DataFrame:
    keys = pd.DataFrame({side: franchises.keys(games[side]) for side in ("home", "away")})
    keys["day"] = days(games).to_numpy()
    for column in ("season", "game_number"):
        given = games[column] if column in games else pd.Series(np.nan, index=games.index)
        keys[column] = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan)
    return keys


def _meetings(asked: pd.DataFrame, listed: pd.DataFrame, on: list[str]) -> np.ndarray:
    """Match on the columns `on`, pairing the games of a doubleheader in order."""
    listed = listed.assign(row=np.arange(len(listed))).sort_values("game_number", kind="stable")
    listed = listed.assign(turn=listed.groupby(on, dropna=False).cumcount())
    if "day" not in on:
        once = listed.drop_duplicates(on, keep=False)
        return asked.merge(once, "left", on)["row"].fillna(-1).to_numpy(int)
    asked = asked.assign(turn=(asked["game_number"] - 1).clip(lower=0).fillna(0).astype(int))
    # One forecast for the day serves both games: neither result was known when it was made.
    exact = asked.merge(listed, "left", [*on, "turn"])["row"]
    same_day = asked.merge(listed[listed["turn"] == 0], "left", on)["row"]
    return exact.fillna(same_day).fillna(-1).to_numpy(int)
