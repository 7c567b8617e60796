"""Backtests on real leagues, with the same defaults for all, beside other forecasters."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

import bayessport as bs
from benchmarks import forecasters
from benchmarks.harness import DATA

FILES = {
    "NFL since 1920": ["nfl_538.csv"],
    "NFL": ["nfl_nflverse.csv"],
    "NBA": ["nba_538_2021.csv", "nba_538_2022.csv"],
    "tennis": [f"tennis_atp_{year}.csv" for year in range(2010, 2020)],
    "soccer": ["soccer_international.csv"],
    "college basketball": ["ncaab_kaggle.csv"],
}
MOVED = {"STL": "LA", "SD": "LAC", "OAK": "LV"}
MARKET = {"moneylines": ("home_moneyline", "away_moneyline")}
ELO = {"FiveThirtyEight's Elo": "elo_prob1"}
LINEUPS = {"covariates": "rest", "players": "qb_name"}
# League, first day, options, and rivals among its columns.
TESTS: dict[str, tuple[str, str, dict[str, Any], dict[str, Any]]] = {
    "NFL 2002-2020": ("NFL since 1920", "2002-08-01", {}, ELO),
    "NFL from 2011": ("NFL", "2011-08-01", {}, MARKET),
    "NFL from 2011, rest and quarterbacks": ("NFL", "2011-08-01", LINEUPS, MARKET),
    "NBA 2021-22": ("NBA", "2021-10-01", {}, ELO),
    "college basketball from 2005-06": ("college basketball", "2005-10-01", {}, {}),
    "tennis 2018-2019": ("tennis", "2018-01-01", {}, {}),
    "international soccer from 2022": ("soccer", "2022-01-01", {}, {}),
    "international soccer from 2022, results only": (
        "soccer",
        "2022-01-01",
        {"outcome": "win"},
        {},
    ),
}
PEERS = {"a tuned Elo": forecasters.elo, "kickscore": forecasters.kickscore}


def read(league: str) -> pd.DataFrame:
    """Return a league's played games in order of date."""
    with bs.quiet():
        files = [DATA / "games" / name for name in FILES[league]]
        games = bs.read_games(files, aliases=MOVED if league == "NFL" else None)
    return games.dropna(subset="result").sort_values("date", kind="stable", ignore_index=True)


def with_peers(games: pd.DataFrame, start: str) -> pd.DataFrame:
    for name, forecast in PEERS.items():
        games.loc[games["date"] >= start, _columns(name)] = forecast(games, start).clip(0, 1)
    return games


def _columns(peer: str) -> list[str]:
    return [f"{peer} {result}" for result in ("home", "tie", "away")]


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    leagues, scores, comparisons = {}, {}, {}
    for name, (league, start, options, rivals) in TESTS.items():
        has_peers = league in ("tennis", "soccer")
        if league not in leagues:
            leagues[league] = with_peers(read(league), start) if has_peers else read(league)
        if has_peers:
            rivals = {peer: _columns(peer) for peer in PEERS}
        with bs.quiet():
            tested = bs.backtest(leagues[league], start=start, seed=1, **options)
        scores[name] = tested.scores(None)
        if rivals:
            shown = ["brier", "log_loss", *["log_loss_3way"] * (league == "soccer")]
            comparisons[name] = tested.compare(**rivals).query(f"score in {shown}")
    yield "Backtests", pd.concat(scores, names=["games scored"]).droplevel("season")
    yield "Against others, with 90% intervals", pd.concat(comparisons, names=["games scored"])
