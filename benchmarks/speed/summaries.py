"""All that a static fit can be asked, beside ArviZ, or NumPy and SciPy on the fit's draws."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

import bayessport as bs
from benchmarks.harness import Row, save_and_load, time_call
from benchmarks.leagues import random_schedule
from benchmarks.speed.ratings import TEN_TIMES, games_of

type Call = Callable[[], Any]

# Each call, and who else does its job.
PEERS = {
    "ratings()": "ArviZ",
    "diagnostics()": "ArviZ",
    "loo()": "ArviZ",
    "ranks()": "SciPy",
    "rank_probabilities()": "SciPy",
    "head_to_head()": "SciPy",
    "predict(), one game": "SciPy",
    "predict(), 10,000 games": "SciPy",
    "predict(), 100,000 games": "",
    "log_likelihood()": "SciPy",
    "posterior_predictive()": "NumPy",
    "predict_draws(), 1,000 games": "",
    "parameters(), p_better(), summary() and idata": "",
    "save() and load()": "",
    "build_model() and prior_predictive()": "",
}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fit.nc")
        for league in ("NFL season", "college basketball season", TEN_TIMES):
            time_call(save_fit, league, path)
            # Calls on one small season are too short to time just once.
            timer = partial(time_call, repeats=5 if league == "NFL season" else 1)
            for name, peer in PEERS.items():
                # At ten times the size, the peers' arrays of games by draws outgrow a laptop.
                peer = "" if league == TEN_TIMES else peer
                theirs = timer(by_hand, path, name) if peer else None
                yield Row(f"{name}, {league}", timer(ours, path, name), peer, theirs)


def save_fit(league: str, path: Path) -> Call:
    return lambda: bs.fit_ratings(games_of(league), dynamic=False, seed=1).save(path)


def _fixtures(fit: Any, games: int = 10_000) -> pd.DataFrame:
    pairs = random_schedule(len(fit.teams), games, np.random.default_rng(1))
    return pairs.apply(lambda side: fit.teams[side])


def ours(path: Path, name: str) -> Call:
    import arviz_stats  # noqa: F401  (the peer's import is not timed either)

    fit = bs.load(path)
    fixtures = _fixtures(fit)
    return {
        "ratings()": fit.ratings,
        "diagnostics()": fit.diagnostics,
        "loo()": partial(fit.loo, "margin"),
        "ranks()": fit.ranks,
        "rank_probabilities()": fit.rank_probabilities,
        "head_to_head()": partial(fit.head_to_head, fit.teams[:351]),
        "predict(), one game": partial(fit.predict, *fixtures.iloc[0]),
        "predict(), 10,000 games": partial(fit.predict, fixtures),
        "predict(), 100,000 games": partial(fit.predict, _fixtures(fit, 100_000)),
        "log_likelihood()": fit.log_likelihood,
        "posterior_predictive()": fit.posterior_predictive,
        "predict_draws(), 1,000 games": partial(fit.predict_draws, fixtures[:1000]),
        "parameters(), p_better(), summary() and idata": lambda: (
            fit.parameters(),
            fit.p_better(*fit.teams[:2]),
            fit.summary(),
            fit.idata,
        ),
        "save() and load()": partial(save_and_load, fit),
        "build_model() and prior_predictive()": lambda: (fit.build_model(), fit.prior_predictive()),
    }[name]


def by_hand(path: Path, name: str) -> Call:
    import arviz as az

    fit, rng = bs.load(path), np.random.default_rng(1)
    rating, home, sigma = (fit.posterior[each] for each in ("rating", "home_advantage", "sigma"))
    games, fixtures = fit.games, _fixtures(fit).assign(neutral=False)

    def edge(games: pd.DataFrame) -> np.ndarray:
        first, second = (fit.teams.get_indexer(games[side]) for side in ("home", "away"))
        return rating[first] - rating[second] + np.outer(~games["neutral"], home)

    def summarize(draws: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(np.c_[draws.mean(axis=1), np.quantile(draws, [0.05, 0.95], axis=1).T])

    def predict(games: pd.DataFrame) -> pd.DataFrame:
        mean = edge(games)
        both = special.ndtr(mean / sigma), mean + sigma * rng.standard_normal(len(sigma))
        return pd.concat(map(summarize, both), axis=1)

    def log_likelihood() -> np.ndarray:
        margin = (games["home_score"] - games["away_score"]).to_numpy()
        return stats.norm.logpdf(margin[:, None], edge(games), sigma)

    ranks = partial(stats.rankdata, -rating, "ordinal", axis=0)
    return {
        "ratings()": partial(az.summary, fit.idata, kind="stats"),
        "diagnostics()": partial(az.summary, fit.idata, kind="diagnostics"),
        "loo()": lambda: az.loo(fit.log_likelihood()),
        "ranks()": lambda: summarize(ranks()),
        "rank_probabilities()": lambda: [np.bincount(each.astype(int)) for each in ranks()],
        "head_to_head()": lambda: [special.ndtr((row - rating) / sigma).mean(1) for row in rating],
        "predict(), one game": partial(predict, fixtures[:1]),
        "predict(), 10,000 games": partial(predict, fixtures),
        "log_likelihood()": log_likelihood,
        "posterior_predictive()": lambda: rng.normal(edge(games), sigma),
    }[name]
