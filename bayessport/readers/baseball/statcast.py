"""Baseball Savant's exports: one row for each pitch, showing the state before it.

A play is whatever happens between two pitches. Its result is read off the next pitch.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.notes import note
from bayessport.readers.baseball.plays import (
    MOST_INNINGS_PLAYED,
    MOST_SCORE,
    UNKNOWN,
    Plays,
    names,
    occupied_bases,
    one_row_each,
    sort_games,
)
from bayessport.readers.dates import UnsettledOrder
from bayessport.readers.states import bounded
from bayessport.readers.table import Table, column_key

_RUNNERS = ("on_1b", "on_2b", "on_3b")
# What a play with no row of its own shares with the pitch beside it.
_GAME = ("game_pk", "game_date", "game_year", "game_type", "home_team", "away_team")
_SHARED = (*_GAME, "inning", "inning_topbot")
COLUMNS = (
    *(*_SHARED, *_RUNNERS, "outs_when_up", "at_bat_number", "pitch_number", "events", "des"),
    *("home_score", "away_score", "post_home_score", "post_away_score", "batter", "pitcher"),
    "play_number",
)

_POSTSEASON = ("F", "D", "L", "W")
_RUNNING = "steal|stolen|pickoff|wild_pitch|passed_ball|balk|other_|truncated|runner|advisory"
_ONE_OUT = "out|sac_|caught_stealing|pickoff_[123]b|truncated"
# About 1 at-bat in 300 is an intentional walk. Far more gaps than that come from a filter.
_MOST_GAPS = 0.1
_SHORTEST_GAME = 7


def read_statcast(table: Table) -> Plays:
    """Turn pitches, in any order, into plays."""
    if table.find("play_number"):
        # These are our own plays again. Those with no pitch are inferred afresh.
        table = table.take(~np.isnan(table.numbers("pitch_number")))
    games, game = _games(table)
    pitches = _pitches(table, game)
    repeated = pitches.duplicated(["game", "at_bat", "pitch"])
    if repeated.any():
        note(f"{table.name}: left out {repeated.sum():,} repeated pitches.")
    pitches = pitches[~repeated].reset_index(drop=True)
    skipped = _skipped_at_bats(pitches)
    whole = bool((skipped > 0).sum() <= _MOST_GAPS * skipped.count())
    pitches = _with_pitchless_plays(pitches) if whole else pitches
    events = _with_results(pitches, whole)
    changed = (events["outs_after"] != events["outs"]) | (events["bases_after"] != events["bases"])
    events = events[changed | (events["runs"] > 0)].reset_index(drop=True)
    note(f"{table.name}: {len(table):,} pitches make {len(events):,} plays.")
    rows = _rows_of_plays(table, events)
    events = _described(events, rows).assign(row=np.arange(len(events)))
    last = pitches[pitches["game"] == game[-1]].iloc[-1]
    return Plays(rows, games, events, game[-1] if last["row"] == len(table) - 1 else UNKNOWN)


def _games(table: Table) -> tuple[pd.DataFrame, np.ndarray]:
    codes, ids = pd.factorize(table.integers("game_pk"))
    firsts = table.take(one_row_each(codes))
    # A suspended game goes by the day on which it began.
    dates = pd.Series(_dates(table))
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


def _dates(table: Table) -> np.ndarray:
    try:
        return table.dates("game_date", required=True)
    except InputError as error:
        if isinstance(unsettled := error.__cause__, UnsettledOrder):
            rows = table.coded("game_date")[0] == unsettled.index
            table.refuse(
                rows,
                "game_date",
                "could have the day or the month first. Write it as year-month-day",
            )
        raise


def _player_ids(table: Table, column: str) -> pd.Categorical:
    """Read ids without the marks that a spreadsheet gives to numbers."""
    ids = names(table, column)
    plain = ids.categories.str.replace(r"\.0$|(?<=\d)[,\s](?=\d{3})", "", regex=True)
    return ids.rename_categories(plain) if plain.is_unique else ids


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
            "batter": _player_ids(table, "batter"),
            "pitcher": _player_ids(table, "pitcher"),
        }
    )
    return pitches.sort_values(["game", "at_bat", "pitch"], ignore_index=True)


def _skipped_at_bats(pitches: pd.DataFrame) -> pd.Series:
    """Count the at-bats with no row that come before each at-bat's first pitch; else NaN."""
    step = pitches["at_bat"] - pitches.groupby("game")["at_bat"].shift()
    return (step - 1).where(step > 0)


def _with_pitchless_plays(pitches: pd.DataFrame) -> pd.DataFrame:
    """Add rows, with pitch number 0, for at-bats that ended before any pitch.

    They are intentional walks, on which the runners are taken to hold, and third outs made by
    a runner.
    """
    skipped, added = _skipped_at_bats(pitches), []
    for count in (1, 2, 3):
        forced = 2**count - 1
        after = pitches[(skipped == count) & ((pitches["bases"] & forced) == forced)]
        for done in range(count):
            at_bat, bases = after["at_bat"] - count + done, after["bases"] - forced + 2**done - 1
            added.append(after.assign(at_bat=at_bat, bases=bases, event="intent_walk"))

    changes_sides = pitches["home_bats"] != pitches["home_bats"].shift(-1)
    before = pitches[changes_sides & (skipped.shift(-1) > 0)]
    outs, bases = _guess_result(before, before["event"])
    scores = {name: before[f"post_{name}"] for name in ("home_score", "away_score")}
    caught = before.assign(at_bat=before["at_bat"] + 1, outs=outs, bases=bases, event="", **scores)
    added.append(caught[(outs == 2) & (bases > 0)])

    pitchless = pd.concat(added).assign(pitch=0).drop(columns="batter")
    whole = pd.concat([pitches, pitchless])
    return whole.sort_values(["game", "at_bat", "pitch"], ignore_index=True)


def _guess_result(pitches: pd.DataFrame, event: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return the outs and bases after pitches that no other shows, with runners held low."""
    kinds = [event.str.contains(words) for words in ("triple_play", "double_play", _ONE_OUT)]
    made = np.select(kinds, [3, 2, 1])
    runners = np.bitwise_count(pitches["bases"]).astype(int) + ~_is_running(event)
    left = (runners - _runs_on_pitch(pitches) - made).clip(0, 3)
    return (pitches["outs"] + made).clip(upper=3), 2**left - 1


def _runs_on_pitch(pitches: pd.DataFrame) -> pd.Series:
    return pitches.eval("post_home_score + post_away_score - home_score - away_score")


def _is_running(event: pd.Series) -> pd.Series:
    return (event == "") | event.str.contains(_RUNNING)


def _with_results(pitches: pd.DataFrame, whole: bool) -> pd.DataFrame:
    """Add what each pitch led to: from the next pitch or, where none follows, from its event."""
    state = pitches[["game", "at_bat", "inning", "home_bats", "outs", "bases"]].astype(int)
    state["half"] = 2 * state["inning"] + state["home_bats"]
    state["total"] = pitches["home_score"] + pitches["away_score"]
    following = state.shift(-1, fill_value=UNKNOWN)
    step = following - state
    follows = (step["game"] == 0) & step["half"].isin([0, 1]) & (whole | (step["at_bat"] <= 1))
    goes_on, ends_at_bat = follows & (step["half"] == 0), ~follows | (step["at_bat"] > 0)

    runs = step["total"].where(follows, _runs_on_pitch(pitches))
    event = pitches["event"].where(ends_at_bat, "")
    outs, bases = _guess_result(pitches, event)
    lead = pitches["post_home_score"] - pitches["post_away_score"]
    goes_ahead = pitches["home_bats"] & (lead > 0) & (lead <= runs)
    walk_off = goes_ahead & (pitches["inning"] >= _SHORTEST_GAME) & (step["game"] != 0)
    shown = (outs == 3) | (event == "home_run") | walk_off
    return pitches.assign(
        event=event.mask(ends_at_bat & goes_on & (event == ""), "play"),
        runs=runs,
        outs_after=np.select([goes_on, follows, shown], [following["outs"], 3, outs], UNKNOWN),
        bases_after=following["bases"].where(follows, bases),
    )


def _described(events: pd.DataFrame, rows: Table) -> pd.DataFrame:
    """Name the events readably, and take the runners' plays away from the batter."""
    event = events["event"]
    words = event.str.replace("intent_", "intentional_").str.replace("_", " ").str.capitalize()
    unnamed = np.select(
        [events["outs_after"] == UNKNOWN, events["outs_after"] > events["outs"]],
        ["Play", "Runner out"],
        "Runner's advance",
    )
    if rows.find("des"):
        # Every pitch may carry the sentence about its at-bat's last one.
        text = rows.text("des").set_axis(events.index)
        events = events.assign(text=text.mask((event == "") | (text.str.len() < len("Walk."))))
    return events.assign(
        event=pd.Categorical(words.mask(event == "", unnamed)),
        batter=events["batter"].mask(_is_running(event)),
    )


def _rows_of_plays(table: Table, events: pd.DataFrame) -> Table:
    """Give each play the row of its pitch, emptied of all that a pitchless play does not share."""
    rows, pitched = table.take(events["row"].to_numpy()), (events["pitch"] > 0).to_numpy()
    frame = rows.frame.reset_index(drop=True)
    if not pitched.all():
        shared = set(map(column_key, _SHARED))
        own = [label for label in frame if column_key(label) not in shared]
        frame = frame.assign(**{label: frame[label].where(pitched) for label in own})
    return replace(rows, frame=frame)
