"""Covariates, players, weights, priors, heavy tails, and checks of the model."""

import arviz as az
import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from benchmarks.leagues import simulated_league


def with_margin(games, margin):
    scores = {"home_score": np.clip(margin, 0, None), "away_score": np.clip(-margin, 0, None)}
    return games.drop(columns="result", errors="ignore").assign(**scores)


@pytest.fixture(scope="module")
def season():
    """A day of rest is worth 1.5 points, and the starter called Star 8."""
    rng = np.random.default_rng(0)
    games = simulated_league(8, 1500)[0]
    margin = games["home_score"] - games["away_score"]
    for side, sign in (("home", 1), ("away", -1)):
        games[f"{side}_rest"] = rng.integers(4, 10, len(games))
        games[f"{side}_qb"] = rng.choice(["Star", "Ann", "Bo", "Cy"], len(games))
        margin += sign * (1.5 * games[f"{side}_rest"] + 8 * games[f"{side}_qb"].eq("Star"))
    return with_margin(games, margin)


def test_covariates_and_players_are_recovered_and_predicted(season, capsys):
    fit = bs.fit_ratings(season, covariates="rest", players="qb", seed=1)
    assert fit.parameters().loc["coefficient[rest]", "mean"] == pytest.approx(1.5, abs=0.35)
    assert fit.effects("qb").index[0] == "Star"
    usual = {"home_rest": 7, "away_rest": 7, "home_qb": "Ann", "away_qb": "Bo"}

    def margin(**changes):
        return fit.predict("1", "2", **usual | changes)["margin"].item()

    assert margin(home_rest=9) - margin() == pytest.approx(3, abs=0.7)
    assert margin(home_qb="Star") - margin() == pytest.approx(8, abs=1.5)

    last = season[season["home"].eq("1") | season["away"].eq("1")].iloc[-1]
    starter = last["home_qb" if last["home"] == "1" else "away_qb"]
    capsys.readouterr()
    assert margin(home_qb=None) == margin(home_qb=starter)
    assert "last starter" in capsys.readouterr().err
    with pytest.raises(bs.InputError, match="Nearest: 'home_rest'"):
        fit.predict("1", "2", home_rst=3)


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (lambda games: 0, "zero"),
        (lambda games: 3, "home advantage"),
        (lambda games: 2 * (games["home_rest"] - games["away_rest"]), "covariates before it"),
        (lambda games: games["home"].astype(int) ** 2 - games["away"].astype(int) ** 2, "teams"),
    ],
)
def test_unidentified_covariate_is_named(season, column, cause):
    with pytest.raises(bs.InputError, match=f"'extra' cannot be identified.*{cause}"):
        bs.fit_ratings(season.assign(extra=column), covariates=["rest", "extra"])


def test_players_who_never_change_are_named(league, capsys):
    bs.fit_ratings(league.assign(home_qb=league["home"], away_qb=league["away"]), players="qb")
    assert "qb cannot be identified" in capsys.readouterr().err


@pytest.mark.parametrize("outcome", ["margin", "win"])
def test_weight_two_is_the_game_played_twice(league, outcome):
    twice = bs.fit_ratings(pd.concat([league, league]), outcome=outcome, seed=1).ratings()
    weighted = bs.fit_ratings(league.assign(w=2), weights="w", outcome=outcome, seed=1).ratings()
    assert ((twice["mean"] - weighted["mean"]) / twice["sd"]).abs().max() < 0.1
    assert (twice["sd"] / weighted["sd"] - 1).abs().max() < 0.08


def test_half_life_halves_weights(league):
    games = league.assign(date=pd.date_range("2020-01-01", periods=120, freq="10D"))
    weight = bs.fit_ratings(games, half_life=100).schedule.weight
    np.testing.assert_allclose(weight[[-1, -11, -21]], [1, 0.5, 0.25])


def test_student_t_is_not_led_by_a_blowout(league):
    margin = (league["home_score"] - league["away_score"]).to_numpy().copy()
    margin[0] += 150
    moves = {}
    for likelihood in ("normal", "student_t"):
        fits = (
            bs.fit_ratings(each, likelihood=likelihood, seed=1)
            for each in (league, with_margin(league, margin))
        )
        before, after = (fit.ratings().loc[league["home"][0], "mean"] for fit in fits)
        moves[likelihood] = abs(after - before)
    assert moves["student_t"] < moves["normal"] / 3


def test_home_advantage_by_team(season):
    margin = season["home_score"] - season["away_score"] + 12 * season["home"].eq("5")
    table = bs.fit_ratings(with_margin(season, margin), home_advantage="team", seed=1).effects(
        "home"
    )
    assert table.loc["5", "lower"] > table.drop("5")["mean"].max()


def test_preseason_expectations_count_until_games_outweigh_them(season):
    prior = bs.Priors(rating_spread=3, preseason={"0": 10, "1": -10}, pooled=False)
    shifts = [
        bs.fit_ratings(games, prior=prior, seed=1).predict("0", "1")["margin"].item()
        - bs.fit_ratings(games, seed=1).predict("0", "1")["margin"].item()
        for games in (season.head(10), season)
    ]
    assert shifts[0] > 12
    assert abs(shifts[1]) < 2


def test_log_likelihood_and_comparison(league):
    fits = {
        outcome: bs.fit_ratings(league, outcome=outcome, seed=1) for outcome in ("margin", "win")
    }
    own = az.loo(fits["margin"].log_likelihood())
    assert fits["margin"].loo("margin").elpd == pytest.approx(own.elpd, abs=0.05)
    assert len(az.compare({name: fit.loo() for name, fit in fits.items()})) == 2

    # Leaving a game out and refitting is what PSIS-LOO estimates.
    estimated = fits["margin"].loo().elpd_i.to_numpy()
    for row in range(4):
        refit = bs.fit_ratings(league.drop(row), seed=1).predict(league.loc[[row]]).iloc[0]
        happened = refit["p_home" if league["result"][row] else "p_away"]
        assert estimated[row] == pytest.approx(np.log(happened), abs=0.03)


def test_predictive_checks(fit, league):
    replayed = fit.posterior_predictive().posterior_predictive["result"]
    assert replayed.shape == (4, 1000, 120)
    assert float(replayed.mean()) == pytest.approx(fit.predict(league)["p_home"].mean(), abs=0.01)
    tree = fit.prior_predictive(draws=400)
    assert float(tree.prior_predictive["result"].mean()) == pytest.approx(0.5, abs=0.04)
    # The mean of a half-Normal, and the sd of a centred rating among ten.
    scale = fit.priors.rating_spread
    assert float(tree.prior["rating_spread"].mean()) == pytest.approx(scale * 0.798, rel=0.12)
    assert float(tree.prior["rating"].std()) == pytest.approx(scale * 0.9**0.5, rel=0.12)


def test_ratings_over_time_point_to_the_backtest(league):
    fit = bs.fit_ratings(league.assign(date=pd.date_range("2020-01-01", periods=120, freq="W")))
    with pytest.raises(bs.InputError, match="backtest"):
        fit.loo()
