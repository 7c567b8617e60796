"""Expected values are ArviZ's."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from bayessport.ratings.mixing import mixing


@pytest.mark.parametrize(("chains", "length"), [(4, 500), (3, 101), (1, 200), (2, 4)])
def test_mixing_matches_arviz(chains, length):
    noise = np.random.default_rng(length).standard_normal((chains, length))
    sticky = lfilter([1], [1, -0.9], noise)
    apart = noise * (1 + np.arange(chains)[:, None])
    draws = np.array([noise, sticky, apart, noise.round(), np.zeros_like(noise)])
    with np.errstate(invalid="ignore"):
        expected = [
            array_stats.rhat(draws),
            array_stats.ess(draws, method="bulk"),
            array_stats.ess(draws, method="tail", prob=(0.05, 0.95)),
        ]
    np.testing.assert_allclose(mixing(draws), expected, rtol=1e-9)
