"""How often the intervals of `fit_chain` cover the true values of toy games.

Each data set draws the true probabilities, plays some games with them, and fits the moves. The
true values come from NumPy's linear solve, which shares no code with the solver.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

import bayessport as bs
from benchmarks.harness import DATA
from benchmarks.ranks import calibrate

DATA_SETS = 2000
DRAWS = 199
_SETTINGS = (("default", None), ("unseen=False", False))


@dataclass(frozen=True)
class Game:
    """A toy game. Every state has the same outcomes, and play starts in the first."""

    moves: pd.DataFrame
    terminal: list[str]
    watched: list[str]
    win: str | None = None

    @cached_property
    def states(self) -> pd.Index:
        return pd.Index(self.moves["state"].unique())

    @cached_property
    def next_state(self) -> np.ndarray:
        return self.states.get_indexer(self.moves["next_state"]).reshape(len(self.states), -1)

    def values(self, chances: np.ndarray) -> pd.Series:
        size = len(self.states)
        matrix = np.zeros((size, size + 1))
        np.add.at(matrix, (np.arange(size)[:, None], self.next_state), chances)
        paid = self.moves["next_state"] == self.win if self.win else self.moves["reward"]
        income = (chances * paid.to_numpy().reshape(size, -1)).sum(axis=1)
        return pd.Series(np.linalg.solve(np.eye(size) - matrix[:, :-1], income), self.states)

    def play(self, chances: np.ndarray, games: int, rng: np.random.Generator) -> np.ndarray:
        counts, now = np.zeros_like(self.next_state), np.zeros(games, dtype=int)
        edges = chances.cumsum(axis=1)[:, :-1]
        while len(now):
            outcome = (rng.random((len(now), 1)) > edges[now]).sum(axis=1)
            np.add.at(counts, (now, outcome), 1)
            now = self.next_state[now, outcome]
            now = now[now >= 0]
        return counts.ravel()


def tennis() -> Game:
    """One service game. Deuce is 2-2, which plays the same."""

    def name(server: int, returner: int) -> str:
        if max(server, returner) == 4:
            return "hold" if server > returner else "break"
        return "2-2" if server == returner == 3 else f"{server}-{returner}"

    scores = [(a, b) for a in range(4) for b in range(4) if a + b < 6]
    moves = [
        (name(a, b), name(a + won, b + 1 - won), outcome)
        for a, b in scores
        for won, outcome in ((1, "won"), (0, "lost"))
    ]
    table = pd.DataFrame(moves, columns=["state", "next_state", "outcome"])
    return Game(table, ["hold", "break"], ["0-0", "3-1", "1-2"], win="hold")


def inning() -> Game:
    """Three outs and a queue of up to two runners, with runs as the reward."""
    moves = []
    for outs in range(3):
        for on in range(3):
            here = f"{outs} out, {on} on"
            moves += [
                (here, f"{outs + 1} out, {on} on" if outs < 2 else "end", 0),
                (here, f"{outs} out, {min(on + 1, 2)} on", int(on == 2)),
                (here, f"{outs} out, 0 on", on + 1),
            ]
    table = pd.DataFrame(moves, columns=["state", "next_state", "reward"])
    return Game(table, ["end"], ["0 out, 0 on", "1 out, 2 on", "2 out, 1 on"])


def drive() -> Game:
    """Ten zones of a field: lose the ball, stay, gain one zone or gain four, with 7 for the end."""
    moves = []
    for zone in range(10):
        moves += [(f"zone {zone}", "end", 0), (f"zone {zone}", f"zone {zone}", 0)]
        for reached in (zone + 1, zone + 4):
            onward = (f"zone {reached}", 0) if reached < 10 else ("end", 7)
            moves.append((f"zone {zone}", *onward))
    table = pd.DataFrame(moves, columns=["state", "next_state", "reward"])
    return Game(table, ["end"], ["zone 0", "zone 4", "zone 7"])


def tug() -> Game:
    """Nine marks of a tug of war, won at 5. A pull loses two, loses one or gains one."""

    def name(mark: int) -> str:
        return "won" if mark >= 5 else "lost" if mark <= -5 else f"at {mark}"

    marks = sorted(range(-4, 5), key=abs)
    moves = [(name(mark), name(mark + pull)) for mark in marks for pull in (-2, -1, 1)]
    table = pd.DataFrame(moves, columns=["state", "next_state"])
    return Game(table, ["won", "lost"], ["at 0", "at 3", "at -2"], win="won")


def trial(
    game: Game,
    games: int,
    rng: np.random.Generator,
    *,
    truth: float | tuple[float, ...] = 1.0,
    shared: bool = False,
    declared: bool = True,
    wrong: bool = False,
    unseen: bool | None = None,
) -> dict[str, tuple[float, np.ndarray]]:
    """Fit one data set whose true rows are Dirichlet(`truth`).

    If `declared`, the fit is told every possible move and the true prior. Otherwise it sees only
    the moves that happened, with default settings. The `wrong` sampler pools a shared row's
    counts, but draws the row afresh for every state.
    """
    size, outcomes = game.next_state.shape
    drawn = rng.dirichlet(np.broadcast_to(truth, outcomes), 1 if shared else size)
    chances = np.broadcast_to(drawn, (size, outcomes))
    moves = game.moves.assign(count=game.play(chances, games, rng))
    if wrong:
        moves["count"] = moves.groupby("outcome")["count"].transform("sum")
    elif shared:
        moves["group"] = "serve"
    if declared:
        settings = {"prior": truth, "unseen": False}
    else:
        moves, settings = moves[moves["count"] > 0], {"unseen": unseen}
    seed = int(rng.integers(2**32))
    fit = bs.fit_chain(
        moves, terminal=game.terminal, win=game.win, draws=DRAWS, seed=seed, **settings
    )
    draws, values = fit.value_draws().to_numpy()[0], game.values(chances)
    watched = [state for state in game.watched if state in fit.states]
    return {state: (values[state], draws[:, fit.states.get_loc(state)]) for state in watched}


def real_innings() -> pd.DataFrame:
    """List 2018's plays before the ninth as moves between base-out states; 24 is the third out."""
    plays = pd.read_parquet(DATA / "baseball" / "cwevent_2018.parquet").query("INN_CT < 9")
    outs = plays["OUTS_CT"] + plays["EVENT_OUTS_CT"]
    moves = {
        "state": 8 * plays["OUTS_CT"] + plays["START_BASES_CD"],
        "next_state": (8 * outs + plays["END_BASES_CD"]).clip(upper=24),
        "reward": plays["EVENT_RUNS_CT"],
        "inning": plays.groupby(["GAME_ID", "INN_CT", "BAT_HOME_ID"]).ngroup(),
    }
    return pd.DataFrame(moves)


def real_coverage(samples: int) -> pd.DataFrame:
    """Fit samples of half-innings, whose intervals should hold the whole season's values."""
    moves, rng = real_innings(), np.random.default_rng(0)
    fit = partial(bs.fit_chain, terminal=24, draws=DRAWS, seed=1)
    rows = []
    with bs.quiet():
        truth = fit(moves, prior=1e-6, unseen=False).values()["mean"]
        for size in np.repeat([50, 300, 2000], samples):
            chosen = rng.choice(moves["inning"].max() + 1, size, replace=False)
            sample = moves[moves["inning"].isin(chosen)]
            for name, unseen in _SETTINGS:
                values = fit(sample, unseen=unseen).values().drop(24)
                held = truth[values.index].between(values["lower"], values["upper"])
                rows.append((size, name, held.mean(), held[0], values["mean"][0] - truth[0]))
    columns = ["half-innings", "setting", "all states", "first state", "its bias in runs"]
    return pd.DataFrame(rows, columns=columns).groupby(columns[:2]).mean()


def _table(cases: dict[str, partial], data_sets: int) -> pd.DataFrame:
    results = {
        name: calibrate(case, data_sets, seed) for seed, (name, case) in enumerate(cases.items())
    }
    return pd.concat(results, names=["case"])


def tables(data_sets: int = DATA_SETS) -> Iterator[tuple[str, pd.DataFrame]]:
    serve, bat = partial(trial, tennis()), partial(trial, inning())
    declared = {
        "tennis, 2 games": partial(serve, 2),
        "tennis, 200 games": partial(serve, 200),
        "tennis, one shared row, 5 games": partial(serve, 5, shared=True),
        "runs, 3 innings": partial(bat, 3, truth=3.0),
        "runs, 100 innings": partial(bat, 100, truth=3.0),
    }
    yield "Possible moves declared, and the truth drawn from the prior", _table(declared, data_sets)

    wrong = {"tennis, one shared row, 5 games": partial(serve, 5, shared=True, wrong=True)}
    yield "A wrong sampler, which must fail: each state draws its own", _table(wrong, data_sets)

    # The defaults were chosen on tennis and runs. The other two games had no part in that.
    worlds = {
        "tennis, 5 games": partial(serve, 5, truth=(6, 4)),
        "tennis, 50 games": partial(serve, 50, truth=(6, 4)),
        "runs, 5 innings": partial(bat, 5, truth=(13, 5, 2)),
        "runs, 50 innings": partial(bat, 50, truth=(13, 5, 2)),
        "drive, 5 games": partial(trial, drive(), 5, truth=(4, 12, 12, 2)),
        "drive, 50 games": partial(trial, drive(), 50, truth=(4, 12, 12, 2)),
        "tug of war, 5 games": partial(trial, tug(), 5, truth=(2, 6, 12)),
        "tug of war, 50 games": partial(trial, tug(), 50, truth=(2, 6, 12)),
    }
    coverage = {
        name: _table(
            {world: partial(case, declared=False, unseen=unseen) for world, case in worlds.items()},
            data_sets // 4,
        )["coverage"]
        for name, unseen in _SETTINGS
    }
    title = "Coverage of 90% intervals from observed moves alone, with a truth unlike the prior"
    yield title, pd.DataFrame(coverage)

    if DATA.exists():
        yield "The same, for run expectancy from real half-innings", real_coverage(data_sets // 20)
