import numpy as np
import pytest
from scipy import stats

from bayessport.markov.clock import EXPIRED, ONE, Countdown, NetworkBuilder


def test_a_random_walk_in_the_score_is_binomial():
    builder = NetworkBuilder(remembered=2, probabilities=2)
    running, final = builder.gates(2)
    builder.add(1, 1, probability=[0, 1], gate=running, lag=1, move=[1, 2])
    builder.add(1, ONE, gate=final)
    network, lead = builder.build(), np.arange(-40, 41)
    countdown = Countdown(network, np.clip(lead + np.array([[0], [1], [-1]]), -40, 40) + 40)
    countdown.gates[final] = lead > 0
    countdown.advance(network.weights([0.6, 0.4]), 1)
    countdown.gates[[running, final]] = [[1], [0]]
    countdown.advance(network.weights([0.6, 0.4]), 25)
    expected = stats.binom.sf((25 - lead) / 2, 25, 0.6)
    np.testing.assert_allclose(countdown.values()[1, 25:56], expected[25:56], atol=1e-5)


@pytest.mark.parametrize(("lag", "steps"), [(1, 8), (3, 4), (20, 2), (EXPIRED, 1)])
def test_a_long_lag_leaves_one_last_step(lag, steps):
    builder = NetworkBuilder(remembered=2, probabilities=0)
    running = builder.gates()
    builder.add(1, [ONE, 1], gate=running, lag=[0, lag])
    countdown = Countdown(network := builder.build(), np.array([[0]]))
    countdown.advance(network.weights([]), 1)
    countdown.gates[running] = 1
    countdown.advance(network.weights([]), 8)
    assert countdown.values()[1] == steps


def test_a_loop_that_takes_no_time_is_refused():
    builder = NetworkBuilder(remembered=3, probabilities=0)
    builder.add([1, 2], [2, 1])
    with pytest.raises(ValueError, match="loop"):
        builder.build()
