"""nflfastR and nflscrapR play-by-play, full or trimmed, as one tidy row per play.

Only the situation before each play is taken from the file. What the play did is read from the
situation before the next, which settles penalties, laterals and reviews in one way.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.notes import note
from bayessport.readers.football.games import COLUMNS as GAME_COLUMNS
from bayessport.readers.football.games import HALF, optional, read_clock, read_game_facts, says
from bayessport.readers.football.sequence import add_results
from bayessport.readers.table import Sources, Table, iter_tables, note_omissions

PLAYER_ROLES = ("passer", "rusher", "receiver")

_REQUIRED = ("game_id", "posteam", "down", "ydstogo", "yardline_100", "play_type")
_OPTIONAL = (
    *("play_id", "yards_gained", "interception", "fumble_lost", "two_point_attempt"),
    *("posteam_timeouts_remaining", "defteam_timeouts_remaining", "touchdown"),
    *("posteam_score", "defteam_score", "posteam_score_post", "defteam_score_post"),
    *("score_differential", "score_differential_post", "total_home_score", "total_away_score"),
    *("field_goal_result", "desc"),
)
_ACTIONS = {
    **dict.fromkeys(["pass", "qb_spike"], "pass"),
    **{"run": "run", "qb_kneel": "kneel", "no_play": "penalty", "punt": "punt", "": ""},
    **{"field_goal": "field_goal", "kickoff": "kickoff", "extra_point": "extra_point"},
}
# A file is taken to be in playing order if this share of its play ids rise.
_IN_ORDER = 0.8


@dataclass(frozen=True, eq=False)
class PlayByPlay:
    """One file's games and plays.

    Attributes
    ----------
    table : Table
        The file's rows, as found.
    rows : DataFrame
        For each of them, in playing order: ``row`` (its position in `table`), ``game``,
        ``quarter``, ``seconds`` (left in the half) and ``is_play``.
    games : DataFrame
        ``game_id, home, away, date, season, postseason, neutral, spread``, ``home_receives`` (the
        second-half kickoff: 1, 0 or NaN), ``finished``, ``filtered`` and the last ``home_lead``.
    plays : DataFrame
        Snaps, kickoffs and tries in playing order. ``row, game, half`` (3 is overtime),
        ``seconds`` (left in the half), ``phase``, ``action``, ``home_ball`` (on a kickoff, the
        receivers'), ``down, distance, yards_to_goal, gain, lost_ball, timeouts, other_timeouts``,
        ``home_score, away_score`` before the play, and the columns of `add_results`.
    """

    table: Table
    rows: pd.DataFrame
    games: pd.DataFrame
    plays: pd.DataFrame

    def players(self, role: str) -> pd.DataFrame:
        """Return the ``id`` and ``name`` of each play's passer, rusher or receiver, if named."""
        name = self.table.find(f"{role}_player_name", role)
        if name is None:
            return pd.DataFrame(index=self.plays.index, columns=["id", "name"], dtype="str")
        code = self.table.find(f"{role}_id" if name == role else f"{role}_player_id") or name
        found = pd.DataFrame({"id": self.table.text(code), "name": self.table.text(name)})
        found = found.mask(found.isin(["", "NA"])).iloc[self.plays["row"]]
        return found.assign(id=found["id"].fillna(found["name"])).reset_index(drop=True)

    def descriptions(self) -> pd.Series:
        """Return the file's own words for each of its rows, or "" where it has none."""
        if not self.table.find("desc"):
            return pd.Series("", index=self.table.frame.index, dtype="str")
        return self.table.text("desc").replace("NA", "")


def iter_play_by_play(sources: Sources, *, all_columns: bool = False) -> Iterator[PlayByPlay]:
    """Read files one at a time, keeping the columns that are not needed only if asked."""
    needed = (*_REQUIRED, *_OPTIONAL, *GAME_COLUMNS)
    for table in iter_tables(sources, columns=None if all_columns else needed, expect=needed):
        yield _read(table)


def _read(table: Table) -> PlayByPlay:
    for column in _REQUIRED:
        table.require(column)
    table = table.without_captions("game_id", "posteam")
    note_omissions(table)
    game, games = read_game_facts(table)
    rows = pd.DataFrame({"row": np.arange(len(table)), "game": game, **_read_situations(table)})
    rows["is_play"] = (rows["action"] != "") & ~_repeated(table, game)
    if not rows["is_play"].any():
        raise InputError(f"{table.name} has no plays.")
    rows = rows.assign(**_read_sides(table, games.iloc[game], rows["is_play"].to_numpy()))
    rows = rows.iloc[_playing_order(table, rows)].reset_index(drop=True)
    rows["half"], rows["quarter"], rows["seconds"] = read_clock(table, rows)
    plays = rows[rows["is_play"]].drop(columns="is_play").reset_index(drop=True)
    plays, games = add_results(plays, games, _clock_at_end(rows, len(games)))
    return PlayByPlay(table, rows[["row", "game", "quarter", "seconds", "is_play"]], games, plays)


def _words(table: Table, column: str) -> np.ndarray:
    codes, texts = table.coded(column)
    return np.array(["" if text in ("NA", "nan") else text.lower() for text in texts])[codes]


def _read_situations(table: Table) -> dict[str, np.ndarray]:
    kinds = pd.Series(_words(table, "play_type")).map(_ACTIONS)
    table.refuse(kinds.isna().to_numpy(), "play_type", "is not one of nflfastR's play types")
    action, down = kinds.to_numpy(dtype="U11"), table.numbers("down")
    distance, yards = table.numbers("ydstogo"), table.numbers("yardline_100")
    action[_words(table, "posteam") == ""] = ""
    if table.find("desc"):
        action[table.text("desc").str.match("timeout", case=False).to_numpy()] = ""

    downless = np.isnan(down) | (down == 0)
    action[downless & (action == "penalty")] = ""
    from_scrimmage = downless & np.isin(action, ["pass", "run", "kneel"])
    is_try = optional(table, "two_point_attempt") != 0
    action[from_scrimmage] = np.where(is_try, "two_point", "")[from_scrimmage]
    # A free kick at goal, after a fair catch, is as good as a fourth down.
    fair_catch = downless & (action == "field_goal")
    down, distance = np.where(fair_catch, 4, down), np.where(fair_catch, 10, distance)

    lacking = ~downless & (action != "") & (np.isnan(yards) | np.isnan(distance))
    if lacking.any():
        note(f"{table.name}: plays passed over, with no yard line or distance: {lacking.sum():,}.")
        action[lacking] = ""

    phase = np.select(
        [action == "kickoff", np.isin(action, ["extra_point", "two_point"]), action != ""],
        ["kickoff", "try", "snap"],
        "",
    )
    snap = phase == "snap"
    table.refuse(snap & ~np.isin(down, [1, 2, 3, 4]), "down", "is not a down from 1 to 4")
    table.refuse(snap & ~((yards >= 0) & (yards <= 100)), "yardline_100", "is not from 1 to 99")
    table.refuse(snap & ~((distance >= 0) & (distance < 100)), "ydstogo", "is not from 1 to 99")
    yards = np.where(snap, yards.clip(1, 99), np.nan)
    situations = {
        "phase": phase,
        "action": action,
        "down": np.where(snap, down, np.nan),
        "distance": np.minimum(distance.clip(1), yards),
        "yards_to_goal": yards,
        "gain": optional(table, "yards_gained"),
        "lost_ball": (optional(table, "interception") > 0) | (optional(table, "fumble_lost") > 0),
    }
    for name, side in (("timeouts", "posteam"), ("other_timeouts", "defteam")):
        # The feeds count below zero when a team is charged for an injury.
        situations[name] = optional(table, f"{side}_timeouts_remaining").clip(0, 3)
    return situations


def _repeated(table: Table, game: np.ndarray) -> np.ndarray:
    keys = {name: table.coded(name)[0] for name in _REQUIRED[1:]}
    ids = optional(table, "play_id")
    repeated = pd.DataFrame({"game": game, "id": ids, **keys}).duplicated() & ~np.isnan(ids)
    if repeated.any():
        note(f"{table.name}: {repeated.sum():,} rows repeat an earlier play, and count once.")
    return repeated.to_numpy()


def _read_sides(table: Table, games: pd.DataFrame, is_play: np.ndarray) -> dict[str, np.ndarray]:
    """Find who has the ball, and the score before and after, where the file gives them."""
    team = _words(table, "posteam")
    home, away = (team == games[side].str.lower().to_numpy(dtype=str) for side in ("home", "away"))
    if table.find("posteam_type"):  # Some files give a team that has moved two codes.
        side = _words(table, "posteam_type")
        home, away = home | ~away & (side == "home"), away | ~home & (side == "away")
    table.refuse(is_play & ~home & ~away, "posteam", "is neither the home nor the away team")
    if not table.find("posteam_score", "total_home_score"):
        table.require("score_differential")

    def sides(suffix: str) -> tuple[np.ndarray, np.ndarray]:
        ours, theirs = (optional(table, f"{side}team_score{suffix}") for side in ("pos", "def"))
        return np.where(home, ours, theirs), np.where(home, theirs, ours)

    def lead(suffix: str) -> np.ndarray:
        given = optional(table, f"score_differential{suffix}") * np.where(home, 1, -1)
        difference = np.subtract(*sides(suffix))
        return np.where(np.isnan(difference), given, difference)

    totals = optional(table, "total_home_score") - optional(table, "total_away_score")
    made = says(table, "field_goal_result", "made")
    return {
        "home_ball": home,
        **dict(zip(("home_score", "away_score"), sides(""), strict=True)),
        "home_lead": lead(""),
        "home_lead_after": np.where(np.isnan(lead("_post")), totals, lead("_post")),
        "flagged_points": 6 * (optional(table, "touchdown") > 0) + 3 * made,
    }


def _playing_order(table: Table, rows: pd.DataFrame) -> np.ndarray:
    """Keep each game's rows as they come, unless their play ids show that they were shuffled.

    The ids alone will not do: a play that was corrected later gets a higher one.
    """
    ids = pd.Series(optional(table, "play_id"))
    steps = ids[rows["is_play"]].groupby(rows["game"]).diff().dropna()
    rising = (steps > 0).groupby(rows["game"]).mean()
    shuffled = (rows["game"].map(rising) < _IN_ORDER).to_numpy()
    keys = [np.where(shuffled, ids, rows["row"])]
    if shuffled.any() and table.find("qtr"):
        clock = table.find("quarter_seconds_remaining", "game_seconds_remaining") or "qtr"
        elapsed = -pd.Series(table.numbers(clock)).iloc[np.lexsort([ids, rows["game"]])]
        elapsed = elapsed.groupby([rows["game"], table.numbers("qtr")]).ffill().fillna(-2 * HALF)
        keys += [shuffled * elapsed.sort_index().to_numpy(), shuffled * table.numbers("qtr")]
    return np.lexsort([*keys, rows["game"]])


def _clock_at_end(rows: pd.DataFrame, games: int) -> pd.DataFrame:
    """Return each game's last row, which may be a marker that follows its last play."""
    last = rows.drop_duplicates("game", keep="last").set_index("game")
    return last[["half", "seconds", "is_play"]].reindex(range(games))
