"""Tables, predictions and saved files of a fit, and the properties that they must have."""

import dataclasses

import arviz as az
import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.ratings.link import Link


def test_win_probability_by_hand():
    """Home advantage 0.5, ratings 0.75 and 1: logistic(0.25)."""
    home, _, _ = Link().probabilities(np.array([[0.5 + 0.75 - 1]]), np.array([True]))
    assert home.item() == pytest.approx(0.5622, abs=5e-5)


def test_constraint_is_a_relabelling(fit, league):
    shifted = bs.fit_ratings(league, outcome=fit.options.outcome, reference="3", seed=1)
    np.testing.assert_allclose(fit.idata.posterior["rating"].sum("team"), 0, atol=1e-9)
    assert shifted.ratings().loc["3", ["mean", "sd"]].eq(0).all()
    pd.testing.assert_frame_equal(fit.predict(league), shifted.predict(league))
    pd.testing.assert_frame_equal(fit.ranks(), shifted.ranks())


def test_seed_decides_the_draws(fit, league):
    again, other = (bs.fit_ratings(league, outcome=fit.options.outcome, seed=s) for s in (1, 2))
    pd.testing.assert_frame_equal(fit.ratings(), again.ratings(), check_exact=True)
    assert not fit.ratings().equals(other.ratings())


def test_row_order_and_names_do_not_matter(fit, league):
    names = dict(zip(fit.teams, "jihgfedcba", strict=True))
    games = league.sample(frac=1, random_state=0).replace({"home": names, "away": names})
    other = bs.fit_ratings(games, outcome=fit.options.outcome, seed=1).ratings()
    table = fit.ratings().rename(names)
    assert ((table["mean"] - other["mean"]) / table["sd"]).abs().max() < 0.1
    assert (table["sd"] / other["sd"] - 1).abs().max() < 0.08


@pytest.mark.parametrize("unit", [1e-3, 7, 1e6])
def test_unit_of_scores_rescales_ratings(league, unit):
    scaled = league.assign(
        home_score=league["home_score"] * unit, away_score=league["away_score"] * unit
    )
    plain, other = bs.fit_ratings(league, seed=1), bs.fit_ratings(scaled, seed=1)
    np.testing.assert_allclose(other.ratings()["mean"] / unit, plain.ratings()["mean"], atol=0.15)
    np.testing.assert_allclose(
        other.predict(league)["p_home"], plain.predict(league)["p_home"], atol=0.01
    )


def test_swapping_sides_at_a_neutral_site_mirrors(fit):
    one, other = (fit.predict(*sides, neutral=True).iloc[0] for sides in ("12", "21"))
    assert one["p_home"] == pytest.approx(other["p_away"])
    assert one["p_home_lower"] == pytest.approx(1 - other["p_home_upper"])
    assert one["margin_lower"] == pytest.approx(-other["margin_upper"], nan_ok=True)


def test_a_table_gives_what_single_matchups_give(fit, league):
    fixtures = league[["home", "away"]].set_axis(league.index[::-1])
    table = fit.predict(fixtures)
    assert table.index.equals(fixtures.index)
    single = fit.predict(home=fixtures["home"].iloc[7], away=fixtures["away"].iloc[7])
    pd.testing.assert_series_equal(table.iloc[7], single.iloc[0], check_names=False)
    draws = fit.predict_draws(fixtures)
    np.testing.assert_allclose(draws["p_home"].mean(["chain", "draw"]), table["p_home"])


def test_margin_interval_includes_noise(league):
    fit = bs.fit_ratings(league, seed=1)
    row, draws = fit.predict("1", "2").iloc[0], fit.predict_draws("1", "2")
    sd = np.sqrt(draws["expected_margin"].var() + (fit.idata.posterior["sigma"] ** 2).mean())
    assert row["margin_upper"] - row["margin_lower"] == pytest.approx(
        2 * 1.645 * float(sd), rel=0.03
    )


def test_cover_falls_with_the_spread_and_agrees_with_the_result(league):
    fit = bs.fit_ratings(league, seed=1)
    lines = np.arange(-20, 20.5, 0.5)
    table = fit.predict(pd.DataFrame({"home": "1", "away": "2", "line": lines}), spread="line")
    table = table.set_index("spread")
    assert table["p_cover"].is_monotonic_decreasing
    assert table.loc[0, "p_cover"] == pytest.approx(table.loc[0, "p_home"])
    assert table.loc[6.5, "p_cover"] == pytest.approx(table.loc[7, ["p_cover", "p_push"]].sum())
    simulated = (fit.predict_draws("1", "2")["margin"] > 6.5).mean()
    assert table.loc[6.5, "p_cover"] == pytest.approx(float(simulated), abs=0.025)


def test_unknown_team():
    fit = bs.fit_ratings(bs.examples.al_east_1987(), seed=1)
    with pytest.raises(bs.InputError, match="Nearest: 'Detroit'"):
        fit.predict(home="Detriot", away="Boston")
    known, new = (
        fit.predict(name, "boston ", unknown="prior").iloc[0] for name in ("Toronto", "Oslo")
    )
    assert new["away"] == "Boston"
    assert new["p_home_upper"] - new["p_home_lower"] > 1.3 * (
        known["p_home_upper"] - known["p_home_lower"]
    )


def test_ranks_add_up(fit):
    places, ranks = fit.rank_probabilities(), fit.ranks(top=3)
    np.testing.assert_allclose(places.sum(axis=0), 1)
    np.testing.assert_allclose(places.sum(axis=1), 1)
    np.testing.assert_allclose(ranks["p_top_3"], places.loc[ranks.index, :3].sum(axis=1))
    np.testing.assert_allclose(ranks["mean"], places.loc[ranks.index] @ np.arange(1, 11))
    better = fit.head_to_head(kind="better")
    assert better.loc["1", "2"] == pytest.approx(fit.p_better("1", "2"))
    # A team's expected rank is one plus the expected number of better teams.
    np.testing.assert_allclose(better.sum(axis=0)[ranks.index] + 0.5, ranks["mean"])
    neutral = fit.predict("1", "2", neutral=True)["p_home"].item()
    assert fit.head_to_head().loc["1", "2"] == pytest.approx(neutral)


def test_fit_cannot_be_changed(fit):
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.options = None
    with pytest.raises(ValueError, match="read-only"):
        fit.idata.posterior["rating"].values[0, 0, 0] = 9
    games = fit.games
    games["home"] = "changed"
    assert "changed" not in set(fit.games["home"])


def test_diagnostics_are_arvizs(fit):
    found = fit.diagnostics()
    assert found.converged
    expected = az.summary(fit.idata, kind="diagnostics", round_to="none")[found.table.columns]
    np.testing.assert_allclose(
        found.table[["r_hat", "ess_bulk"]], expected.loc[found.table.index, ["r_hat", "ess_bulk"]]
    )


def test_save_and_load_change_nothing(league, tmp_path):
    games = league.assign(home_qb="a/" + league["away"], away_qb="é", rest=np.arange(120) % 3)
    prior = bs.Priors(sigma=9, preseason={"1": 2})
    fit = bs.fit_ratings(games, players="qb", covariates="rest", prior=prior)
    fit.save(tmp_path / "fit.nc")
    loaded = bs.load(tmp_path / "fit.nc")
    assert loaded.idata.identical(fit.idata)
    assert (loaded.options, repr(loaded)) == (fit.options, repr(fit))
    pd.testing.assert_frame_equal(loaded.games, fit.games)
    pd.testing.assert_frame_equal(
        *(each.predict("1", "Z", unknown="prior") for each in (fit, loaded))
    )
    assert loaded.model.named_vars.keys() == fit.model.named_vars.keys()
    assert az.from_netcdf(tmp_path / "fit.nc").posterior["rating"].dims == ("chain", "draw", "team")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "score"}, "outcome must be one of"),
        ({"draws": 10**9}, "past the limit"),
        ({"seed": -1}, "seed must be at least"),
        ({"reference": "nobody"}, "Unknown team"),
        ({"half_life": 30}, "no usable date"),
        ({"covariates": "wind"}, "Unknown covariate"),
        ({"players": "qb", "method": "mle"}, "cannot be used with players"),
        ({"outcome": "win", "likelihood": "student_t"}, "describes margins"),
    ],
)
def test_bad_options(league, options, message):
    with pytest.raises(bs.InputError, match=message):
        bs.fit_ratings(league, **options)
