import numpy as np
import pytest
from arviz_stats.base import array_stats

import bayessport as bs
from bayessport.core.summary import Interval, label_draws, stack_draws


@pytest.mark.parametrize("count", [7, 100, 1001])
@pytest.mark.parametrize("kind", ["eti", "hdi"])
def test_intervals_are_arvizs(count, kind):
    draws = np.random.default_rng(0).gamma(2, size=(5, count))
    expected = getattr(array_stats, kind)(draws, 0.8, axis=-1)
    np.testing.assert_allclose(np.transpose(Interval(0.8, kind).bounds(draws)), expected)


def test_a_percentage_is_refused():
    with pytest.raises(bs.InputError, match="between 0 and 1"):
        Interval(90)


def test_labelling_draws_can_be_undone():
    draws = np.arange(24.0).reshape(3, 8)
    labelled = label_draws(draws, {"team": list("abc")}, chains=2)
    assert labelled.sel(team="b", chain=1, draw=0) == draws[1, 4]
    np.testing.assert_array_equal(stack_draws(labelled), draws)
