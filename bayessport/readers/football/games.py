"""What a football play-by-play file says about its games and their clocks."""

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.notes import note
from bayessport.readers.dates import UnsettledOrder
from bayessport.readers.table import Table

QUARTER = 900
HALF = 1800
COLUMNS = (
    *("home_team", "away_team", "posteam_type", "game_date", "season", "season_type", "week"),
    *("location", "spread_line", "result", "home_opening_kickoff", "qtr"),
    *("game_seconds_remaining", "half_seconds_remaining", "quarter_seconds_remaining"),
)

# In a file in playing order, the clock runs backwards on far fewer plays than this.
_MOST_BACKWARD = 0.1


def optional(table: Table, column: str) -> np.ndarray:
    """Return a column of numbers, all NaN if the file lacks it."""
    return table.numbers(column) if table.find(column) else np.full(len(table), np.nan)


def read_game_facts(table: Table) -> tuple[np.ndarray, pd.DataFrame]:
    """Return each row's game, and one row per game, in order of date and id."""
    codes, ids = table.coded("game_id", required=True)
    first = table.take(np.unique(codes, return_index=True)[1])
    games = pd.DataFrame({"game_id": pd.array(ids, dtype="str")})
    for side in ("home", "away"):
        games[side] = first.text(f"{side}_team", required=True).array
    games["date"] = _read_dates(table)[np.unique(codes, return_index=True)[1]]
    by_date = games["date"].dt.year - (games["date"].dt.month < 6)
    games["season"] = pd.Series(optional(first, "season")).fillna(by_date)
    games["postseason"] = _is_postseason(first, games)
    games["neutral"] = says(first, "location", "neutral")
    games["spread"] = optional(first, "spread_line")
    games["final_lead"] = optional(first, "result")
    games["home_receives"] = 1 - optional(first, "home_opening_kickoff")
    games = games.sort_values(["date", "game_id"], kind="stable")
    return np.argsort(games.index)[codes], games.reset_index(drop=True)


def _read_dates(table: Table) -> np.ndarray:
    if table.find("game_date"):
        try:
            return table.dates("game_date")
        except InputError as error:
            # Little depends on the date once the season is known.
            if not (isinstance(error.__cause__, UnsettledOrder) and table.find("season")):
                raise
            note(f"{table.name}: game_date is not used. Write it as year-month-day: 2024-09-08.")
    return np.full(len(table), np.datetime64("NaT", "us"))


def says(table: Table, column: str, word: str) -> np.ndarray:
    """Return where a column holds `word`: nowhere, if the file lacks it."""
    if not table.find(column):
        return np.zeros(len(table), dtype=bool)
    return (table.text(column).str.lower() == word).to_numpy()


def _is_postseason(first: Table, games: pd.DataFrame) -> np.ndarray:
    if first.find("season_type"):
        return says(first, "season_type", "post")
    weeks = np.where(games["season"] < 2021, 17, 18)
    if first.find("week"):
        return first.numbers("week") > weeks
    # The regular season has ended by January 3rd, or the 10th since it gained a week.
    day = games["date"].dt.day_of_year
    return ((day > 3 + 7 * (weeks - 17)) & (day < 150)).to_numpy()


def read_clock(table: Table, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the half (3 is overtime), quarter and seconds left in the half of ordered rows."""
    clocks = ["half_seconds_remaining", "quarter_seconds_remaining"] if table.find("qtr") else []
    column = table.require("game_seconds_remaining", *clocks)
    given = table.numbers(column)
    table.refuse((given < 0) | (given > 2 * HALF), column, "is not a number of seconds in a game")
    game, clock = rows["game"], pd.Series(given[rows["row"]])
    if table.find("qtr"):
        quarter = pd.Series(table.numbers("qtr")[rows["row"]]).groupby(game).ffill().fillna(1)
        half = np.minimum((quarter + 1) // 2, 3).clip(lower=1)
        if column == table.find("quarter_seconds_remaining"):
            clock += QUARTER * quarter.isin([1, 3])
    else:
        half = _infer_halves(rows, clock.groupby(game).ffill().fillna(2 * HALF))
    if column == table.find("game_seconds_remaining"):
        clock -= HALF * (half == 1)
    if unclocked := (clock.isna() & rows["is_play"]).sum():
        note(f"{table.name}: plays with no clock, given that of the row before: {unclocked:,}.")
    clock = clock.groupby([game, half]).ffill().groupby([game, half]).bfill()
    missing = rows["row"][clock.isna() & rows["is_play"]]
    table.refuse(np.isin(np.arange(len(table)), missing), column, "leaves the play with no clock")
    _require_playing_order(table, rows.assign(left=clock - HALF * half))
    if not table.find("qtr"):
        quarter = 2 * half - ((clock > QUARTER) | (half == 3))
    return (
        half.to_numpy(dtype=int),
        quarter.to_numpy(dtype=int),
        clock.fillna(0).clip(0, HALF).to_numpy(),
    )


def _infer_halves(rows: pd.DataFrame, clock: pd.Series) -> pd.Series:
    """Tell the halves apart from the game clock, which restarts in overtime."""
    game, is_play = rows["game"], rows["is_play"]
    # With 30 minutes left, a try or an untimed down still belongs to the first half.
    ongoing = (rows["down"] == 1) & (clock.groupby(game).shift() > HALF + 60)
    starts = (clock < HALF) | (clock == HALF) & ((rows["phase"] == "kickoff") | ongoing)
    second = (starts & is_play).groupby(game).cummax() | (clock < HALF)
    before = clock.where(is_play).groupby(game).ffill().groupby(game).shift()
    level = rows["home_lead"].fillna(0) == 0
    restarts = is_play & level & (before < 240) & (clock - before > 300) & (clock <= QUARTER)
    return 1 + second.astype(int) + restarts.groupby(game).cummax()


def _require_playing_order(table: Table, rows: pd.DataFrame) -> None:
    steps = rows[rows["is_play"]].groupby("game")["left"].diff().dropna()
    if (steps > 0).sum() > max(2, _MOST_BACKWARD * len(steps)):
        raise InputError(
            f"{table.name}: the clock runs backwards on {(steps > 0).mean():.0%} of the plays. "
            "Put each game's rows in playing order, or keep the column 'play_id'."
        )
