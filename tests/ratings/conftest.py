import pandas as pd
import pytest

import bayessport as bs
from benchmarks.leagues import simulated_league


@pytest.fixture(scope="session")
def league():
    """Ten teams, 120 games with scores and a home advantage."""
    return simulated_league(10, 120, seed=3)[0]


@pytest.fixture(scope="session", params=["margin", "win"])
def fit(request, league):
    return bs.fit_ratings(league, outcome=request.param, seed=1)


@pytest.fixture(scope="session")
def scores():
    """Builds games from rows of home, away, home score, away score."""
    return lambda rows: pd.DataFrame(rows, columns=["home", "away", "home_score", "away_score"])
