"""Classical estimates, and the wide prior that approaches them, against published values."""

import numpy as np
import pytest

import bayessport as bs
from benchmarks.leagues import simulated_league

# R's BradleyTerry2 on Agresti's 1987 AL East table: (estimate, standard error) against Baltimore.
TEAMS = ["Milwaukee", "Detroit", "Toronto", "New York", "Boston", "Cleveland"]
AL_EAST = {
    False: (
        [1.5814, 1.4364, 1.2945, 1.2476, 1.1077, 0.6839],
        [0.3433, 0.3396, 0.3367, 0.3359, 0.3339, 0.3319],
    ),
    True: (
        [1.6196, 1.4754, 1.3271, 1.2813, 1.1438, 0.7047],
        [0.3474, 0.3446, 0.3403, 0.3404, 0.3378, 0.3350],
    ),
}
# The textbook least-squares solution, against Gryffindor.
QUIDDITCH = {"Hufflepuff": -36.7, "Ravenclaw": -103.3, "Slytherin": -180.0}


@pytest.mark.parametrize("home", [False, True])
def test_al_east_matches_bradleyterry2(home):
    games = bs.examples.al_east_1987()
    fit = bs.fit_ratings(games, method="mle", reference="Baltimore", home_advantage=home)
    table = fit.ratings().loc[TEAMS, ["mean", "sd"]]
    np.testing.assert_allclose(table.T, AL_EAST[home], atol=6e-5)
    if home:
        found = fit.parameters().loc["home_advantage", ["mean", "sd"]]
        np.testing.assert_allclose(found, [0.3023, 0.1309], atol=6e-5)


def test_wide_prior_is_close_to_al_east_estimates():
    fit = bs.fit_ratings(bs.examples.al_east_1987(), prior="wide", reference="Baltimore", seed=1)
    np.testing.assert_allclose(fit.ratings().loc[TEAMS, ["mean", "sd"]].T, AL_EAST[True], atol=0.07)


@pytest.mark.parametrize(("options", "error"), [({"method": "mle"}, 0.05), ({"prior": "wide"}, 6)])
def test_quidditch(options, error):
    fit = bs.fit_ratings(bs.examples.quidditch_cup(), reference="Gryffindor", seed=1, **options)
    table = fit.ratings()
    assert table["mean"].drop("Gryffindor").to_dict() == pytest.approx(QUIDDITCH, abs=error)
    assert table.loc["Hufflepuff", "average_margin"] == 15
    assert fit.predict("Ravenclaw", "Slytherin")["margin"].item() == pytest.approx(76.7, abs=error)


@pytest.mark.parametrize(("season", "expected"), [(2005, [10.80, 10.79]), (2007, [12.01, -3.95])])
def test_simple_rating_system(real_data, season, expected):
    """Values from the Code and Football blog."""
    games = bs.read_games(real_data / "games/nfl_538.csv", season=season)
    fit = bs.fit_ratings(games[~games["postseason"]], method="mle", home_advantage=False)
    np.testing.assert_allclose(fit.ratings().loc[["IND", "DEN"], "mean"], expected, atol=0.005)


def test_rating_is_average_margin_plus_schedule(league):
    table = bs.fit_ratings(league, method="mle", home_advantage=False).ratings()
    np.testing.assert_allclose(
        table["mean"], table["average_margin"] + table["strength_of_schedule"]
    )


def test_ordered_logit_reproduces_the_rates_of_two_teams(scores):
    games = scores([("A", "B", 1, 0)] * 5 + [("A", "B", 1, 1)] * 3 + [("A", "B", 0, 1)] * 2)
    found = bs.fit_ratings(games.assign(neutral=True), outcome="win", method="mle", seed=1)
    gap, width = 2 * found.ratings().loc["A", "mean"], found.parameters().loc["tie_width", "mean"]
    assert gap - width == pytest.approx(np.log(5 / 5), abs=0.01)
    assert -gap - width == pytest.approx(np.log(2 / 8), abs=0.01)


def test_teams_that_prevent_a_finite_answer_are_named(scores):
    ring = [("B", "C", 1, 0), ("C", "D", 1, 0), ("B", "D", 0, 1)]
    games = scores([*ring, ("A", "B", 1, 0), ("E", "C", 0, 1)])
    with pytest.raises(bs.InputError, match="'A' never lost to the rest; 'E' never beat"):
        bs.fit_ratings(games, outcome="win", method="mle")
    with pytest.raises(bs.InputError, match="cannot compare 'X', 'Y'"):
        bs.fit_ratings(scores([*ring, ("X", "Y", 2, 1)]), method="mle")
    with pytest.raises(bs.InputError, match="perfectly"):
        bs.fit_ratings(scores([("X", "Y", 2, 1)]), method="mle")


def test_least_squares_intervals_are_students():
    """Four games leave one degree of freedom, where t's 95% point is 6.3138."""
    fit = bs.fit_ratings(bs.examples.quidditch_cup(), method="mle", reference="Gryffindor")
    mean, sd, lower, upper = fit.ratings().loc["Hufflepuff", "mean":"upper"]
    assert [lower, upper] == pytest.approx([mean - 6.3138 * sd, mean + 6.3138 * sd], rel=1e-4)
    assert fit.diagnostics().converged


@pytest.mark.parametrize("spread", [1e3, 1e6])
def test_a_flat_prior_loses_no_precision(spread):
    games = simulated_league(12, 300)[0]
    flat = bs.fit_ratings(games, prior=bs.Priors(rating_spread=spread, pooled=False), seed=1)
    ours, classical = flat.ratings(), bs.fit_ratings(games, method="mle").ratings()
    assert ((ours["mean"] - classical["mean"]) / classical["sd"]).abs().max() < 0.1
    assert (ours["sd"] / classical["sd"]).between(0.94, 1.06).all()
