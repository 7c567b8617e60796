"""readers/baseball*.py, tested here to share the made-up games."""

import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.readers.baseball import iter_plays

STATE = ["inning", "home_bats", "outs", "bases", "home_score", "away_score", "runs", "outs_after"]


def events(source):
    return next(iter_plays(source)).events


def pitches(*rows):
    """Statcast rows from (at-bat, pitch, half, outs, bases, away score before and after, event)."""
    names = ["at_bat_number", "pitch_number", "inning_topbot", "outs_when_up", "bases"]
    table = pd.DataFrame(rows, columns=[*names, "away_score", "post_away_score", "events"])
    runners = {f"on_{b}b": np.where(table["bases"].str.contains(b), 1, np.nan) for b in "123"}
    game = {"game_pk": 7, "game_date": "2023-06-11", "home_team": "NYY", "away_team": "BOS"}
    return table.drop(columns="bases").assign(
        **game, **runners, inning=1, home_score=0, post_home_score=0, batter=table["at_bat_number"]
    )


def test_a_steal_between_pitches_is_a_play_of_its_own(mlb):
    source = pitches(
        (2, 2, "Top", 0, "_2_", 0, 2, "home_run"),
        (1, 2, "Top", 0, "___", 0, 0, "single"),
        (2, 1, "Top", 0, "1__", 0, 0, None),
        (1, 1, "Top", 0, "___", 0, 0, None),
    )
    table = mlb.annotate(source)
    assert table["description"].tolist() == ["Single", "Runner's advance", "Home run, 2 runs"]
    assert table["batter"].fillna("").tolist() == ["1", "", "2"]
    assert table["bases"].tolist() == ["___", "1__", "_2_"]
    assert mlb.totals(source, "batter").loc["2", "wpa"] == pytest.approx(-table["home_wpa"][2])


def test_a_walk_with_no_row_is_not_credited_to_the_batter_before(mlb):
    solos = [(n, 1, "Top", 0, "___", n - 1, n, "home_run") for n in range(1, 11)]
    rest = [
        (11, 1, "Top", 0, "___", 10, 10, "triple"),
        (14, 1, "Top", 0, "123", 10, 14, "home_run"),
    ]
    table = mlb.annotate(pitches(*solos, *rest)).iloc[10:]
    assert table["bases"].tolist() == ["___", "__3", "1_3", "123"]
    assert table["description"].iloc[1] == "Intentional walk"
    assert table["batter_source"].isna().tolist() == [False, True, True, False]


def test_a_pickoff_before_the_first_pitch_is_not_charged_to_the_batter_before(mlb):
    solos = [(n, 1, "Top", 2, "___", n - 1, n, "home_run") for n in range(1, 11)]
    rest = [(11, 1, "Top", 2, "___", 10, 10, "single"), (13, 1, "Bot", 0, "___", 10, 10, "single")]
    table = mlb.annotate(pitches(*solos, *rest)).iloc[10:12]
    assert table["description"].tolist() == ["Single", "Runner out"]
    assert np.sign(table["re24"]).tolist() == [1, -1]


def test_a_walk_off_balk_ends_the_game(mlb, real_data):
    day = pd.read_csv(real_data / "baseball/statcast_2023-06-11.csv")
    homer = day.query("game_pk == 717798 and at_bat_number == 71 and pitch_number == 3").index
    day.loc[homer, ["events", "des", "post_home_score"]] = [None, "", 4]
    last = mlb.annotate(day).groupby("game_id")["home_wp_after"].last(skipna=False)
    assert last[717798] == 1
    assert last.isin([0, 1]).all()


def test_annotated_plays_can_be_annotated_again(mlb, real_data):
    once = mlb.annotate(real_data / "baseball/statcast_2023-06-11.csv")
    assert mlb.annotate(once)["home_wpa"].equals(once["home_wpa"])


def test_spreadsheet_ids_are_read_and_an_ambiguous_date_is_not():
    source = pitches((1, 1, "Top", 0, "___", 0, 1, "home_run"))
    assert events(source.assign(batter="553,882"))["batter"].item() == "553882"
    with pytest.raises(bs.InputError, match="year-month-day"):
        events(source.assign(game_date="11/06/2023"))


def test_one_batters_pitches_give_states_but_no_invented_results(mlb):
    source = pitches(
        (1, 1, "Top", 0, "___", 0, 0, "single"), (10, 1, "Top", 2, "1__", 5, 5, "strikeout")
    )
    table = mlb.annotate(source)
    assert table["home_wp"].notna().all()
    assert table["home_wpa"].isna().tolist() == [True, False]
    with pytest.raises(bs.InputError, match="whole games"):
        bs.baseball.fit(pd.concat([source, source.assign(game_pk=8)]))


def test_statcast_agrees_with_retrosheet(real_data):
    folder = real_data / "baseball"
    retrosheet = pd.read_parquet(folder / "cwevent_2023.parquet")
    both = [
        events(source).query("batter.notna() or event == 'Intentional walk'")[STATE].value_counts()
        for source in (
            folder / "statcast_2023-06-11.csv",
            retrosheet[retrosheet["GAME_ID"].str.contains("20230611")],
        )
    ]
    assert both[0].sub(both[1], fill_value=0).abs().sum() <= 4
    assert both[0].sum() > 1100


@pytest.mark.parametrize("fields", ["default", "all"])
@pytest.mark.parametrize("header", [True, False])
def test_every_form_of_cwevent_output_reads_alike(real_data, tmp_path, fields, header):
    folder = real_data / "baseball"
    lines = (folder / f"cwevent_2021NYA_{fields}_fields.csv").read_text().splitlines(True)
    (tmp_path / "plays.csv").write_text("".join(lines[not header :]))
    season = pd.read_parquet(folder / "cwevent_2021.parquet")
    expected = events(season[season["HOME_TEAM_ID"] == "NYA"])
    assert events(tmp_path / "plays.csv")[[*STATE, "event"]].equals(expected[[*STATE, "event"]])


def test_repeated_rows_are_left_out_with_a_note(plays, capsys):
    assert events(pd.concat([plays, plays[:5]])).equals(events(plays))
    assert "5 repeated plays" in capsys.readouterr().err


def test_a_raw_event_file_gets_the_command_to_run(tmp_path):
    (tmp_path / "2021NYA.EVA").write_bytes(b"id,NYA202104010\r\nversion,2\r\ninfo,visteam,TOR\r\n")
    with pytest.raises(bs.InputError, match=r"2021NYA.EVA is .* cwevent -n .* -y 2021"):
        events(tmp_path / "2021NYA.EVA")


@pytest.mark.parametrize(
    ("column", "value"),
    [("OUTS_CT", 3), ("INN_CT", "ninth"), ("GAME_ID", "NYA202113010"), ("HOME_SCORE_CT", -1)],
)
def test_a_bad_cell_is_named(plays, tmp_path, column, value):
    bad = plays.astype(object)
    bad.loc[3, column] = value
    bad.to_csv(tmp_path / "plays.csv", index=False)
    with pytest.raises(bs.InputError, match=f"plays.csv, row 5, column '{column}'"):
        events(tmp_path / "plays.csv")


def test_other_tables_are_refused(plays):
    with pytest.raises(bs.InputError, match="neither cwevent"):
        events(pd.DataFrame({"home": ["A"], "away": ["B"]}))
    with pytest.raises(bs.InputError, match="RUN2_DEST_ID"):
        events(plays.drop(columns="RUN2_DEST_ID"))
    with pytest.raises(bs.InputError, match="no plays"):
        events(plays[:0])
