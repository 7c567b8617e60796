"""The browser's predictions, held to `RatingsFit.predict` for every kind of model."""

import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.report import picker
from tests.plots.made_up import fitted, games


def with_extras(table):
    rng = np.random.default_rng(1)
    for side in ("home", "away"):
        table[f"{side}_rest"] = rng.integers(3, 9, len(table))
        table[f"{side}_keeper"] = table[side] + rng.choice([" first", " second"], len(table))
    return table.assign(crowd=rng.uniform(5, 9, len(table)))


def with_heavy_tails(fit):
    """Stands in for a Student-t fit, whose sampling would take most of this file's time."""
    nu = np.random.default_rng(1).gamma(2, 5, fit.posterior.count) + 1
    return type(fit)(fit.games, fit.options, fit.schedule, fit.posterior.with_draws(nu=nu))


EXTRAS = {"covariates": ["rest", "crowd"], "players": "keeper", "home_advantage": "team"}
FITS = {
    "margin with ties": lambda: fitted(games(sigma=1.5)),
    "win with ties": lambda: fitted(games(sigma=1.5), outcome="win"),
    "no home side": lambda: fitted(games().assign(neutral=True), outcome="win"),
    "two teams, classical": lambda: fitted(games(2), method="mle"),
    "heavy tails": lambda: with_heavy_tails(fitted(games())),
    "covariates": lambda: fitted(with_extras(games()), covariates=EXTRAS["covariates"]),
    "over time, with extras": lambda: fitted(
        with_extras(games(each=40, days=700)), dynamic=True, **EXTRAS
    ),
}


def errors(open_page, path, fit, **interval):
    """Return the largest errors in a probability, and in a margin as a share of sigma."""
    page, teams = open_page(bs.report.league(fit, path, **interval)), fit.ratings().index
    rng = np.random.default_rng(0)
    home = np.arange(40) * 9 % len(teams)
    away = (home + rng.integers(1, len(teams), 40)) % len(teams)
    neutral = rng.random(40) < 0.5
    asked = np.column_stack([home, away, neutral]).tolist()
    found = pd.DataFrame(page.evaluate("(all) => all.map((each) => predict(...each))", asked))
    fixtures = pd.DataFrame({"home": teams[home], "away": teams[away], "neutral": neutral})
    expected = fit.predict(fixtures, **interval).drop(columns=["home", "away"]).dropna(axis=1)
    assert set(found) == set(expected)
    gap = (found - expected.reset_index(drop=True)).abs().max()
    sigma = fit.posterior.draws.get("sigma", np.ones(1)).mean()
    return gap.filter(like="p_").max(), max(gap.filter(like="margin"), default=0) / sigma


@pytest.mark.parametrize("model", FITS)
def test_the_picker_agrees_with_predict(open_page, tmp_path, model):
    probability, margin = errors(open_page, tmp_path / "page.html", FITS[model]())
    assert probability < (1e-3 if model == "heavy tails" else 1e-4)
    assert margin < 1e-3


def test_highest_density_intervals(open_page, tmp_path):
    fit = fitted(games())
    probability, margin = errors(open_page, tmp_path / "page.html", fit, ci_prob=0.8, ci_kind="hdi")
    # Rounding can tip the choice between two windows of almost the same width.
    assert probability < 1e-2
    assert margin < 1e-1


def test_a_large_league_agrees_despite_one_byte_a_draw(open_page, tmp_path):
    probability, margin = errors(open_page, tmp_path / "page.html", fitted(games(350)))
    assert probability < 2e-3
    assert margin < 1e-2


def test_a_page_with_fewer_draws_says_so(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(picker, "_MOST_NUMBERS", 20_000)
    path = tmp_path / "page.html"
    probability, _ = errors(open_page, path, fitted(games()))
    assert probability < 0.02
    assert "uses 2,000 of the fit" in path.read_text("utf-8")
