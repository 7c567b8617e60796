"""Static ratings: fits against plain PyMC, bambi, choix and statsmodels; then commands.

Where both sides sample, the ratio is in the smallest bulk ESS per second, compiling included and
imports not. PyTensor's disk cache is warm, which favours the peers.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bayessport as bs
from benchmarks.harness import DATA, Row, time_call, time_command, time_python
from benchmarks.leagues import simulated_league

NFL = DATA / "games" / "nfl_nflverse.csv"
_REAL = {
    "NFL season": (NFL, {"season": 2023}),
    "college basketball season": (DATA / "games" / "ncaab_kaggle.csv", {"season": 2016}),
    "ten tennis seasons": (str(DATA / "games" / "tennis_atp_*.csv"), {}),
}
TEN_TIMES = "3,500 teams, 54,000 games"
_SIMULATED = {
    TEN_TIMES: (3_500, 54_000),
    "1,000 teams, 10 million games": (1_000, 10_000_000),
    "20,000 teams, 60,000 games": (20_000, 60_000),
}


def games_of(league: str) -> pd.DataFrame:
    if league in _SIMULATED:
        return simulated_league(*_SIMULATED[league])[0]
    source, selection = _REAL[league]
    return bs.read_games(source, **selection)


def _signs(games: pd.DataFrame) -> pd.DataFrame:
    """Return the design that regression tools need: +1 for home, -1 for away, one team left out."""
    signs = pd.get_dummies(games["home"], dtype=float).sub(
        pd.get_dummies(games["away"], dtype=float), fill_value=0
    )
    signs = signs.iloc[:, 1:].set_axis([f"t{n}" for n in range(signs.shape[1] - 1)], axis=1)
    return signs.assign(at_home=1.0 - games["neutral"])


def ours(league: str, options: dict[str, Any]) -> Callable[[], Any]:
    import arviz_stats  # noqa: F401  (the peers' imports are not timed either)

    return partial(bs.fit_ratings, games_of(league), dynamic=False, seed=1, **options)


def plain(league: str, options: dict[str, Any]) -> Callable[[], Any]:
    import nutpie  # noqa: F401

    from benchmarks import plain_pymc

    student_t = options.get("likelihood") == "student_t"
    return partial(plain_pymc.fit, games_of(league), options.get("outcome", "margin"), student_t)


def with_bambi(league: str) -> Callable[[], Any]:
    import bambi

    games = games_of(league)
    table = _signs(games)
    formula = "won ~ 0 + " + " + ".join(table)
    model = partial(
        bambi.Model, formula, table.assign(won=games["result"].astype(int)), "bernoulli"
    )
    return lambda: model().fit(
        inference_method="nutpie", chains=4, random_seed=1, progressbar=False
    )


def with_choix(league: str) -> Callable[[], Any]:
    import choix

    games = games_of(league)
    codes, teams = pd.factorize(pd.concat([games["home"], games["away"]]))
    sides = codes.reshape(2, -1).T
    pairs = np.where(games["result"].to_numpy()[:, None] == 1, sides, sides[:, ::-1])
    return partial(choix.ep_pairwise, len(teams), pairs.tolist(), alpha=1.0)


def with_statsmodels(league: str, outcome: str) -> Callable[[], Any]:
    import statsmodels.api as sm

    games = games_of(league)
    if outcome == "win":
        return lambda: sm.Logit(games["result"], _signs(games)).fit(disp=0).bse
    return lambda: sm.OLS(games["home_score"] - games["away_score"], _signs(games)).fit().bse


def smallest_ess(result: Any) -> float:
    import arviz as az

    ess = az.ess(getattr(result, "idata", result), method="bulk")
    return min(float(each.min()) for each in ess.data_vars.values())


def _against_plain(league: str, options: dict[str, Any], again: bool = False) -> Row:
    mine, theirs = (
        time_call(side, league, options, warm_up=again, work=smallest_ess) for side in (ours, plain)
    )
    job = (
        f"{' '.join(options.values())} fit, {league}, {'second' if again else 'first'} in a process"
    )
    return Row(job, mine, "plain PyMC", theirs, f"ESS {mine.work:,.0f} against {theirs.work:,.0f}")


def _fits() -> Iterator[Row]:
    margin, win = {"outcome": "margin"}, {"outcome": "win"}
    for options in (margin, win, {"likelihood": "student_t"}):
        time_call(plain, "NFL season", options)  # Fills the peer's disk cache.
        yield _against_plain("NFL season", options)
        yield _against_plain("NFL season", options, again=True)
    time_call(ours, "NFL season", margin | {"method": "nuts"})
    yield _against_plain("NFL season", margin | {"method": "nuts"})
    yield _against_plain("college basketball season", margin)
    yield _against_plain("ten tennis seasons", win)

    time_call(with_bambi, "NFL season")
    mine = time_call(ours, "NFL season", win, work=smallest_ess)
    theirs = time_call(with_bambi, "NFL season", work=smallest_ess)
    yield Row(
        "win fit, NFL season", mine, "bambi", theirs, "NUTS; its priors are fixed, not pooled"
    )
    for league in ("NFL season", "college basketball season"):
        remark = "a Gaussian by EP, with a fixed prior and no home term; by time"
        yield Row(
            f"win fit, {league}",
            time_call(ours, league, win),
            "choix",
            time_call(with_choix, league),
            remark,
        )
    for league, outcome in [("NFL season", "win"), ("college basketball season", "margin")]:
        mine = time_call(ours, league, {"outcome": outcome, "method": "mle"}, repeats=3)
        theirs = time_call(with_statsmodels, league, outcome, repeats=3)
        yield Row(f"classical {outcome} fit, {league}", mine, "statsmodels", theirs, "by time")


def _commands() -> Iterator[Row]:
    script = time_python("-m", "benchmarks.plain_pymc", NFL, 2023, repeats=2)
    season = (NFL, "--season", 2023)
    yield Row("`rate`, NFL season", time_command("rate", *season, repeats=3), "PyMC script", script)
    game = time_command("predict", *season, "--home", "KC", "--away", "BUF", repeats=3)
    yield Row("`predict`, NFL season", game, "PyMC script", script)
    wins = time_command("rate", *season, "--outcome", "win", repeats=3)
    yield Row("`rate --outcome win`, NFL season", wins)
    with tempfile.TemporaryDirectory() as folder:
        for league in ("college basketball season", TEN_TIMES):
            games_of(league).to_csv(file := Path(folder, "games.csv"), index=False)
            yield Row(f"`rate`, {league}", time_command("rate", file))
        cold = {"NUMBA_CACHE_DIR": folder, "PYTENSOR_FLAGS": f"base_compiledir={folder}"}
        for options in ((), ("--method", "nuts")):
            job = f"`{' '.join(('rate', *options))}`, NFL season, cold caches"
            yield Row(job, time_command("rate", *season, *options, env=cold))
        yield Row("`demo`, cold caches", time_command("demo", env=cold))
    yield Row("`demo`", time_command("demo", repeats=2))


def rows() -> Iterator[Row]:
    yield from _fits()
    yield from _commands()
    for league in _SIMULATED:
        for outcome in ("margin", "win"):
            yield Row(f"{outcome} fit, {league}", time_call(ours, league, {"outcome": outcome}))
