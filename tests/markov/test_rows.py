import numpy as np

from bayessport.markov.rows import Rows


def test_a_tilt_adds_to_each_draws_log_odds_and_spares_rows_of_equal_value():
    p = np.array([[0.5, 0.8], [0.5, 0.2], [0.3, 0.3], [0.7, 0.7]])
    tilted = Rows([2, 2]).tilt(p, np.array([0.0, 1.0, 5.0, 5.0]), np.log([3, 12]))
    np.testing.assert_allclose(tilted, [[0.25, 0.25], [0.75, 0.75], [0.3, 0.3], [0.7, 0.7]])
