"""Draw the pictures in this folder: ``python docs/images/make.py DATA_FOLDER``."""

import sys
from pathlib import Path

import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

import bayessport as bs


def headline(data: Path) -> Figure:
    """Draw the 2021 NFL season's ratings, beside the play-off game that came next."""
    fit = bs.fit_ratings(data / "games/nfl_nflverse.csv", season=2021, until="2022-01-22", seed=1)
    one_game = [("game_id", "==", "2021_20_BUF_KC")]
    plays = pd.read_parquet(data / "football/pbp_2021.parquet", filters=one_game)
    annotated = bs.football.pretrained(draws=64, seed=1).annotate(plays, ratings=fit)

    figure, (left, right) = pyplot.subplots(
        1, 2, figsize=(11, 4.4), width_ratios=[1, 2.4], layout="constrained"
    )
    bs.plots.ratings(fit, left, top=16)
    bs.plots.win_probability(annotated, right)
    return figure


def league_plots(data: Path) -> Figure:
    """Draw four views of the Premier League in February 2014."""
    seasons = [data / f"games/soccer_epl_{year}.csv" for year in (2012, 2013)]
    games = bs.read_games(seasons, as_of="2014-02-15")
    fit = bs.fit_ratings(games, seed=1)

    figure, axes = pyplot.subplots(2, 2, figsize=(11, 8), layout="constrained")
    bs.plots.history(fit, axes[0, 0], teams=["Man City", "Liverpool", "Man United"])
    bs.plots.head_to_head(fit, axes[0, 1], top=8)
    bs.plots.finishing_places(bs.simulate_season(fit), axes[1, 0], top=8)
    bs.plots.calibration(bs.backtest(games, start="2013-08-01", seed=1), axes[1, 1], bins=5)
    return figure


def sport_plots(data: Path) -> Figure:
    """Draw what the two ready-made models say that a state of play is worth."""
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4.6), layout="constrained")
    bs.plots.run_expectancy(bs.baseball.pretrained(seed=1), left)
    bs.plots.expected_points(bs.football.pretrained(draws=64, seed=1), right)
    return figure


if __name__ == "__main__":
    for draw in (headline, league_plots, sport_plots):
        draw(Path(sys.argv[1])).savefig(Path(__file__).with_name(f"{draw.__name__}.png"), dpi=110)
