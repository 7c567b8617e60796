"""Baseball Savant's exports: one row for each pitch, showing the state before it.

A play is whatever happens between two pitches. Its result is read off the next pitch.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayessport.core.notes import note
from bayessport.readers.baseball_plays import (
    MOST_INNINGS_PLAYED,
    MOST_SCORE,
    UNKNOWN,
    Plays,
    bounded,
    names,
    occupied_bases,
    one_row_each,
    sort_games,
)
from bayessport.readers.table import Table, column_key

_RUNNERS = ("on_1b", "on_2b", "on_3b")
# What an intentional walk with no row of its own shares with the next pitch.
_SHARED = ("game_pk", "game_date", "game_year", "game_type", "home_team", "away_team")
_SHARED_STATE = ("inning", "inning_topbot", "outs_when_up", "home_score", "away_score")
COLUMNS = (
    *(*_SHARED, *_SHARED_STATE, *_RUNNERS, "at_bat_number", "pitch_number"),
    *("post_home_score", "post_away_score", "events", "des", "batter", "pitcher"),
)

_POSTSEASON = ("F", "D", "L", "W")
_RUNNING = "steal|stolen|pickoff|wild_pitch|passed_ball|balk|other_|truncated|runner|advisory"
_ONE_OUT = "out|sac_|caught_stealing|pickoff_[123]b|truncated"
# About 1 at-bat in 300 is an intentional walk. Far more gaps than that come from a filter.
_MOST_GAPS = 0.1


def read_statcast(table: Table) -> Plays:
    """Turn pitches, in any order, into plays."""
    games, game = _games(table)
    pitches = _pitches(table, game)
    repeated = pitches.duplicated(["game", "at_bat", "pitch"])
    if repeated.any():
        note(f"{table.name}: left out {repeated.sum():,} repeated pitches.")
    pitches = _with_unlisted_walks(pitches[~repeated].reset_index(drop=True))
    events = _with_results(pitches)
    changed = (events["outs_after"] != events["outs"]) | (events["bases_after"] != events["bases"])
    events = events[changed | (events["runs"] > 0)].reset_index(drop=True)
    note(f"{table.name}: {len(table):,} pitches make {len(events):,} plays.")
    rows = _rows_of_plays(table, events)
    events = _described(events).assign(row=np.arange(len(events)))
    last = pitches[pitches["game"] == game[-1]].iloc[-1]
    return Plays(rows, games, events, game[-1] if last["row"] == len(table) - 1 else UNKNOWN)


def _games(table: Table) -> tuple[pd.DataFrame, np.ndarray]:
    codes, ids = pd.factorize(table.integers("game_pk"))
    firsts = table.take(one_row_each(codes))
    # A suspended game goes by the day on which it began.
    dates = pd.Series(table.dates("game_date", usually_day_first=False, required=True))
    games = pd.DataFrame(
        {
            "game_id": ids,
            "date": dates.groupby(codes).min(),
            "home": firsts.text("home_team", required=True).array,
            "away": firsts.text("away_team", required=True).array,
            "home_bats_first": False,
        }
    )
    if table.find("game_type"):
        games["postseason"] = firsts.text("game_type").str.upper().isin(_POSTSEASON).to_numpy()
    return sort_games(games, codes, "date", "game_id")


def _pitches(table: Table, game: np.ndarray) -> pd.DataFrame:
    half = table.text("inning_topbot").str.lower().str[:3]
    table.refuse(~half.isin(["top", "bot"]).to_numpy(), "inning_topbot", "is not Top or Bot")
    event = table.text("events").str.lower().replace(["na", "null", "nan"], "")
    if table.find("des"):
        # A pitch-clock violation ends an at-bat with no pitch, and only the text says so.
        event = event.mask(
            (event == "") & table.text("des").str.contains("strikes out"), "strikeout"
        )
    scores = {
        name: bounded(table, name, 0, MOST_SCORE)
        for name in ("home_score", "away_score", "post_home_score", "post_away_score")
    }
    pitches = pd.DataFrame(
        {
            "row": np.arange(len(table)),
            "game": game,
            "at_bat": table.integers("at_bat_number"),
            "pitch": table.integers("pitch_number"),
            "inning": bounded(table, "inning", 1, MOST_INNINGS_PLAYED),
            "home_bats": (half == "bot").to_numpy(),
            "outs": bounded(table, "outs_when_up", 0, 2),
            "bases": occupied_bases(table, _RUNNERS),
            **scores,
            "event": event.array,
            "batter": names(table, "batter"),
            "pitcher": names(table, "pitcher"),
        }
    )
    return pitches.sort_values(["game", "at_bat", "pitch"], ignore_index=True)


def _with_unlisted_walks(pitches: pd.DataFrame) -> pd.DataFrame:
    """Add a row, with pitch number 0, for each intentional walk that was given with no pitch.

    The runners are taken to have held their bases, as they do on nearly all such walks.
    """
    step = pitches["at_bat"] - pitches.groupby("game")["at_bat"].shift()
    skipped = (step - 1).clip(0, 4).fillna(0).astype(int)
    if (skipped > 0).sum() > _MOST_GAPS * (step > 0).sum():
        return pitches
    walks = []
    for count in (1, 2, 3):
        forced = 2**count - 1
        after = pitches[(skipped == count) & ((pitches["bases"] & forced) == forced)]
        walks += [
            after.assign(
                at_bat=after["at_bat"] - count + done, bases=after["bases"] - forced + 2**done - 1
            )
            for done in range(count)
        ]
    added = pd.concat(walks).assign(pitch=0, event="intent_walk")
    added["batter"] = added["batter"].where(added["pitch"] > 0)
    whole = pd.concat([pitches, added])
    return whole.sort_values(["game", "at_bat", "pitch"], ignore_index=True)


def _with_results(pitches: pd.DataFrame) -> pd.DataFrame:
    """Add what each pitch led to: from the next pitch or, where none follows, from its event."""
    state = pitches[["game", "at_bat", "inning", "home_bats", "outs", "bases"]].astype(int)
    state["half"] = 2 * state["inning"] + state["home_bats"]
    state["total"] = pitches["home_score"] + pitches["away_score"]
    following = state.shift(-1, fill_value=UNKNOWN)
    step = following - state
    follows = (step["game"] == 0) & step["at_bat"].isin([0, 1]) & step["half"].isin([0, 1])
    ends_at_bat = ~follows | (step["at_bat"] == 1)

    scored = pitches["post_home_score"] + pitches["post_away_score"] - state["total"]
    runs = step["total"].where(follows, scored)
    event = pitches["event"].where(ends_at_bat, "")
    made = np.select(
        [event.str.contains(words) for words in ("triple_play", "double_play", _ONE_OUT)], [3, 2, 1]
    )
    outs = np.minimum(state["outs"] + made, 3)
    lead = pitches["post_home_score"] - pitches["post_away_score"]
    walk_off = pitches["home_bats"] & (pitches["inning"] >= 7) & (lead > 0) & (lead <= runs)
    # Nothing shows where the runners stood after a walk-off, so they take the lowest bases.
    left = (np.bitwise_count(state["bases"]) + (event != "") - runs - made).clip(0, 3)
    shown = (outs == 3) | (event == "home_run") | (walk_off & (step["game"] != 0))
    return pitches.assign(
        event=event.mask(ends_at_bat & follows & (event == "") & (step["half"] == 0), "play"),
        runs=runs,
        outs_after=np.select(
            [follows & (step["half"] == 0), follows, shown], [following["outs"], 3, outs], UNKNOWN
        ),
        bases_after=following["bases"].where(follows, 2**left - 1),
    )


def _described(events: pd.DataFrame) -> pd.DataFrame:
    """Name the events readably, and take the runners' plays away from the batter."""
    event = events["event"]
    running = (event == "") | event.str.contains(_RUNNING)
    words = event.str.replace("intent_", "intentional_").str.replace("_", " ").str.capitalize()
    unnamed = np.select(
        [events["outs_after"] == UNKNOWN, events["outs_after"] > events["outs"]],
        ["Play", "Runner out"],
        "Runner's advance",
    )
    return events.assign(
        event=pd.Categorical(words.mask(event == "", unnamed)),
        batter=events["batter"].mask(running),
    )


def _rows_of_plays(table: Table, events: pd.DataFrame) -> Table:
    """Give each play the row of its pitch, emptied of all that a pitchless walk does not share."""
    rows, pitched = table.take(events["row"].to_numpy()), (events["pitch"] > 0).to_numpy()
    frame = rows.frame.reset_index(drop=True)
    if not pitched.all():
        shared = set(map(column_key, (*_SHARED, *_SHARED_STATE)))
        own = [label for label in frame if column_key(label) not in shared]
        frame = frame.assign(**{label: frame[label].where(pitched) for label in own})
    return replace(rows, frame=frame)
