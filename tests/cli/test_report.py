import re

import pandas as pd
import pytest

from tests.plots.made_up import fitted, games


@pytest.fixture
def file(tmp_path):
    games(unplayed=10).to_csv(tmp_path / "games.csv", index=False)
    return tmp_path / "games.csv"


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.html"


def visible(page):
    return re.search("<header>.*</main>", page.read_text("utf-8"), re.DOTALL)[0]


def test_games_and_their_saved_fit_give_the_same_page(cli, file, page, tmp_path):
    options = ["-o", page, "--seed", 1, "--simulations", 500, "--points", "2-1-0", "--top", 3]
    table = cli("report", file, *options, "--outcome", "win", "--format", "csv").table()
    assert table.to_dict("records") == [{"page": str(page), "of": "league"}]
    from_games = visible(page)
    assert all(
        text in from_games for text in ("log-odds", "500 simulations", "Final points", "Top 3")
    )
    fitted(file, outcome="win").save(tmp_path / "fit.nc")
    assert cli("report", tmp_path / "fit.nc", *options).status == 0
    assert visible(page) == from_games


def test_season_odds_can_be_left_out(cli, file, page):
    assert cli("report", file, "-o", page, "--no-season-odds", "--ci-prob", 0.8).status == 0
    assert "80% interval" in visible(page)
    assert "Season odds" not in visible(page)


def test_the_page_never_replaces_an_input(cli, file):
    before = file.read_bytes()
    assert "one of the inputs" in cli("report", file, "-o", file).err
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--game", "1"], "--game is for play-by-play"),
        (["--sport", "baseball", "--outcome", "win"], "--outcome is for games"),
        (["--ci-prob", 90], "between 0 and 1"),
        (["-o", "no/such/folder.html"], "a folder that exists"),
    ],
)
def test_bad_options(cli, file, page, options, message):
    finished = cli("report", file, "-o", page, *options)
    assert (finished.status, page.exists()) == (2, False)
    assert message in finished.err


@pytest.mark.parametrize(
    ("name", "game", "told"),
    [
        ("cwevent_2021NYA_default_fields.csv", "NYA202106230", "NYA won"),
        ("statcast_2023-06-11.csv", "717795", "Bottom 8"),
    ],
)
def test_a_baseball_game(cli, real_data, page, name, game, told):
    options = ["report", real_data / "baseball" / name, "-o", page, "--draws", 32]
    assert "Choose one by its id" in cli(*options).err
    assert cli(*options, "--game", game).status == 0
    assert told in visible(page)


def test_a_football_game_with_team_strength(cli, real_data, page, tmp_path):
    only = [("game_id", "==", "2021_20_BUF_KC")]
    game = pd.read_parquet(real_data / "football" / "pbp_2021.parquet", filters=only)
    game.to_csv(file := tmp_path / "game.csv", index=False)
    assert cli("report", file, "-o", page, "--draws", 4, "--pregame", 0.7).status == 0
    assert "KC won" in visible(page)
    assert re.search("Q1 15:00.*?>70%<", visible(page))
