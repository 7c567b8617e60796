"""How often the intervals of `fit_chain` cover the true values of toy games.

Each data set draws the true probabilities, plays some games with them, and fits the moves. The
true values come from NumPy's linear solve, which shares no code with the solver.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import bayessport as bs
from benchmarks.harness import DATA
from benchmarks.ranks import calibrate

DATA_SETS = 2000
DRAWS = 199
THIN = 5

# Makes one data set: the observed moves, the arguments that fit them, and the true values.
type Sampler = Callable[[np.random.Generator], tuple[pd.DataFrame, dict[str, Any], pd.Series]]


@dataclass(frozen=True)
class Game:
    """A toy game. Every state has the same outcomes, and play starts in the first."""

    moves: pd.DataFrame
    terminal: list[str]
    watched: Sequence[str] = ()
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
    return Game(table, ["end"])


def tug() -> Game:
    """Nine marks of a tug of war, won at 5. A pull loses two, loses one or gains one."""

    def name(mark: int) -> str:
        return "won" if mark >= 5 else "lost" if mark <= -5 else f"at {mark}"

    marks = sorted(range(-4, 5), key=abs)
    moves = [(name(mark), name(mark + pull)) for mark in marks for pull in (-2, -1, 1)]
    table = pd.DataFrame(moves, columns=["state", "next_state"])
    return Game(table, ["won", "lost"], win="won")


def race() -> Game:
    """Play until one side has 11 points."""

    def name(ours: int, theirs: int) -> str:
        return "won" if ours == 11 else "lost" if theirs == 11 else f"{ours}-{theirs}"

    scores = product(range(11), range(11), (1, 0))
    moves = [(name(a, b), name(a + won, b + 1 - won)) for a, b, won in scores]
    return Game(pd.DataFrame(moves, columns=["state", "next_state"]), ["won", "lost"], win="won")


def squash() -> Game:
    """Play to 4 points, which only the server scores. A rally is won, lost or let."""

    def name(ours: int, theirs: int, we_serve: bool) -> str:
        return "won" if ours == 4 else "lost" if theirs == 4 else f"{ours}-{theirs} {we_serve}"

    moves = [
        (name(a, b, ours), name(*after))
        for a, b, ours in product(range(4), range(4), (True, False))
        for after in ((a + ours, b + (not ours), ours), (a, b, not ours), (a, b, ours))
    ]
    return Game(pd.DataFrame(moves, columns=["state", "next_state"]), ["won", "lost"], win="won")


def golf() -> Game:
    """Strokes to a hole seven lengths off: a lost ball, or a shot of one, two or three lengths."""
    moves = [
        (f"{left} to go", f"{left - shot} to go" if left > shot else "holed", 1 + (shot == 0))
        for left in range(7, 0, -1)
        for shot in range(4)
    ]
    table = pd.DataFrame(moves, columns=["state", "next_state", "reward"])
    return Game(table, ["holed"])


def cricket() -> Game:
    """Bat for twelve balls or three wickets. A ball brings a wicket, or 0, 1, 2, 4 or 6 runs."""

    def name(balls: int, wickets: int) -> str:
        return f"{balls} for {wickets}" if balls < 12 and wickets < 3 else "end"

    results = [(1, 0), *((0, runs) for runs in (0, 1, 2, 4, 6))]
    moves = [
        (name(balls, wickets), name(balls + 1, wickets + out), runs)
        for balls, wickets, (out, runs) in product(range(12), range(3), results)
    ]
    return Game(pd.DataFrame(moves, columns=["state", "next_state", "reward"]), ["end"])


def trial(
    game: Game,
    games: int,
    rng: np.random.Generator,
    *,
    truth: float = 1.0,
    shared: bool = False,
    wrong: bool = False,
) -> dict[str, tuple[float, np.ndarray]]:
    """Fit one data set, told every possible move and that the true rows are Dirichlet(`truth`).

    The `wrong` sampler pools a shared row's counts, but draws the row afresh for every state.
    """
    size, outcomes = game.next_state.shape
    drawn = rng.dirichlet(np.full(outcomes, truth), 1 if shared else size)
    chances = np.broadcast_to(drawn, (size, outcomes))
    moves = game.moves.assign(count=game.play(chances, games, rng))
    if wrong:
        moves["count"] = moves.groupby("outcome")["count"].transform("sum")
    elif shared:
        moves["group"] = "serve"
    settings = {"prior": truth, "unseen": False, "draws": DRAWS, "seed": int(rng.integers(2**32))}
    fit = bs.fit_chain(moves, terminal=game.terminal, win=game.win, **settings)
    draws, values = fit.value_draws().to_numpy()[0], game.values(chances)
    return {state: (values[state], draws[:, fit.states.get_loc(state)]) for state in game.watched}


def toy_sampler(game: Game, truth: tuple[float, ...], games: int) -> Sampler:
    """Play `games` under rows that are Dirichlet(`truth`), and keep the moves that happened."""

    def sample(rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, Any], pd.Series]:
        chances = rng.dirichlet(truth, len(game.states))
        moves = game.moves.assign(count=game.play(chances, games, rng))
        ends = {"terminal": game.terminal, "win": game.win}
        return moves[moves["count"] > 0], ends, game.values(chances)

    return sample


def real_innings() -> pd.DataFrame:
    """List 2018's plays before the ninth as moves between base-out states."""
    plays = pd.read_parquet(DATA / "baseball" / "cwevent_2018.parquet").query("INN_CT < 9")
    outs = plays["OUTS_CT"] + plays["EVENT_OUTS_CT"]
    moves = {
        "state": 8 * plays["OUTS_CT"] + plays["START_BASES_CD"],
        "next_state": (8 * outs + plays["END_BASES_CD"]).where(outs < 3, -1),
        "reward": plays["EVENT_RUNS_CT"],
        "episode": plays.groupby(["GAME_ID", "INN_CT", "BAT_HOME_ID"]).ngroup(),
    }
    return pd.DataFrame(moves)


def real_drives() -> pd.DataFrame:
    """List the NFL's snaps of 2015-2024 as moves between a down and a fifth of the field."""
    columns = ["game_id", "drive", "down", "yardline_100", "drive_result"]
    files = sorted((DATA / "football").glob("pbp_20*.parquet"))
    snaps = pd.concat(pd.read_parquet(file, columns=columns) for file in files).dropna()
    episode = snaps.groupby(["game_id", "drive"]).ngroup().to_numpy()
    state = pd.Series((10 * snaps["down"] + snaps["yardline_100"] // 20).to_numpy(int))
    next_state = state.groupby(episode).shift(-1, fill_value=-1)
    points = snaps["drive_result"].map({"Touchdown": 7, "Field goal": 3}).fillna(0).to_numpy()
    moves = {"state": state, "next_state": next_state, "reward": points * (next_state < 0)}
    return pd.DataFrame(moves).assign(episode=episode)


def real_sampler(moves: pd.DataFrame, size: int) -> Sampler:
    """Resample whole episodes. The truth is the chain of all of them, at its observed rates."""
    counts = pd.crosstab(moves["state"], moves["next_state"], normalize="index")
    inside = counts.reindex(columns=counts.index, fill_value=0)
    income = moves.groupby("state")["reward"].mean()
    truth = pd.Series(np.linalg.solve(np.eye(len(inside)) - inside, income), counts.index)
    episodes = list(moves.groupby("episode").indices.values())

    def sample(rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, Any], pd.Series]:
        chosen = [episodes[at] for at in rng.integers(len(episodes), size=size)]
        return moves.take(np.concatenate(chosen)).assign(count=1), {"terminal": -1}, truth

    return sample


def observed_coverage(sampler: Sampler, data_sets: int, **settings: Any) -> dict[str, float]:
    """Find how often the 90% intervals of the states that were seen hold their true values."""
    rows = []
    for rng in np.random.default_rng(0).spawn(data_sets):
        moves, ends, truth = sampler(rng)
        if "reward" in moves and not moves["reward"].any():
            continue  # fit_chain refuses these by default.
        with bs.quiet():
            fit = bs.fit_chain(moves, draws=400, seed=int(rng.integers(2**32)), **ends, **settings)
        visits = moves.groupby("state")["count"].sum()
        table, truth = fit.values().loc[visits.index], truth[visits.index]
        held = truth.between(table["lower"], table["upper"]).to_numpy()
        thin = held[visits < THIN]
        rows.append((held.mean(), held[visits.argmax()], thin.sum(), len(thin)))
    every, commonest, thin_held, thin = np.transpose(rows)
    return {
        "refused": 1 - len(rows) / data_sets,
        "all states": every.mean(),
        "its standard error": every.std(ddof=1) / np.sqrt(len(rows)),
        "commonest state": commonest.mean(),
        f"states seen under {THIN} times": thin_held.sum() / thin.sum()
        if thin.sum() >= 100
        else np.nan,
    }


def observed_worlds(held_out: bool) -> Iterator[tuple[str, Sampler]]:
    """List the games on which the default was designed, or those that had no part in that."""
    designed = {
        "tennis": (tennis(), (6, 4)),
        "runs": (inning(), (13, 5, 2)),
        "drive": (drive(), (4, 12, 12, 2)),
        "tug of war": (tug(), (2, 6, 12)),
        "race to 11": (race(), (22, 18)),
    }
    others = {
        "squash": (squash(), (5, 6, 1)),
        "golf": (golf(), (1, 4, 8, 3)),
        "cricket": (cricket(), (3, 16, 18, 4, 6, 3)),
    }
    for (name, toy), games in product((others if held_out else designed).items(), (5, 50)):
        yield f"{name}, {games} games", toy_sampler(*toy, games)
    if DATA.exists():
        name, moves = (
            ("NFL drives", real_drives()) if held_out else ("half-innings", real_innings())
        )
        for size in (50, 300, 2000):
            yield f"{size} real {name}", real_sampler(moves, size)


def _observed_table(held_out: bool, data_sets: int) -> pd.DataFrame:
    rows = {}
    for name, sampler in observed_worlds(held_out):
        flat = observed_coverage(sampler, data_sets // 2, unseen=False)["all states"]
        rows[name] = observed_coverage(sampler, data_sets) | {"all, unseen=False": flat}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("game")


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

    title = "Coverage of 90% intervals from observed moves alone"
    yield f"{title}: games that shaped the default", _observed_table(False, data_sets // 5)
    yield f"{title}: games that did not", _observed_table(True, data_sets // 5)
