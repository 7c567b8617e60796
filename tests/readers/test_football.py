import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.readers.football import iter_play_by_play


@pytest.fixture(scope="module")
def folder(real_data):
    return real_data / "football"


@pytest.fixture(scope="module")
def week(folder):
    return pd.read_parquet(folder / "pbp_2024.parquet").query("week == 1")


def read(source):
    (file,) = iter_play_by_play(source, all_columns=True)
    return file


@pytest.mark.parametrize("season", [2015, 2022])
def test_next_scores_drives_and_results_match_the_feeds_own(folder, season):
    file = read(folder / f"pbp_{season}.parquet")
    snaps = file.plays[file.plays["phase"] == "snap"]
    feed = file.table.frame.iloc[snaps["row"]]
    np.testing.assert_array_equal(snaps["next_score"], feed["next_score_half"])
    points = {"Touchdown": 7, "Field goal": 3, "Opp touchdown": -7, "Safety": -2}
    same = snaps["drive_points"].to_numpy() == feed["drive_result"].map(points).fillna(0)
    assert same.mean() > 0.999
    results = feed.groupby("game_id")["result"].first()[file.games["game_id"]]
    assert file.games["finished"].all()
    np.testing.assert_array_equal(file.games["home_lead"], results)


def test_a_trimmed_file_tells_the_same_story(folder):
    full, trimmed = (read(folder / f"{name}_2024.parquet") for name in ("pbp", "nflfastr_trimmed"))
    facts = ["game_id", "home_lead", "home_receives", "finished", "postseason"]
    pd.testing.assert_frame_equal(trimmed.games[facts], full.games[facts])
    for column in ("half", "quarter", "next_score"):
        counts = [each.plays[column].value_counts().sort_index() for each in (trimmed, full)]
        np.testing.assert_allclose(*counts, atol=15)


def test_nflscrapr(folder):
    games = read(folder / "nflscrapr_post_pbp_2019.csv").games
    assert games["finished"].all() and games["postseason"].all() and (games["season"] == 2019).all()
    # Super Bowl LIV: Kansas City, the designated home team, beat San Francisco 31-20.
    assert games.iloc[-1][["home", "home_lead"]].tolist() == ["KC", 11]


@pytest.mark.parametrize(
    "dropped",
    [
        "qtr|game_half|result|home_opening",
        "game_seconds|half_seconds",
        "(pos|def)team_score|total_",
        "(pos|def)team_score|score_diff",
    ],
)
def test_other_columns_stand_in_for_missing_ones(week, dropped):
    kept = ["half", "seconds", "home_lead", "points", "home_score", "away_score"]
    trimmed = read(week.drop(columns=week.filter(regex=dropped)).assign(result=week["result"]))
    pd.testing.assert_frame_equal(trimmed.plays[kept], read(week).plays[kept], check_dtype=False)


def test_csv_from_r_reads_like_parquet(week, tmp_path):
    week.to_csv(tmp_path / "week.csv", na_rep="NA", sep=";", decimal=",")
    pd.testing.assert_frame_equal(read(tmp_path / "week.csv").plays, read(week).plays)


def test_a_date_that_reads_two_ways_is_not_guessed(week, capsys):
    assert read(week.assign(game_date="08/09/2024")).games["date"].isna().all()
    assert "game_date is not used" in capsys.readouterr().err


def test_repeated_rows_count_once(week, capsys):
    assert len(read(pd.concat([week, week.iloc[50:60]])).plays) == len(read(week).plays)
    assert "repeat an earlier play" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("column", "value"),
    [("down", 7), ("yardline_100", 140), ("posteam", "XYZ"), ("play_type", "dunk")],
)
def test_a_bad_cell_is_named(week, column, value):
    plays = week.copy()
    plays.loc[3, column] = value
    with pytest.raises(bs.InputError, match=f"row 3, column '{column}'"):
        read(plays)


def test_shuffled_rows_with_no_play_id_are_refused(week):
    with pytest.raises(bs.InputError, match="clock runs backwards"):
        read(week.drop(columns="play_id").sample(frac=1, random_state=1))
