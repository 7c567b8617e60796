import numpy as np
import pandas as pd
import pytest

import bayessport as bs

QUIET_UNTIL_NINTH = "K" * 48
GAMES = {
    "unplayed bottom of the ninth": ("KKKH" + "K" * 60, {}, 1),
    "walk-off": (QUIET_UNTIL_NINTH + "KKKTS", {}, 1),
    "twenty innings": ("K" * 114 + "H" + "K" * 6, {}, 0),
    "blowout and comeback": ("H" * 25 + "KKK" + "H" * 26 + "K" * 60, {}, 1),
    "automatic runner": ("K" * 54 + "D" + "K" * 6, {"game_id": "NYA202206010", "runner": True}, 0),
    "postseason": ("K" * 54 + "DKKKH", {"game_id": "NYA202210200"}, 1),
    "seven innings": ("H" + "K" * 60, {"game_id": "NYA202106011", "innings": 7}, 0),
    "seven and extras": (
        "K" * 45 + "D",
        {"game_id": "NYA202106010", "innings": 7, "runner": True},
        1,
    ),
    "home bats first": ("H" + "K" * 60, {"home_first": True}, 1),
    "home bats first, scoreless": ("KKKH" + "K" * 60, {"home_first": True}, 0),
}


@pytest.mark.parametrize(("letters", "rules", "result"), GAMES.values(), ids=GAMES)
def test_wpa_sums_to_the_result_minus_the_opening(mlb, game, letters, rules, result):
    table = mlb.annotate(game(letters, **rules))
    assert table["home_wp_after"].iloc[-1] == result
    assert np.allclose(table["home_wp_after"][:-1], table["home_wp"][1:], atol=1e-12)
    assert table["home_wpa"].sum() == pytest.approx(result - table["home_wp"].iloc[0], abs=1e-12)


def test_with_team_strength_each_game_opens_at_its_own_chance(mlb, game):
    plays = pd.concat(
        [game(GAMES[name][0], **GAMES[name][1]) for name in ("walk-off", "seven innings")]
    )
    pregame = {"NYA201906010": 0.35, "NYA202106011": 0.7}
    games = mlb.annotate(plays, pregame=pregame).groupby("game_id")
    assert np.allclose(games["home_wp"].first(), [0.35, 0.7], atol=1e-5)
    assert np.allclose(games["home_wpa"].sum(), [0.65, -0.7], atol=1e-5)


def test_the_date_decides_the_runner_when_the_game_does_not_show_it(mlb, game):
    def tied_ninth(game_id, **options):
        return mlb.annotate(game(QUIET_UNTIL_NINTH + "KKKH", game_id), **options)["home_wp"].iloc[
            -1
        ]

    regular, october = tied_ninth("NYA202206010"), tied_ninth("NYA202210200")
    assert october == tied_ninth("NYA202206010", postseason=True) == tied_ninth("NYA201906010")
    assert regular != october


@pytest.mark.parametrize(("letters", "result"), [("H" + "K" * 31, 0), ("K" * 33, 0.5)])
def test_a_called_game_ends_in_its_result(mlb, game, plays, letters, result):
    called = game(letters, "AAA201906010")
    flagged = called.assign(GAME_END_FL=["F"] * (len(called) - 1) + ["T"])
    for source in (flagged, pd.concat([called, plays])):
        assert mlb.annotate(source)["home_wp_after"].iloc[len(called) - 1] == result


def test_a_file_that_stops_mid_game_invents_no_result(mlb, game, plays, capsys):
    table = mlb.annotate(pd.concat([plays, game("H" + "K" * 40, "AAA201906010")]))
    assert 0.1 < table["home_wp_after"].iloc[-1] < 0.5
    assert "1 of 31 games stop before their end" in capsys.readouterr().err


def test_any_selection_of_rows_in_any_order_gets_the_same_values(mlb, plays):
    some = plays.sample(300, random_state=0)
    columns = ["home_wp", "home_wpa", "home_wpa_lower", "re24", "leverage"]
    pd.testing.assert_frame_equal(
        mlb.annotate(some)[columns], mlb.annotate(plays).loc[some.index, columns]
    )


def test_the_users_columns_are_kept_and_the_result_is_theirs_to_edit(mlb, plays):
    source = plays.assign(leverage="mine")
    table = mlb.annotate(source)
    assert table[plays.columns].equals(plays)
    assert (table["leverage_source"] == "mine").all()
    for column in table:
        table.loc[0, column] = table[column].iloc[-1]
    table.loc[1, "inning"] = 99
    assert table.loc[1, "period"] == 1
    assert source.drop(columns="leverage").equals(plays)


def test_differences_are_taken_within_draws(mlb, game):
    play = mlb.annotate(game("D")).iloc[0]
    after, before = (
        mlb.win_probability_draws(bases=bases, season=2019) for bases in ("_2_", "___")
    )
    assert play["home_wpa_lower"] == pytest.approx((after - before).quantile(0.05).item())
    runs = mlb.run_expectancy_draws().sel(outs=0)
    gain = runs.sel(bases="_2_") - runs.sel(bases="___")
    assert play["re24_upper"] == pytest.approx(gain.quantile(0.95).item())
    assert play["description"] == "Double"


def test_totals_share_their_draws(mlb, game):
    """A team's WPA over n wins is n times (1 - the opening), so its interval is n times as wide."""
    wins = pd.concat(game("KKKH" + "K" * 60, f"NYA2019060{day}0") for day in range(1, 6))
    totals, opening = mlb.totals(wins), mlb.win_probability(season=2019).iloc[0]
    assert totals.loc["NYA", "wpa_lower"] == pytest.approx(5 * (1 - opening["upper"]), abs=1e-4)
    assert np.allclose(mlb.totals_draws(wins).sum("team").to_dataarray(), 0, atol=1e-4)


def test_pitchers_lose_what_batters_gain(mlb, plays):
    table = mlb.annotate(plays)
    batters, pitchers = (mlb.totals(plays, by) for by in ("batter", "pitcher"))
    assert batters.loc["bat10", "wpa"] == pytest.approx(
        table.query("batter == 'bat10'")["home_wpa"].sum(), abs=1e-5
    )
    assert pitchers["re24"].sum() == pytest.approx(-table["re24"].sum())
    with pytest.raises(bs.InputError, match="pitcher"):
        mlb.totals(plays, "pitchers")


def test_a_game_in_two_files_is_refused(mlb, plays):
    with pytest.raises(bs.InputError, match="two files"):
        mlb.annotate([plays, plays])


@pytest.mark.parametrize("year", [2020, 2021])
def test_real_games_end_in_their_results_under_their_own_rules(mlb, real_data, year):
    folder = real_data / "baseball"
    games = pd.read_parquet(folder / f"games_{year}.parquet").set_index("GAME_ID")
    played = mlb.annotate(folder / f"cwevent_{year}.parquet").groupby("game_id")
    result = (1 + np.sign(games["HOME_SCORE_CT"] - games["AWAY_SCORE_CT"])) / 2
    opening = played["home_wp"].first()
    assert (played["home_wpa"].sum() + opening - result).abs().max() < 1e-9
    rules = games.assign(opening=opening).groupby(["SCHEDULED_INN_CT", "HOME_BATS_FIRST"])
    usual = rules["opening"].transform("median")
    # Only a game rained out after exactly seven innings looks like a seven-inning one.
    assert opening[opening != usual.loc[opening.index]].index.isin(["SLN202110030"]).all()


def test_files_worked_in_batches_give_the_same_tables(mlb, season, monkeypatch):
    files = [season(3, 2019), season(2, 2022, runner=True).replace("bat10", "rookie")]
    together = mlb.annotate(files), mlb.totals(files, "batter")
    monkeypatch.setattr("bayessport.baseball.annotation._BATCH_PLAYS", 1)
    pd.testing.assert_frame_equal(mlb.annotate(files), together[0])
    pd.testing.assert_frame_equal(mlb.totals(files, "batter"), together[1], atol=1e-5)
    chances = [0.3, 0.4, 0.5, 0.6, 0.7]
    openings = mlb.annotate(files, pregame=chances).query("play_number == 1")["home_wp"]
    assert np.allclose(openings, chances)
    with pytest.raises(bs.InputError, match="in two files"):
        mlb.totals([*files, files[0]])


def test_totals_name_an_unknown_option(mlb, plays):
    with pytest.raises(bs.InputError, match="postseason"):
        mlb.totals(plays, post_season=True)


def test_statcast_plays_keep_their_sentences_and_can_be_totalled(mlb, real_data):
    path = real_data / "baseball" / "statcast_2023-06-11.csv"
    table = mlb.annotate(path)
    assert table.query("events == 'home_run'")["description"].str.contains("homer|slam").all()
    pd.testing.assert_frame_equal(mlb.totals(table, "batter"), mlb.totals(path, "batter"))
