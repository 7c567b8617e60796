import json

import pandas as pd
import pytest

import bayessport as bs
from tests.forecast.leagues import fitted, league

CSV = ("--format", "csv", "--seed", 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulate")
    league().to_csv(folder / "games.csv", index=False)
    league().head(20).to_csv(folder / "results.csv", index=False)
    league().tail(10)[["date", "home", "away"]].to_csv(folder / "fixtures.csv", index=False)
    league(unplayed=0).to_csv(folder / "whole.csv", index=False)
    fitted(league().head(20)).save(folder / "fit.nc")
    fitted(league(unplayed=0)).save(folder / "whole.nc")
    (folder / "groups.csv").write_text("team,group\nA,x\nB,x\nC,x\nD,y\nE,y\nF,y\n")
    (folder / "bracket.json").write_text('[["A", "B"], "C"]', encoding="utf-8-sig")
    return folder


@pytest.fixture(autouse=True)
def _in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.mark.parametrize(
    "arguments",
    [
        "games.csv",
        "results.csv fixtures.csv",
        "whole.csv --as-of 2024-08-20",
        "whole.nc --as-of 2024-08-20",
        "fit.nc --games games.csv",
        "fit.nc --fixtures fixtures.csv",
    ],
)
def test_every_way_in_gives_the_librarys_standings(cli, arguments):
    expected = bs.simulate_season(fitted(league()), seed=1).standings().reset_index()
    pd.testing.assert_frame_equal(cli("simulate", *arguments.split(), *CSV).table(), expected)


def test_rules_reach_the_table(cli):
    rules = "--points 3-1-0 --adjustments A=-50 --groups groups.csv --within-group --bottom 1"
    table = cli("simulate", "results.csv", "--round-robin", *rules.split(), *CSV).table()
    assert table.set_index("team").loc["A", "p_bottom_1"] == 1
    assert table["points"].sum() == pytest.approx(3 * 30 - 50)


@pytest.mark.parametrize("show", ["places", "wins", "points"])
def test_distributions(cli, show):
    table = cli("simulate", "games.csv", "--show", show, *CSV).table().set_index("team")
    assert table.sum(axis=1).tolist() == pytest.approx([1] * 6)


@pytest.mark.parametrize("bracket", ['[["A", "B"], "C"]', "bracket.json"])
def test_bracket(cli, bracket):
    options = ("--best-of", "1, 3", "--home", "H,1-1-1", "--seeds", '["C", "B", "A"]')
    run = cli("simulate", "fit.nc", "--bracket", bracket, *options, "--format", "json")
    expected = bs.simulate_bracket(
        bs.load("fit.nc"), [["A", "B"], "C"], home=["H", "HAH"], seeds=list("CBA")
    )
    found = {row["team"]: row["p_title"] for row in json.loads(run.out)}
    assert found == pytest.approx(expected["p_title"].to_dict())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("whole.csv", "--as-of"),
        ("games.csv --best-of 3", "needs --bracket"),
        ("games.csv --bracket bracket.json --top 2", "is for a season"),
        ("games.csv --bracket [A,B]", "double quotes"),
        ("games.csv --bracket missing.json", "neither JSON nor a file"),
        ("games.csv --bracket bracket.json --best-of three", "whole number"),
        ("games.csv --adjustments A", "TEAM=POINTS"),
        ("games.csv --within-group", "needs --groups"),
        ("games.csv --groups missing.csv", "missing.csv"),
        ("games.csv --simulations 100000000", "past the limit"),
    ],
)
def test_bad_input_gives_one_message(cli, arguments, message):
    run = cli("simulate", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err
