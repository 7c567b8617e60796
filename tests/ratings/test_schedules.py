"""Awkward schedules give a finite, sensible answer or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from benchmarks.leagues import simulated_league

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=["margin", "win"])
def rate(request):
    def fit_and_check(games, **options):
        fit = bs.fit_ratings(games, outcome=request.param, seed=1, **options)
        assert np.isfinite(fit.ratings()[["mean", "sd", "lower", "upper"]]).all(axis=None)
        odds = fit.predict(fit.games.head(50))[["p_home", "p_tie", "p_away"]]
        assert odds.ge(0).all(axis=None)
        np.testing.assert_allclose(odds.sum(axis=1), 1)
        return fit

    return fit_and_check


def test_unbeaten_and_winless_teams(rate, league, scores):
    extra = [("Top", team, 30, 10) for team in "012345"] + [
        (team, "Low", 30, 10) for team in "012345"
    ]
    table = rate(pd.concat([league[scores([]).columns], scores(extra)])).ratings()
    assert table.loc["Top", "mean"] > 0 > table.loc["Low", "mean"]
    assert table["sd"].max() < 3 * table["sd"].min()


def test_two_teams(rate, scores):
    fit = rate(scores([("A", "B", 3, 1), ("B", "A", 0, 2), ("A", "B", 1, 2), ("B", "A", 1, 4)]))
    assert 0.6 < fit.p_better("A", "B") < 0.99


def test_one_game(rate, scores):
    assert 0.5 < rate(scores([("A", "B", 3, 1)])).predict("A", "B")["p_home"].item() < 0.85


def test_every_game_tied(rate, scores):
    fit = rate(scores([("A", "B", 1, 1), ("B", "C", 0, 0), ("C", "A", 2, 2)] * 6))
    assert fit.predict("A", "B")["p_tie"].item() > 0.75
    assert fit.ratings()["mean"].abs().max() < 0.1


def test_chain_of_fifteen(rate, scores):
    fit = rate(scores([(f"T{n:02}", f"T{n + 1:02}", 2, 1) for n in range(14)]))
    assert fit.p_better("T00", "T14") > 0.5


def test_many_games_with_a_wide_range_of_strength(rate):
    games, truth = simulated_league(60, 150_000, spread=25)
    assert rate(games).ratings()["mean"].corr(truth) > 0.999


def test_groups_that_never_met(rate, league):
    other = league.assign(home="x" + league["home"], away="x" + league["away"])
    fit = rate(pd.concat([league, other]))
    assert fit.ratings()["group"].value_counts().to_dict() == {1: 10, 2: 10}
    draws, spread = fit.idata.posterior["rating"], fit.idata.posterior["rating_spread"]
    within, across = (draws.sel(team="1") - draws.sel(team=name) for name in ("2", "x1"))
    # Two offsets and the means of two groups of ten, each a multiple of the spread.
    expected = within.var() + (2 + 2 / 10) * (spread**2).mean()
    assert float(across.var()) == pytest.approx(float(expected), rel=0.15)


@pytest.mark.parametrize("games", [6, 120])
def test_winner_listed_first_invents_no_home_advantage(rate, league, scores, games):
    rows = league[scores([]).columns].head(games).to_numpy()
    ordered = scores([row if row[2] > row[3] else row[[1, 0, 3, 2]] for row in rows])
    assert "home_advantage" not in rate(ordered).idata.posterior


def test_every_game_neutral(rate, league):
    fit = rate(league.assign(neutral=True))
    assert fit.predict("1", "2")["p_home"].item() == pytest.approx(
        fit.predict("2", "1")["p_away"].item()
    )


def test_team_that_only_played_away(rate, league):
    assert (
        rate(league[league["home"] != "4"], home_advantage="team").ratings().loc["4", "games"] > 5
    )


def test_integer_ids_with_gaps(rate, scores):
    fit = rate(scores([(7, 1000, 3, 0), (1000, 42, 1, 2), (42, 7, 0, 1)] * 3), reference=42)
    assert list(fit.ratings().index) == ["7", "42", "1000"]
    assert fit.predict(home=7, away=1000)["p_home"].item() > 0.5


def test_team_only_in_fixtures(rate, league, scores):
    fit = rate(pd.concat([league[scores([]).columns], scores([("New", "1", None, None)])]))
    table = fit.ratings()
    assert table.loc["New", "games"] == 0
    assert table["sd"].idxmax() == "New"
    assert list(fit.predict()["home"]) == ["New"]


def test_no_played_game(scores):
    with pytest.raises(bs.InputError, match="has a result"):
        bs.fit_ratings(scores([("A", "B", None, None)]))


@pytest.mark.parametrize("season", [2015, 2017, 2019, 2020, 2022])
def test_baseball_home_win_rate(real_data, season):
    games = bs.read_games(real_data / f"baseball/games_{season}.parquet")
    p_home = bs.fit_ratings(games, seed=1).predict(games)["p_home"]
    assert p_home.mean() == pytest.approx(games["result"].eq(1).mean(), abs=0.01)


@pytest.mark.parametrize("file", ["soccer_epl_2012.csv", "nfl_pfr_2021.csv", "nba_bbref_2024.csv"])
def test_tie_rate_agrees_with_the_league(rate, real_data, file):
    games = bs.read_games(real_data / "games" / file)
    ties = games["result"].eq(0.5).mean()
    assert rate(games).predict(games)["p_tie"].mean() == pytest.approx(
        ties, abs=0.007 if ties else 0
    )
