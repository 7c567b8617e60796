"""Football: solving, annotating and fitting, from Python and from the command line."""

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self
from unittest import mock

import numpy as np
import pandas as pd
from scipy import sparse

import bayessport as bs
from bayessport.football.situations import PERIODS
from bayessport.football.solution import Solution
from bayessport.football.winning import GameSolver, Matchups
from bayessport.markov.clock import EXPIRED, ONE, OPEN, Network
from benchmarks.harness import DATA, Row, save_and_load, time_call, time_command, time_python

FOLDER = DATA / "football"
SEASON, PLAY_OFFS = FOLDER / "pbp_2024.parquet", FOLDER / "nflscrapr_post_pbp_2019.csv"
SEASONS = [FOLDER / f"pbp_{season}.parquet" for season in range(2015, 2025)]
LATE = {"quarter": 4, "clock": "2:00", "away_score": 3, "distance": 2, "yards_to_goal": 40}
LATE_OPTIONS = [f"--{name.replace('_', '-')}={value}" for name, value in LATE.items()]
DRAWS = 200

type Job = Callable[[], Any]


def rows() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, BAYESSPORT_CACHE=folder),
    ):
        yield from _solving()
        yield from _calls()
        yield from _commands(Path(folder))


def _solving() -> Iterator[Row]:
    peer, name = time_call(one_draw, SparseCountdown, warm_up=1), "SciPy sparse backward induction"
    remark = "neither side's structure is timed"
    yield Row(
        "solve one draw, on one core", time_call(one_draw, warm_up=1, repeats=3), name, peer, remark
    )
    peer, remark = replace(peer, seconds=peer.seconds * DRAWS), "peer timed on one draw and scaled"
    yield Row(f"solve {DRAWS} draws", time_call(all_draws), name, peer, remark)
    cold = "smooths the counts, solves, writes the cache"
    yield Row("first expected_points", time_call(ask, "expected_points", (), {}), remark=cold)


def _calls() -> Iterator[Row]:
    spots = pd.DataFrame({"down": 1, "yards_to_goal": np.arange(100_000) % 99 + 1})
    game = {"quarter": 3, "possession": "home", "home_score": 7, "away_score": 3}
    for job, method, arguments, options in [
        ("expected_points", "expected_points", (), {}),
        ("expected_points, 100,000 states", "expected_points", (spots,), {}),
        ("win_probability", "win_probability", (), LATE),
        ("win_probability, 100,000 states", "win_probability", (spots,), game),
        ("fourth_down with a spread", "fourth_down", (), {**LATE, "spread": 3}),
        ("expected_points_draws, 1,000 states", "expected_points_draws", (spots[:1000],), {}),
        ("win_probability_draws, 1,000 states", "win_probability_draws", (spots[:1000],), game),
        ("fourth_down_draws", "fourth_down_draws", (), LATE),
        ("totals_draws, twelve games", "totals_draws", (PLAY_OFFS,), {}),
        ("annotate twelve games", "annotate", (PLAY_OFFS,), {}),
        ("annotate a season", "annotate", (SEASON,), {}),
        ("annotate a season, with spreads", "annotate", (SEASON,), {"spread": True}),
        ("a season's totals by team", "totals", (SEASON,), {}),
    ]:
        yield Row(job, time_call(ask, method, arguments, options, warm_up=1))
    yield Row("annotate ten seasons", time_call(ask, "annotate", (SEASONS,), {}))
    for job, files in {"a season": [SEASON], "ten seasons": SEASONS}.items():
        yield Row(f"fit {job}", time_call(fit, files), remark="counts only; solving comes later")
    yield Row("save and load", time_call(saving, warm_up=1))


def _commands(folder: Path) -> Iterator[Row]:
    xarray = time_python("-c", "import xarray", repeats=3)
    for job, arguments in {
        "football wp": ["wp", *LATE_OPTIONS],
        "football wp --spread": ["wp", *LATE_OPTIONS, "--spread=3"],
        "football ep": ["ep"],
    }.items():
        timing = time_command("football", *arguments, repeats=3)
        yield Row(job, timing, remark=f"{timing.seconds / xarray.seconds:.1f}x importing xarray")
    yield Row(
        "football annotate, a season", time_command("football", "annotate", SEASON, "--format=csv")
    )
    yield Row(
        "football fit, a season", time_command("football", "fit", SEASON, "-o", folder / "nfl.nc")
    )
    cold = {"BAYESSPORT_CACHE": str(folder / "cold"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    yield Row("football wp, all caches cold", time_command("football", "wp", env=cold))


def ask(method: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Job:
    return lambda: getattr(bs.football.pretrained(), method)(*arguments, **options)


def fit(files: list[Path]) -> Job:
    return lambda: bs.football.fit(files)


def saving() -> Job:
    return partial(save_and_load, bs.football.pretrained())


def one_draw(*countdown: Any) -> Job:
    rates = Solution(bs.football.pretrained().counts, 1, 0).rates(0)
    solver, nothing = GameSolver(Matchups(), *countdown), dict.fromkeys(PERIODS, np.zeros(0, int))
    return lambda: list(solver.solve(rates, nothing))


def all_draws() -> Job:
    """Time drawing the probabilities, solving, and storing, once the centre is solved."""
    solution = Solution(bs.football.pretrained().counts, DRAWS, 0)
    _ = solution._wins
    return lambda: solution._win_strays


class SparseCountdown:
    """`Countdown` with SciPy: in each slice, one sparse matrix-vector product per layer of nodes.

    The layers keep the chain's factored form, which has far fewer entries than their product.
    """

    def __init__(self, network: Network, moves: np.ndarray) -> None:
        self.network, self.slice, self._moves = network, 0, moves
        self.gates = np.zeros((network.gates, moves.shape[1]))
        self.gates[OPEN] = 1
        self._slices: list[np.ndarray] = []
        self._patterns: dict[bytes, list[Any]] = {}

    def restart(self) -> None:
        self.slice, self._slices = 0, []

    def resume(self, later: Self, situations: np.ndarray) -> None:
        self.slice, self._slices = later.slice, [each[:, situations] for each in later._slices]

    def values(self) -> np.ndarray:
        return self._slices[-1]

    def advance(self, weights: np.ndarray, slices: int) -> None:
        network, width = self.network, self.gates.shape[1]
        layers = self._layers(self.gates.any(axis=1))
        for _, edges, gates, matrix in layers:
            matrix.data = weights.take(edges) * self.gates.take(gates)
        lags = np.append(np.arange(1, network.terms.lag.max() + 1), EXPIRED)
        # This slice's nodes, then the slice that each lag reads.
        known = np.zeros((network.nodes + len(lags) * network.remembered, width))
        known[ONE] = 1
        earlier = known[network.nodes :].reshape(len(lags), -1, width)
        for now in range(self.slice, self.slice + slices):
            for at, lag in enumerate(lags if now else []):
                earlier[at] = self._slices[0 if lag == EXPIRED or now == 1 else max(now - lag, 1)]
            for nodes, _, _, matrix in layers:
                known[nodes] = (matrix @ known.ravel()).reshape(-1, width)
            self._slices.append(known[: network.remembered].copy())
        self.slice += slices

    def _layers(self, is_open: np.ndarray) -> list[Any]:
        if is_open.tobytes() in self._patterns:
            return self._patterns[is_open.tobytes()]
        network, terms, width = self.network, self.network.terms, self.gates.shape[1]
        term = np.repeat(np.arange(len(terms.target)), np.diff(terms.edge_start))
        target, gate, lag, move = (each[term] for each in terms[1:5])
        slot = np.where(lag == EXPIRED, lag.max(), lag - 1)
        source = terms.source + (lag != 0) * (network.nodes + slot * network.remembered)
        depth = np.zeros(network.nodes + (lag.max() + 1) * network.remembered, dtype=int)
        for node, read in zip(target.tolist(), source.tolist(), strict=True):
            depth[node] = max(depth[node], depth[read] + 1)
        layers = self._patterns[is_open.tobytes()] = []
        for level in np.unique(depth[target]):
            nodes = np.flatnonzero(depth == level)
            edges = np.flatnonzero((depth[target] == level) & is_open[gate])[:, None]
            row = np.searchsorted(nodes, target[edges]) * width + np.arange(width)
            column = source[edges] * width + self._moves[move[edges[:, 0]]]
            order = np.argsort(row, axis=None, kind="stable")
            starts = np.searchsorted(row.ravel()[order], np.arange(len(nodes) * width + 1))
            parts = (
                np.zeros(len(order)),
                column.ravel()[order].astype(np.int32),
                starts.astype(np.int32),
            )
            matrix = sparse.csr_array(parts, shape=(len(nodes) * width, len(depth) * width))
            entries = edges[order // width, 0]
            layers.append(
                (nodes, entries, (gate[entries] * width + order % width).astype(np.int32), matrix)
            )
        return layers
