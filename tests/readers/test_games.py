import io
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayessport import InputError, read_games
from bayessport.readers.games import read_fixtures

HEADER = "date,home,away,home_score,away_score\n"
LEAGUE = HEADER + (
    "2023-12-30,Owls,Bears,2,1\n"
    "2024-01-13,NA,007,0,0\n"
    "2024-01-20 19:30,Bears,NA,1,3\n"
    "2024-02-03,007,Owls,,\n"
)


def read(text, **options):
    return read_games(io.StringIO(text), **options)


def test_the_tidy_table_and_its_note(capsys):
    games = read(LEAGUE + "2024-02-04,Owls,NA,PPD,\nSource: the league\n")
    assert games.dtypes.astype(str).to_dict() == {
        "date": "datetime64[us]", "home": "str", "away": "str", "home_score": "float64",
        "away_score": "float64", "result": "float64", "neutral": "bool",
    }  # fmt: skip
    assert games.home.tolist() == ["Owls", "NA", "Bears", "007"]
    np.testing.assert_array_equal(games.result, [1, 0.5, 0, np.nan])
    assert capsys.readouterr().err == (
        "Read the stream (home and away): 4 games among 4 teams, from 2023-12-30 to 2024-02-03; "
        "1 tie, 0 neutral, 1 unplayed. Left out: 1 heading, 1 postponed game.\n"
    )


def test_spellings_of_a_name_are_one_team(capsys):
    games = read(
        "home,away,result\nSt. Mary's,Owls,1\n(3)  OWLS ,St Mary's,0\n#2 Owls,st. mary\u2019s,1\n"
        "Owls.,St. Mary's,1\n"
    )
    assert {*games.home, *games.away} == {"Owls", "St. Mary's"}
    assert "Merged with another spelling" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2024-03-01,Owls,Bears,two,1", "row 6, column 'home_score': 'two' is not a number"),
        ("2024-03-01,Owls,Bears,inf,1", "row 6, column 'home_score': 'inf' is not a"),
        ("2024-03-01,Owls,Bears,2,", "row 6, column 'away_score': .* one score"),
        ("2024-03-01,Owls,,2,1", "row 6, column 'away': the value is missing"),
        (",Owls,,,", "row 6, column 'away': the value is missing"),
        ("2024-03-01,Owls,owls,2,1", "row 6: 'Owls' plays itself, in columns 'home' and 'away'"),
        ("2024-13-01,Owls,Bears,2,1", "row 6, column 'date': '2024-13-01' is not a date"),
        ("2024-03-01,Owls,Bears,2,1,5", "row 6: 6 cells under a header of 5"),
        ('2024-03-01,"Owls,Bears,2,1\n2024-03-02,Owls,Bears,2,1', "row 6: a quotation mark"),
    ],
)
def test_bad_rows_are_named(tmp_path, row, message):
    (path := tmp_path / "league.csv").write_text(LEAGUE + row)
    with pytest.raises(InputError, match=rf"league\.csv, {message}"):
        read_games(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (",,\n \n", "is empty"),
        (HEADER, "has no games"),
        ("home,away,result\nP,Q,7\n", "--column margin=result"),
        ("home,away,winner\nP,Q,R\n", "'R' names neither side"),
        ("home,away,score,winner\nP,Q,3-1,Q\n", "'Q' contradicts the score"),
        ("winner,loser,winner_score,loser_score\nP,Q,1,2\n", "the winner scored less"),
        ("winner,loser,site\nP,Q,H\nP,Q,A\nP,Q,\n", "row 4, column 'site'"),
        ("home,away,result,neutral\nP,Q,1,maybe\n", "'maybe' is not a yes or a no"),
        ("home,away,score\nP,Q,02-Jan\n", "'02-Jan' is a date or time"),
        ("home,away,score\nP,Q,2:1\nP,Q,15:00\n", "'15:00' is a time among scores"),
        ("winner,loser,count\nP,Q,1e12\n", "past the limit"),
    ],
)
def test_unusable_tables(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("options", "homes"),
    [
        ({"season": 2023}, ["Owls"]),
        ({"season": [2022, 2023, "2024"]}, ["Owls", "NA", "Bears", "007"]),
        ({"since": "2024-01-13", "until": "2024-01-20"}, ["NA", "Bears"]),
        ({"since": 2024, "until": "2024-01"}, ["NA", "Bears"]),
        ({"until": pd.Timestamp("2024-01-20 12:00")}, ["Owls", "NA"]),
    ],
)
def test_selection(options, homes):
    assert read(LEAGUE, **options).home.tolist() == homes
    assert read_games(read(LEAGUE), **options).home.tolist() == homes


def test_selecting_nothing_says_what_there_is():
    with pytest.raises(InputError, match="The seasons are '2024', '2023'"):
        read(LEAGUE, season=1999)
    with pytest.raises(InputError, match="from 2023-12-30 to 2024-02-03"):
        read(LEAGUE, since="2030-01-01")
    with pytest.raises(InputError, match="need dates"):
        read("winner,loser\nP,Q\n", as_of="2024-01-01")
    assert len(read("season,winner,loser\n2012/13,P,Q\n2013/14,P,Q\n", season=2012)) == 1


def test_as_of_turns_later_results_into_fixtures():
    games = read(LEAGUE)
    earlier = read_games(games, as_of="2024-01-13")
    assert earlier[["home_score", "away_score", "result"]].count(axis=1).tolist() == [3, 3, 0, 0]
    assert games.result.count() == 3


def test_as_of_counts_only_the_games_that_are_kept(capsys):
    read(LEAGUE, as_of="2023-12-31", until="2024-01-15")
    assert "now unplayed: 1." in capsys.readouterr().err


def test_dates_with_no_year_leave_games_undated(capsys):
    assert read(HEADER + "13/1,P,Q,1,0\n20.01.,Q,P,1,0\n").date.isna().all()
    assert "'13/1' has no year" in capsys.readouterr().err


def test_a_long_file_reads_like_its_parts():
    header, body = LEAGUE.replace("Owls", '"Owls, The"').split("\n", 1)
    part = read(f"{header}\n{body}")
    text = f"{header}\n{body * 40_000}"
    pd.testing.assert_frame_equal(read(text), pd.concat([part] * 40_000, ignore_index=True))
    assert read(text + '2024-03-01, "NA",Bears,1,0').home.iloc[-1] == "NA"


def test_aliases(tmp_path, capsys):
    games = read(LEAGUE, aliases={"owls": "Hawks", "Hawks": "Eagles", "Bares": "Cubs"})
    assert (games.home[0], games.away[3]) == ("Eagles", "Eagles")
    assert "Aliases that match no team: 'bares'" in capsys.readouterr().err
    ids = pd.DataFrame({"home": [1, 2], "away": [2.0, 1.0], "result": [1, 0]})
    for text in ("TeamID,TeamName\n1,Owls\n2,Bears\n", "1,Owls\n2,Bears\n"):
        (path := tmp_path / "teams.csv").write_text(text)
        assert read_games(ids, aliases=path).away.tolist() == ["Bears", "Owls"]
    path.write_text("New,Old\nOwls,1\nBears,2\n")
    assert read_games(ids, aliases=path).away.tolist() == ["Bears", "Owls"]
    with pytest.raises(InputError, match="plays itself"):
        read_games(ids, aliases={1: 2})


def test_unsettled_dates_are_never_guessed(capsys):
    text = HEADER + "01/02/2024,P,Q,1,0\n03/02/2024,Q,P,1,0\n"
    assert read(text).date.isna().all()
    assert "--day-first or --month-first" in capsys.readouterr().err
    assert read(text, day_first=True).date.dt.month.tolist() == [2, 2]
    assert read(text, day_first=False).date.dt.month.tolist() == [1, 3]
    for attempt in (
        lambda: read(text, since="2024-02-01"),
        lambda: read(text + "01/02/2027,P,Q,1,0\n"),
        lambda: read_games([io.StringIO(text), io.StringIO(LEAGUE)]),
        lambda: read_games([io.StringIO(text), io.StringIO(text)]),
        lambda: read("date,team,opponent,result\n01/02/2024,P,Q,W\n"),
    ):
        with pytest.raises(InputError, match=r"row 2, column 'date'.*day_first="):
            attempt()


def test_overlapping_files_count_a_game_once_but_frames_are_taken_as_they_are():
    assert read_games([io.StringIO(LEAGUE), io.StringIO(LEAGUE)]).result.count() == 3
    games = read(LEAGUE)
    assert len(read_games([games, games])) == len(read_games(pd.concat([games, games]))) == 8
    assert len(read(pd.concat([games, games]).to_csv(index=False))) == 8


def test_its_own_output_comes_back_silently_even_when_edited(capsys):
    games = read(LEAGUE).assign(result_source="x", week=[1, 2, 3, 4])
    capsys.readouterr()
    for frame in (games, games.astype({"home": "category", "away": object, "neutral": int})):
        pd.testing.assert_frame_equal(read_games(frame), games)
    home_wins = games.iloc[[0] * 50]
    assert not read_games(home_wins).neutral.any()
    assert capsys.readouterr().err == ""
    filled = games.fillna({"home_score": 1, "away_score": 0})
    assert read_games(filled).result.tolist() == [1, 0.5, 0, 1]
    assert "Empty results taken from their scores: 1" in capsys.readouterr().err
    handicapped = read_games(filled.assign(home_score=filled.home_score + 5))
    assert handicapped.result.tolist() == [1] * 4
    assert list(handicapped) == list(games)


def test_the_result_shares_no_memory_that_an_edit_could_reach():
    games = read(LEAGUE)
    again = read_games(games)
    again.loc[0, "home_score"] = 99
    assert games.home_score[0] == 2
    source = pd.DataFrame({"home": ["P"], "away": ["Q"], "hg": [1.0], "ag": [0.0], "week": [1]})
    games = read_games(source)
    games.loc[0, ["home_score", "week"]] = 99
    assert source.iloc[0].tolist() == ["P", "Q", 1, 0, 1]


@pytest.mark.parametrize("build", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, dict])
def test_hand_built_frames(build, capsys):
    games = read_games(
        build({"home": [1, 2], "away": [2, 3], "home_score": [0.5, -1.0], "away_score": [0, 2]})
    )
    assert games.home.tolist() == ["1", "2"]
    assert games.result.tolist() == [1, 0]
    assert games.date.isna().all()
    assert capsys.readouterr().err == ""


def test_a_frames_named_index_becomes_columns():
    frame = pd.read_csv(io.StringIO("id," + HEADER + "g,2024-01-13,P,Q,1,0"), index_col=[0, 1])
    games = read_games(frame)
    assert (games.id[0], games.date[0]) == ("g", pd.Timestamp("2024-01-13"))


def test_fixtures_keep_their_rows_sides_and_index():
    frame = pd.DataFrame(
        {"Away": ["P", "P", "Z"], "Home": ["Q", "Q", "A"], "Neutral": ["no", "no", "yes"]},
        index=[7, 7, 3],
    ).assign(rest=[1, 2, 3])
    fixtures = read_fixtures(frame)
    assert fixtures.index.tolist() == [7, 7, 3]
    assert fixtures.drop(columns="date").to_dict("list") == {
        "home": ["Q", "Q", "A"], "away": ["P", "P", "Z"],
        "neutral": [False, False, True], "rest": [1, 2, 3],
    }  # fmt: skip
    assert read_fixtures(frame[["Home", "Away"]], neutral=True).neutral.all()


NAMES = st.sampled_from(["NA", "007", "None", "a,b", 'The "Ones"', "=1+1", "Köln", "x;y", "Home"])


@given(
    st.lists(st.tuples(NAMES, NAMES, st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=9),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.permutations(["home", "away", "home_score", "away_score"]),
)
def test_any_saved_table_reads_as_it_was(rows, separator, encoding, order):
    frame = pd.DataFrame(rows, columns=["home", "away", "home_score", "away_score"])
    file = io.BytesIO(frame[order].to_csv(sep=separator, index=False).encode(encoding))
    if (frame.home == frame.away).any():
        with pytest.raises(InputError, match="plays itself"):
            read_games(file)
    else:
        assert read_games(file)[list(frame)].to_numpy().tolist() == frame.to_numpy().tolist()


WRITINGS = {
    "Home Team,Away Team,HG,AG": "{home},{away},{ours},{theirs}",
    "visitor,PTS,home,PTS": "{away},{theirs},{home},{ours}",
    "Home,Score,Away": "{home},{ours} \u2013 {theirs},{away}",
    "Visitor,Home,Score": "{away},{home},{theirs}-{ours}",
    "Team,Opponent,Site,GF,GA": "{away},{home},A,{theirs},{ours}",
}


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.dates(date(2023, 8, 1), date(2024, 5, 31)), *[st.integers(0, 30)] * 2),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(list(WRITINGS)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%a %d %b %Y", "%Y%m%d"]),
    st.sampled_from(["", "Our league\n\n"]),
    st.sampled_from(["\n", "\r\n", "\n,,,\n", "\nRound two\n"]),
)
def test_a_typed_table_reads_correctly_once_doubts_are_settled(rows, header, style, title, gap):
    lines = [
        f"{day:{style}},"
        + WRITINGS[header].format(home=f"H{at}", away=f"A{at}", ours=ours, theirs=theirs)
        for at, (day, ours, theirs) in enumerate(rows)
    ]
    text = f"{title}Date,{header}\n{gap.join(lines)}"
    options = {"columns": {"away_home_score": "Score"}} if header == "Visitor,Home,Score" else {}
    if options:
        with pytest.raises(InputError, match="either side's score"):
            read(text)
    days = [pd.Timestamp(row[0]) for row in rows]
    if "/" in style and all(day.day <= 12 for day in days):
        options["day_first"] = style.startswith("%d")
    games = read(text, **options)
    assert games.home.tolist() == [f"H{at}" for at in range(len(rows))]
    assert games.date.tolist() == days
    assert list(zip(games.home_score, games.away_score, strict=True)) == [row[1:] for row in rows]


HEADINGS = "home away winner loser team opponent score result margin date neutral site hg ag "
CELLS = ["", "P", "Q", "1", "0", "2-1", "H", "@", "W", "2024-01-13", "1/2/24", '"', "PPD", "1e999"]


@given(
    st.lists(st.sampled_from(HEADINGS.split()), min_size=2, max_size=6),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=4),
)
def test_any_other_table_gives_valid_games_or_an_input_error(headings, rows):
    text = "\n".join(map(",".join, [["home", "away", *headings], *(["P", "Q", *r] for r in rows)]))
    try:
        games = read(text)
    except InputError:
        return
    assert games.result.dropna().isin([0, 0.5, 1]).all()
    pd.testing.assert_frame_equal(read_games(games), games)


@pytest.mark.parametrize(
    ("rows", "unplayed"),
    [
        (["2999-01-01,A,B,0,0", "2999-01-02,B,A,,"], 2),
        (["2999-01-01,A,B,0,0", "2999-01-02,B,A,1,0"], 0),
        (["2020-02-01,A,B,-1,-1"], 1),
        (["2020-02-01,A,B,-1,-1", "2020-02-02,A,B,-3,2"], 0),
    ],
)
def test_placeholder_scores_are_unplayed(rows, unplayed):
    lines = ["date,home,away,home_score,away_score", "2020-01-01,A,B,0,0", *rows]
    assert read_games(io.StringIO("\n".join(lines)))["result"].isna().sum() == unplayed
