import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayessport import InputError
from bayessport.forecast.rivals import from_book, from_probability
from bayessport.forecast.scoring import Forecast, calibration_table, paired_difference


def book(*columns):
    return from_book([pd.Series(values, name=f"c{at}") for at, values in enumerate(columns)])


def test_scores_by_hand():
    forecast = Forecast.of(pd.DataFrame({"p_home": [0.5] * 3, "p_tie": 0.3}))
    scores = forecast.scores(np.array([1, 0.5, 0]))
    np.testing.assert_allclose(scores["brier"], [0.35**2, 0.15**2, 0.65**2])
    np.testing.assert_allclose(scores["rps"], [0.145, 0.145, 0.445])
    np.testing.assert_allclose(scores["log_loss"], -np.log([0.65, (0.65 * 0.35) ** 0.5, 0.35]))
    np.testing.assert_allclose(scores["log_loss_3way"], -np.log([0.5, 0.3, 0.2]))
    np.testing.assert_allclose(scores["accuracy"], [1, np.nan, 0])


def test_calibration_has_jeffreys_intervals():
    table = calibration_table(np.array([0.1, 0.3, 1, 0.8]), np.array([0, 1, 1, 1.0]), 2, 0.9)
    assert list(table.index) == ["0-0.5", "0.5-1"]
    assert table.iloc[0].tolist() == pytest.approx(
        [2, 0.2, 0.5, *stats.beta.interval(0.9, 1.5, 1.5)]
    )
    assert table["upper"].iloc[1] == 1


def test_a_difference_is_the_paired_t_interval_and_repeats_within_a_day_add_nothing():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 40))
    expected = stats.ttest_rel(ours, theirs).confidence_interval(0.9)
    for copies in (1, 3):
        found = paired_difference(*np.tile([ours, theirs, np.arange(40)], copies), 0.9)
        assert (found["lower"], found["upper"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("home", "away"), [(0.75, 0.25), (75, 25), (-300, 300), (1 / 0.7875, 1 / 0.2625)]
)
def test_every_way_of_quoting_a_game(home, away):
    np.testing.assert_allclose(book([home, None], [away, 2]).share, [0.75, np.nan])


def test_three_way_odds():
    forecast = book([2.0], [4.0], [4.0])
    assert (forecast.share[0], forecast.tie[0]) == (0.625, 0.25)


def test_what_is_no_forecast_is_refused():
    with pytest.raises(InputError, match="three columns"):
        book([2.5], [3.0])
    with pytest.raises(InputError, match="holds 55, which is no probability"):
        from_probability(pd.Series([0.5, 55], name="p"))
