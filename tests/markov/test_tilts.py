import numpy as np
import pytest

from bayessport.markov.rows import Rows
from bayessport.markov.tilts import tilt, tilt_posterior


def test_a_tilted_coin_has_the_logistic_estimate_and_standard_error():
    p = np.array([[0.5, 0.8], [0.5, 0.2]])
    mode, sd = tilt_posterior(np.array([100, 300]), p, Rows([2]), np.array([0.0, 1.0]), 1e3)
    np.testing.assert_allclose(mode, [np.log(3), np.log(12)], rtol=1e-4)
    np.testing.assert_allclose(sd, np.sqrt(1 / 100 + 1 / 300), rtol=1e-3)
    np.testing.assert_allclose(tilt(p, Rows([2]), np.array([0.0, 1.0]), mode)[1], 0.75, rtol=1e-4)


def test_without_data_the_tilt_is_its_prior():
    found = tilt_posterior(np.zeros(2), np.array([0.5, 0.5]), Rows([2]), np.array([0.0, 1.0]), 0.3)
    assert found == pytest.approx((0, 0.3))
