"""Every real file, against counts made with the csv module and no part of the reader."""

import io

import pandas as pd
import pytest

from bayessport import read_games
from bayessport.readers.games import read_fixtures

# games, teams, wins by a side at home, ties, neutral games, unplayed games
COUNTS = {
    "games/llm_votes.csv": (8931, 59, 0, 3471, 8931, 0),
    "games/mlb_al_east_1987.csv": (273, 7, 154, 0, 0, 0),
    "games/mlb_gamelog_2018.csv": (2431, 30, 1283, 0, 0, 0),
    "games/mlb_gamelog_2019.txt": (2429, 30, 1286, 0, 0, 0),
    "games/nba_538_2021.csv": (1080, 30, 568, 0, 0, 29),
    "games/nba_538_2022.csv": (1324, 30, 722, 0, 0, 6),
    "games/nba_bbref_2014.csv": (1230, 30, 714, 0, 0, 0),
    "games/nba_bbref_2024.csv": (1231, 30, 669, 0, 0, 0),
    "games/ncaab_both_sides_2017.csv": (5535, 351, 3153, 0, 644, 0),
    "games/ncaab_kaggle.csv": (145289, 364, 86471, 0, 14589, 0),
    "games/ncaab_kaggle_tournament.csv": (2050, 292, 0, 0, 2050, 0),
    "games/nfl_538.csv": (16810, 123, 9512, 316, 92, 0),
    "games/nfl_nflverse.csv": (7263, 35, 4009, 15, 93, 79),
    "games/nfl_pfr_2021.csv": (285, 32, 147, 1, 1, 0),
    "games/nfl_pfr_2023_partial.csv": (272, 32, 102, 0, 0, 91),
    "games/nhl_hockeyref_2015.csv": (1230, 30, 666, 0, 0, 0),
    "games/soccer_epl_1993.csv": (462, 22, 192, 142, 0, 0),
    "games/soccer_epl_2004.csv": (380, 20, 173, 110, 0, 0),
    "games/soccer_epl_2012.csv": (380, 20, 166, 108, 0, 0),
    "games/soccer_epl_2013.csv": (380, 20, 179, 78, 0, 0),
    "games/soccer_footballcsv_2018.csv": (380, 20, 181, 71, 0, 0),
    "games/soccer_international.csv": (49520, 337, 18454, 11258, 13156, 0),
    "games/tennis_atp_2010.csv": (3012, 470, 0, 0, 3012, 0),
    "games/tennis_atp_2011.csv": (2999, 458, 0, 0, 2999, 0),
    "games/tennis_atp_2012.csv": (2991, 457, 0, 0, 2991, 0),
    "games/tennis_atp_2013.csv": (2923, 453, 0, 0, 2923, 0),
    "games/tennis_atp_2014.csv": (2872, 426, 0, 0, 2872, 0),
    "games/tennis_atp_2015.csv": (2933, 429, 0, 0, 2933, 0),
    "games/tennis_atp_2016.csv": (2921, 430, 0, 0, 2921, 0),
    "games/tennis_atp_2017.csv": (2892, 437, 0, 0, 2892, 0),
    "games/tennis_atp_2018.csv": (2883, 419, 0, 0, 2883, 0),
    "games/tennis_atp_2019.csv": (2785, 365, 0, 0, 2785, 0),
    "baseball/games_2015.parquet": (2429, 30, 1315, 0, 0, 0),
    "baseball/games_2016.parquet": (2428, 30, 1287, 1, 0, 0),
    "baseball/games_2017.parquet": (2430, 30, 1312, 0, 0, 0),
    "baseball/games_2018.parquet": (2431, 30, 1283, 0, 0, 0),
    "baseball/games_2019.parquet": (2429, 30, 1286, 0, 0, 0),
    "baseball/games_2020.parquet": (898, 30, 500, 0, 0, 0),
    "baseball/games_2021.parquet": (2429, 30, 1309, 0, 0, 0),
    "baseball/games_2022.parquet": (2430, 30, 1296, 0, 0, 0),
    "baseball/games_2023.parquet": (2430, 30, 1266, 0, 0, 0),
}
TIDY = ["date", "home", "away", "home_score", "away_score", "result", "neutral"]


@pytest.mark.parametrize("name", COUNTS)
def test_counts(real_data, name):
    games = read_games(real_data / name)
    assert COUNTS[name] == (
        len(games),
        len({*games.home, *games.away}),
        ((games.result == 1) & ~games.neutral).sum(),
        (games.result == 0.5).sum(),
        games.neutral.sum(),
        games.result.isna().sum(),
    )


@pytest.mark.parametrize("name", [name for name in COUNTS if "_201" not in name[-12:]])
def test_output_reads_back_unchanged(real_data, name):
    games = read_games(real_data / name).iloc[-3000:].reset_index(drop=True)
    pd.testing.assert_frame_equal(read_games(games), games)
    pd.testing.assert_frame_equal(read_games(io.BytesIO(games.to_parquet())), games)
    again = read_games(io.StringIO(games.to_csv(index=False)))
    assert list(again) == list(games)
    pd.testing.assert_frame_equal(again[TIDY], games[TIDY])


@pytest.mark.parametrize(
    "name", ["nfl_pfr_2021", "nba_bbref_2014", "nhl_hockeyref_2015", "tennis_atp_2010", "llm_votes"]
)
def test_a_pandas_frame_reads_like_its_file(real_data, name):
    path = real_data / "games" / f"{name}.csv"
    pd.testing.assert_frame_equal(read_games(pd.read_csv(path))[TIDY], read_games(path)[TIDY])


@pytest.mark.parametrize(
    ("one", "season", "other"),
    [
        ("baseball/games_2018.parquet", 2018, "games/mlb_gamelog_2018.csv"),
        ("games/nfl_nflverse.csv", 2021, "games/nfl_pfr_2021.csv"),
    ],
)
def test_two_publishers_agree_on_dates_sides_and_scores(real_data, one, season, other):
    def scores(name):
        games = read_games(real_data / name, season=season).query("not neutral")
        return set(zip(games.date, games.home_score, games.away_score, strict=True))

    # Pro Football Reference gives New Orleans a home game that was moved to Jacksonville.
    assert len(scores(one) - scores(other)) == 0
    assert len(scores(other) - scores(one)) <= 3


def test_known_games(real_data):
    # Super Bowl LVI, and the 2016 NCAA final, which Villanova (1437) won 77-74 on 4 April.
    final = read_games(real_data / "games/nfl_pfr_2021.csv").iloc[-1]
    assert final[TIDY].tolist() == [
        pd.Timestamp("2022-02-13"), "Cincinnati Bengals", "Los Angeles Rams", 20, 23, 0, True,
    ]  # fmt: skip
    assert (final.postseason, final.season, final.home_Yds, final.away_Yds) == (
        True,
        2021,
        305,
        313,
    )
    final = read_games(real_data / "games/ncaab_kaggle_tournament.csv").iloc[-1]
    assert final[TIDY].tolist() == [pd.Timestamp("2016-04-04"), "1314", "1437", 74, 77, 0, True]


def test_the_order_of_tennis_players_gives_nothing_away(real_data):
    games = read_games(str(real_data / "games/tennis_atp_*.csv"))
    assert 0.45 < games.result.mean() < 0.55
    assert sorted(games.season.unique()) == list(range(2010, 2020))
    assert (games.groupby("home").home_id.nunique() == 1).all()
    assert (games.groupby("home_id").home.nunique() == 1).all()


def test_a_games_file_serves_as_fixtures(real_data):
    path = real_data / "games/nfl_pfr_2023_partial.csv"
    sides = ["date", "home", "away", "neutral"]
    pd.testing.assert_frame_equal(read_fixtures(path)[sides], read_games(path)[sides])
