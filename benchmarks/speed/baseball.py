"""Baseball: solving, annotating and fitting, from Python and from the command line."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bayessport as bs
from benchmarks.harness import (
    DATA,
    Row,
    Timing,
    save_and_load,
    time_call,
    time_command,
    time_python,
)

FOLDER = DATA / "baseball"
SEASON, DAY = FOLDER / "cwevent_2023.parquet", FOLDER / "statcast_2023-06-11.csv"
TEAM = FOLDER / "cwevent_2021NYA_default_fields.csv"
SEASONS = [FOLDER / f"cwevent_{season}.parquet" for season in range(2015, 2024)]
NINTH = {"inning": 9, "half": "bottom", "outs": 1, "bases": "1__", "away_score": 1}
DRAWS, PEER_DRAWS = 1000, 20

type Job = Callable[[], Any]


def rows() -> Iterator[Row]:
    solving = time_call(on_new_model, "win_probability", (), NINTH, warm_up=1, repeats=3)
    few = time_call(sparse_value_iteration, warm_up=0)
    peer = replace(few, seconds=few.seconds * DRAWS / PEER_DRAWS)
    name, scaled = "SciPy sparse value iteration", f"peer timed on {PEER_DRAWS} draws and scaled"
    yield Row("solve a whole game, 1,000 draws", solving, name, peer, scaled)
    first = time_call(on_new_model, "win_probability", (), NINTH)
    yield Row("the same, first in a process", first, name, peer, "builds the chain, loads numba")
    many = time_call(on_new_model, "win_probability", (), NINTH, 10 * DRAWS)
    yield Row("the same, 10,000 draws", many, name, replace(peer, seconds=10 * peer.seconds))
    every = time_call(solve_every_state, warm_up=1, repeats=3)
    yield Row("the same, keeping all states' 1,000 draws", every, name, peer)
    yield from _annotating(every)
    yield from _fitting()
    yield from _other_calls()
    yield from _commands()


def _annotating(solving: Timing) -> Iterator[Row]:
    jobs = {
        "annotate a season": time_call(annotate_season, False, warm_up=1, repeats=3),
        "annotate a season, with ratings": time_call(annotate_season, True, warm_up=1),
    }
    for job, timing in jobs.items():
        yield Row(
            job, timing, remark=f"{timing.seconds / solving.seconds:.1f}x the solve, included"
        )
    for job, method, arguments in [
        ("annotate a Statcast day", "annotate", (DAY,)),
        ("annotate nine seasons", "annotate", (SEASONS,)),
        ("a season's totals by batter", "totals", (SEASON, "batter")),
        ("nine seasons' totals by batter", "totals", (SEASONS, "batter")),
    ]:
        yield Row(job, time_call(on_new_model, method, arguments, {}, warm_up=DAY in arguments))


def _fitting() -> Iterator[Row]:
    for job, files in {"one team": [TEAM], "a season": [SEASON], "nine seasons": SEASONS}.items():
        yield Row(f"fit {job}", time_call(fit, files, warm_up=1))
    yield Row("pretrained", time_call(pretrained, warm_up=1))


def _other_calls() -> Iterator[Row]:
    for method, arguments, options in [
        ("run_expectancy", (), {}),
        ("run_distribution", (), {}),
        ("leverage", (), NINTH),
        ("compare", ("steal",), NINTH),
        ("win_probability", (), {**NINTH, "pregame": 0.6}),
        ("run_expectancy_draws", (), {}),
        ("run_distribution_draws", (), {}),
        ("win_probability_draws", (), NINTH),
        ("compare_draws", ("steal",), NINTH),
        ("totals_draws", (TEAM, "batter"), {}),
    ]:
        job = method + " with pregame" * ("pregame" in options)
        yield Row(job, time_call(on_new_model, method, arguments, options, warm_up=1))
    yield Row("save and load", time_call(saving, warm_up=1))


def _commands() -> Iterator[Row]:
    state = [f"--{name.replace('_', '-')}={value}" for name, value in NINTH.items()]
    xarray = time_python("-c", "import xarray", repeats=3)
    ours = time_command("baseball", "wp", *state, repeats=3)
    yield Row("baseball wp", ours, remark=f"{ours.seconds / xarray.seconds:.1f}x importing xarray")
    with tempfile.TemporaryDirectory() as empty:
        cold = time_command("baseball", "wp", *state, env={"NUMBA_CACHE_DIR": empty})
        yield Row("baseball wp, cold cache", cold, remark="compiles the solver, once")
    yield Row("baseball re", time_command("baseball", "re"))
    yield Row("baseball fit, a season", time_command("baseball", "fit", SEASON))
    for job, file in {"a Statcast day": DAY, "a season": SEASON}.items():
        timing = time_command("baseball", "annotate", file, "--format=csv")
        yield Row(f"baseball annotate, {job}", timing)


def on_new_model(
    method: str, arguments: tuple[Any, ...], options: dict[str, Any], draws: int = DRAWS
) -> Job:
    """Call a method on a copy of the model that has solved nothing yet."""
    model = bs.baseball.pretrained(draws=draws, seed=1)
    return lambda: getattr(replace(model), method)(*arguments, **options)


def solve_every_state() -> Job:
    from bayessport.baseball.rules import Rules
    from bayessport.baseball.solving import GameSolver

    solver = GameSolver(bs.baseball.pretrained(seed=1).posterior, seed=1)
    return lambda: solver.solve(Rules(automatic_runner=True))


def annotate_season(rated: bool) -> Job:
    ratings = bs.fit_ratings(FOLDER / "games_2022.parquet", seed=1) if rated else None
    return on_new_model("annotate", (pd.read_parquet(SEASON),), {"ratings": ratings})


def fit(files: list[Path]) -> Job:
    return lambda: bs.baseball.fit(files, seed=1)


def pretrained() -> Job:
    return bs.baseball.pretrained


def saving() -> Job:
    return partial(save_and_load, bs.baseball.pretrained(seed=1))


def sparse_value_iteration() -> Job:
    """Iterate each draw's matrix until a step is under 1e-8. Building the matrices is not timed."""
    from bayessport.baseball.rules import END_VALUES, ENDS, Rules, game_chain

    chain = game_chain(Rules(automatic_runner=True))
    weights = bs.baseball.pretrained(seed=1).posterior.weights(slice(PEER_DRAWS))
    matrices = [chain.matrix(draw) for draw in chain.rows.normalize(weights).T]
    reward = np.zeros(chain.states)
    reward[ENDS] = END_VALUES

    def job() -> None:
        for matrix in matrices:
            values, step = reward, 1.0
            while step > 1e-8:
                updated = matrix @ values + reward
                values, step = updated, np.abs(updated - values).max()

    return job
