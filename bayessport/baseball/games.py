"""The rules under which each game in a file was played, and whether it was called early.

No play-by-play layout states them. A game whose plays are all there shows most of them, and
the calendar gives the rest.
"""

import numpy as np
import pandas as pd

from bayessport.baseball.rules import FIRST_AUTOMATIC_RUNNER_SEASON, MOST_INNINGS
from bayessport.core.errors import require_choice, require_count
from bayessport.readers.baseball import UNKNOWN, Plays

_SEVEN_INNING_DOUBLEHEADERS = ("2020-08-01", "2021-10-03")
# The postseason opens on the first Tuesday from 28 September, but for two late seasons.
_LATE_POSTSEASONS = {2021: "2021-10-05", 2022: "2022-10-07"}
_OFFICIAL_INNING = 5


def with_rules(
    plays: Plays, innings: int | None = None, postseason: bool | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the games and the events, with what the rules need.

    Games gain ``season, innings, automatic_runner, finished, called, home_result``. Events gain
    ``bottom``, the batting side's ``lead``, and ``last``, for a game's last known play.
    """
    require_choice("postseason", postseason, (None, True, False))
    games, events = plays.games.assign(season=plays.games["date"].dt.year), plays.events.copy()
    game = events["game"].to_numpy()
    events["bottom"] = events["home_bats"] != games["home_bats_first"].to_numpy()[game]
    margin = events["home_score"] - events["away_score"]
    events["lead"] = np.where(events["home_bats"], margin, -margin)
    events["last"] = np.diff(game, append=-1) != 0
    last = events[events["last"]].reset_index(drop=True)

    whole, runner_from = _continuity(events, len(games))
    if innings is None:
        games["innings"] = _scheduled_innings(games, last, whole, runner_from)
    else:
        games["innings"] = require_count("innings", innings, 1, MOST_INNINGS)
    in_postseason = _in_postseason(games) if postseason is None else np.bool_(postseason)
    by_calendar = (games["season"] >= FIRST_AUTOMATIC_RUNNER_SEASON) & ~in_postseason
    saw_extras = whole & (last["inning"] > games["innings"])
    games["automatic_runner"] = by_calendar.mask(saw_extras, runner_from > 0)

    return _with_endings(games, last, whole & (games.index != plays.last_game)), events


def _with_endings(games: pd.DataFrame, last: pd.DataFrame, whole: np.ndarray) -> pd.DataFrame:
    """Add whether each game is finished or even called, and for whom: 1 is the home team."""
    played_out = _is_won(last) & (last["inning"] >= games["innings"])
    last_chance = last["bottom"] & (last["inning"] >= games["innings"])
    if "finished" not in games:
        # Among finished games, one that stops early was called, unless the file stops there too.
        official = whole & (last["inning"] >= _OFFICIAL_INNING)
        # A trailing side's last hit is more likely an unrecorded win than the start of rain.
        official &= has_result(last) | ~last_chance | (last["lead"] == 0) | last["batter"].isna()
        games["finished"] = played_out | (official & (played_out.mean() >= 0.5))
    games["called"] = games["finished"] & ~played_out
    # A game that stops level in its last half-inning was won on a play with no pitch: a balk.
    unseen_run = ~has_result(last) & last_chance & (last["lead"] == 0)
    winner = np.sign(last["lead"] + last["runs"] + unseen_run)
    games["home_result"] = winner.where(last["home_bats"], -winner)
    return games


def _is_won(last: pd.DataFrame) -> pd.Series:
    """Mark the plays that would end the game, were this its last inning."""
    lead = last["lead"] + last["runs"]
    return (last["bottom"] & (lead > 0)) | ((last["outs_after"] == 3) & (lead < 0))


def _continuity(events: pd.DataFrame, games: int) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each game has no gap, and its first inning to open with a runner, or 0."""
    game, inning, outs, bases, outs_after, bases_after, runs, last = (
        events[name].to_numpy()
        for name in ("game", "inning", "outs", "bases", "outs_after", "bases_after", "runs", "last")
    )
    half = 2 * (inning - 1) + events["bottom"].to_numpy()
    total = (events["home_score"] + events["away_score"]).to_numpy()

    def left_by_previous(after: np.ndarray) -> np.ndarray:
        return np.roll(np.where(last, 0, after), 1)

    opens = left_by_previous(outs_after) == 3
    follows = (
        (half == left_by_previous(half + (outs_after == 3)))
        & (total == left_by_previous(total + runs))
        & (outs == left_by_previous(np.where(outs_after == 3, 0, outs_after)))
        & (opens | (bases == left_by_previous(bases_after)))
    )
    whole = np.bincount(game[~follows], minlength=games) == 0
    runner_from = np.zeros(games, dtype=int)
    # Backwards, so that the earliest is written last.
    placed = np.flatnonzero(opens & (bases > 0) & whole[game])[::-1]
    runner_from[game[placed]] = inning[placed]
    return whole, runner_from


def _scheduled_innings(
    games: pd.DataFrame, last: pd.DataFrame, whole: np.ndarray, runner_from: np.ndarray
) -> np.ndarray:
    if "game_number" in games:
        doubleheader = games["game_number"] > 0
    else:
        doubleheader = games.duplicated(["date", "home"], keep=False)
    # A game that followed the end of a suspended one was short too, and is not marked.
    short = doubleheader | (whole & (last["inning"] == 7) & _is_won(last))
    by_calendar = short & games["date"].between(*_SEVEN_INNING_DOUBLEHEADERS)
    return np.where(np.where(whole & (last["inning"] > 7), runner_from == 8, by_calendar), 7, 9)


def _in_postseason(games: pd.DataFrame) -> pd.Series | np.ndarray:
    return games["postseason"] if "postseason" in games else after_regular_season(games["date"])


def after_regular_season(dates: pd.Series | np.ndarray) -> np.ndarray:
    """Mark the dates that fall in the major leagues' postseason, by the calendar since 2020.

    Examples
    --------
    >>> after_regular_season(pd.to_datetime(["2025-09-28", "2025-09-30"]))
    array([False,  True])
    """
    days = np.asarray(dates, dtype="datetime64[D]")
    years = days.astype("datetime64[Y]")
    earliest = years + np.timedelta64(8, "M") + np.timedelta64(27, "D")
    starts = np.busday_offset(earliest, 0, roll="forward", weekmask="Tue")
    for year, start in _LATE_POSTSEASONS.items():
        starts[years == np.datetime64(str(year))] = np.datetime64(start)
    return days >= starts


def has_result(events: pd.DataFrame) -> np.ndarray:
    """Mark the plays whose result the file shows."""
    return events["outs_after"].to_numpy() != UNKNOWN
