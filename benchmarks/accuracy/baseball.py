"""The baseball model, fitted on 2015-2019 and scored on innings 1-9 of 2022-2023."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import bayessport as bs
from bayessport.baseball import BaseballModel
from bayessport.baseball.outcomes import BASES
from benchmarks.harness import DATA

FOLDER = DATA / "baseball"
FITTED, SCORED = range(2015, 2020), (2022, 2023)
STATE = ["inning", "half", "outs", "bases", "lead"]
LEAST_GAMES = 500


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    with bs.quiet():
        model = bs.baseball.fit(files(FITTED), seed=1)
        fitted, scored = annotated(model, FITTED), annotated(model, SCORED)
        rated = annotated(model, SCORED, pregame=walk_forward())
        yield "Log loss before each play", log_losses(scored, rated)
        yield "Calibration", calibration(scored)
        gaps = opening_gaps(fitted)
        yield "States that open a half-inning, 2015-2019", gap_summary(gaps)
        named = [(1, "top", 0, "___", 0), *((9, "bottom", 0, "___", lead) for lead in (0, -1))]
        yield "Three of those states", gaps.loc[named]
        yield "Leverage against Stoll's table", leverage_agreement(fitted)
        yield "Do the intervals hold other seasons?", season_coverage(model, range(2020, 2024))
        yield "Do the intervals hold with few games?", small_sample_coverage()


def files(seasons: Sequence[int], kind: str = "cwevent") -> list[Path]:
    return [FOLDER / f"{kind}_{season}.parquet" for season in seasons]


def results(seasons: Sequence[int]) -> pd.DataFrame:
    return pd.concat(map(pd.read_parquet, files(seasons, "games")), ignore_index=True)


def annotated(model: BaseballModel, seasons: Sequence[int], **strength: object) -> pd.DataFrame:
    """Annotate innings 1-9, and add each game's result from the separate table of scores."""
    games = results(seasons).set_index("GAME_ID")
    won = (1 + np.sign(games["HOME_SCORE_CT"] - games["AWAY_SCORE_CT"])) / 2
    plays = pd.concat(model.annotate(file, **strength) for file in files(seasons))
    plays = plays.assign(won=plays["game_id"].map(won), lead=plays.eval("home_score - away_score"))
    return plays[plays["inning"] <= 9].reset_index(drop=True)


def walk_forward() -> pd.DataFrame:
    """Forecast each game from earlier games only."""
    games = bs.read_games(files(range(2015, 2024), "games"))
    return bs.backtest(games, start=f"{SCORED[0]}-01-01", dynamic=True, seed=1).predictions


def stoll(name: str, *values: str) -> pd.DataFrame:
    """Read one of Greg Stoll's tables, indexed like our states."""
    table = pd.read_csv(
        FOLDER / f"stoll_{name}.csv", names=["side", *STATE[:1], *STATE[2:], *values]
    )
    home_bats = table["side"] == "H"
    return table.assign(
        half=np.where(home_bats, "bottom", "top"),
        bases=np.array(BASES)[table["bases"] - 1],
        lead=table["lead"].where(home_bats, -table["lead"]),
    ).set_index(STATE)


def log_loss(chance: pd.Series, won: pd.Series) -> float:
    chance = chance.clip(1e-6, 1 - 1e-6)
    return -np.mean(won * np.log(chance) + (1 - won) * np.log(1 - chance))


def log_losses(scored: pd.DataFrame, rated: pd.DataFrame) -> pd.DataFrame:
    counts = scored.join(stoll("win_counts", "games", "wins"), on=STATE)
    batting = (counts["wins"] + 0.5) / (counts["games"] + 1)
    by_lead = (1 + np.sign(scored["lead"])) / 2
    forecasts = {
        "bayessport": scored["home_wp"],
        "bayessport with walk-forward ratings": rated["home_wp"],
        "Stoll's table, which saw these seasons": (
            batting.where(scored["half"] == "bottom", 1 - batting).fillna(by_lead)
        ),
    }
    rows = [(name, len(scored), log_loss(p, scored["won"])) for name, p in forecasts.items()]
    return pd.DataFrame(rows, columns=["forecaster", "plays", "log_loss"])


def calibration(scored: pd.DataFrame) -> pd.DataFrame:
    groups = scored.groupby(pd.cut(scored["home_wp"], np.linspace(0, 1, 11).round(1)))
    return groups.agg(plays=("won", "size"), forecast=("home_wp", "mean"), observed=("won", "mean"))


def opening_gaps(plays: pd.DataFrame) -> pd.DataFrame:
    """Compare each common state with the share of games won from it, in standard errors."""
    openers = plays[plays["BAT_HOME_ID"] == plays["BAT_LAST_ID"]]
    table = (
        openers.drop_duplicates(["game_id", "inning", "half"])
        .groupby(STATE)
        .agg(
            games=("won", "size"),
            observed=("won", "mean"),
            model=("home_wp", "median"),
            lower=("home_wp_lower", "median"),
            upper=("home_wp_upper", "median"),
        )
        .query(f"games >= {LEAST_GAMES}")
    )
    return table.assign(gap=table.eval("(observed - model) / sqrt(model * (1 - model) / games)"))


def gap_summary(gaps: pd.DataFrame) -> pd.DataFrame:
    gap = gaps["gap"]
    row = {"states": len(gap), "rms_gap": np.sqrt(np.mean(gap**2)), "largest": gap.abs().max()}
    return pd.DataFrame([row])


def leverage_agreement(plays: pd.DataFrame) -> pd.DataFrame:
    """Correlate over plays, which weights each state by how often it occurs."""
    both = plays.join(stoll("leverage", "stoll")["stoll"], on=STATE).dropna(subset="stoll")
    correlation = both["leverage"].corr(both["stoll"])
    return pd.DataFrame([{"correlation": correlation, "mean_leverage": plays["leverage"].mean()}])


def season_coverage(model: BaseballModel, seasons: Sequence[int]) -> pd.DataFrame:
    """Count how often a later season's own run expectancy lies in the model's 90% interval."""
    table, rows = model.run_expectancy(), []
    for season in seasons:
        own = bs.baseball.fit(files([season]), seed=1, season_variation=False).run_expectancy()
        inside = own["mean"].between(table["lower"], table["upper"])
        rows.append({"season": season, "states": len(own), "inside": int(inside.sum())})
    return pd.DataFrame(rows)


def small_sample_coverage(samples: int = 40) -> pd.DataFrame:
    """Count how often fits to a few games hold the run expectancy of the seasons they are from."""
    plays = pd.concat(map(pd.read_parquet, files(FITTED[1:4])))
    games, rng = list(plays.groupby("GAME_ID").indices.values()), np.random.default_rng(1)

    def expectancy(rows: object) -> pd.DataFrame:
        model = bs.baseball.fit(plays.iloc[rows], draws=400, seed=1, season_variation=False)
        return model.run_expectancy()

    def coverage(size: int) -> float:
        table = expectancy(np.concatenate([games[at] for at in rng.permutation(len(games))[:size]]))
        return truth.between(table["lower"], table["upper"]).mean()

    truth = expectancy(slice(None))["mean"]
    rows = [(size, np.mean([coverage(size) for _ in range(samples)])) for size in (15, 100, 500)]
    return pd.DataFrame(rows, columns=["games", "coverage"])
