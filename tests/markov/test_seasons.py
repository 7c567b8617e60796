import numpy as np
import pytest

from bayessport.markov.rows import Rows
from bayessport.markov.seasons import TiltPrior, draw_tilts

COIN, HEADS = Rows(np.array([2])), np.array([0.0, 1.0])
PRIOR = TiltPrior(0.3**2 * np.eye(3), level_sd=0.1, departure=0.3)


def posterior(log_odds, tosses, rng, **options):
    heads = rng.binomial(tosses, 1 / (1 + np.exp(-log_odds)))
    counts = np.stack([tosses - heads, heads], axis=-1)
    pooled = COIN.normalize(counts.sum(axis=(0, 1)))
    level, tilts = draw_tilts(counts, pooled, COIN, HEADS, PRIOR, 400, rng, **options)
    return np.log(pooled[1] / pooled[0]) + level + tilts


def test_for_a_coin_the_tilts_are_log_odds():
    truth = np.array([[-0.4, 0.0, 0.5]] * 4)
    draws = posterior(truth, 10**6, np.random.default_rng(0), new_season=False)
    assert draws.mean(axis=1) == pytest.approx(truth[0], abs=0.01)


def test_intervals_cover_a_new_season():
    rng, covered = np.random.default_rng(1), []
    for _ in range(300):
        tau, omega = np.array([0.1, 0.3]) * np.exp(PRIOR.log_sd * rng.normal(size=2))
        usual = rng.normal(0, 0.3, 3)
        seasons = usual + rng.normal(0, tau, (6, 1)) + rng.normal(0, 0.3 * omega, (6, 3))
        lower, upper = np.quantile(posterior(seasons[:5], 5000, rng), [0.05, 0.95], axis=1)
        covered.append((lower < seasons[5]) & (seasons[5] < upper))
    assert np.mean(covered) == pytest.approx(0.9, abs=0.04)
