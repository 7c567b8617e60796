import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.strength.pregame import pregame_draws

TEAMS = [("LA", "LAR", "STL", "Los Angeles"), ("LAC", "Los Angeles"), ("KC", "Kansas City Chiefs")]


@pytest.fixture(scope="module")
def games():
    rng = np.random.default_rng(0)
    sides = np.array([rng.choice(["LA", "LAC", "KC", "BUF"], 2, replace=False) for _ in range(80)])
    table = pd.DataFrame(sides, columns=["home", "away"])
    table[:40] = table[:40].replace("LA", "STL")
    edge = 3 + 14 * ((table["away"] == "STL").astype(int) - (table["home"] == "STL"))
    return table.assign(
        date=pd.date_range("2020-01-01", periods=80, freq="3D"),
        home_score=50 + edge + rng.integers(-9, 10, 80),
        away_score=50,
        neutral=np.arange(80) == 79,
    )


@pytest.fixture(scope="module")
def fit(games):
    return bs.fit_ratings(games, draws=250, seed=1)


def chances(fit, seed=1, **game):
    return pregame_draws(pd.DataFrame([game]), draws=1000, seed=seed, ratings=fit, teams=TEAMS)[0]


def predicted(fit, home, away, **more):
    row = fit.predict(home=home, away=away, **more).iloc[0]
    return pytest.approx(row["p_home"] + row["p_tie"] / 2, abs=1e-6)


def test_the_draws_are_the_fits_own_in_an_order_of_their_own(fit, capsys):
    draws = chances(fit, home="kansas city chiefs", away="buf")
    assert draws.mean() == predicted(fit, "KC", "BUF")
    assert "as it stood after 2020-08-25" in capsys.readouterr().err
    assert abs(np.corrcoef(draws, chances(fit, 2, home="KC", away="BUF"))[0, 1]) < 0.15


@pytest.mark.filterwarnings("ignore:The ratings use results")
@pytest.mark.parametrize(
    ("name", "date", "rated"),
    [
        ("LA", "2020-02-02", "STL"),
        ("STL", "2020-10-01", "LA"),
        ("LAR", None, "LA"),
        ("STL", None, "STL"),
    ],
)
def test_a_moved_team_goes_by_its_name_at_the_time(fit, name, date, rated):
    assert chances(fit, home=name, away="KC", date=date).mean() == predicted(fit, rated, "KC")


def test_ratings_that_know_the_result_warn_and_lend_the_site(fit, games):
    last = games.iloc[-1][["home", "away", "date"]]
    with pytest.warns(UserWarning, match="know that day's results"):
        draws = chances(fit, **last)
    assert draws.mean() == predicted(fit, last["home"], last["away"], neutral=True)


def test_old_ratings_warn(fit):
    with pytest.warns(UserWarning, match="3.0 years before"):
        chances(fit, home="KC", away="BUF", date="2023-09-01")


@pytest.mark.filterwarnings("error::UserWarning")
def test_dynamic_ratings_do_not_know_the_games_own_result(games):
    game = games.iloc[60][["home", "away", "date"]]
    rout = games.assign(home_score=games["home_score"].mask(games.index == 60, 75))
    fits = [bs.fit_ratings(each, dynamic=True, draws=250, seed=1) for each in (games, rout)]
    before = [chances(each, **game).mean() for each in fits]
    next_day = {**game, "date": game["date"] + pd.Timedelta(days=1)}
    after = [chances(each, **next_day).mean() for each in fits]
    assert abs(before[1] - before[0]) < (after[1] - after[0]) / 2


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ({"home": "KC"}, "give home and away"),
        ({"home": "KC", "away": "BUFF"}, "Unknown team 'BUFF'. Nearest: 'BUF'"),
        ({"home": "KC", "away": "Los Angeles"}, "could be several teams"),
        ({"home": "KC", "away": "Kansas City Chiefs"}, "cannot play itself"),
    ],
)
def test_unusable_teams_are_refused(fit, game, message):
    with pytest.raises(bs.InputError, match=message):
        chances(fit, **game)


def test_each_source_has_its_own_option(fit, games):
    for options, message in (
        ({"ratings": 0.5}, "goes in pregame"),
        ({"pregame": fit}, "goes in ratings"),
        ({"ratings": fit, "pregame": 0.5}, "not both"),
    ):
        with pytest.raises(bs.InputError, match=message):
            pregame_draws(games, draws=10, seed=1, **options)
