"""The football model, fitted on 2015-2020 and scored beside nflfastR on 2021-2024."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import bayessport as bs
from bayessport.forecast.scoring import calibration_table
from benchmarks.accuracy.baseball import log_loss
from benchmarks.harness import DATA

FITTED, SCORED = range(2015, 2021), range(2021, 2025)
BINS = 10


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    with bs.quiet():
        # Estimates are those of the posterior's centre, which more draws would not change.
        model = bs.football.fit(files(FITTED), draws=16, seed=1)

        def annotate(**options: object) -> pd.DataFrame:
            plays = model.annotate(files(SCORED), **options)
            return plays[plays["down_source"].notna() & (plays["qtr"] <= 4)]

        plays, by_spread = annotate(), annotate(spread=True, use_score=False)
        rated = annotate(pregame=walk_forward())

    points = {
        "bayessport": plays["ep"],
        "bayessport, use_score=False": by_spread["ep"],
        "nflfastR ep": plays["ep_source"],
    }
    yield "Expected points against the next score", point_errors(plays, points)
    home_ball = plays["posteam"] == plays["home_team"]
    ours = {"": plays, " with walk-forward ratings": rated, " with the spread": by_spread}
    chances = {
        f"bayessport{name}": each["home_wp"].where(home_ball, 1 - each["home_wp"])
        for name, each in ours.items()
    }
    chances |= {f"nflfastR {name}": plays[name] for name in ("wp", "vegas_wp")}
    won = ((plays["result"] > 0) == home_ball)[plays["result"] != 0]
    yield "Win probability of the team with the ball", win_scores(plays, won, chances)


def files(seasons: Sequence[int]) -> list[Path]:
    return [DATA / "football" / f"pbp_{season}.parquet" for season in seasons]


def walk_forward() -> pd.DataFrame:
    """Forecast each game from earlier games only."""
    games = bs.read_games(DATA / "games" / "nfl_nflverse.csv", until="2025-03-01")
    return bs.backtest(games, start=f"{SCORED[0]}-08-01", dynamic=True, seed=1).predictions


def point_errors(plays: pd.DataFrame, points: dict[str, pd.Series]) -> pd.DataFrame:
    errors = pd.DataFrame(points).sub(plays["next_score_half"], axis=0).dropna()
    table = pd.DataFrame({"plays": len(errors), "rmse": np.sqrt((errors**2).mean())})
    return table.assign(bias=errors.mean()).rename_axis("forecaster")


def win_scores(plays: pd.DataFrame, won: pd.Series, chances: dict[str, pd.Series]) -> pd.DataFrame:
    forecasts = pd.DataFrame(chances).loc[won.index].dropna().astype(float)
    won, games = won[forecasts.index].astype(float), plays["game_id"][forecasts.index]
    rows = {
        name: {
            "plays": len(chance),
            "log_loss": log_loss(chance, won),
            "brier": np.mean((chance - won) ** 2),
            "calibration_error": calibration_error(chance, won),
            "its_noise": calibration_noise(chance, won, games),
        }
        for name, chance in forecasts.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("forecaster")


def calibration_error(chance: pd.Series, won: pd.Series) -> float:
    """Return the mean gap between forecast and outcome in equal bins, weighted by plays."""
    table = calibration_table(chance.to_numpy(), won.to_numpy(), BINS, 0.9)
    return np.average(abs(table["observed"] - table["predicted"]), weights=table["games"])


def calibration_noise(chance: pd.Series, won: pd.Series, games: pd.Series) -> float:
    """Return the error that luck alone gives a perfect forecaster, since plays share a result."""
    bins = (chance * BINS).astype(int).clip(upper=BINS - 1)
    by_game = (won - chance).groupby([bins, games]).sum()
    spreads = np.sqrt((by_game**2).groupby(level=0).sum())
    return np.sqrt(2 / np.pi) * spreads.sum() / len(chance)
