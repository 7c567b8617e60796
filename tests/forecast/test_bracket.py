"""Brackets against `predict`, closed forms and a plain simulation."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bayessport as bs
from bayessport.forecast.bracket import win_series
from tests.forecast.leagues import fitted, league, with_draws

FIVE = [["A", "B"], ["C", ["D", "E"]]]


@pytest.fixture(scope="module")
def fit():
    return fitted(league(teams=8, sigma=1.5, unplayed=0), draws=250)


def wins_replayed(fit, home, away, neutral):
    draws = fit.predict_draws(home, away, neutral=neutral)
    return (draws["p_home"] / (draws["p_home"] + draws["p_away"])).to_numpy().ravel()


def test_one_game_is_predicts_with_ties_replayed(fit):
    for home, neutral in ((None, True), ("H", False)):
        odds = bs.simulate_bracket(fit, ["C", "A"], home=home)
        assert odds.loc["C", "p_title"] == pytest.approx(
            wins_replayed(fit, "C", "A", neutral).mean()
        )


def test_a_series_keeps_one_draw_for_all_its_games(fit):
    by_draw = stats.binom.sf(3, 7, wins_replayed(fit, "A", "H", True))
    odds = bs.simulate_bracket(fit, ["A", "H"], best_of=7, ci_prob=0.8).loc["A"]
    assert odds.tolist() == pytest.approx([by_draw.mean(), *np.quantile(by_draw, [0.1, 0.9])])


@given(
    st.lists(st.floats(0, 1), min_size=3, max_size=3),
    st.sampled_from([[4, 3, 0], [2, 2, 1], [1, 1, 1]]),
)
def test_series_odds_match_enumeration(chances, games):
    each = np.repeat(chances, games)
    endings = np.array(list(product([0, 1], repeat=len(each))))
    odds = np.where(endings, each, 1 - each).prod(axis=1)
    expected = odds[endings.sum(axis=1) > len(each) / 2].sum()
    assert win_series(np.array(chances)[:, None], games) == pytest.approx(expected)


def test_level_teams_halve_their_odds_each_round(fit):
    odds = bs.simulate_bracket(with_draws(fit, rating=0), FIVE, best_of=[1, 3, 5]).sort_index()
    assert odds.columns.tolist() == ["p_round_1", "p_round_2", "p_title"]
    expected = np.outer([1, 1, 1, 0.5, 0.5], [1, 0.5, 0.25])
    assert odds.to_numpy() == pytest.approx(expected)


def test_a_seeded_bracket_matches_playing_it_out(fit):
    fit, rng = with_draws(fit, home_advantage=1.0), np.random.default_rng(0)
    seeds, patterns = list("EHADBC"), ["H", "HAN", "HHAAH"]
    chance = {
        (home, away, neutral): np.tile(wins_replayed(fit, home, away, neutral), 100)
        for home, away, neutral in product("ABCDE", "ABCDE", [False, True])
        if home != away
    }

    def play(entry, number):
        if isinstance(entry, str):
            return np.full(100_000, entry)
        left, right = (play(each, number - 1) for each in entry)
        winner = left.copy()
        for pair in product(np.unique(left), np.unique(right)):
            top, low = sorted(pair, key=seeds.index)
            at = {
                "H": chance[top, low, False],
                "A": 1 - chance[low, top, False],
                "N": chance[top, low, True],
            }
            wins = sum(rng.random(100_000) < at[venue] for venue in patterns[number])
            met = (left == pair[0]) & (right == pair[1])
            winner[met] = np.where(2 * wins > len(patterns[number]), top, low)[met]
        return winner

    expected = pd.Series(play(FIVE, 2)).value_counts(normalize=True)
    odds = bs.simulate_bracket(fit, FIVE, home=["H", "han", "2-2-1"], seeds=seeds)["p_title"]
    assert odds[expected.index].to_numpy() == pytest.approx(expected.to_numpy(), abs=0.006)


@pytest.mark.parametrize(
    "same",
    [
        [[["E", "D"], "C"], ("b", "a")],
        ["A", None, "B", "bye", "C", None, "D", "E"],
        [[[["A"], ["B"]], ["C", ["D", "E"]]]],
    ],
)
def test_sides_and_spellings_of_a_neutral_bracket_do_not_matter(fit, same):
    pd.testing.assert_frame_equal(bs.simulate_bracket(fit, same), bs.simulate_bracket(fit, FIVE))


def test_each_round_sends_through_the_right_number(fit):
    odds = bs.simulate_bracket(fit, list("AHDEBGCF"), home="2-3-2")
    assert odds.sum().tolist() == pytest.approx([4, 2, 1])
    assert (odds.diff(axis=1).iloc[:, 1:] < 0).all(axis=None)


def test_dates_let_ratings_drift_and_a_past_date_hides_later_results():
    years = [league(unplayed=0, start=f"{year}-08-01", seed=year) for year in range(2018, 2024)]
    dynamic = fitted(pd.concat(years, ignore_index=True))
    now, later = (
        bs.simulate_bracket(dynamic, ["A", "F"], dates=date).loc["A", "p_title"]
        for date in (None, "2027-08-20")
    )
    predicted = dynamic.predict("A", "F", neutral=True, date="2027-08-20")["p_home"].item()
    assert later == pytest.approx(predicted, abs=0.012)
    assert later < now - 0.03
    then = fitted(bs.read_games(dynamic.games, as_of="2020-07-31"), dynamic=True)
    honest, refitted, knowing = (
        bs.simulate_bracket(fit, ["A", "F"], dates="2020-08-01", hindsight=hindsight)
        for fit, hindsight in [(then, False), (dynamic, False), (dynamic, True)]
    )
    pd.testing.assert_frame_equal(refitted, honest)
    assert not knowing.equals(honest)


def test_a_win_model_and_an_unknown_team():
    fit = fitted(bs.examples.al_east_1987(), draws=250)
    odds = bs.simulate_bracket(fit, ["Visitors", "Boston"], unknown="prior")
    predicted = fit.predict("Visitors", "Boston", neutral=True, unknown="prior")
    assert odds.loc["Visitors", "p_title"] == pytest.approx(predicted["p_home"].item())


@pytest.mark.parametrize(
    ("bracket", "options", "message"),
    [
        ("A", {}, "two teams or more"),
        (["A", None], {}, "two teams or more"),
        ([], {}, "has 0"),
        (["A", "B", "C"], {}, "has 3"),
        ({"A", "B"}, {}, "not of a set"),
        (["A", ["B", "a"]], {}, "more than once"),
        (["A", "Zebras"], {}, "Unknown team 'Zebras'"),
        (list(range(2048)), {}, "past the limit of 1,024"),
        (FIVE, {"best_of": 4}, "odd number"),
        (FIVE, {"best_of": 101}, "at most 99"),
        (FIVE, {"best_of": [3, 5]}, "has 3 rounds"),
        (FIVE, {"best_of": 5, "home": "2-3-2"}, "has 7 games"),
        (FIVE, {"home": "Boston"}, "better seed's venues"),
        (FIVE, {"seeds": list("ABCD")}, "no number for 'E'"),
        (FIVE, {"dates": "soon"}, "YYYY-MM-DD"),
        (FIVE, {"dates": ["2025-03-01", "2025-02-01", "2025-04-01"]}, "earliest round"),
    ],
)
def test_bad_brackets_are_refused(fit, bracket, options, message):
    with pytest.raises(bs.InputError, match=message):
        bs.simulate_bracket(fit, bracket, **options)


def test_endless_nesting_is_refused(fit):
    endless = [None]
    endless.append(endless)
    with pytest.raises(bs.InputError, match="64 rounds"):
        bs.simulate_bracket(fit, endless)
