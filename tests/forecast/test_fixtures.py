"""Which games are simulated, and what the user is told about them."""

import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.forecast.fixtures import FinishedSeasonError
from tests.forecast.leagues import fitted, fixtures, league


@pytest.fixture(scope="module")
def fit():
    return fitted(league())


def counted(fit, games=None, **options):
    """The numbers of games played and simulated."""
    table = bs.simulate_season(fit, games, simulations=10, **options).standings()
    return table["played"].sum() // 2, table["remaining"].sum() // 2


def three_seasons():
    years = {2023: 0, 2024: 10, 2025: 30}
    parts = [
        league(unplayed=left, start=f"{year}-08-01").assign(season=year)
        for year, left in years.items()
    ]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("dropped", [[], ["season"], ["date"]])
def test_the_season_under_way_is_chosen(fit, dropped, capsys):
    assert counted(fit, three_seasons().drop(columns=dropped)) == (20, 10)
    assert "60 games of another season" in capsys.readouterr().err


def test_a_named_season_and_a_finished_one(fit):
    assert counted(fit, three_seasons(), season=2025) == (0, 30)
    with pytest.raises(FinishedSeasonError, match=r"season 2023 has a result.*as_of"):
        counted(fit, three_seasons(), season=2023)


def test_a_game_never_played_does_not_hold_back_an_old_season(fit):
    games = three_seasons()
    games.loc[3, ["home_score", "away_score", "result"]] = np.nan
    assert counted(fit, games) == (20, 10)


def test_play_offs_are_left_out(fit, capsys):
    assert counted(fit, league().assign(postseason=np.arange(30) >= 27)) == (20, 7)
    assert "3 play-off games" in capsys.readouterr().err
    with pytest.raises(FinishedSeasonError):
        counted(fit, league().assign(postseason=np.arange(30) >= 20))


def test_fixtures_alone_carry_on_from_the_fit(fit, capsys):
    rest = league().tail(10)[["date", "home", "away"]]
    pd.testing.assert_frame_equal(
        bs.simulate_season(fit, rest).standings(), bs.simulate_season(fit).standings()
    )
    assert "the fit's 20" in capsys.readouterr().err
    assert counted(fit, rest, as_of="2024-08-15") == (15, 15)


def test_fixtures_of_next_year_or_of_a_few_teams_start_level(fit, capsys):
    assert counted(fit, league(start="2025-08-01")[["date", "home", "away"]]) == (0, 30)
    assert counted(fit, fixtures("AB", "BC", "CA", date="2024-09-20")) == (0, 3)
    assert capsys.readouterr().err.count("starts level") == 2


def test_a_bad_score_is_not_taken_for_a_fixture(fit):
    games = fixtures("AB", "CD", "AC", home_score=["1", "x", ""], away_score=["0", "2", ""])
    with pytest.raises(bs.InputError, match="'x'"):
        counted(fit, games)


@pytest.mark.parametrize("dropped", [[], ["date"]])
def test_round_robin_adds_the_missing_games(dropped):
    fit = fitted(league().head(20).drop(columns=dropped))
    added = bs.simulate_season(fit, round_robin=True).standings()
    listed = bs.simulate_season(fit, league().drop(columns=dropped)).standings()
    pd.testing.assert_frame_equal(added, listed, atol=0.3, rtol=0)
    with pytest.raises(bs.InputError, match="repeated or neutral"):
        counted(fit, league(rounds=2), round_robin=True)


def test_as_of_refits_without_later_results(capsys):
    whole = league(unplayed=0)
    pd.testing.assert_frame_equal(
        bs.simulate_season(fitted(whole), as_of="2024-08-20").standings(),
        bs.simulate_season(fitted(league())).standings(),
    )
    assert "fitted without them" in capsys.readouterr().err


@pytest.mark.parametrize("dropped", [[], ["date"]])
def test_a_fit_that_knows_the_results_is_made_again(dropped, capsys):
    knowing = fitted(league(unplayed=0).drop(columns=dropped))
    games = league().drop(columns=dropped)
    honest = bs.simulate_season(fitted(games)).standings()
    pd.testing.assert_frame_equal(bs.simulate_season(knowing, games).standings(), honest)
    assert "being simulated (10)" in capsys.readouterr().err
    assert not bs.simulate_season(knowing, games, hindsight=True).standings().equals(honest)


def test_a_fit_from_a_later_year_is_only_for_hindsight():
    later = fitted(league(unplayed=0, start="2025-08-01"))
    with pytest.raises(bs.InputError, match="no forecast"):
        counted(later, league())
    assert counted(later, league(), hindsight=True) == (20, 10)


def test_a_postponed_game_or_half_a_doubleheader_is_no_hindsight(capsys):
    games = league()
    second = games.iloc[[2, 19]].assign(home_score=np.nan, away_score=np.nan, result=np.nan)
    games = pd.concat([games, second], ignore_index=True)
    assert counted(fitted(games), games) == (20, 12)
    notes = capsys.readouterr().err
    assert "(1) are taken as postponed" in notes
    assert "fitted without" not in notes


def test_results_newer_than_the_fit_are_noted(fit, capsys):
    assert counted(fit, league(unplayed=4)) == (26, 4)
    assert "have not moved the ratings" in capsys.readouterr().err


def test_a_new_team_is_refused_or_typical(fit, capsys):
    games = fixtures(("Newcomers", "A"))
    with pytest.raises(bs.InputError, match="unknown='prior'"):
        counted(fit, games)
    wins = bs.simulate_season(fit, games, unknown="prior").standings().loc["Newcomers", "wins"]
    assert wins == pytest.approx(fit.predict(games, unknown="prior")["p_home"].item(), abs=0.006)
    assert "no result for 'Newcomers'" in capsys.readouterr().err
