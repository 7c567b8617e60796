"""Plots, each drawn and saved as a PNG, and the report's pages."""

import io
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import bayessport as bs
from benchmarks.harness import DATA, Row, time_call, time_command

GAMES, PLAYS = DATA / "games", DATA / "baseball" / "cwevent_2021NYA_default_fields.csv"
GAME = "NYA202106230"
SEASON = GAMES / "nfl_pfr_2023_partial.csv"
LEAGUES = {
    "32 teams": (SEASON, {}),
    "351 teams": (GAMES / "ncaab_both_sides_2017.csv", {}),
    "1,270 players": (sorted(GAMES.glob("tennis_atp_*")), {"dynamic": False, "outcome": "win"}),
    "over time": (GAMES / "nfl_nflverse.csv", {"since": "2020-06-01"}),
}

type Job = Callable[[], Any]


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, bs.quiet():
        fits = {league: Path(name) / f"{at}.nc" for at, league in enumerate(LEAGUES)}
        for league, (games, options) in LEAGUES.items():
            bs.fit_ratings(games, seed=1, **options).save(fits[league])
        yield from _beside_peers(fits)
        for plot, league in [
            ("rank_probabilities", "32 teams"),
            ("rank_probabilities", "1,270 players"),
            ("ratings", "1,270 players"),
            ("history", "over time"),
            ("finishing_places", "32 teams"),
            ("calibration", "over time"),
        ]:
            yield Row(f"plots.{plot}, {league}", time_call(ours, plot, fits[league], warm_up=1))
        for plot in ("run_expectancy", "expected_points", "win_probability"):
            yield Row(f"plots.{plot}", time_call(ours, plot, None, warm_up=1))
        yield from _pages(fits, Path(name) / "page.html")


def _beside_peers(fits: dict[str, Path]) -> Iterator[Row]:
    for league, top in [("32 teams", 32), ("351 teams", 351)]:
        yield Row(
            f"plots.ratings, all of {league}",
            time_call(ours, "ratings", fits[league], {"top": top}, warm_up=1),
            "ArviZ plot_forest",
            time_call(forest, fits[league], warm_up=1),
        )
    yield Row(
        "plots.head_to_head, 32 teams",
        time_call(ours, "head_to_head", fits["32 teams"], warm_up=1),
        "seaborn heatmap",
        time_call(heatmap, fits["32 teams"], warm_up=1),
        "both work out the table, and write its numbers",
    )


def _pages(fits: dict[str, Path], page: Path) -> Iterator[Row]:
    def row(job: str, timing: Any) -> Row:
        return Row(job, timing, remark=f"a page of {page.stat().st_size / 1e6:.1f} MB")

    for league, fit in fits.items():
        yield row(f"report.league, {league}", time_call(league_page, fit, page, warm_up=1))
    yield row("report.game", time_call(game_page, page, warm_up=1))
    for job, arguments in {
        "games of 32 teams": [SEASON],
        "a saved fit of 1,270 players": [fits["1,270 players"]],
        "a baseball game": [PLAYS, "--game", GAME],
    }.items():
        yield row(f"bayessport report, {job}", time_command("report", *arguments, "-o", page))


def _saved(draw: Job) -> Job:
    from matplotlib import pyplot

    def call() -> None:
        draw()
        pyplot.savefig(io.BytesIO(), format="png", dpi=100)
        pyplot.close("all")

    return call


def _game() -> pd.DataFrame:
    plays = bs.baseball.pretrained(seed=1).annotate(PLAYS)
    return plays[plays["game_id"] == GAME]


def ours(plot: str, fit: Path | None, options: dict[str, Any] | None = None) -> Job:
    sources = {
        "finishing_places": lambda: bs.simulate_season(bs.load(fit)),
        "calibration": lambda: bs.backtest(bs.load(fit).games, start="2024-06-01", seed=1),
        "run_expectancy": lambda: bs.baseball.pretrained(seed=1),
        "expected_points": lambda: bs.football.pretrained(seed=1),
        "win_probability": _game,
    }
    source = sources.get(plot, lambda: bs.load(fit))()
    return _saved(lambda: getattr(bs.plots, plot)(source, **options or {}))


def forest(path: Path) -> Job:
    import arviz as az

    idata = bs.load(path).idata
    # A row for each team as tall as ours, or its names would overlap.
    size = {"figsize": (7, 1.2 + 0.19 * idata["posterior"].sizes["team"])}
    return _saved(
        lambda: az.plot_forest(idata, var_names=["rating"], combined=True, figure_kwargs=size)
    )


def heatmap(path: Path) -> Job:
    import seaborn
    from matplotlib import pyplot

    fit = bs.load(path)

    def draw() -> None:
        ax = pyplot.figure(figsize=(11, 11), layout="constrained").add_subplot()
        seaborn.heatmap(100 * fit.head_to_head(), annot=True, fmt=".0f", cbar=False, ax=ax)

    return _saved(draw)


def league_page(path: Path, page: Path) -> Job:
    fit = bs.load(path)
    return lambda: bs.report.league(fit, page)


def game_page(page: Path) -> Job:
    plays = _game()
    return lambda: bs.report.game(plays, page)
