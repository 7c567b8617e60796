"""What each play in a file did to win probability and run expectancy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from bayessport.baseball.games import has_result, with_rules
from bayessport.baseball.outcomes import BASES, base_out
from bayessport.baseball.rules import TIE
from bayessport.baseball.solving import GameSolver, Positions
from bayessport.core.errors import InputError, name_some, unknown_name
from bayessport.core.notes import note
from bayessport.core.summary import Interval
from bayessport.markov.steps import Steps
from bayessport.markov.totals import Totals
from bayessport.readers.attach import attach_columns
from bayessport.readers.baseball import iter_plays
from bayessport.readers.table import Sources

# Files are gathered until they hold this many plays, so that small ones share a solve.
_BATCH_PLAYS = 100_000
# Who is credited with a play, and the sign of the batting side's gain for them.
_CREDITS = {
    "batter": {"batter": 1},
    "pitcher": {"pitcher": -1},
    "batting_team": {"batting_team": 1},
    "fielding_team": {"fielding_team": -1},
    "team": {"batting_team": 1, "fielding_team": -1},
}


@dataclass(frozen=True, eq=False)
class PlayLog:
    """The plays of some files. See `readers.baseball.Plays` and `games.with_rules`."""

    rows: pd.DataFrame
    games: pd.DataFrame
    events: pd.DataFrame

    @classmethod
    def batches(
        cls, sources: Sources, whole_rows: bool, pregame: Any, **rules: Any
    ) -> Iterator[Self]:
        """Read about a season's files at a time, keeping the user's rows only if `whole_rows`.

        A `pregame` that goes by the games' order needs them all at once.
        """
        by_name = isinstance(pregame, Mapping | pd.Series | pd.DataFrame)
        in_order = pd.api.types.is_list_like(pregame) and not by_name
        files: list[Self] = []
        finished: set[object] = set()
        for plays in iter_plays(sources, whole_rows=whole_rows):
            games, events = with_rules(plays, **rules)
            _note_gaps(plays.table.name, games, events)
            ids = games.loc[games["finished"], "game_id"].tolist()
            if again := sorted(finished.intersection(ids), key=str):
                raise InputError(f"Some games are in two files: {name_some(again)}.")
            finished.update(ids)
            rows = plays.table.typed() if whole_rows else pd.DataFrame()
            files.append(
                cls(rows if plays.table.from_frame else rows.reset_index(drop=True), games, events)
            )
            if not in_order and sum(len(file.events) for file in files) >= _BATCH_PLAYS:
                yield cls._joined(files)
                files = []
        if files:
            yield cls._joined(files)

    @classmethod
    def _joined(cls, files: list[Self]) -> Self:
        if len(files) == 1:
            return files[0]
        games = events = 0
        for file in files:
            file.events["game"] += games
            file.events["row"] += events
            games, events = games + len(file.games), events + len(file.events)
        parts = zip(*((file.rows, file.games, file.events) for file in files), strict=True)
        return cls(*(pd.concat(each, ignore_index=True) for each in parts))

    def __getitem__(self, column: str) -> np.ndarray:
        return self.events[column].to_numpy()

    def of_game(self, column: str) -> Any:
        """Repeat a column of the games for each of their plays."""
        return self.games[column].array.take(self["game"])

    def base_outs(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the base-out states before and after. A play with no result changes nothing."""
        before = base_out(self["outs"], self["bases"])
        after = base_out(self["outs_after"], self["bases_after"])
        return before, np.where(has_result(self.events), after, before)

    def positions(self) -> Positions:
        """Return the state before every play, and then the state after every play."""
        game, inning, bottom = (np.tile(self[name], 2) for name in ("game", "inning", "bottom"))
        lead = self["lead"] + self["runs"]
        both = np.append(self["lead"], lead), np.concatenate(self.base_outs())
        positions = Positions.of(self.games, game, inning, bottom, *both)
        # A called game goes to whoever leads, wherever it stopped.
        called = np.flatnonzero(self["last"])[self.games["called"]]
        positions.state[len(lead) + called] = TIE + self.games.query("called")["home_result"]
        return positions

    def valued(self) -> np.ndarray:
        """Mark the plays after which the state of the game is known."""
        return has_result(self.events) | (
            self["last"] & self.games["called"].to_numpy()[self["game"]]
        )


def _note_gaps(name: str, games: pd.DataFrame, events: pd.DataFrame) -> None:
    if len(called := games.loc[games["called"], "game_id"]):
        note(f"{name}: called early, so the last play brings the result: {name_some(called, 3)}.")
    if unfinished := (~games["finished"]).sum():
        note(f"{name}: {unfinished:,} of {len(games):,} games stop before their end.")
    if unknown := (~has_result(events)).sum():
        note(f"{name}: {unknown:,} plays have no result, because the next pitch is missing.")


def win_steps(positions: Positions, solver: GameSolver, ratings: Any, pregame: Any) -> Steps:
    """Follow the plays through the home team's win probability."""
    values, keys = solver.values(positions, ratings, pregame)
    return Steps(values, *keys.reshape(2, -1))


def run_steps(log: PlayLog, expectancy: np.ndarray) -> Steps:
    """Follow the plays through run expectancy."""
    return Steps(expectancy.__getitem__, *log.base_outs(), reward=log["runs"])


def annotated(
    log: PlayLog, wins: Steps, runs: Steps, leverage: np.ndarray, interval: Interval
) -> pd.DataFrame:
    """Return the user's rows with the tidy state and the values of each play."""
    win, run = wins.summarize(interval), runs.summarize(interval)
    valued, known, ends = log.valued(), has_result(log.events), ("", "_lower", "_upper")
    columns = {
        **_tidy_state(log),
        **{f"home_wp{end}": win[f"value{end}"] for end in ends},
        "home_wp_after": win["after"].where(valued),
        **{f"home_wpa{end}": win[f"added{end}"].where(valued) for end in ends},
        **{f"re24{end}": run[f"added{end}"].where(known) for end in ends},
        "leverage": leverage,
    }
    order = np.argsort(log["row"], kind="stable")
    tidy = pd.DataFrame(columns, copy=False).take(order)
    return attach_columns(log.rows, dict(tidy.items()))


def _tidy_state(log: PlayLog) -> dict[str, Any]:
    game = log["game"]
    return {
        **{name: log.of_game(name) for name in ("game_id", "date", "home", "away")},
        "play_number": np.arange(len(game)) - np.searchsorted(game, game) + 1,
        "period": log["inning"].copy(),
        "inning": log["inning"].copy(),
        "half": _texts(["top", "bottom"], log["bottom"].astype(int)),
        "outs": log["outs"].copy(),
        "bases": _texts(BASES, log["bases"]),
        **{name: log[name].copy() for name in ("home_score", "away_score")},
        **{name: _credited(log, name) for name in ("batting_team", "batter", "pitcher")},
        "description": _descriptions(log),
        "runs": log["runs"].copy(),
    }


def _texts(texts: Any, codes: np.ndarray) -> Any:
    return pd.array(list(texts), dtype="str").take(codes, allow_fill=True)


def _credited(log: PlayLog, name: str) -> Any:
    if name in log.events:
        players = log.events[name].astype("category").cat
        return _texts(players.categories, players.codes.to_numpy())
    teams = [*log.games["away"].tolist(), *log.games["home"].tolist()]
    at_home = log["home_bats"] == (name == "batting_team")
    return _texts(teams, log["game"] + len(log.games) * at_home)


def _descriptions(log: PlayLog) -> Any:
    event = log.events["event"].astype("category").cat
    double_play = log["outs_after"] - log["outs"] == 2
    texts = [
        ("Double play" if double and name == "Out" else name) + scored
        for name in event.categories
        for double in (False, True)
        for scored in ("", ", 1 run", ", 2 runs", ", 3 runs", ", 4 runs")
    ]
    made = _texts(texts, (event.codes.to_numpy(int) * 2 + double_play) * 5 + log["runs"].clip(0, 4))
    return log.events["text"].fillna(pd.Series(made)).array if "text" in log.events else made


def stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join the tables end to end, emptying them a column at a time so that none is held twice."""
    if len(tables) == 1:
        return tables[0]
    if any(not table.columns.equals(tables[0].columns) for table in tables):
        return pd.concat(tables, ignore_index=True)
    columns = {
        name: pd.concat([table.pop(name) for table in tables], ignore_index=True)
        for name in tables[0].columns
    }
    return pd.DataFrame(columns, copy=False)


def require_credit(by: str) -> None:
    """Refuse a `by` that plays cannot be credited to."""
    if by not in _CREDITS:
        raise unknown_name("choice of by", by, _CREDITS)


def credit(log: PlayLog, by: str, wins: Steps, runs: Steps) -> Totals:
    """Credit the plays to their batters, pitchers or teams."""
    roles, plays = _CREDITS[by], len(log.events)
    keys = pd.concat([pd.Series(_credited(log, role)).where(log.valued()) for role in roles])
    sign = np.repeat(list(roles.values()), plays)
    # Win probability is the home team's, so the visitors' batting runs through it backwards.
    ends = np.where(log["home_bats"], [wins.before, wins.after], [wins.after, wins.before])
    return Totals.of(keys.rename(by), sign, {"wpa": Steps(wins.values, *ends), "re24": runs})
