import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.baseball import Gamble
from bayessport.baseball.outcomes import BASES

NINTH = {"inning": 9, "half": "bottom", "home_score": 3, "away_score": 4}


def chance(model, **state):
    return model.win_probability(**state)["mean"].item()


def test_more_runs_runners_or_outs_to_spare_never_hurt(mlb):
    axes = [range(2, 9), ["top", "bottom"], range(-22, 23), range(3), BASES]
    names = ["inning", "half", "lead", "outs", "bases"]
    states = pd.MultiIndex.from_product(axes, names=names).to_frame(index=False)
    table = mlb.win_probability(states.assign(home_score=30 + states["lead"]), away_score=30)
    home = table["mean"].to_numpy().reshape([len(axis) for axis in axes])
    batting = np.stack([1 - home[:, 0], home[:, 1]])
    assert np.diff(home, axis=2).min() >= 0
    assert np.diff(batting, axis=3).max() <= 0
    assert (batting[..., 1:] >= batting[..., :1]).all()


def test_blowouts_and_long_games(mlb):
    assert chance(mlb, inning=3, home_score=60) == 1
    assert chance(mlb, inning=3, away_score=60) == 0
    assert 0 < chance(mlb, inning=2, away_score=15) < 0.005
    assert chance(mlb, inning=26, half="bottom") == chance(mlb, inning=10, half="bottom")


def test_season_and_postseason_pick_the_automatic_runner(mlb):
    state = {"inning": 10, "half": "bottom"}
    assert chance(mlb, **state) == chance(mlb, **state, bases="_2_", season=2020) > 0.77
    assert chance(mlb, **state, postseason=True) == chance(mlb, **state, season=2019) < 0.68


def test_a_short_game_ends_like_a_full_one(mlb):
    assert chance(mlb, **NINTH | {"inning": 7}, innings=7) == pytest.approx(chance(mlb, **NINTH))


def test_a_home_team_that_bats_first_defends_its_lead_in_the_bottom_half(mlb):
    state = {"inning": 9, "half": "bottom", "home_score": 4, "away_score": 3}
    assert 0.8 < chance(mlb, **state, home_bats_first=True) < 0.9


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"outs": 3}, "outs"),
        ({"inning": 0}, "inning"),
        ({"inning": 1.5}, "whole number"),
        ({"half": "middle"}, "top or bottom"),
        ({"bases": "321"}, "1_3"),
        ({"away_score": -1}, "away_score"),
        ({"home_score": 1}, "before it has batted"),
        ({"inning": 9, "half": "bottom", "home_score": 1}, "already won"),
        ({"inning": 10, "bases": "_2_", "home_score": 1}, "starts level"),
        ({"inning": 10, "bases": "___"}, "automatic runner"),
        ({"home": "NYY", "away": "BOS"}, "need ratings"),
        ({"out": 1}, "outs"),
        ({"inning": [1, 2]}, "DataFrame"),
    ],
)
def test_impossible_states_are_refused(mlb, state, message):
    with pytest.raises(bs.InputError, match=message):
        mlb.win_probability(**state)


def test_a_table_of_states_keeps_its_index_and_names_a_bad_row(mlb):
    states = pd.DataFrame([NINTH, NINTH | {"inning": 5}], index=["late", "early"])
    table = mlb.win_probability(states, outs=0, bases="___")
    assert table.loc["late", "mean"] == chance(mlb, **NINTH)
    with pytest.raises(bs.InputError, match="row early, column 'outs'"):
        mlb.win_probability(states.assign(outs=[0, 5]), bases="___")
    with pytest.raises(bs.InputError, match="no column 'outs'"):
        mlb.win_probability(states, bases="___")


def test_tables_summarise_their_draws(mlb):
    draws = mlb.win_probability_draws(**NINTH)
    assert draws.dims == ("chain", "draw", "state")
    assert mlb.win_probability(**NINTH)["lower"].item() == pytest.approx(
        draws.quantile(0.05).item()
    )
    loaded = mlb.run_expectancy_draws().sel(outs=1, bases="123")
    assert mlb.run_expectancy().loc[(1, "123"), "mean"] == pytest.approx(loaded.mean().item())


def test_the_distribution_of_runs_has_run_expectancy_as_its_mean(mlb):
    chances = mlb.run_distribution_draws(1, "1_3")
    assert np.allclose(chances.sum("runs"), 1)
    expected = mlb.run_expectancy_draws().sel(outs=1, bases="1_3")
    assert np.allclose((chances * chances["runs"]).sum("runs"), expected, atol=1e-4)


def test_leverage_matches_stolls_table(mlb):
    assert mlb.leverage().item() == pytest.approx(0.86, abs=0.06)
    assert mlb.leverage(**NINTH, outs=2, bases="123").item() == pytest.approx(10.4, abs=0.6)


@pytest.mark.parametrize("pregame", [0.1, 0.5, 0.65])
def test_a_game_opens_at_its_pregame_probability(mlb, pregame):
    assert chance(mlb, pregame=pregame) == pytest.approx(pregame, abs=1e-5)


def test_doubt_about_the_teams_reaches_the_interval(mlb):
    games = pd.DataFrame(
        {"home": ["NYY", "BOS"] * 6, "away": ["BOS", "NYY"] * 6, "away_score": [2, 6, 5, 4] * 3}
    )
    ratings = bs.fit_ratings(games.assign(home_score=[5, 3, 4, 7, 6, 1] * 2), seed=1)
    rated = mlb.win_probability(inning=3, ratings=ratings, home="NYA", away="Red Sox")
    assert rated["sd"].item() > 3 * mlb.win_probability(inning=3)["sd"].item()


def test_at_the_break_even_rate_the_choices_are_even(mlb):
    state = {"inning": 8, "outs": 1, "bases": "1__", "home_score": 2, "away_score": 2}
    table = mlb.compare("steal", success=0.9, **state)
    assert table.loc["stay", "mean"] == pytest.approx(1 - chance(mlb, **state))
    assert table.loc["steal second", "p_best"] == 1
    draws = mlb.compare_draws("steal", success=0.9, **state)["win_probability"].mean(
        ["chain", "draw"]
    )
    np.testing.assert_allclose(draws.to_series()[table.index], table["mean"], atol=1e-6)
    rate = table.loc["steal second", "break_even"]
    assert 0.6 < rate < 0.8
    even = mlb.compare("steal", success=rate, **state)
    assert even["mean"].diff().abs().max() < 1e-3
    assert 0.3 < even.loc["stay", "p_best"] < 0.7


def test_a_short_record_leaves_the_choice_in_doubt(mlb):
    best = [
        mlb.compare("steal", success=record, bases="1__").loc["steal second", "p_best"]
        for record in [(4, 5), (400, 500)]
    ]
    assert 0.4 < best[0] < 0.8 < 0.95 < best[1]


def test_a_gamble_may_end_the_game(mlb):
    state = NINTH | {"home_score": 4, "outs": 2, "bases": "__3"}
    table = mlb.compare("steal home", success=0.5, **state)
    extras = chance(mlb, inning=10)
    assert table.loc["steal home", "mean"] == pytest.approx((1 + extras) / 2)
    own = Gamble("steal home", success=(2, "___", 1), failure=(3, "___", 0))
    assert mlb.compare(own, success=0.5, **state).equals(table)


@pytest.mark.parametrize(
    ("choice", "options", "message"),
    [
        ("steal", {}, "No runner"),
        ("steal second", {"bases": "12_"}, "No runner"),
        ("bunt", {"bases": "1__", "outs": 2}, "fewer than two"),
        ("steal", {"bases": "__3"}, "no usual rate"),
        ("bunt", {"bases": "1__", "success": 75}, "from 0 to 1"),
        (Gamble("wish", (0, "123", 0), (1, "___", 0)), {}, "No play leads"),
    ],
)
def test_impossible_gambles_are_refused(mlb, choice, options, message):
    with pytest.raises(bs.InputError, match=message):
        mlb.compare(choice, **options)


def test_saving_and_loading_changes_nothing(mlb, plays, tmp_path):
    mlb.save(tmp_path / "mlb.nc")
    loaded = bs.load(tmp_path / "mlb.nc")
    assert loaded.idata.identical(mlb.idata)
    assert np.array_equal(loaded.counts.seen, mlb.counts.seen)
    assert loaded.annotate(plays, pregame=0.6).equals(mlb.annotate(plays, pregame=0.6))
    assert repr(loaded) == repr(mlb)
    assert "2020-2023" in loaded._repr_html_()


# The first days of the wild-card round. That of 2027 is inferred: its season ends on 26 September.
@pytest.mark.parametrize(
    "opening",
    [
        "2020-09-29",
        "2021-10-05",
        "2022-10-07",
        "2023-10-03",
        "2024-10-01",
        "2025-09-30",
        "2026-09-29",
        "2027-09-28",
    ],
)
def test_a_date_in_the_postseason_brings_its_rules(mlb, opening):
    def tenth(**rules):
        return mlb.win_probability(inning=10, half="bottom", **rules)["mean"].item()

    assert tenth(date=opening) == tenth(postseason=True)
    assert tenth(date=pd.Timestamp(opening) - pd.Timedelta(days=1)) == tenth()
    assert tenth(date=opening, postseason=False) == tenth()


def test_average_teams_open_level_at_a_neutral_site(mlb):
    first_pitch = {"inning": 1, "half": "top", "outs": 0, "bases": "___", "home_score": 0}
    sites = pd.DataFrame({"neutral": [True, False], "away_score": 0})
    chances = mlb.win_probability(sites, **first_pitch)["mean"]
    assert chances.tolist() == pytest.approx([0.5, mlb.win_probability()["mean"].item()], abs=1e-6)
