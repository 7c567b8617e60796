"""What each play in a file did to expected points and win probability."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some, unknown_name
from bayessport.core.notes import note
from bayessport.core.summary import Interval
from bayessport.football import contexts, tidy
from bayessport.football.matchup import Matchup
from bayessport.football.questions import CURRENT_SEASON
from bayessport.football.solution import Solution
from bayessport.football.states import PHASES, UNKNOWN_LEAD, States, turn_and_clock
from bayessport.football.ways import Until
from bayessport.markov.steps import Steps
from bayessport.markov.totals import Totals
from bayessport.readers.attach import attach_columns
from bayessport.readers.football import PLAYER_ROLES, PlayByPlay, iter_play_by_play
from bayessport.readers.table import Sources

# Who is credited with a play, and the sign of the offence's gain for them.
_CREDITS = {
    "team": {"offense": 1, "defense": -1},
    "offense": {"offense": 1},
    "defense": {"defense": -1},
    "player": dict.fromkeys(PLAYER_ROLES, 1),
    **{role: {role: 1} for role in PLAYER_ROLES},
}
_SPELLINGS = {"offence": "offense", "defence": "defense"}
_ENDS = ("", "_lower", "_upper")


@dataclass(frozen=True, eq=False)
class PlayLog:
    """The games, rows and plays of all the files, numbered as one. See `PlayByPlay`."""

    files: list[PlayByPlay]
    games: pd.DataFrame
    rows: pd.DataFrame
    plays: pd.DataFrame

    @classmethod
    def read(cls, sources: Sources) -> Self:
        """Read the files, and say what they leave unknown."""
        files = list(iter_play_by_play(sources, all_columns=True))
        for file in files:
            _note_gaps(file)
        firsts = np.cumsum([(0, 0), *((len(file.games), len(file.rows)) for file in files)], axis=0)

        def joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
            shifted = [
                table.assign(game=table["game"] + game, row=table["row"] + row)
                for table, (game, row) in zip(tables, firsts, strict=False)
            ]
            return pd.concat(shifted, ignore_index=True)

        games = pd.concat([file.games for file in files], ignore_index=True)
        if (twice := games["game_id"].duplicated()).any():
            raise InputError(f"Some games are in two files: {name_some(games['game_id'][twice])}.")
        return cls(files, games, joined([f.rows for f in files]), joined([f.plays for f in files]))

    def __getitem__(self, column: str) -> np.ndarray:
        table = self.plays if column in self.plays else self.games.take(self.plays["game"])
        return table[column].to_numpy()

    @cached_property
    def sign(self) -> np.ndarray:
        """1 where the home team has the ball, and -1 elsewhere."""
        return np.where(self["home_ball"], 1, -1)

    @cached_property
    def states(self) -> States:
        """The state before each play."""
        phase = np.where(self["phase"] == "try", self["action"], self["phase"])
        phase = pd.Index(PHASES).get_indexer(np.where(self["free_kick"], "free_kick", phase))
        receives = np.where(self["home_ball"], self["home_receives"], 1 - self["home_receives"])
        season = np.nan_to_num(self["season"], nan=CURRENT_SEASON)
        timeouts = self.plays[["timeouts", "other_timeouts"]].fillna(contexts.USUAL_TIMEOUTS)
        return States.of(
            phase,
            [self[name] for name in ("down", "distance", "yards_to_goal")],
            **{name: self[name] for name in ("half", "home_ball", "game")},
            **turn_and_clock(
                self["half"],
                self["seconds"],
                receives,
                self["possession"],
                season,
                self["postseason"],
            ),
            **dict(timeouts.items()),
            lead=self.sign * self["home_lead"],
        )


def _note_gaps(file: PlayByPlay) -> None:
    name, plays = file.table.name, file.plays
    if unfinished := (~file.games["finished"]).sum():
        note(f"{name}: {unfinished:,} of {len(file.games):,} games stop before their end.")
    if unknown := (~plays["followed"]).sum():
        note(f"{name}: {unknown:,} plays have no EPA or WPA, because the next play is missing.")
    if plays["timeouts"].isna().all():
        note(f"{name} has no timeouts, so each team is taken to have {contexts.USUAL_TIMEOUTS}.")


def _with_endings(read: Any, plays: int, endings: list[float]) -> Any:
    """Extend a function of play numbers to `endings`, which are numbered after the plays."""

    def values(numbers: np.ndarray) -> np.ndarray:
        result, ended = read(np.minimum(numbers, plays - 1)), numbers >= plays
        result[ended] = np.array(endings)[numbers[ended] - plays, None]
        return result

    return values


def win_steps(log: PlayLog, matchup: Matchup) -> Steps:
    """Follow the plays through the home team's win probability."""
    states, before = log.states, np.arange(len(log.plays))
    ends_game = np.diff(log["game"], append=-1) != 0
    result = len(before) + 1 + np.sign(log["home_lead_after"]).astype(int)
    after = np.select([~log["followed"], ends_game], [before, result], default=before + 1)
    values = _with_endings(lambda at: matchup.home_wins(states.take(at)), len(before), [0, 0.5, 1])
    return Steps(values, before, after)


def point_steps(log: PlayLog, solution: Solution, until: Until, use_score: bool) -> Steps:
    """Follow the plays through expected points, as the home team sees them."""
    states, before, points = log.states, np.arange(len(log.plays)), log["points"]
    if not use_score:
        states = replace(states, lead=np.full(len(states), UNKNOWN_LEAD))
    is_try = log["phase"] == "try"
    stops = (points != 0) | is_try | log["ends_half"] | ~log["followed"] | np.roll(is_try, -1)
    if until == "drive_end":
        punt = log["action"] == "punt"
        stops |= punt | (log.sign != np.roll(log.sign, -1))
        points = np.where(punt & (points > 0), 0, points)
    sign = log.sign.astype(np.float32)[:, None]
    values = _with_endings(
        lambda at: sign[at] * solution.points(states.take(at), until), len(before), [0]
    )
    worth = np.where(np.abs(points) >= 6, 7 * np.sign(points), points)
    return Steps(values, before, np.where(stops, len(before), before + 1), log.sign * worth)


def annotated(log: PlayLog, wins: Steps, points: Steps, interval: Interval) -> pd.DataFrame:
    """Return the user's rows with the tidy state and the values of each play."""
    win, point = wins.summarize(interval), points.summarize(interval)
    known, flip = log["followed"], log.sign < 0
    values = {}
    for name, column in (("ep", "value"), ("epa", "added")):
        for end, mirrored in zip(_ENDS, ("", "_upper", "_lower"), strict=True):
            values[name + end] = np.where(flip, -point[column + mirrored], point[column + end])
    values |= {f"home_wp{end}": win[f"value{end}"] for end in _ENDS}
    values |= {
        "home_wp_after": win["after"],
        **{f"home_wpa{end}": win[f"added{end}"] for end in _ENDS},
    }
    by_play = pd.DataFrame(values)
    by_play.loc[~known, by_play.columns.str.contains("epa|wpa|after")] = np.nan

    by_row = pd.concat(
        [
            tidy.describe_rows(log.games, log.rows, log.plays, _words(log)),
            _spread_over_rows(log, by_play),
        ],
        axis=1,
    )
    frames = [file.table.typed() for file in log.files]
    keep_index = len(frames) == 1 and log.files[0].table.from_frame
    source = pd.concat(frames, ignore_index=not keep_index)
    return attach_columns(source, dict(by_row.take(np.argsort(log.rows["row"])).items()))


def _words(log: PlayLog) -> pd.Series:
    """Return the file's own description of each row, or else ""."""
    found = [file.descriptions() for file in log.files]
    return pd.concat(found, ignore_index=True).take(log.rows["row"]).reset_index(drop=True)


def _spread_over_rows(log: PlayLog, by_play: pd.DataFrame) -> pd.DataFrame:
    """Give timeouts and markers no WPA, and the win probability of the play that follows."""
    is_play, game = log.rows["is_play"], log.rows["game"]
    by_row = by_play.set_axis(log.rows.index[is_play]).reindex(log.rows.index)
    final = by_row["home_wp_after"].where(~is_play | by_row["home_wp_after"].notna(), np.inf)
    final = final.groupby(game).ffill().replace(np.inf, np.nan)
    for end in _ENDS:
        by_row[f"home_wp{end}"] = by_row[f"home_wp{end}"].groupby(game).bfill().fillna(final)
        by_row.loc[~is_play, f"home_wpa{end}"] = 0.0
    by_row.loc[~is_play, "home_wp_after"] = by_row["home_wp"]
    return by_row


def require_credit(by: str) -> str:
    """Return our spelling of `by`, refusing one that plays cannot be credited to."""
    if (known := _SPELLINGS.get(by, by)) not in _CREDITS:
        raise unknown_name("choice of by", by, _CREDITS)
    return known


def credit(log: PlayLog, by: str, wins: Steps, points: Steps) -> Totals:
    """Total the ``epa`` and ``wpa`` of those credited."""
    roles, plays = _CREDITS[by], len(log.plays)
    counted = log["followed"]
    if by in ("offense", "defense"):
        counted = (
            counted & (log["phase"] == "snap") & ~np.isin(log["action"], ["punt", "field_goal"])
        )
    credited = pd.concat([_credited(log, role) for role in roles], ignore_index=True)
    keys = _distinct_names(credited).where(np.tile(counted, len(roles))).rename(by)
    sign = np.repeat(list(roles.values()), plays) * np.tile(log.sign, len(roles))
    return Totals.of(keys, sign, {"epa": points, "wpa": wins})


def _credited(log: PlayLog, role: str) -> pd.DataFrame:
    if role in PLAYER_ROLES:
        return pd.concat([file.players(role) for file in log.files])
    teams = np.where(log["home_ball"] == (role == "offense"), log["home"], log["away"])
    return pd.DataFrame({"id": teams, "name": teams})


def _distinct_names(credited: pd.DataFrame) -> pd.Series:
    """Give each id one name, and add the id to a name that several players share."""
    names = (
        credited.dropna().drop_duplicates("id", keep="last").set_index("id")["name"].astype("str")
    )
    names = names.where(
        ~names.duplicated(keep=False), names + " (" + names.index.astype("str") + ")"
    )
    return credited["id"].map(names)
