"""Plays that other tools have got wrong in public, and what must hold for any game."""

import numpy as np
import pandas as pd
import pytest

import bayessport as bs

KICKOFF = ("kickoff", None, 0, 35)
EXTRA_POINT = ("extra_point", None, 0, 15)
NO_PLAY = ("no_play", None, 0, None)


def first(yards, kind="run"):
    return kind, 1, min(10, yards), yards


@pytest.mark.parametrize("receiver", ["H", "A"])
def test_a_kneel_before_half_time_takes_nothing_from_the_next_half(nfl, game, receiver):
    rows = [("H", 2, 12, *first(80, "qb_kneel"), 14, 7), (receiver, 3, 900, *KICKOFF, 14, 7)]
    plays = nfl.annotate(game(*rows, (receiver, 3, 900, *first(75), 14, 7)))
    kneel = plays.iloc[0]
    assert kneel["epa"] == pytest.approx(-kneel["ep"]) and abs(kneel["ep"]) < 0.2
    assert kneel["next_score"] == 0
    assert kneel["home_wp"] > 0.7 and abs(kneel["home_wpa"]) < 0.01


def test_an_extra_point_as_the_half_ends_swaps_no_sides(nfl, game):
    rows = [("A", 2, 3, *first(5, "pass"), 0, 7), ("A", 2, 0, *EXTRA_POINT, 0, 13)]
    rows += [("H", 3, 900, *KICKOFF, 0, 14), ("H", 3, 900, *first(75), 0, 14)]
    for plays in (game(*rows), game(*rows).drop(columns="qtr")):
        touchdown, kick, *_ = nfl.annotate(plays).itertuples()
        assert touchdown.epa == pytest.approx(7 - touchdown.ep)
        assert kick.quarter == 2 and 0.9 < kick.ep < 1 and kick.epa == pytest.approx(1 - kick.ep)
        assert kick.home_wp < 0.2 and -0.005 < kick.home_wpa < 0


def test_a_game_winning_kick(nfl, game):
    rows = [("A", 4, 3, "field_goal", 2, 6, 20, 21, 20)]
    kick, end = nfl.annotate(game(*rows, final=(21, 23), ends=True)).itertuples()
    assert 0.05 < kick.home_wp < 0.25
    assert kick.home_wp_after == end.home_wp == 0
    assert kick.epa == pytest.approx(3 - kick.ep)
    assert kick.description == "A 2nd & 6: field goal is good"


def test_a_muffed_punt_that_ends_in_a_safety_is_the_kickers_score(nfl, game):
    rows = [("H", 1, 500, "punt", 4, 8, 50, 0, 0), ("H", 1, 490, *KICKOFF, 2, 0)]
    punt, free_kick, _ = nfl.annotate(game(*rows, ("H", 1, 485, *first(65), 2, 0))).itertuples()
    assert punt.points == punt.next_score == 2
    assert punt.epa == pytest.approx(2 - punt.ep) and punt.home_wpa > 0.1
    assert free_kick.phase == "free_kick"


def test_a_defensive_two_point_return(nfl, game):
    rows = [("H", 4, 200, *first(3), 14, 21), ("H", 4, 195, "pass", None, 0, 2, 20, 21)]
    rows += [("A", 4, 195, *KICKOFF, 20, 23), ("A", 4, 195, *first(75), 20, 23)]
    touchdown, attempt, kickoff, _ = nfl.annotate(game(*rows)).itertuples()
    assert touchdown.next_score == 7
    assert attempt.epa == pytest.approx(-2 - attempt.ep) and attempt.home_wpa < -0.1
    assert kickoff.phase == "kickoff"


def test_the_free_kick_after_a_safety_is_better_to_receive_than_a_kickoff(nfl, game):
    rows = [("H", 1, 500, "pass", 2, 10, 99, 0, 0), ("A", 1, 494, "kickoff", None, 0, 20, 0, 2)]
    safety, free_kick, _ = nfl.annotate(game(*rows, ("A", 1, 488, *first(66), 0, 2))).itertuples()
    assert safety.epa == pytest.approx(-2 - safety.ep)
    ordinary = nfl.expected_points(phase="kickoff", quarter=1, clock=494, lead=2)
    assert free_kick.ep > ordinary["mean"].item() + 0.2


def test_a_penalty_is_a_play_and_a_timeout_is_not(nfl, game):
    rows = [("H", 1, 600, *first(50, "no_play"), 0, 0), ("H", 1, 600, "run", 1, 20, 60, 0, 0)]
    rest = [("H", 1, 570, "run", 2, 17, 57, 0, 0), ("H", 1, 540, *first(30), 0, 0)]
    plays = nfl.annotate(game(*rows, (None, 1, 570, *NO_PLAY, 0, 0), *rest))
    assert plays["epa"][0] < -0.5
    assert np.isnan(plays["epa"][2]) and plays["home_wpa"][2] == 0
    assert plays["home_wp"][2] == plays["home_wp"][3]
    values = ["ep", "epa", "home_wp", "home_wpa"]
    without = nfl.annotate(game(*rows, *rest))[values]
    pd.testing.assert_frame_equal(plays.drop(2)[values].reset_index(drop=True), without)


def test_a_punt_in_overtime_hands_over_a_sudden_death(nfl, game):
    rows = [("H", 5, 600, *KICKOFF, 20, 20), ("H", 5, 500, "punt", 4, 9, 74, 20, 20)]
    rows += [("A", 5, 490, *first(70), 20, 20), ("A", 5, 440, "field_goal", 4, 3, 15, 20, 20)]
    toss, punt, reply, kick, _ = nfl.annotate(game(*rows, final=(20, 23), ends=True)).itertuples()
    assert toss.home_wp > 0.5 and 0.25 < punt.home_wp < 0.45 and abs(punt.home_wpa) < 0.05
    assert reply.home_wp == punt.home_wp_after
    assert kick.home_wp < 0.1 and kick.home_wp_after == 0


def test_a_tied_game_ends_at_one_half(nfl, game):
    rows = [("H", 5, 600, *KICKOFF, 20, 20), ("H", 5, 60, "punt", 4, 9, 74, 20, 20)]
    plays = nfl.annotate(game(*rows, ("A", 5, 4, *first(80, "qb_kneel"), 20, 20), ends=True))
    assert plays["home_wp"][2] == pytest.approx(0.5, abs=0.02)
    assert plays["home_wp_after"].iloc[-1] == 0.5


def test_a_game_in_progress_is_given_no_winner(nfl, game, capsys):
    last = nfl.annotate(game(("A", 4, 30, *first(20), 21, 20))).iloc[-1]
    assert 0 < last["home_wp"] < 0.5 and last[["home_wp_after", "home_wpa", "epa"]].isna().all()
    assert "stop before their end" in capsys.readouterr().err


def test_clashing_columns_and_the_index_are_kept(nfl, game):
    plays = game(("A", 1, 300, *first(20), 0, 0), ep="mine").set_axis(["x"])
    annotated = nfl.annotate(plays)
    assert annotated["ep_source"].to_dict() == {"x": "mine"}


@pytest.fixture(scope="module")
def annotated(nfl, season):
    return nfl.annotate(season)


def test_wpa_adds_up_to_the_result(annotated):
    games = annotated.groupby("game_id")
    result = (1 + np.sign(games["result"].first())) / 2
    np.testing.assert_allclose(
        games["home_wpa"].sum(), result - games["home_wp"].first(), atol=1e-4
    )


def test_values_agree_with_nflfastr(annotated):
    assert annotated["ep"].corr(annotated["ep_source"]) > 0.95
    assert annotated["epa"].corr(annotated["epa_source"]) > 0.95
    ours = annotated["home_wp"].where(annotated["posteam"] == annotated["home"], lambda p: 1 - p)
    assert ours.corr(annotated["wp"]) > 0.98
    assert abs(annotated["epa"].mean()) < 0.02


def test_intervals_of_differences_are_taken_draw_by_draw(annotated):
    width = {
        name: annotated.eval(f"{name}_upper - {name}_lower") for name in ("home_wp", "home_wpa")
    }
    assert (width["home_wpa"] >= 0).all()
    assert width["home_wpa"].median() < width["home_wp"].median() / 5


def test_row_order_changes_nothing(nfl, season, annotated):
    some = season[season["week"] == 1]
    shuffled = nfl.annotate(some.sample(frac=1, random_state=1)).sort_index()
    same = np.isclose(shuffled["epa"], annotated["epa"][some.index], atol=1e-5, equal_nan=True)
    assert same.all()


def test_a_filtered_file_gets_no_false_epa(nfl, season, annotated):
    some = season[(season["week"] == 1) & season["play_type"].isin(["pass", "run"])]
    epa = nfl.annotate(some)["epa"].dropna()
    assert 0.5 < len(epa) / len(some) < 0.9
    assert np.isclose(epa, annotated["epa"][epa.index], atol=1e-4).mean() > 0.99
    with pytest.raises(bs.InputError, match="whole games"):
        bs.football.fit(some)


def test_games_open_at_their_pregame_chance(nfl, season):
    some = season[season["week"] == 2]
    chances = pd.Series(np.linspace(0.1, 0.9, 16), some["game_id"].unique())
    opening = nfl.annotate(some, pregame=chances).groupby("game_id")["home_wp"].first()
    np.testing.assert_allclose(opening[chances.index], chances, atol=1e-3)


def test_totals_add_up_their_plays(nfl, season, annotated):
    some = season[season["week"] <= 2]
    teams, plays = nfl.totals(some), annotated.loc[some.index]
    assert teams["epa"].sum() == pytest.approx(0, abs=0.01)
    ran = plays[(plays["phase"] == "snap") & ~plays["play_type"].isin(["punt", "field_goal"])]
    for by, column, sign in (("offence", "posteam", 1), ("defense", "defteam", -1)):
        totals = nfl.totals(some, by)["epa"].sort_index()
        np.testing.assert_allclose(totals, sign * ran.groupby(column)["epa"].sum(), atol=0.01)
    assert nfl.totals_draws(some)["wpa"].shape == (1, nfl.draws, 32)
    with pytest.raises(bs.InputError, match="name no passer"):
        nfl.totals(some, "passer")


def test_players_who_share_a_name_stay_apart(nfl, game):
    rows = [("H", 1, 600 - 30 * at, *first(80 - 10 * at), 0, 0) for at in range(4)]
    plays = game(*rows, rusher_player_name="J.Doe", rusher_player_id=["1", "2", "1", "1"])
    assert nfl.totals(plays, "rusher")["plays"].to_dict() == {"J.Doe (1)": 2, "J.Doe (2)": 1}
