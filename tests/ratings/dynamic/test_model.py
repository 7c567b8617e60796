"""The filter against the PyMC model, and both against the simulator."""

from functools import partial

import pytest

from bayessport.ratings.dynamic import ensemble
from benchmarks.calibration.dynamic import Setting, error_against_nuts, trial
from benchmarks.ranks import calibrate


def test_the_filter_agrees_with_nuts():
    errors = error_against_nuts(Setting(rounds=5, extras=True))
    assert errors["converged"]
    assert errors["rating_mean"] < 0.15
    assert errors["rating_width"] < 0.12
    assert errors["parameter_mean"] < 0.2
    assert errors["p_home"] < 0.02


@pytest.mark.parametrize("outcome", ["margin", "win"])
def test_quick_calibration(outcome):
    setting = Setting(teams=6, seasons=2, rounds=6, outcome=outcome, ties=outcome == "win")
    assert calibrate(partial(trial, setting), 50)["calibrated"].all()


def test_calibration_fails_if_the_filters_doubt_is_dropped(monkeypatch):
    def only_means(self, league, states, scales, rng):
        return self.means(ensemble.np.column_stack([state.mean for state in states]))

    monkeypatch.setattr(ensemble.Ensemble, "effects", only_means)
    found = calibrate(partial(trial, Setting(teams=10, seasons=2, rounds=6)), 30)
    assert not found.loc["a founder's rating", "calibrated"]
