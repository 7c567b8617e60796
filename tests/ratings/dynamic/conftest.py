import numpy as np
import pytest

from benchmarks.calibration.dynamic import Setting, simulate


@pytest.fixture(scope="session")
def games():
    """Three seasons of eight teams with captains and wind, then one round of fixtures."""
    return simulate(Setting(extras=True), np.random.default_rng(3))[0]


@pytest.fixture(scope="session")
def fit(games):
    return Setting().fit(games, draws=500)


@pytest.fixture(scope="session")
def full_fit(games):
    return Setting(extras=True).fit(games, draws=500)
