"""Ratings over time and backtests.

kickscore is timed from games in memory to its default stopping rule, already compiled and given
its kernel's scales. Our fit also learns the scales, and keeps the covariances between teams.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import bayessport as bs
from benchmarks.accuracy.forecasts import FILES, LINEUPS, read
from benchmarks.harness import DATA, Row, save_and_load, time_call, time_command

type Call = Callable[[], Any]


def _fit(league: str, options: dict[str, Any]) -> Call:
    games = read(league)
    bs.fit_ratings(games[:200], dynamic=True, draws=100)
    return partial(bs.fit_ratings, games, seed=1, **options)


def _kickscore(league: str) -> Call:
    from benchmarks.forecasters import Kickscore, tune_kickscore

    def fit(games: pd.DataFrame) -> None:
        peer = Kickscore(games, settings)
        peer.observe(np.arange(len(games)))
        peer.model.fit()

    settings = tune_kickscore(games := read(league))
    fit(games[-200:])
    return partial(fit, games)


def _simulated(games: int, teams: int) -> Call:
    rng = np.random.default_rng(0)
    home = rng.integers(teams, size=games)
    away = (home + rng.integers(1, teams, size=games)) % teams
    days, strength = np.sort(rng.integers(3650, size=games)), rng.normal(0, 5, teams)
    table = pd.DataFrame({"date": pd.to_datetime(days, unit="D"), "home": home, "away": away})
    margin = rng.normal(2 + strength[home] - strength[away], 12).round()
    table = bs.read_games(table.assign(home_score=200 + margin, away_score=200))
    bs.fit_ratings(table[:200], dynamic=True, draws=100)
    return partial(bs.fit_ratings, table, seed=1)


def _ask(league: str, question: str) -> Call:
    games = read(league)
    recent = games["date"] > games["date"].max() - pd.Timedelta(days=7)
    fit = bs.fit_ratings(games[~recent], seed=1)
    best = fit.ratings().index[0]
    ahead = games[~recent][-1000:].assign(date=fit.last_date + pd.to_timedelta(range(1, 1001), "D"))
    return {
        "update with a week's games": partial(fit.update, games[recent]),
        "history of one team": partial(fit.history, best),
        "history of all teams": fit.history,
        "ratings at a past date": partial(fit.ratings, at=games["date"].median()),
        "predict 1,000 past games": partial(fit.predict, games[~recent][-1000:]),
        "predict 1,000 future games": partial(fit.predict, ahead),
        "ratings, ranks and parameters": lambda: (fit.ratings(), fit.ranks(), fit.parameters()),
        "diagnostics": fit.diagnostics,
        "save and load": partial(save_and_load, fit),
    }[question]


def _score(league: str) -> Call:
    games = read(league)
    tested = bs.backtest(games.assign(even=0.5), start=games["date"].quantile(0.9).date(), seed=1)
    return lambda: (tested.scores(), tested.calibration(), tested.compare("even"))


def _backtest(league: str, options: dict[str, Any]) -> Call:
    return partial(bs.backtest, read(league), seed=1, **options)


def rows() -> Iterator[Row]:
    for league in ("tennis", "soccer"):
        ours = time_call(_fit, league, {"outcome": "win"})
        yield Row(
            f"fit over time, {league}, results", ours, "kickscore", time_call(_kickscore, league)
        )
    for league in ("NBA", "NFL", "soccer", "college basketball"):
        yield Row(f"fit over time, {league}, margins", time_call(_fit, league, {}))
    yield Row("fit over time, NFL, rest and quarterbacks", time_call(_fit, "NFL", LINEUPS))
    for games, teams in ((50_000, 100), (500_000, 100), (200_000, 10_000)):
        job = f"fit over time, {games:,} simulated games of {teams:,} teams"
        yield Row(job, time_call(_simulated, games, teams))
    for question in (
        "update with a week's games",
        "history of one team",
        "history of all teams",
        "ratings at a past date",
        "predict 1,000 past games",
        "predict 1,000 future games",
        "ratings, ranks and parameters",
        "diagnostics",
        "save and load",
    ):
        for league in ("NFL", "soccer"):
            yield Row(f"{question}, {league}", time_call(_ask, league, question))
    for league in ("NFL", "tennis"):
        yield Row(f"backtest, {league}, from the second season", time_call(_backtest, league, {}))
        job = f"a backtest's scores, calibration and compare, {league}"
        yield Row(job, time_call(_score, league, warm_up=1))
    yield Row(
        "backtest, NBA, static, refitted weekly", time_call(_backtest, "NBA", {"dynamic": False})
    )

    nfl, soccer = (DATA / "games" / FILES[league][0] for league in ("NFL", "soccer"))
    yield Row("bayessport rate, NFL, all seasons", time_command("rate", nfl))
    yield Row("bayessport rate, soccer, all years", time_command("rate", soccer))
    yield Row(
        "bayessport backtest, NFL from 2011", time_command("backtest", nfl, "--start", "2011-08")
    )
    with tempfile.TemporaryDirectory() as empty:
        cold = time_command("rate", nfl, env={"NUMBA_CACHE_DIR": empty})
    yield Row("bayessport rate, NFL, all seasons, cold cache", cold)
