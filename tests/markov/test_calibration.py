from functools import partial

import pytest

from benchmarks.calibration.chains import (
    cricket,
    inning,
    observed_coverage,
    tennis,
    toy_sampler,
    trial,
)
from benchmarks.ranks import calibrate


@pytest.mark.parametrize(
    "case",
    [
        partial(trial, tennis(), 2),
        partial(trial, tennis(), 5, shared=True),
        partial(trial, inning(), 20, truth=3.0),
    ],
)
def test_true_values_have_uniform_ranks(case):
    assert calibrate(case, 150)["calibrated"].all()


def test_observed_moves_alone_cover_by_default_and_not_with_a_flat_prior():
    sampler = toy_sampler(cricket(), (3, 16, 18, 4, 6, 3), 20)
    assert 0.84 < observed_coverage(sampler, 40)["all states"] < 0.96
    assert observed_coverage(sampler, 40, unseen=False)["all states"] < 0.75


def test_the_check_fails_a_sampler_that_draws_a_shared_row_for_each_state():
    wrong = partial(trial, tennis(), 5, shared=True, wrong=True)
    assert not calibrate(wrong, 150)["calibrated"].any()
