"""Simulated leagues with known truth, for calibration, scaling and tests."""

import numpy as np
import pandas as pd

import bayessport as bs


def random_schedule(teams: int, games: int, rng: np.random.Generator) -> pd.DataFrame:
    """Pair teams 0, 1, ... at random. The first games form a ring, so all teams are linked."""
    home, step = rng.integers(teams, size=games), rng.integers(1, teams, size=games)
    home[:teams], step[:teams] = np.arange(teams)[:games], 1
    return pd.DataFrame({"home": home, "away": (home + step) % teams})


def simulated_league(
    teams: int, games: int, seed: int = 0, spread: float = 5.0, noise: float = 12.0
) -> tuple[pd.DataFrame, pd.Series]:
    """Return tidy games with whole, untied scores and a home advantage of 2, and true ratings."""
    rng = np.random.default_rng(seed)
    table, truth = random_schedule(teams, games, rng), rng.normal(0, spread, teams)
    margin = 2 + truth[table["home"]] - truth[table["away"]] + rng.normal(0, noise, games)
    margin = np.sign(margin) * np.abs(margin).round().clip(1)
    table = table.assign(home_score=margin.clip(0), away_score=(-margin).clip(0))
    with bs.quiet():
        return bs.read_games(table), pd.Series(truth - truth.mean(), np.arange(teams).astype(str))
