"""A user's own chain, beside NumPy, SciPy and QuantEcon doing the same job.

Peers that go draw by draw run fewer draws, and ratios compare draws per second.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bayessport as bs
from benchmarks.harness import Row, Timing, save_and_load, time_call, time_command, time_python

type Call = Callable[[], Any]

DRAWS = 1000


def moves(shape: str, states: int) -> pd.DataFrame:
    """Count five moves from each state. State `states` is the win, and the next the loss."""
    rng = np.random.default_rng(0)
    state = np.arange(states)[:, None]
    if shape == "game":  # Mostly forwards, as scores and clocks go.
        onward = state + np.append(0, rng.choice(np.arange(1, 4 + states // 30), 2, replace=False))
        onward = np.hstack([onward, onward[:, 1:] + 3 + states // 30])
        onward = np.where(onward < states, onward, states + onward % 2)
    else:  # One giant component, which each step leaves with a chance of about 5%.
        onward = np.hstack([states + state % 2, rng.integers(states, size=(states, 4))])
    count = rng.integers(5, 45, (states, 5))
    if shape == "tangle":
        count[:, 0] //= 5
    table = pd.DataFrame(
        {"state": np.repeat(state, 5), "next_state": onward.ravel(), "count": count.ravel()}
    )
    return table.groupby(["state", "next_state"], as_index=False).sum()


def summarize(draws: np.ndarray) -> pd.DataFrame:
    lower, upper = np.quantile(draws, [0.05, 0.95], axis=0)
    return pd.DataFrame({"mean": draws.mean(0), "sd": draws.std(0), "lower": lower, "upper": upper})


def numpy_matrices(table: pd.DataFrame, draws: int) -> np.ndarray:
    size = table["state"].max() + 3
    p = np.zeros((draws, size, size))
    weights = np.random.default_rng(1).standard_gamma(table["count"] + 1, (draws, len(table)))
    p[:, table["state"], table["next_state"]] = weights
    p[:, [-2, -1], [-2, -1]] = 1
    return p / p.sum(axis=-1, keepdims=True)


def numpy_fit(table: pd.DataFrame, draws: int) -> pd.DataFrame:
    p = numpy_matrices(table, draws)[:, :-2]
    return summarize(np.linalg.solve(np.eye(p.shape[1]) - p[..., :-2], p[..., [-2]])[..., 0])


def scipy_fit(table: pd.DataFrame, draws: int) -> pd.DataFrame:
    """Run sparse value iteration draw by draw, with the structure built once."""
    from scipy import sparse

    size, rng = table["state"].max() + 3, np.random.default_rng(1)
    state, weights = table["state"].to_numpy(), table["count"].to_numpy() + 1.0
    p = sparse.csr_array((weights, (state, table["next_state"])), shape=(size, size))
    values = np.zeros((draws, size))
    for draw in range(draws):
        gammas = rng.standard_gamma(weights)
        p.data = gammas / np.bincount(state, gammas)[state]
        v, step = np.zeros(size), 1.0
        while step > 1e-10:
            v[-2] = 1
            after = p @ v
            step, v = np.abs(after - v)[:-2].max(), after
        values[draw] = v
    return summarize(values)


def fitting(who: str, shape: str, states: int, draws: int) -> Call:
    table = moves(shape, states)
    if who != "bayessport":
        return partial({"NumPy": numpy_fit, "SciPy": scipy_fit}[who], table, draws)
    ends = [states, states + 1]
    return lambda: bs.fit_chain(table, terminal=ends, win=states, draws=draws, seed=1).values()


def iterating(who: str, states: int, draws: int, dense: bool) -> Call:
    rng = np.random.default_rng(0)
    if dense:
        p = rng.dirichlet(np.ones(states), (draws, states))
        p[:, -2:] = np.eye(states)[-2:]
    else:
        p = numpy_matrices(moves("game", states - 2), draws)
    r = rng.normal(size=(states, states))
    r[-2:] = 0

    def solve() -> np.ndarray:
        income = np.einsum("dij,ij->di", p, r)[:, :-2, None]
        return np.linalg.solve(np.eye(states - 2) - p[:, :-2, :-2], income)

    def iterate() -> np.ndarray:
        income = np.einsum("dij,ij->di", p, r)[..., None]
        v, step = np.zeros_like(income), 1.0
        while step > 1e-10:
            after = income + p @ v
            step, v = np.abs(after - v).max(), after
        return v

    return {"bayessport": lambda: bs.value_iteration(p, r), "solve": solve, "iterate": iterate}[who]


def asking(who: str, question: str, states: int) -> Call:
    table = moves("game", states)
    if who == "bayessport":
        fit = bs.fit_chain(table, terminal=[states, states + 1], win=states, seed=1)
        return {
            "steps": lambda: fit.step_probabilities(10, start=0),
            "absorption": fit.absorption_probabilities,
            "matrices": fit.transition_matrices,
            "transitions": fit.transitions,
            "simulate": lambda: fit.simulate(0, 100_000, seed=1),
            "save": partial(save_and_load, fit),
            "draws": lambda: (fit.value_draws(), fit.step_draws(10, 0), fit.absorption_draws()),
        }[question]
    p = numpy_matrices(table, DRAWS)

    def steps() -> pd.DataFrame:
        now = p[:, :1]
        for _ in range(9):
            now = now @ p
        return summarize(now[:, 0])

    def absorption() -> pd.DataFrame:
        ends = np.linalg.solve(np.eye(states) - p[:, :-2, :-2], p[:, :-2, -2:])
        return summarize(ends.reshape(DRAWS, -1))

    def simulate() -> list[np.ndarray]:
        from quantecon import MarkovChain

        # QuantEcon's paths have a fixed length; nearly all of these end within 60 steps.
        rng = np.random.default_rng(1)
        return [MarkovChain(each).simulate(60, 0, 100, rng) for each in p]

    matrices = partial(numpy_matrices, table, DRAWS)
    peers = {"steps": steps, "absorption": absorption, "matrices": matrices, "simulate": simulate}
    return peers[question]


def _warm(prepare: Callable[..., Call], *arguments: Any, work: float = 1.0) -> Timing:
    return replace(time_call(prepare, *arguments, warm_up=1, repeats=2), work=work)


def fit_rows() -> Iterator[Row]:
    for shape, states, draws, peer, peer_draws in (
        ("game", 20, DRAWS, "NumPy", DRAWS),
        ("game", 200, DRAWS, "NumPy", DRAWS),
        ("game", 10_000, DRAWS, "SciPy", 100),
        ("tangle", 10_000, DRAWS, "SciPy", 50),
        ("tangle", 100_000, 192, "SciPy", 8),
    ):
        timer = _warm if states < 10_000 else partial(time_call, warm_up=0)
        ours = replace(timer(fitting, "bayessport", shape, states, draws), work=draws)
        theirs = replace(timer(fitting, peer, shape, states, peer_draws), work=peer_draws)
        name = "NumPy batched solve" if peer == "NumPy" else "SciPy sparse value iteration"
        kind = "mostly forwards" if shape == "game" else "one giant component"
        remark = "" if draws == peer_draws else f"first call in a process; peer: {peer_draws} draws"
        job = f"fit_chain and values, {states:,} states, {kind}, {draws:,} draws"
        yield Row(job, ours, name, theirs, remark)


def array_rows() -> Iterator[Row]:
    for states, draws, dense in ((20, DRAWS, 0), (200, DRAWS, 0), (200, 200, 1), (1000, 1, 1)):
        job = f"value_iteration, {draws:,} x {states:,} states, {'dense' if dense else 'sparse'}"
        ours = _warm(iterating, "bayessport", states, draws, dense)
        yield Row(job, ours, "NumPy batched solve", _warm(iterating, "solve", states, draws, dense))
        if states == 20 or draws == 1:
            peer = _warm(iterating, "iterate", states, draws, dense)
            yield Row(job, ours, "NumPy value iteration", peer)


def question_rows() -> Iterator[Row]:
    for question, job, peer in (
        ("steps", "step_probabilities, 10 steps", "NumPy products"),
        ("absorption", "absorption_probabilities", "NumPy batched solve"),
        ("matrices", "transition_matrices", "NumPy"),
        ("simulate", "simulate, 100,000 paths", "QuantEcon"),
        ("transitions", "transitions", ""),
        ("save", "save and load", ""),
        ("draws", "value_draws, step_draws and absorption_draws", ""),
    ):
        ours = _warm(asking, "bayessport", question, 200)
        theirs = _warm(asking, peer, question, 200) if peer else None
        yield Row(f"{job}, 200 states", ours, peer, theirs)
        if question != "matrices":  # A thousand of that size are past the limit on memory.
            yield Row(f"{job}, 2,000 states", _warm(asking, "bayessport", question, 2000))


def command_rows() -> Iterator[Row]:
    script = (
        "import sys, pandas; from benchmarks.speed.chains import numpy_fit; "
        "print(numpy_fit(pandas.read_csv(sys.argv[1]), 1000))"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "moves.csv"
        moves("game", 200).to_csv(path, index=False)
        command = "chain", path, "--win", 200
        peer = time_python("-c", script, path, repeats=2)
        ours = time_command(*command, repeats=2)
        yield Row("bayessport chain, 200 states", ours, "pandas and NumPy script", peer)
        moves("game", 2000).to_csv(path, index=False)
        command, job = ("chain", path, "--win", 2000), "bayessport chain, 2,000 states"
        yield Row(job, time_command(*command, repeats=2))
        yield Row(f"{job}, cold cache", time_command(*command, env={"NUMBA_CACHE_DIR": folder}))


def rows() -> Iterator[Row]:
    # Compile everything first, so that only the row that says so pays for it.
    time_call(fitting, "bayessport", "tangle", 2000, 1)
    for part in (fit_rows, array_rows, question_rows, command_rows):
        yield from part()
