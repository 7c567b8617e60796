import numpy as np
import pytest

from bayessport.football.smoothing import SmoothRows, Trend, softmax


def test_a_trend_with_many_counts_is_the_classical_fit():
    # Closed form: log-odds log(3), with standard error sqrt(1 / 3000 + 1 / 1000).
    trend = Trend.fit(np.array([[3000.0, 1000.0]]), np.array([[10.0]]), np.zeros((1, 2)))
    rng = np.random.default_rng(1)
    log_odds = [-np.diff(trend.effects(rng)).item() for _ in range(2000)]
    assert np.mean(log_odds) == pytest.approx(np.log(3), abs=0.005)
    assert np.std(log_odds) == pytest.approx(np.sqrt(1 / 3000 + 1 / 1000), rel=0.05)


def test_intervals_cover_rows_drawn_from_the_prior():
    rng, covered = np.random.default_rng(1), []
    features = np.column_stack([np.ones(30), np.linspace(-1, 1, 30)])
    for _ in range(20):
        truth = np.array(
            [rng.dirichlet(50 * m) for m in softmax(features @ rng.normal(size=(2, 3)))]
        )
        fitted = SmoothRows.fit(rng.multinomial(rng.integers(0, 200, 30), truth), features)
        lower, upper = np.quantile(
            [fitted.probabilities(rng) for _ in range(200)], [0.05, 0.95], axis=0
        )
        covered.append((lower < truth) & (truth < upper))
    assert 0.85 < np.mean(covered) < 0.93


def test_an_impossible_outcome_gets_no_weight():
    fitted = SmoothRows.fit(np.zeros((1, 3)), np.ones((1, 1)), possible=[True, False, True])
    assert fitted.probabilities(np.random.default_rng(1))[0, 1] == 0
