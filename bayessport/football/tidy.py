"""Columns that describe each row of play-by-play in the same way, whatever file it came from."""

import numpy as np
import pandas as pd

from bayessport.football.contexts import QUARTER

_DOWNS = {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"}
_OF_PLAY = ["down", "distance", "yards_to_goal", "points", "drive_points", "next_score"]


def describe_rows(
    games: pd.DataFrame, rows: pd.DataFrame, plays: pd.DataFrame, words: pd.Series
) -> pd.DataFrame:
    """Return the tidy columns of a reader's rows, in playing order. `words` are the file's own."""
    tidy = games[["game_id", "date", "home", "away"]].take(rows["game"]).reset_index(drop=True)
    by_game = rows["game"]
    plays = plays.set_axis(rows.index[rows["is_play"]])
    tidy["play_number"] = by_game.groupby(by_game).cumcount() + 1
    tidy["period"] = tidy["quarter"] = rows["quarter"]
    left = (rows["seconds"] - QUARTER * rows["quarter"].isin([1, 3])).clip(0, QUARTER).astype(int)
    clocks = pd.array([f"{each // 60}:{each % 60:02}" for each in range(QUARTER + 1)], dtype="str")
    tidy["clock"] = clocks.take(left)

    scored = plays["home_lead_after"] - plays["home_lead"]
    for name, side in (("home_score", 1), ("away_score", -1)):
        after = (plays[name] + (side * scored).clip(lower=0)).reindex(rows.index)
        before = plays[name].reindex(rows.index).fillna(after.groupby(by_game).ffill())
        tidy[name] = before.fillna(0).astype(int)
    team = tidy["home"][plays.index].where(plays["home_ball"], tidy["away"])
    tidy["possession"] = team
    tidy["phase"] = (
        plays["action"]
        .where(plays["phase"] == "try", plays["phase"])
        .mask(plays["free_kick"], "free_kick")
    )
    for name in _OF_PLAY:
        tidy[name] = plays[name] + 0.0
    ours = _describe(plays, team).reindex(rows.index, fill_value="No play")
    tidy["description"] = words.where(words != "", ours)
    return tidy


def _describe(plays: pd.DataFrame, team: pd.Series) -> pd.Series:
    """Put plays into a few words, such as "KC 3rd & 4: pass for 31 yards, touchdown"."""

    def text(values: np.ndarray | pd.Series) -> pd.Series:
        return pd.Series(values, plays.index).astype("str")

    def number(name: str) -> pd.Series:
        return text(plays[name].fillna(0).astype(int))

    action, points = plays["action"], plays["points"]
    to_go = number("distance").mask(plays["distance"] == plays["yards_to_goal"], "goal")
    situation = (" " + plays["down"].map(_DOWNS).astype("str") + " & " + to_go).fillna("")
    gained = action.isin(["pass", "run"]) & plays["gain"].notna() & ~plays["lost_ball"]
    yards = " for " + number("gain") + text(np.where(plays["gain"].abs() == 1, " yard", " yards"))
    yards = yards.mask(plays["gain"] == 0, " for no gain").where(gained, "")
    names = {"kickoff": "receives the kickoff", "two_point": "two-point try"}
    what = text(action.replace(names).str.replace("_", " "))
    kick = action.isin(["field_goal", "extra_point", "two_point"])
    handed_over = plays["possession"].shift(-1) > plays["possession"]
    results = {
        ", touchdown": points >= 6,
        ", returned for a touchdown": points <= -6,
        " is good": kick & (points > 0),
        ", returned for two points": (plays["phase"] == "try") & (points < 0),
        ", safety": points.abs() == 2,
        " fails": kick,
        ", turnover on downs": handed_over & (plays["down"] == 4) & gained,
        ", turnover": plays["lost_ball"] | handed_over & (action != "punt"),
    }
    result = text(np.select(list(results.values()), list(results), default=""))
    return team + situation + ": " + what + yards + result
