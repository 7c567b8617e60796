"""What follows from the order of a football game's plays: scores, drives and endings."""

import numpy as np
import pandas as pd

# A game whose last row has no more seconds left than one play can use up has ended.
_LAST_PLAY = 42
# With this many plays, a game in which nobody kicks, or one team has them all, was filtered.
_SURELY_FILTERED = 25


def add_results(
    plays: pd.DataFrame, games: pd.DataFrame, last_rows: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Derive what each play led to, and how each game ended.

    Plays gain ``points`` (for the team with the ball; negative if conceded), ``followed`` (the
    file shows what came next), ``ends_half``, ``free_kick``, ``possession`` (how often the ball
    has changed hands in the half), ``drive``, and ``drive_points`` and ``next_score``, in which a
    touchdown counts 7.
    """
    plays = _with_scores(plays, games)
    games = _with_endings(games, plays, last_rows)
    game, half = plays["game"], plays["half"]
    ends_game = game != game.shift(-1)
    finished = games["finished"].to_numpy()[game]
    plays["ends_half"] = np.where(ends_game, finished, half != half.shift(-1))
    games["filtered"] = _is_filtered(plays).reindex(games.index, fill_value=False)
    whole = ~games["filtered"].to_numpy()[game]
    plays["followed"] = (whole | _runs_on(plays)) & (finished | ~ends_game)
    safety = (plays["points"].abs() == 2) & (plays["phase"] != "try") & ~plays["ends_half"]
    plays["free_kick"] = (
        (plays["phase"] == "kickoff") & safety.shift(fill_value=False) & (game == game.shift())
    )
    changes = plays["home_ball"].astype(int).groupby([game, half]).diff().fillna(0) != 0
    plays["possession"] = changes.groupby([game, half]).cumsum()
    return _with_drives(plays), games


def _with_scores(plays: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    game, sign = plays["game"], np.where(plays["home_ball"], 1, -1)
    after = plays["home_lead_after"]
    lead = plays["home_lead"].fillna(after.groupby(game).shift()).groupby(game).ffill().fillna(0)
    flagged = lead + sign * plays["flagged_points"]
    final = pd.Series(games["final_lead"].to_numpy()[game])
    # Only the last play of a whole game can take its score from the result.
    can_end = (plays["half"] == 3) | (plays["half"] == 2) & (plays["seconds"] <= _LAST_PLAY)
    last = after.fillna(final.where(can_end & ((final - lead).abs() <= 8))).fillna(flagged)
    after = lead.groupby(game).shift(-1).fillna(last)
    scores = {}
    for name, side in (("home_score", 1), ("away_score", -1)):
        gained = (side * lead.groupby(game).diff().fillna(lead)).clip(lower=0)
        scores[name] = plays[name].fillna(gained.groupby(game).cumsum())
    return plays.drop(columns="flagged_points").assign(
        home_lead=lead, home_lead_after=after, points=sign * (after - lead), **scores
    )


def _with_endings(
    games: pd.DataFrame, plays: pd.DataFrame, last_rows: pd.DataFrame
) -> pd.DataFrame:
    last = plays.drop_duplicates("game", keep="last").set_index("game").reindex(games.index)
    lead, final = last["home_lead_after"], games["final_lead"]
    expired = (last["half"] >= 2) & (last_rows["seconds"] == 0)
    late = (last["half"] >= 2) & (last["seconds"] <= _LAST_PLAY)
    # A file cut off in the last minute must not be given a winner.
    spent = late & ((last["action"] == "kneel") | (last["seconds"] <= 5) | (lead == final))
    level = (lead == 0) & (last["half"] == 2)
    overtime = plays[plays["half"] == 3].groupby("game")["home_ball"].nunique()
    replied = (overtime.reindex(games.index) == 2) & (
        (last["home_lead"] == 0) | last["lost_ball"].eq(True) | (last["down"] == 4)
    )
    marked = last_rows["is_play"].eq(False) | (lead == final) | replied
    decided = (last["half"] == 3) & (lead != 0) & marked
    finished = (decided | (expired | spent) & ~level) & ~(np.sign(final) - np.sign(lead)).abs().gt(
        0
    )

    kickoffs = plays[plays["phase"] == "kickoff"].drop_duplicates(["game", "half"])
    opening = kickoffs[kickoffs["seconds"] >= 1790].set_index("game")
    first, second = (opening["home_ball"][opening["half"] == half].astype(float) for half in (1, 2))
    receives = second.reindex(games.index).fillna(1 - first).fillna(games["home_receives"])
    return games.drop(columns="final_lead").assign(
        finished=finished, home_lead=lead, home_receives=receives
    )


def _is_filtered(plays: pd.DataFrame) -> pd.Series:
    """Find the games that have lost their kicks, or one team's plays."""
    by_game = plays.groupby("game")
    kicks = plays["action"].isin(["punt", "field_goal", "kickoff"]).groupby(plays["game"]).any()
    return (~kicks | (by_game["home_ball"].nunique() == 1)) & (by_game.size() >= _SURELY_FILTERED)


def _runs_on(plays: pd.DataFrame) -> pd.Series:
    """Find the plays whose next row is the same team's snap, from where the play ended."""
    following = plays.groupby(["game", "half", "home_ball"])[["yards_to_goal", "seconds"]].shift(-1)
    in_place = following["yards_to_goal"] == plays["yards_to_goal"] - plays["gain"]
    at_once = following["seconds"] == plays["seconds"].shift(-1)
    return (
        in_place
        & at_once
        & (plays["home_ball"] == plays["home_ball"].shift(-1))
        & (plays["points"] == 0)
    )


def _with_drives(plays: pd.DataFrame) -> pd.DataFrame:
    halves = [plays["game"], plays["half"]]
    sign, snap = np.where(plays["home_ball"], 1, -1), plays["phase"] == "snap"
    points = plays["points"].where(plays["phase"] != "try", 0)
    worth = points.where(points.abs() < 6, 7 * np.sign(points))
    upcoming = (sign * worth).where(worth != 0).groupby(halves).bfill()
    whole = plays["ends_half"].groupby(halves).transform("any")
    next_score = sign * upcoming.fillna(pd.Series(0.0, plays.index).where(whole))

    owner = plays[["game", "half", "home_ball"]]
    goes_on = snap & (worth == 0) & (plays["action"] != "punt")
    starts = snap & ~(goes_on.shift(fill_value=False) & (owner == owner.shift()).all(axis=1))
    drive = starts.groupby(plays["game"]).cumsum().where(snap)
    drives = [plays["game"], drive]
    worth = worth.mask((plays["action"] == "punt") & (worth > 0), 0)
    ended = plays["followed"].groupby(drives).transform("all").eq(True)
    return plays.assign(
        drive=drive,
        drive_points=worth.groupby(drives).transform("last").where(ended),
        next_score=next_score.where(plays["phase"] != "try") + 0.0,
    )
