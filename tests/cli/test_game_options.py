import pytest

from bayessport import InputError
from bayessport.cli.game_options import GameFiles

GAMES = """When;Heim;Gast;Tore
01/02/2024;1;Bären;2:1
02/02/2024;Bären;Cubs;0:0
03/02/2024;Cubs;1;1:3
04/02/2024;1;Cubs;0:1
05/02/2024;Late;Cubs;0:1
"""
COLUMNS = ["date=When", "home=Heim", "away=Gast", "score=Tore"]


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "games.csv").write_text(GAMES, encoding="cp850")
    return path


def test_every_option_reaches_the_reader(cli, path, tmp_path):
    (teams := tmp_path / "teams.csv").write_text("id,name\n1,Owls\n")
    finished = cli(
        "rate", path, *(f"--column={each}" for each in COLUMNS), "--day-first", "--season", 2024,
        "--since", "2024-02-01", "--until", "2024-02-04", "--as-of", "2024-02-03",
        "--alias", teams, "--alias", "Cubs = Lions", "--encoding", "cp850", "--format", "csv",
    )  # fmt: skip
    games = finished.table().set_index("team").games
    assert games.to_dict() == {"Owls": 2, "Bären": 2, "Lions": 2}


def test_fixtures_take_the_columns_that_they_have(path, tmp_path):
    (fixtures := tmp_path / "fixtures.csv").write_text("Heim,Gast\n1,Cubs\n")
    files = GameFiles([str(path)], alias=["1=Owls"], column=COLUMNS)
    assert files.read_fixtures(fixtures).home.tolist() == ["Owls"]


@pytest.mark.parametrize("option", [{"alias": ["Owls"]}, {"column": ["home="]}])
def test_a_pair_needs_both_halves(path, option):
    with pytest.raises(InputError, match="takes"):
        GameFiles([str(path)], **option).read()
