"""Season and bracket odds, beside a loop over seasons with NumPy inside."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bayessport as bs
from benchmarks.harness import DATA, Row, Timing, time_call, time_command

SEASONS = 100_000
# The loops take the same time for each season, so they play fewer and are scaled up.
LOOPED = 10_000
PEER = "NumPy loop"

NFL = {"season": 2024, "as_of": "2024-09-17"}
LEAGUES: dict[str, tuple[str, dict[str, Any]]] = {
    "NFL, 240 games left": ("nfl_nflverse.csv", NFL),
    "NFL, 16 games left": ("nfl_nflverse.csv", NFL | {"as_of": "2024-12-31"}),
    "NFL, win model": ("nfl_nflverse.csv", NFL | {"outcome": "win"}),
    "NFL, Student-t": ("nfl_nflverse.csv", NFL | {"likelihood": "student_t"}),
    "NFL, with drift": ("nfl_nflverse.csv", {"since": 2021, "as_of": "2024-09-17"}),
    "Premier League, 321 left": ("soccer_epl_2012.csv", {"as_of": "2012-10-01"}),
    "NBA, 1,164 left": ("nba_bbref_2024.csv", {"as_of": "2023-11-01"}),
    "college basketball, 351 teams": ("ncaab_kaggle.csv", {"season": 2016, "as_of": "2015-12-15"}),
}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        saved = {}
        for name, (file, options) in LEAGUES.items():
            saved[name] = Path(folder, f"{len(saved)}.nc")
            # In another process, since a child's peak memory starts from its parent's.
            time_call(save_fit, file, options, saved[name])
        nfl, college = saved["NFL, 240 games left"], saved["college basketball, 351 teams"]

        loops = {name: _looped(season_loop, path) for name, path in saved.items()}
        for name, path in saved.items():
            ours = time_call(season, path, SEASONS, warm_up=1, repeats=3)
            yield Row(f"100,000 seasons: {name}", ours, PEER, loops[name])
        loop = loops["NFL, 240 games left"]
        first = time_call(season, nfl, SEASONS)
        yield Row("100,000 NFL seasons, first in a process", first, PEER, loop, "loads numba")
        many = time_call(season, nfl, 10 * SEASONS, warm_up=1)
        yield Row("1,000,000 NFL seasons", many, PEER, Timing(10 * loop.seconds, loop.peak_mb))
        yield Row(
            "100,000 NFL seasons, kept as draws",
            time_call(season_draws, nfl, warm_up=1),
            PEER,
            loop,
        )

        for path, teams, best_of in (
            (nfl, 16, 1),
            (nfl, 16, 7),
            (college, 64, 1),
            (college, 256, 1),
        ):
            ours = time_call(bracket, path, teams, best_of, repeats=2)
            loop = _looped(bracket_loop, path, teams, best_of)
            remark = "exact for each draw; the loop samples 100,000"
            yield Row(f"bracket of {teams}, best of {best_of}", ours, PEER, loop, remark)

        epl = (DATA / "games" / "soccer_epl_2012.csv", "--as-of", "2012-10-01")
        yield Row("bayessport simulate, fit included", time_command("simulate", *epl, repeats=2))
        yield Row("bayessport simulate, saved fit", time_command("simulate", nfl, repeats=2))
        cold = time_command("simulate", nfl, env={"NUMBA_CACHE_DIR": str(Path(folder, "cache"))})
        yield Row("the same, on a cold cache", cold, remark="compiles the kernels")
        pairs = '[["KC", "BUF"], ["DET", "PHI"]]'
        yield Row(
            "bayessport simulate --bracket", time_command("simulate", nfl, "--bracket", pairs)
        )


def _looped(prepare: Callable[..., Callable[[], Any]], *arguments: Any) -> Timing:
    timing = time_call(prepare, *arguments)
    return Timing(timing.seconds * SEASONS / LOOPED, timing.peak_mb)


def save_fit(file: str, options: dict[str, Any], path: Path) -> Callable[[], Any]:
    return lambda: bs.fit_ratings(DATA / "games" / file, seed=1, **options).save(path)


def season(path: Path, simulations: int) -> Callable[[], Any]:
    fit = bs.load(path)

    def tables() -> tuple[pd.DataFrame, ...]:
        played = bs.simulate_season(fit, simulations=simulations)
        return played.standings(), played.places(), played.wins(), played.points()

    return tables


def season_draws(path: Path) -> Callable[[], Any]:
    fit, simulate = bs.load(path), bs.simulate_season
    return lambda: simulate(fit).draws()


def bracket(path: Path, teams: int, best_of: int) -> Callable[[], Any]:
    fit = bs.load(path)
    return partial(bs.simulate_bracket, fit, list(fit.ratings().index[:teams]), best_of)


def season_loop(path: Path) -> Callable[[], Any]:
    """Play only what the league needs, with the arrays made ready beforehand and not timed."""
    from bayessport.forecast.fixtures import choose_season

    fit = bs.load(path)
    fixtures = choose_season(fit.games, None).fixtures
    home, away = (fit.teams.get_indexer(fixtures[side]) for side in ("home", "away"))
    at_home, size = ~fixtures["neutral"].to_numpy(), len(fit.teams)
    draws = {name: values.T.copy() for name, values in fit.posterior.draws.items()}
    weeks = ((fixtures["date"] - fit.last_date) // pd.Timedelta(days=7)).to_numpy()
    # Stand-ins for the table so far and the weekly drift: their values cost no time.
    so_far, drift = np.zeros(size), 0.5

    def run() -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(1)
        points, order = np.empty((LOOPED, size)), np.empty((LOOPED, size), int)
        for number in range(LOOPED):
            draw = number % fit.posterior.count
            rating = draws["rating"][draw]
            if fit.is_dynamic:
                walk = rating + drift * rng.standard_normal((weeks.max() + 1, size)).cumsum(axis=0)
                margin = walk[weeks, home] - walk[weeks, away]
            else:
                margin = rating[home] - rating[away]
            margin += at_home * draws["home_advantage"][draw]
            if "nu" in draws:
                margin += draws["sigma"][draw] * rng.standard_t(draws["nu"][draw], len(home))
            elif "sigma" in draws:
                margin += draws["sigma"][draw] * rng.standard_normal(len(home))
            else:
                margin += rng.logistic(size=len(home))
            if "tie_width" in draws:
                tied = np.abs(margin) <= draws["tie_width"][draw]
                margin[tied] = 0
                total = np.bincount(home, 3 * (margin > 0) + tied, size)
                total += np.bincount(away, 3 * (margin < 0) + tied, size)
            else:
                total = np.bincount(np.where(margin > 0, home, away), minlength=size)
            points[number] = so_far + total
            difference = so_far + np.bincount(home, margin, size) - np.bincount(away, margin, size)
            order[number] = np.lexsort((difference, points[number]))
        return points, order

    return run


def bracket_loop(path: Path, teams: int, best_of: int) -> Callable[[], Any]:
    """Play each round's games at once."""
    posterior = bs.load(path).posterior
    ratings, sigma = posterior["rating"].T.copy(), posterior["sigma"]

    def run() -> np.ndarray:
        rng = np.random.default_rng(1)
        through = np.zeros((teams.bit_length() - 1, teams))
        for number in range(LOOPED):
            draw, alive = number % len(sigma), np.arange(teams)
            for counts in through:
                left, right = alive[::2], alive[1::2]
                edge = (ratings[draw, left] - ratings[draw, right]) / sigma[draw]
                if best_of == 1:
                    won = rng.standard_normal(len(left)) < edge
                else:
                    won = (rng.standard_normal((best_of, len(left))) < edge).sum(0) > best_of // 2
                alive = np.where(won, left, right)
                counts[alive] += 1
        return through / LOOPED

    return run
