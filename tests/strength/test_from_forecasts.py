from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from bayessport import InputError
from bayessport.strength.pregame import pregame_draws

TEAMS = [("NYA", "NYY", "New York Yankees"), ("BOS", "Boston Red Sox"), ("TBA", "TB")]
GAMES = pd.DataFrame(
    {
        "game_id": ["one", "two", "three"],
        "home": ["NYY", "NYY", "TB"],
        "away": ["BOS", "BOS", "NYY"],
        "date": pd.to_datetime(["2023-06-11", "2023-06-11", "2023-06-12"]),
    }
)
PREDICTIONS = pd.DataFrame(
    {
        "date": ["2023-06-10", "2023-06-11", "2023-06-11", "2023-06-12"],
        "home": ["NYA", "new york yankees", "NYA", "NYA"],
        "away": ["BOS", "BOS", "Boston Red Sox", "TBA"],
        "p_home": [0.1, 0.6, 0.7, 0.8],
    }
)


def chances(pregame, games=GAMES, draws=1000):
    return pregame_draws(games, draws=draws, seed=1, pregame=pregame, teams=TEAMS)


@pytest.mark.parametrize(
    "pregame",
    [
        [0.6, 0.7, 0.2],
        {"three": 0.2, "one": 0.6, "two": 0.7, "other": 0.5},
        pd.Series({"three": 0.2, "one": 0.6, "two": 0.7}),
        pd.DataFrame({"game_id": ["three", "two", "one"], "p_home": [0.2, 0.7, 0.6]}),
        PREDICTIONS,
        SimpleNamespace(predictions=PREDICTIONS),
    ],
)
def test_every_form_finds_the_same_games(pregame):
    np.testing.assert_allclose(chances(pregame), np.tile([[0.6], [0.7], [0.2]], 1000))


def test_nothing_given_means_no_strength():
    assert chances(None) is None


def test_the_second_game_of_a_doubleheader_is_found_alone():
    assert chances(PREDICTIONS, GAMES[1:2].assign(game_number=2)).mean() == pytest.approx(0.7)


def test_undated_teams_match_only_if_they_meet_once():
    undated = GAMES[["home", "away"]]
    assert chances(PREDICTIONS, undated[2:]).mean() == pytest.approx(0.2)
    with pytest.raises(InputError, match="BOS at NYY"):
        chances(PREDICTIONS, undated[:1])


def test_a_prediction_keeps_its_mean_and_interval_and_half_its_ties():
    row = pd.DataFrame(
        {"p_home": [0.69], "p_home_lower": 0.55, "p_home_upper": 0.81, "p_tie": 0.02}
    )
    draws = chances(row, pd.DataFrame(index=[0]))[0]
    assert draws.mean() == pytest.approx(0.7, abs=1e-9)
    np.testing.assert_allclose(np.quantile(draws, [0.05, 0.95]), [0.56, 0.82], atol=0.005)
    assert abs(np.corrcoef(draws, np.arange(1000))[0, 1]) < 0.1


@pytest.mark.parametrize(
    ("pregame", "message"),
    [
        (55, "below 1, such as 0.55, not 55"),
        (0, "above 0"),
        (np.nan, "not nan"),
        (["likely"], "must be a probability"),
        ([0.5, 0.5], "2 probabilities for 3 games"),
        ({"one": 0.5}, "2 of 3 games: 'two', 'three'"),
        (PREDICTIONS[:3], "1 of 3 games: 'three'"),
        (PREDICTIONS[:0], "3 of 3 games"),
        (PREDICTIONS.drop(columns="p_home"), "needs a p_home column"),
    ],
)
def test_bad_forecasts_are_refused(pregame, message):
    with pytest.raises(InputError, match=message):
        chances(pregame)


def test_predictions_can_come_from_a_file(tmp_path):
    PREDICTIONS.rename(columns=str.upper).to_csv(tmp_path / "odds.csv", sep=";", index=False)
    np.testing.assert_allclose(chances(tmp_path / "odds.csv"), chances(PREDICTIONS))
