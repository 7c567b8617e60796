import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.ratings.dynamic import routes, surrogate
from benchmarks.calibration.dynamic import Setting, simulate

A, B = "team 0000", "team 0001"


def league(rows):
    table = pd.DataFrame(rows, columns=["date", "home", "away", "home_score", "away_score"])
    return table.assign(date=pd.to_datetime(table["date"]))


def round_robins(strengths_by_year, seed=0):
    rng, rows = np.random.default_rng(seed), []
    for year, strengths in strengths_by_year.items():
        pairs = [(a, b) for a in strengths for b in strengths if a != b] * 3
        for at in rng.permutation(len(pairs)):
            (a, b), day = (
                pairs[at],
                pd.Timestamp(f"{year}-03-01") + pd.Timedelta(days=len(rows) % 99),
            )
            rows.append((day, a, b, 100 + round(rng.normal(strengths[a] - strengths[b], 4)), 100))
    return league(rows)


@pytest.fixture(scope="module")
def eras():
    """Old dominates and folds, while Riser goes from last to first."""
    usual = {"Mid": 0, "Low": -3, "High": 3}
    years = {
        2001 + k: usual | {"Riser": 4 * k - 8} | ({"Old": 40} if k < 2 else {}) for k in range(5)
    }
    return bs.fit_ratings(round_robins(years), seed=1, draws=250)


def test_several_seasons_are_dynamic_by_default_and_follow_a_team(eras):
    assert eras.is_dynamic
    assert eras.ratings().index[0] == "Riser"
    assert eras.ratings(at="2001").index[-1] == "Riser"
    assert list(eras.season_starts.year) == [2001, 2002, 2003, 2004]


def test_a_defunct_team_is_left_out_of_today_and_that_is_said(eras):
    assert "Old" not in eras.ratings().index
    assert "Old" not in eras.ranks().index
    assert "leave out 1 inactive" in repr(eras)
    assert eras.ratings()["mean"].sum() == pytest.approx(0, abs=1e-9)
    assert eras.ratings(inactive=True).loc["Old", "last_game"].year == 2002
    assert eras.ratings(at="2002-05-01").index[0] == "Old"
    assert eras.history("old")["date"].max().year <= 2003


def test_a_relegated_team_leaves_once_the_next_season_is_under_way():
    stay = {"A": 2, "B": 0, "C": -2}
    games = round_robins({2001: stay | {"Down": -9}, 2002: stay | {"Up": -4}})
    games = games.assign(season=games["date"].dt.year)
    games.loc[games["season"] == 2002, "date"] -= pd.Timedelta(days=120)
    fit = bs.fit_ratings(games[:60], dynamic=True, seed=1, draws=100)
    assert set(fit.ratings().index) == {*stay, "Up"}
    assert fit.history("Down")["date"].max() < fit.season_starts[0]


def test_history_ends_at_todays_table_and_hindsight_narrows_it(fit):
    history, then = fit.history(), fit.history(hindsight=False)
    assert list(history) == ["team", "date", "mean", "sd", "lower", "upper"]
    last = history[history["date"] == fit.last_date].set_index("team")
    today = fit.ratings().reindex(last.index)
    assert ((last["mean"] - today["mean"]).abs() < 0.15 * today["sd"]).all()
    np.testing.assert_allclose(last["sd"], today["sd"], rtol=0.1)
    assert history["sd"].mean() < 0.95 * then["sd"].mean()


def test_forecasts_widen_and_regress_with_the_horizon(fit):
    best, worst = fit.ratings().index[[0, -1]]
    dates = fit.last_date + pd.to_timedelta([1, 60, 1500], "D")
    fixtures = pd.DataFrame({"home": best, "away": worst, "neutral": True, "date": dates})
    edge = fit.predict_draws(fixtures)["expected_margin"].stack(n=["chain", "draw"])
    assert (np.diff(edge.std("n")) > 0).all()
    assert edge.mean("n")[2] < 0.9 * edge.mean("n")[0]
    assert (fit.ratings(at=dates[2])["sd"] > fit.ratings()["sd"].min()).all()


@pytest.mark.parametrize("date", [None, "2021-03-01", "2030-01-01"])
def test_swapping_sides_at_a_neutral_site_mirrors_the_prediction(fit, date):
    one, other = (
        fit.predict(*sides, neutral=True, date=date).iloc[0] for sides in ((A, B), (B, A))
    )
    assert one["p_home"] == pytest.approx(other["p_away"])
    assert one["margin_lower"] == pytest.approx(-other["margin_upper"])


def test_a_past_fixture_ignores_its_own_day_and_later_ones(games, fit):
    """With the scales held, results from that day on make no difference."""
    day = games["date"].iloc[60]
    early = Setting().fit(games[games["date"] < games["date"].iloc[40]], draws=100)
    changed = games.assign(home_score=games["home_score"] + 50 * (games["date"] >= day))
    changed["result"] = (1 + np.sign(changed["home_score"])) / 2
    asked = games[games["date"] == day]
    first, second = (early.update(each).predict(asked) for each in (games, changed))
    pd.testing.assert_frame_equal(first, second)
    later = games[games["date"] > day].head(4)
    assert not early.update(games).predict(later).equals(early.update(changed).predict(later))


def test_a_prediction_does_not_depend_on_the_other_fixtures(games, full_fit):
    together = full_fit.predict(games)
    for row in (5, len(games) - 1):
        pd.testing.assert_frame_equal(full_fit.predict(games.loc[[row]]), together.loc[[row]])


def test_an_unnamed_player_is_the_last_starter_as_of_that_day(games, full_fit, capsys):
    played = games.dropna(subset="result")
    starts = pd.concat(
        played[["date", side, f"{side}_captain"]].set_axis(["date", "team", "name"], axis=1)
        for side in ("home", "away")
    )
    for date in [*played["date"].unique()[5::6], pd.Timestamp("2025-01-01")]:
        last = starts[starts["date"] < date].sort_values("date").groupby("team")["name"].last()
        named = full_fit.predict(
            A, B, date=date, wind=0, home_captain=last[A], away_captain=last[B]
        )
        pd.testing.assert_frame_equal(full_fit.predict(A, B, date=date, wind=0), named)
    assert "last starter" in capsys.readouterr().err


def test_an_unknown_team_is_a_newcomer_on_request(fit):
    with pytest.raises(bs.InputError, match="Unknown team"):
        fit.predict("Nobody", A)
    edge = fit.predict("Nobody", A, neutral=True, unknown="prior")["margin"].item()
    expected = fit.parameters().loc["newcomer_rating", "mean"] - fit.ratings().loc[A, "mean"]
    assert edge == pytest.approx(expected, abs=0.3)
    assert 0 < fit.predict("Nobody", A, date="2021-03-01", unknown="prior")["p_home"].item() < 1


def test_paths_have_the_forecasts_margins_and_share_drift(full_fit):
    dates = full_fit.last_date + pd.to_timedelta([10, 900, 901], "D")
    fixtures = pd.DataFrame({"home": A, "away": B, "neutral": False, "date": dates, "wind": 1.0})
    matchups, rng = full_fit.encode(fixtures), np.random.default_rng(0)
    marginal = full_fit.edges(matchups, 0)(matchups)
    joint = full_fit.joint_edges(matchups, 0)(rng.integers(marginal.shape[1], size=40_000), rng)
    np.testing.assert_allclose(joint.mean(axis=1), marginal.mean(axis=1), atol=0.3)
    np.testing.assert_allclose(joint.std(axis=1), marginal.std(axis=1), rtol=0.05)
    correlation = np.corrcoef(joint)
    assert correlation[1, 2] > 0.98
    assert 0 < correlation[0, 1] < 0.6


def test_row_order_does_not_matter(games):
    shuffled = games.sample(frac=1, random_state=0)
    for setting in (Setting(), Setting(outcome="win")):
        first, second = (setting.fit(each, draws=100).ratings() for each in (games, shuffled))
        pd.testing.assert_frame_equal(first, second, atol=1e-4)


def test_names_and_the_reference_team_are_only_labels(games, fit):
    names = dict(zip(fit.teams, "HGFEDCBA", strict=True))
    renamed = games.replace({"home": names, "away": names})
    other = Setting().fit(renamed, draws=500, reference="A")
    assert other.ratings().loc["A", ["mean", "sd"]].tolist() == [0, 0]
    np.testing.assert_allclose(other.history("A")[["mean", "sd"]], 0, atol=1e-3)
    np.testing.assert_allclose(other.predict()["p_home"], fit.predict()["p_home"], atol=0.015)


def test_the_unit_of_scores_rescales_the_ratings(games):
    scaled = games.assign(home_score=1000 * games["home_score"])
    first, second = (bs.fit_ratings(each, seed=1, draws=100).ratings() for each in (games, scaled))
    np.testing.assert_allclose(1000 * first[["mean", "sd"]], second[["mean", "sd"]], rtol=1e-3)


def test_a_weight_of_two_is_the_game_played_twice(games):
    """Experience counts games and not weights, so its prior is made negligible."""
    played = games.dropna(subset="result")
    options = {"prior": bs.Priors(experience=1e-6), "seed": 1, "draws": 250}
    twice = bs.fit_ratings(pd.concat([played, played]), **options).ratings()
    weighted = bs.fit_ratings(played.assign(w=2.0), weights="w", **options).ratings()
    np.testing.assert_allclose(twice[["mean", "sd"]], weighted[["mean", "sd"]], rtol=0.03, atol=0.1)


def test_groups_that_never_met_are_hard_to_compare():
    def years(*names):
        return {year: dict(zip(names, (6, 2, -2, -6), strict=True)) for year in (2001, 2002, 2003)}

    games = pd.concat([round_robins(years(*"ABCD")), round_robins(years(*"WXYZ"), seed=1)])
    fit = bs.fit_ratings(games, seed=1, draws=250)
    rating = dict(zip(fit.teams, fit.posterior["rating"], strict=True))
    assert np.std(rating["A"] - rating["W"]) > 4 * np.std(rating["A"] - rating["B"])
    assert fit.ratings()["group"].nunique() == 2
    assert fit.history("A")["sd"].iloc[-1] == pytest.approx(rating["A"].std(), rel=0.15)


def test_preseason_expectations_start_the_ratings():
    games = league([("2020-01-01", "A", "B", 1, 0), ("2020-01-02", "B", "C", 1, 0)])
    prior = bs.Priors(preseason={"c": 50}, rating_spread=1, pooled=False, sigma=100)
    table = bs.fit_ratings(games, dynamic=True, prior=prior, seed=1, draws=100).ratings()
    assert table.loc["C", "mean"] - table.loc["A", "mean"] == pytest.approx(50, abs=1)


@pytest.mark.parametrize("outcome", ["margin", "win"])
@pytest.mark.parametrize(
    "rows",
    [
        [("2020-01-01", "A", "B", 1, 0)],
        [(f"{2000 + k}-01-01", "A", "B", 1, 1) for k in range(30)],
        [
            (f"{1900 + k}-0{1 + k % 9}-01", *["AB", "BA"][k % 2], 1 - k % 2, k % 2)
            for k in range(99)
        ],
    ],
    ids=["one game", "all tied", "unbeaten"],
)
def test_degenerate_leagues_give_finite_answers(rows, outcome):
    fit = bs.fit_ratings(league(rows), outcome=outcome, dynamic=True, seed=1, draws=100)
    assert np.isfinite(fit.history()[["mean", "sd"]]).all(axis=None)
    odds = fit.predict("A", "B", date="2031-01-01")[["p_home", "p_tie", "p_away"]].iloc[0]
    assert odds.between(0, 1).all()
    assert odds.sum() == pytest.approx(1)


@pytest.mark.parametrize("limits", [["_MIXTURE"], ["_MIXTURE", "_SEARCH", "_FULL"]])
def test_routes_for_large_leagues_say_so_and_stay_close(monkeypatch, limits):
    setting = Setting(teams=16, rounds=12)
    games = simulate(setting, np.random.default_rng(1))[0]
    exact = setting.fit(games, draws=500)
    for name in limits:
        monkeypatch.setattr(routes, f"{name}_SECONDS", 0)
    rough = setting.fit(games, draws=500)
    assert "exact" in exact.summary()[-1]
    assert "approximate" in rough.summary()[-1]
    assert (
        (rough.ratings()["mean"] - exact.ratings()["mean"]) / exact.ratings()["sd"]
    ).abs().max() < 0.4
    assert (rough.ratings()["sd"] / exact.ratings()["sd"]).between(0.85, 1.15).all()
    np.testing.assert_allclose(
        rough.predict(games)["p_home"], exact.predict(games)["p_home"], atol=0.1
    )


def test_the_full_filter_corrects_scales_learned_with_independent_teams(monkeypatch):
    setting = Setting(teams=48, rounds=12, regions=8)
    games = simulate(setting, np.random.default_rng(1))[0]
    monkeypatch.setattr(routes, "_MIXTURE_SECONDS", 0)
    full, errors = setting.fit(games).parameters(), []
    for limit in ("_SEARCH_SECONDS", "_SLOPE_SECONDS"):
        monkeypatch.setattr(routes, limit, 0)
        found = setting.fit(games).parameters()
        errors.append(np.linalg.norm((found["mean"] - full["mean"]) / full["sd"]))
    assert errors[0] < 0.6 * errors[1]


def test_a_failed_search_never_passes(games, monkeypatch):
    monkeypatch.setattr(routes, "_MIXTURE_SECONDS", 0)
    monkeypatch.setattr(surrogate, "_TOO_FAR", 0)
    with pytest.warns(bs.ConvergenceWarning, match="did not settle"):
        assert not Setting().fit(games, draws=100).diagnostics().converged


def test_a_saved_fit_does_all_that_the_original_did(games, tmp_path):
    fit = Setting(extras=True).fit(games[:80], draws=100, home_advantage="team").update(games[:100])
    fit.save(tmp_path / "fit.nc")
    loaded = bs.load(tmp_path / "fit.nc")
    assert repr(loaded) == repr(fit)
    assert loaded.priors == fit.priors
    for ask in (
        lambda each: each.predict(games),
        lambda each: each.history(A),
        lambda each: each.effects("captain"),
        lambda each: each.effects("home"),
        lambda each: each.update(games).predict(games),
    ):
        pd.testing.assert_frame_equal(ask(loaded), ask(fit))


def test_refusals(games, fit):
    with pytest.raises(bs.InputError, match=r"need dates, and game 3 "):
        bs.fit_ratings(games.assign(date=games["date"].mask(games.index == 2)), dynamic=True)
    with pytest.raises(bs.InputError, match="half_life is for one rating"):
        bs.fit_ratings(games, dynamic=True, half_life=30)
    with pytest.raises(bs.InputError, match="before the first game"):
        fit.ratings(at="1999-01-01")
    with pytest.raises(bs.InputError, match=r"^at"):
        fit.ratings(at="soon")
    with pytest.raises(bs.InputError, match="History ends"):
        fit.history(dates=["2040-01-01"])
    with pytest.raises(bs.InputError, match="carryover must be between"):
        bs.Priors(carryover=1)
