import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from benchmarks.calibration.dynamic import Setting


@pytest.fixture(scope="module")
def early(games):
    """Fitted before two teams joined."""
    return Setting(extras=True).fit(games[:24], draws=250)


def test_updates_in_steps_at_once_or_out_of_order_agree(games, early):
    at_once = early.update(games[24:])
    for other in (
        early.update(games[24:70]).update(games[70:]),
        early.update(games[70:]).update(games[24:70]),
    ):
        pd.testing.assert_frame_equal(other.history(), at_once.history(), atol=1e-3)
        np.testing.assert_allclose(other.ratings()["mean"], at_once.ratings()["mean"], atol=1e-6)
    assert len(early.teams) == 6
    assert len(at_once.teams) == 8
    assert at_once.priors == early.priors


def test_an_update_is_close_to_a_refit(games, full_fit):
    updated = Setting(extras=True).fit(games[:98], draws=500).update(games[98:]).ratings()
    refitted = full_fit.ratings()
    assert ((updated["mean"] - refitted["mean"]) / refitted["sd"]).abs().max() < 0.3


def test_a_refreshed_file_counts_games_once_and_settles_fixtures(games, capsys):
    fit = Setting().fit(bs.read_games(games, as_of="2022-03-01"), draws=100)
    updated = fit.update(games)
    assert len(updated.games) == len(games)
    assert len(updated.schedule) == games["result"].notna().sum()
    assert f"{len(fit.schedule)} of these games are already" in capsys.readouterr().err
    assert len(updated.update(fit.games).games) == len(games)


def test_a_doubleheader_stays_two_games(games, fit):
    second = games.dropna(subset="result").tail(1).assign(home_score=99.0, result=1.0)
    assert len(fit.update(second).schedule) == len(fit.schedule) + 1


def test_a_first_tie_can_be_taken_in(games):
    fit = Setting(outcome="win").fit(games[:90], draws=100)
    assert np.isfinite(fit.update(games[90:100].assign(result=0.5)).ratings()["mean"]).all()


def test_a_refreshed_file_can_correct_a_score(games, fit):
    corrected = games.copy()
    corrected.loc[100, ["home_score", "result"]] = 200.0, 1.0
    updated, team = fit.update(corrected), games.loc[100, "home"]
    assert len(updated.schedule) == len(fit.schedule)
    assert updated.ratings().loc[team, "mean"] > fit.ratings().loc[team, "mean"] + 5
