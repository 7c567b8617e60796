import itertools

import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.football.ways import WAYS

LATE = {"quarter": 4, "home_score": 21, "away_score": 20, "neutral": True}


def mean(table):
    return table["mean"].item()


@pytest.fixture(scope="module")
def spots():
    every = itertools.product(range(1, 5), range(1, 41), range(1, 100))
    table = pd.DataFrame(every, columns=["down", "distance", "yards_to_goal"])
    return table.query("0 <= yards_to_goal - distance <= 89")


@pytest.mark.parametrize("until", WAYS)
def test_every_legal_state_has_a_smooth_value_made_of_its_ways(nfl, spots, until):
    table = nfl.expected_points(spots, until=until)
    ways = table.filter(like="p_")
    assert (ways >= 0).all(axis=None) and (table["upper"] > table["lower"]).all()
    np.testing.assert_allclose(ways.sum(axis=1), 1, atol=1e-4)
    np.testing.assert_allclose(ways @ [*WAYS[until].values(), 0], table["mean"], atol=1e-3)
    steps = table["mean"].groupby([spots["down"], spots["distance"]]).diff().dropna()
    assert steps.between(-0.7, 0.1).all() and steps.between(-0.15, 0).mean() > 0.9


@pytest.mark.parametrize("until", WAYS)
def test_expected_points_summarise_their_draws(nfl, spots, until):
    some, axes = spots[::500], ["chain", "draw"]
    table, draws = (
        ask(some, until=until) for ask in (nfl.expected_points, nfl.expected_points_draws)
    )
    np.testing.assert_allclose(draws.mean(axes), table["mean"], atol=1e-5)
    np.testing.assert_allclose(draws.quantile(0.95, axes), table["upper"], atol=1e-5)


def test_rare_states_have_wider_intervals(nfl):
    common, rare = (
        nfl.expected_points(down=3, distance=n, yards_to_goal=y) for n, y in [(7, 70), (24, 24)]
    )
    assert rare["sd"].item() > 1.3 * common["sd"].item()


def test_points_run_out_with_the_half(nfl):
    points = [
        mean(nfl.expected_points(yards_to_goal=60, quarter=2, clock=c)) for c in (2, "0:20", "1:00")
    ]
    assert 0 < points[0] < 0.4 and points == sorted(points)
    assert points[-1] < mean(nfl.expected_points(yards_to_goal=60))


@pytest.mark.parametrize(
    ("quarter", "clock"), [(1, 700), (2, 9), (4, 400), (4, 110), (4, 30), (4, 3)]
)
@pytest.mark.parametrize(("down", "distance"), [(1, 10), (3, 8), (4, 1)])
def test_more_points_or_yards_never_hurt(nfl, quarter, clock, down, distance):
    score, yards = np.meshgrid(np.arange(61), np.arange(10, 90), indexing="ij")
    states = pd.DataFrame({"home_score": score.ravel(), "yards_to_goal": yards.ravel()})
    rest = {"down": down, "distance": distance, "quarter": quarter, "clock": clock}
    chance = nfl.win_probability(states, possession="home", away_score=30, neutral=True, **rest)
    chance = chance["mean"].to_numpy().reshape(score.shape)
    assert (np.maximum.accumulate(chance, axis=0) - chance).max() < 0.005
    assert (chance - np.minimum.accumulate(chance, axis=1)).max() < 0.005


def test_swapping_sides_at_a_neutral_site_mirrors_the_chance(nfl):
    state = {"quarter": 4, "clock": 200, "down": 2, "yards_to_goal": 55, "neutral": True}
    home = nfl.win_probability_draws(possession="home", home_score=3, away_timeouts=1, **state)
    away = nfl.win_probability_draws(possession="away", away_score=3, home_timeouts=1, **state)
    np.testing.assert_allclose(home + away, 1, atol=1e-6)


def test_a_leader_kneels_unless_timeouts_stop_it(nfl):
    chances = [mean(nfl.win_probability(clock=110, away_timeouts=n, **LATE)) for n in range(4)]
    assert chances[0] > 0.99 and chances[3] < 0.9
    assert chances == sorted(chances, reverse=True)


def test_receiving_after_half_time_is_worth_something(nfl):
    sides = ("home", None, "away")
    home, unknown, away = (
        mean(nfl.win_probability(quarter=2, second_half_receiver=s)) for s in sides
    )
    assert away + 0.01 < unknown < home - 0.01


def test_overtime_follows_the_seasons_rules(nfl):
    def on_the_one(**rules):
        return mean(
            nfl.win_probability(
                quarter=5, yards_to_goal=1, overtime_possession=1, clock=500, **rules
            )
        )

    assert on_the_one(season=2020) > on_the_one(season=2025) + 0.05
    assert on_the_one(season=2023, postseason=True) < on_the_one(season=2023)
    last_snap = {"quarter": 5, "clock": 2, "yards_to_goal": 65, "neutral": True}
    assert mean(nfl.win_probability(**last_snap)) < 0.53
    assert mean(nfl.win_probability(postseason=True, **last_snap)) > 0.6


def test_team_strength_sets_the_opening_and_fades(nfl):
    assert mean(nfl.win_probability(phase="kickoff", pregame=0.8)) == pytest.approx(0.8, abs=1e-4)
    assert mean(nfl.win_probability(phase="kickoff", spread=0)) == pytest.approx(0.5, abs=1e-4)
    assert 0.7 < mean(nfl.win_probability(phase="kickoff", spread=7)) < 0.78

    def gap(quarter):
        return np.subtract(*(mean(nfl.win_probability(quarter=quarter, spread=s)) for s in (7, -7)))

    assert gap(1) > gap(3) > gap(4) > 0


def test_doubt_about_the_teams_reaches_the_interval(nfl):
    games = pd.DataFrame({"home": ["KC", "LAR"] * 2, "away": ["LAR", "KC"] * 2})
    fit = bs.fit_ratings(
        games.assign(home_score=[30, 17, 21, 20], away_score=[10, 24, 23, 27]), seed=1
    )
    rated = nfl.win_probability(ratings=fit, home="Chiefs", away="LA", possession="LA")
    assert rated["sd"].item() > 3 * nfl.win_probability()["sd"].item()


@pytest.mark.parametrize(
    ("state", "best"),
    [
        ({"distance": 1, "yards_to_goal": 45}, "go"),
        ({"distance": 15, "yards_to_goal": 75}, "punt"),
        (
            {"distance": 9, "yards_to_goal": 15, "possession": "away", "clock": 3, **LATE},
            "field_goal",
        ),
        ({"distance": 9, "yards_to_goal": 30, "clock": 40, "quarter": 4, "away_score": 7}, "go"),
    ],
)
def test_plain_fourth_downs(nfl, state, best):
    table = nfl.fourth_down(**state)
    assert table["p_best"].sum() == pytest.approx(1) and table["p_best"][best] > 0.9
    draws = nfl.fourth_down_draws(**state).mean(["chain", "draw"])
    np.testing.assert_allclose(draws, table["mean"])


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"down": 5}, "down: '5' is not from 1 to 4"),
        ({"distance": 10, "yards_to_goal": 4}, "farther than the goal line"),
        ({"clock": "16:00"}, "time left in a quarter"),
        ({"possession": "KC"}, "not home or away"),
        ({"quarter": 5, "home_score": 3}, "impossible"),
        ({"spread": 3, "pregame": 0.6}, "only one of"),
        ({"spread": 300}, "expected margin"),
        ({"yardline": 3}, "Unknown option"),
    ],
)
def test_bad_states_are_refused(nfl, state, message):
    with pytest.raises(bs.InputError, match=message):
        nfl.win_probability(**state)


def test_save_and_load_changes_nothing(nfl, tmp_path):
    nfl.save(tmp_path / "nfl.nc")
    loaded = bs.load(tmp_path / "nfl.nc")
    assert repr(loaded) == repr(nfl) and loaded.idata.equals(nfl.idata)
    assert loaded.win_probability(spread=3).equals(nfl.win_probability(spread=3))


def test_the_shipped_counts_are_the_recipes(nfl, real_data):
    refitted = bs.football.fit(
        [real_data / "football" / f"pbp_{year}.parquet" for year in nfl.seasons]
    )
    for name, table in nfl.counts.items():
        np.testing.assert_allclose(refitted.counts[name], table, atol=1e-5, err_msg=name)


def test_a_few_games_give_sensible_values_and_wide_intervals(nfl, real_data):
    thin = bs.football.fit(real_data / "football" / "nflscrapr_post_pbp_2019.csv", draws=16, seed=1)
    states = pd.DataFrame({"down": [1, 3, 4], "yards_to_goal": [75, 40, 20]})
    few, many = thin.expected_points(states), nfl.expected_points(states)
    np.testing.assert_allclose(few["mean"], many["mean"], atol=0.8)
    assert (few["sd"] > 4 * many["sd"]).all()
