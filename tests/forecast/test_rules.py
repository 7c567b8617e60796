import pandas as pd
import pytest

import bayessport as bs
from bayessport.forecast.rules import Points, read_groups

TEAMS = pd.Index(["A", "B", "C"])
GAMES = pd.DataFrame(
    {
        "home": ["A", "B"],
        "away": ["B", "C"],
        "home_side": ["x", "x"],
        "away_side": ["x", "y"],
        "round": [1, 2],
    }
)


@pytest.mark.parametrize("typed", ["3-1-0", "3,1,0", " 3 1 0 ", "3/1/0", (3, 1, 0), [3.0, 1, 0]])
def test_spellings_of_points(typed):
    assert Points.of(typed) == Points(3, 1, 0)


@pytest.mark.parametrize(
    "groups",
    [
        {"x": ["A", "b"], "y": ("C", "Gone")},
        {"A": "x", "B": "x", "C": "y"},
        pd.Series(list("xxy"), index=TEAMS),
        pd.DataFrame({"Division": list("xxy")}, index=TEAMS),
        pd.DataFrame({"Division": list("xxy"), "Team": TEAMS, "City": "here"}),
        "Side",
    ],
)
def test_forms_of_groups(groups):
    assert read_groups(groups, TEAMS, GAMES).tolist() == list("xxy")


@pytest.mark.parametrize(
    "text",
    ["team,group\nA,x\nB,x\nC,y\n", "A,x\nB,x\nC,y\n", "Pools\n\nGroup;Team\nx;a\nx;B\n\ny;C\n"],
)
def test_files_of_groups(text, tmp_path):
    (file := tmp_path / "groups.csv").write_text(text)
    assert read_groups(str(file), TEAMS, GAMES).tolist() == list("xxy")


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({"x": ["A", "B", "See"]}, "no group for 'C'.*'see'"),
        ({"x": ["A", "B"], "y": ["B", "C"]}, "'B' is in more than one group"),
        ("round", "'B' is in more than one group"),
        ("pool", "Unknown column of groups"),
        (["A", "B"], "must map groups"),
    ],
)
def test_bad_groups_are_refused(groups, message):
    with pytest.raises(bs.InputError, match=message):
        read_groups(groups, TEAMS, GAMES)


@pytest.mark.parametrize(
    ("file", "win"),
    [
        ("soccer_epl_2004.csv", 3),
        ("soccer_international.csv", 3),
        ("nfl_538.csv", 1),
        ("nhl_hockeyref_2015.csv", 1),
        ("mlb_gamelog_2018.csv", 1),
    ],
)
def test_usual_points_of_real_leagues(real_data, file, win):
    assert Points.usual_for(bs.read_games(real_data / "games" / file)).win == win
