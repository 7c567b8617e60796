"""Expected values are ArviZ's."""

import numpy as np
import pytest
from arviz_stats.base import array_stats

from bayessport.ratings.psis import smooth


@pytest.mark.parametrize("draws", [100, 200, 4000])
def test_smoothing_matches_arviz(draws):
    rng = np.random.default_rng(draws)
    log_weights = rng.standard_t(5, (40, draws)) * np.geomspace(0.01, 5, 40)[:, None]
    # ArviZ takes the log-likelihood to leave out, which has the other sign.
    expected, expected_k = array_stats.psislw(-log_weights)
    smoothed, pareto_k = smooth(log_weights)
    np.testing.assert_allclose(smoothed, expected, atol=1e-8)
    np.testing.assert_allclose(pareto_k, expected_k, atol=1e-8)
    assert pareto_k.min() < 0.5 < 1 < pareto_k.max()


def test_equal_weights_stay_equal():
    smoothed, pareto_k = smooth(np.zeros((1, 100)))
    np.testing.assert_allclose(np.exp(smoothed), 0.01)
    assert np.isnan(pareto_k).all()
