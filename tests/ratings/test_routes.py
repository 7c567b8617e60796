"""Every fast route against NUTS on the PyMC model, and against closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayessport as bs
from bayessport.ratings import compiling, importance
from bayessport.ratings.grids import Grid
from benchmarks.calibration import ratings as calibration
from benchmarks.leagues import simulated_league
from benchmarks.ranks import calibrate


def assert_same_posterior(fast, slow):
    assert slow.posterior.route == "nuts"
    assert slow.diagnostics().converged
    assert fast.posterior.draws.keys() == slow.posterior.draws.keys()
    for name, draws in slow.posterior.draws.items():
        # With 1,000 or more effective draws a side, these are about four Monte Carlo errors.
        sd = draws.std(axis=-1) + 1e-12
        assert np.abs((fast.posterior[name].mean(-1) - draws.mean(-1)) / sd).max() < 0.14, name
        assert np.abs((fast.posterior[name].std(-1) + 1e-12) / sd - 1).max() < 0.13, name


@pytest.fixture(scope="module")
def rich(league):
    """Two groups that never met, with ties, rest days, starters, weights and neutral sites."""
    rng = np.random.default_rng(0)
    other = league.head(40).assign(home="x" + league["home"], away="x" + league["away"])
    games = pd.concat([league, other], ignore_index=True)
    games = games[["home", "away"]].assign(
        home_score=games["home_score"] // 4, away_score=games["away_score"] // 4
    )
    for side in ("home", "away"):
        games[f"{side}_rest"] = rng.integers(4, 10, len(games))
        games[f"{side}_qb"] = rng.choice(list("pqrstu"), len(games))
    return games.assign(
        weight=rng.uniform(0.5, 1.5, len(games)), neutral=rng.random(len(games)) < 0.2
    )


@pytest.mark.parametrize(
    ("options", "route"),
    [
        ({"outcome": "margin"}, "exact"),
        ({"outcome": "win", "reference": "3"}, "importance"),
        ({"likelihood": "student_t"}, "importance"),
    ],
    ids=["margin", "win", "student_t"],
)
def test_fast_route_agrees_with_nuts(league, options, route):
    # The second league reuses the first one's compilation.
    for games in (league, simulated_league(10, 150, seed=4, spread=8)[0]):
        fast = bs.fit_ratings(games, seed=1, **options)
        assert fast.posterior.route == route
        assert_same_posterior(fast, bs.fit_ratings(games, seed=1, method="nuts", **options))


@pytest.mark.parametrize(("outcome", "route"), [("margin", "exact"), ("win", "importance")])
def test_fast_route_agrees_with_nuts_with_every_option(rich, outcome, route, monkeypatch):
    # The margin model takes the compilation meant for large leagues.
    monkeypatch.setattr(compiling, "_LARGE", 0 if outcome == "margin" else compiling._LARGE)
    options = {"covariates": "rest", "players": "qb", "weights": "weight", "outcome": outcome}
    options |= {"prior": bs.Priors(preseason={"1": 0.5, "x2": -0.5}), "seed": 1}
    fast = bs.fit_ratings(rich, **options)
    assert fast.posterior.route == route
    assert "tie_width" in fast.posterior
    assert_same_posterior(fast, bs.fit_ratings(rich, method="nuts", **options))


def test_two_teams_match_direct_integration(scores):
    """The gap is Normal(0, 2 * spread ** 2) beforehand, and 7 wins to 2 is Binomial."""
    games = scores([("A", "B", 1, 0)] * 7 + [("A", "B", 0, 1)] * 2).assign(neutral=True)
    fit = bs.fit_ratings(games, outcome="win", reference="B", draws=5000, seed=1)
    gap, spread = np.linspace(-8, 10, 3601)[:, None], np.linspace(0.005, 8, 800)
    density = stats.norm.pdf(gap, 0, np.sqrt(2) * spread) * stats.halfnorm.pdf(spread, scale=1.5)
    density = density.sum(axis=1) * stats.binom.pmf(7, 9, stats.logistic.cdf(gap[:, 0]))
    assert fit.ratings().loc["A", "mean"] == pytest.approx(
        np.average(gap[:, 0], weights=density), abs=0.02
    )


def test_nuts_takes_over_from_poor_weights(league, monkeypatch):
    monkeypatch.setattr(importance, "MAX_PARETO_K", -np.inf)
    assert bs.fit_ratings(league, outcome="win", reference="3", seed=1).posterior.route == "nuts"


def test_unconverged_fit_says_so_everywhere(league, tmp_path, cli):
    with pytest.warns(bs.ConvergenceWarning, match="Not converged"):
        fit = bs.fit_ratings(league, method="nuts", draws=20, seed=1)
    assert not fit.diagnostics().converged
    assert "Not converged" in repr(fit)
    fit.save(tmp_path / "poor.nc")
    assert (
        "Warning: Not converged"
        in cli("predict", tmp_path / "poor.nc", "--home", 1, "--away", 2).err
    )


def test_grid_finds_a_narrow_ridge():
    truth = stats.multivariate_normal([3.3, -7.1], [[1e-4, 2.7e-3], [2.7e-3, 0.09]])
    grid = Grid.over(
        lambda x, y: truth.logpdf(np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)),
        [(-20, 20), (-20, 20)],
        search=20,
        cells=128,
    )
    assert grid.means() == pytest.approx([3.3, -7.1], abs=1e-4)
    assert grid.log_integral == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("model", ["margin", "margin, thin (10 games)", "win, ties"])
def test_intervals_are_calibrated(model):
    assert calibrate(calibration.FAST[model], 150)["calibrated"].all()


def test_calibration_catches_a_wrong_sampler():
    assert not calibrate(calibration.Overconfident(calibration.League()), 400)["calibrated"].all()
