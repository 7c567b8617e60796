"""Simulated seasons against `predict`, closed forms and a plain loop."""

import os
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayessport as bs
from bayessport.ratings.link import Link
from tests.forecast.leagues import fitted, fixtures, league, with_draws

SEASONS = 100_000
# Four standard errors of a probability.
CLOSE = 4 * 0.5 / np.sqrt(SEASONS)


@pytest.fixture(scope="module")
def fit():
    return fitted(league())


@pytest.fixture(scope="module")
def soccer():
    return fitted(league(teams=8, sigma=1.5, unplayed=16))


@pytest.fixture(scope="module")
def models(fit, soccer):
    rested = league().assign(home_rest=np.arange(30) % 5, away_rest=2)
    return {
        "margin": fit,
        "ties": soccer,
        "rare ties": with_draws(fit, tie_width=0.03),
        "home offset": with_draws(soccer, home_offset=0.6),
        "student_t": with_draws(soccer, nu=np.resize([2.2, 4, 60], 4000)),
        "win": fitted(league(), outcome="win"),
        "win with ties": fitted(soccer.games, outcome="win"),
        "covariate": with_draws(fitted(rested, covariates="rest"), coefficient=2),
        "mle": fitted(league(), method="mle"),
    }


@pytest.mark.parametrize(
    "name",
    [
        "margin",
        "ties",
        "rare ties",
        "home offset",
        "student_t",
        "win",
        "win with ties",
        "covariate",
        "mle",
    ],
)
def test_results_have_the_probabilities_of_predict(models, name):
    games = fixtures("AF", "DB", "CE", neutral=[False, False, True], home_rest=6, away_rest=3)
    predicted = models[name].predict(games).set_index("home")
    points = bs.simulate_season(models[name], games, points="2-1-0").points()
    points = points.reindex(index=predicted.index, columns=[2, 1, 0], fill_value=0).to_numpy()
    expected = predicted[["p_home", "p_tie", "p_away"]].to_numpy()
    assert (np.abs(points - expected) <= 4 * np.sqrt(expected * (1 - expected) / SEASONS)).all()


@pytest.mark.parametrize("name", ["margin", "ties", "home offset", "student_t", "win with ties"])
def test_a_margin_agrees_with_its_result(models, name):
    seasons = bs.simulate_season(models[name], fixtures("BA"), points="2-1-0").draws()
    margin, points = seasons["margin"].to_numpy(), seasons["points"].to_numpy()
    assert (np.sign(margin) == points - 1).all()
    assert (margin % 1 == 0).all()
    assert (margin.sum(axis=-1) == 0).all()


def test_margins_have_the_spread_of_predict(fit):
    margin = bs.simulate_season(fit, fixtures("AF")).draws()["margin"].sel(team="A")
    predicted = fit.predict_draws("A", "F")
    spread = np.sqrt(predicted["expected_margin"].var() + np.mean(fit.posterior["sigma"] ** 2))
    assert float(margin.mean()) == pytest.approx(
        float(predicted["expected_margin"].mean()), abs=0.15
    )
    assert float(margin.std()) == pytest.approx(float(spread), rel=0.01)


def test_known_ratings_give_binomial_wins(fit):
    certain = with_draws(fit, rating=0, sigma=10, home_advantage=3, home_offset=0)
    wins = bs.simulate_season(certain, fixtures(*["AB"] * 20)).wins().loc["A"]
    assert wins.to_numpy() == pytest.approx(
        stats.binom.pmf(wins.index, 20, stats.norm.cdf(0.3)), abs=CLOSE
    )


def test_doubt_about_a_team_carries_across_its_games(fit):
    rating = np.zeros((6, 4000))
    rating[0] = np.resize([-1000, 1000], 4000)
    wins = bs.simulate_season(with_draws(fit, rating=rating), fixtures(*["AB"] * 9)).wins()
    assert wins.loc["A", [0, 9]].tolist() == [0.5, 0.5]


def test_long_lopsided_seasons_add_up(fit):
    certain = with_draws(fit, rating=0, sigma=10, home_advantage=30, home_offset=0)
    table = bs.simulate_season(certain, fixtures(*["AB"] * 40_000), simulations=20).standings()
    assert table.loc["A", "margin"] == pytest.approx(30 * 40_000, rel=0.01)
    assert table.loc["A", "wins"] == pytest.approx(40_000 * stats.norm.cdf(3), abs=10)


def test_monte_carlo_error_is_that_of_independent_seasons(fit):
    certain = with_draws(fit, rating=0, sigma=10, home_advantage=0, home_offset=0)
    games = fixtures(*["AB"] * 25)
    runs = (bs.simulate_season(certain, games, simulations=20_000, seed=seed) for seed in range(40))
    errors = [(run.standings().loc["A", "wins"] - 12.5) / (2.5 / np.sqrt(20_000)) for run in runs]
    assert 0.001 < stats.chi2.cdf(np.sum(np.square(errors)), 40) < 0.999


def test_places_match_a_plain_loop(soccer):
    games, rng, seasons = soccer.games, np.random.default_rng(0), 40_000
    unplayed, picks = games["result"].isna().to_numpy(), np.arange(40_000) % 4000
    matchups, link = soccer.encode(games[unplayed]), Link.of(soccer.posterior, picks)
    drawn = soccer.joint_edges(matchups, 1)(picks, rng) + link.noise((16, seasons), rng)
    sign = 2 * link.results(drawn, matchups.at_home) - 1
    margins = np.repeat((games["home_score"] - games["away_score"]).to_numpy()[:, None], seasons, 1)
    margins[unplayed] = sign * np.maximum(np.round(sign * drawn), 1)
    merit = rng.random((8, seasons))
    for margin, home, away in zip(margins, games["home"], games["away"], strict=True):
        for team, own in ((home, margin), (away, -margin)):
            merit[soccer.teams.get_loc(team)] += 1000 * (3 * (own > 0) + (own == 0)) + own
    places = (-merit).argsort(axis=0).argsort(axis=0)
    expected = np.array([np.bincount(row, minlength=8) for row in places]) / seasons
    found = bs.simulate_season(soccer).places().loc[soccer.teams]
    assert found.to_numpy() == pytest.approx(expected, abs=0.012)


def settled(fit, **options):
    """A and B end level on wins, B with the better margin. Only C and D have a game left."""
    games = fixtures("AC", "AD", "BC", "BD", "CD")
    games = games.assign(home_score=[1, 1, 9, 9, None], away_score=[0, 0, 0, 0, None])
    return bs.simulate_season(fit, games, **options)


def test_played_games_count_as_they_stand_and_margin_breaks_ties(fit):
    table = settled(fit).standings()
    assert table.loc["B", ["played", "remaining", "wins", "margin", "p_title"]].tolist() == [
        2,
        0,
        2,
        18,
        1,
    ]
    assert table.loc["A", ["place", "place_lower", "place_upper"]].tolist() == [2, 2, 2]


def test_lots_are_fair(fit):
    odds = settled(fit, tiebreak="random").standings()["p_title"]
    assert odds[["A", "B"]].tolist() == pytest.approx([0.5, 0.5], abs=CLOSE)


def test_points_and_adjustments(fit):
    table = settled(fit, points=(5, 2, 1), adjustments={"b": -0.5}).standings()
    assert table.loc[["A", "B"], "points"].tolist() == [10, 9.5]
    assert table.loc[["C", "D"], "points"].sum() == pytest.approx(10)
    assert table.loc["A", "p_title"] == 1


def test_soccer_gets_three_points_and_is_told_so(fit, soccer, capsys):
    assert "3 points for a win" in repr(bs.simulate_season(soccer, simulations=10))
    assert "3-1-0" in capsys.readouterr().err
    assert "tie as half a win" in repr(bs.simulate_season(fit, simulations=10))


def test_without_scores_level_teams_draw_lots():
    games = bs.examples.al_east_1987()
    games.loc[::5, "result"] = np.nan
    simulation = bs.simulate_season(fitted(games), simulations=100)
    assert "margin" not in simulation.standings()
    assert "level teams by lot" in repr(simulation)


@pytest.mark.parametrize("simulations", [1, 7, 4001, 12_345])
def test_tables_summarise_the_draws(soccer, simulations):
    groups = {"odd": list("ACEGH"), "even": list("BDF")}
    simulation = bs.simulate_season(soccer, groups=groups, simulations=simulations)
    table, seasons = simulation.standings(2, 1).sort_index(), simulation.draws().squeeze("chain")
    assert seasons.sizes["draw"] == simulations
    for name in ("wins", "points", "place", "margin"):
        assert table[name].to_numpy() == pytest.approx(seasons[name].mean("draw"), abs=1e-4)
    place = seasons["place"]
    events = {"p_title": place == 1, "p_top_2": place <= 2, "p_bottom_1": place == 8}
    for name, event in (events | {"p_group": seasons["group_place"] == 1}).items():
        assert table[name].to_numpy() == pytest.approx(event.mean("draw"))
    assert (
        np.diff(np.take_along_axis(seasons["points"].values, place.values.argsort(), 1)) <= 0
    ).all()
    even = seasons.sel(team=groups["even"])
    assert (even["place"].values.argsort().argsort() + 1 == even["group_place"]).all()
    inside = (
        seasons["points"]
        .to_pandas()
        .apply(
            lambda points: points.between(*table.loc[points.name, ["points_lower", "points_upper"]])
        )
    )
    assert (inside.mean() >= 0.899).all()


def test_places_within_groups_of_unequal_size(soccer):
    simulation = bs.simulate_season(soccer, groups={"x": list("ACEGH"), "y": list("BDF")})
    table = simulation.standings(top=2, bottom=1, within_group=True)
    assert table["group"].tolist() == list("xxxxxyyy")
    sums = table.groupby("group")[["p_group", "p_top_2", "p_bottom_1"]].sum()
    assert sums.to_numpy() == pytest.approx(np.array([[1, 2, 1]] * 2))
    assert simulation.places(within_group=True).sum().tolist() == pytest.approx([2, 2, 2, 1, 1])


def test_seed_row_order_cores_and_saving_change_nothing(soccer, tmp_path, monkeypatch):
    table = bs.simulate_season(soccer).standings()
    assert not table.equals(bs.simulate_season(soccer, seed=2).standings())
    soccer.save(tmp_path / "fit.nc")
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0}, raising=False)
    shuffled = soccer.games.sample(frac=1, random_state=0)
    again = bs.simulate_season(bs.load(tmp_path / "fit.nc"), shuffled).standings()
    pd.testing.assert_frame_equal(table, again)


@pytest.mark.parametrize("unit", [1, 1000, 0.001])
def test_names_and_the_unit_of_scores_do_not_matter(fit, unit):
    names = dict(zip("ABCDEF", "zyxwvu", strict=True))
    games = fit.games.replace(names)
    games[["home_score", "away_score"]] *= unit
    renamed = bs.simulate_season(fitted(games)).places()
    places = bs.simulate_season(fit).places().rename(names)
    assert renamed.loc[places.index].to_numpy() == pytest.approx(places.to_numpy(), abs=0.02)


def test_ratings_over_time_drift_as_in_predict():
    years = [league(unplayed=0, start=f"{year}-08-01", seed=year) for year in range(2018, 2024)]
    dynamic = fitted(pd.concat(years, ignore_index=True))
    leads = []
    for date in ("2023-09-05", "2027-08-20"):
        games = fixtures("AF", date=date, season="next")
        wins = bs.simulate_season(dynamic, games).standings().loc["A", "wins"]
        assert wins == pytest.approx(dynamic.predict(games)["p_home"].item(), abs=0.012)
        leads.append(wins)
    assert leads[1] < leads[0] - 0.03


def test_memory_does_not_grow_with_simulations(fit):
    tracemalloc.start()
    bs.simulate_season(fit, simulations=2_000_000).standings()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000 * 6 * 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"simulations": 0}, "at least 1"),
        ({"simulations": 1e5}, "whole number"),
        ({"simulations": 10**9}, "past the limit"),
        ({"points": "3-1"}, "as in '3-1-0'"),
        ({"points": 3}, "as in '3-1-0'"),
        ({"points": (0, 1, 3)}, "must fall"),
        ({"points": (1, 0.3, 0)}, "halves"),
        ({"tiebreak": "goals"}, "tiebreak must be"),
        ({"adjustments": {"Z": 1}}, "Unknown team 'Z'"),
        ({"adjustments": {"A": "ten"}}, "whole points"),
        ({"season": [2023, 2024]}, "one season"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options_are_refused(fit, options, message):
    with pytest.raises(bs.InputError, match=message):
        bs.simulate_season(fit, **options)


def test_too_much_work_and_the_wrong_first_argument_are_refused(fit):
    with pytest.raises(bs.InputError, match="simulated games is past the limit"):
        bs.simulate_season(fit, fixtures(*["AB"] * 20_000), simulations=10**7)
    with pytest.raises(bs.InputError, match="teams in a season is past the limit"):
        bs.simulate_season(fit, fixtures(*[("A", f"t{number}") for number in range(3000)]))
    with pytest.raises(bs.InputError, match="what fit_ratings returns"):
        bs.simulate_season(fit.games)
    with pytest.raises(bs.InputError, match="needs groups"):
        bs.simulate_season(fit, simulations=1).places(within_group=True)


def test_premier_league_table_as_it_stood(real_data):
    """Before the last day of 2012-13, United had 88 points and the bottom three were down."""
    fit = fitted(real_data / "games/soccer_epl_2012.csv", as_of="2013-05-18")
    table = bs.simulate_season(fit).standings()
    assert table.loc["Man United", ["points_now", "p_title"]].tolist() == [88, 1]
    assert table.loc[["Wigan", "Reading", "QPR"], "p_bottom_3"].tolist() == [1, 1, 1]


def test_nfl_ties_count_half_and_play_offs_are_left_out(real_data):
    """The Giants were 8-5-1 after week 15 of 2022."""
    games = bs.read_games(real_data / "games/nfl_nflverse.csv", since="2022-06", as_of="2022-12-20")
    table = bs.simulate_season(fitted(games), simulations=1000).standings()
    assert table.loc["NYG", ["played", "remaining", "points_now"]].tolist() == [14, 3, 8.5]


def test_as_of_hides_who_started_later_games():
    games = league(rounds=3, unplayed=0)
    games = games.assign(home_qb=games["home"] + "1", away_qb=games["away"] + "1")
    day = games["date"].iloc[60]
    fit = fitted(bs.read_games(games, as_of=day), players="qb")
    injured = games.copy()
    injured.loc[61:, ["home_qb", "away_qb"]] = games.loc[61:].replace("A1", "F1")

    def odds(games, **options):
        return bs.simulate_season(fit, games, simulations=500, **options).standings()

    assert odds(injured, as_of=day).equals(odds(games, as_of=day))
    assert not odds(bs.read_games(injured, as_of=day)).equals(odds(games, as_of=day))
