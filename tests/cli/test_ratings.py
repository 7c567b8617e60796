import json

import pandas as pd
import pytest

import bayessport as bs
from benchmarks.leagues import simulated_league


@pytest.fixture
def file(tmp_path):
    games = simulated_league(6, 60)[0].drop(columns="date")
    games.loc[57:, ["home_score", "away_score", "result"]] = None
    games.assign(home_rest=games.index % 4, away_rest=2).to_csv(tmp_path / "games.csv", index=False)
    return tmp_path / "games.csv"


def test_rate_prints_the_librarys_table(cli, file):
    printed = cli("rate", file, "--seed", 1, "--outcome", "win", "--format", "csv").table()
    expected = bs.fit_ratings(file, outcome="win", seed=1).ratings()
    assert list(printed["mean"]) == pytest.approx(list(expected["mean"]))


@pytest.mark.parametrize(
    ("show", "column"),
    [
        ("ranks", "p_best"),
        ("parameters", "parameter"),
        ("diagnostics", "r_hat"),
        ("head-to-head", "3"),
        ("effects", "name"),
    ],
)
def test_rate_shows_other_tables(cli, file, show, column):
    assert (
        column
        in cli("rate", file, "--team-home-advantage", "--show", show, "--format", "csv").table()
    )


def test_predict_from_games_or_a_saved_fit(cli, file, tmp_path):
    saved, model = tmp_path / "fit.nc", ("--covariates", "rest", "--seed", 1)
    assert cli("rate", file, *model, "--save", saved).status == 0
    game = ("--home", 1, "--away", 2, "--given", "home_rest=3", "--given", "away_rest=1")
    game += ("--spread", -2.5, "--format", "json")
    direct, reopened = cli("predict", file, *model, *game), cli("predict", saved, *game)
    assert json.loads(direct.out) == json.loads(reopened.out)
    expected = bs.load(saved).predict("1", "2", home_rest=3, away_rest=1, spread=-2.5)
    assert json.loads(direct.out)[0]["p_cover"] == pytest.approx(expected["p_cover"].item())
    assert "already fitted" in cli("rate", saved, "--outcome", "win").err


def test_predict_fixtures(cli, file, tmp_path):
    assert len(cli("predict", file, "--format", "csv").table()) == 3
    pd.DataFrame({"Visitor": [1, 2], "Home": [3, 4]}).to_csv(tmp_path / "next.csv", index=False)
    table = cli("predict", file, "--fixtures", tmp_path / "next.csv", "--format", "csv").table()
    assert list(table["home"]) == [3, 4]


@pytest.mark.parametrize(
    "arguments",
    [("--home", "1"), ("--home", "1", "--away", "Z"), ("--ci-prob", "90"), ("--draws", "0")],
)
def test_bad_input_gives_one_message(cli, file, arguments):
    finished = cli("predict", file, *arguments)
    assert (finished.status, finished.out) == (2, "")
    assert finished.err.count("Error: ") == 1


def test_demo(cli):
    assert "Milwaukee" in cli("demo").out
    table = cli("demo", "--format", "csv").table()
    assert (table["lower"] < table["mean"]).all()
    assert (table["mean"] < table["upper"]).all()
    assert set(table["quantity"]) == {"rating", "prediction", "win probability"}
