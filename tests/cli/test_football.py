import io
import subprocess
import sys

import pandas as pd
import pytest

import bayessport as bs

FEW = ["--draws", 16, "--format", "csv"]


def test_ep_and_wp_are_the_librarys(cli):
    nfl = bs.football.pretrained(draws=16)
    points = cli("football", "ep", "--down", 2, "--until", "drive_end", *FEW).table()
    pd.testing.assert_frame_equal(points, nfl.expected_points(down=2, until="drive_end"))
    chance = cli("football", "wp", "--quarter", 4, "--clock", "2:30", "--spread", -3, *FEW).table()
    pd.testing.assert_frame_equal(chance, nfl.win_probability(quarter=4, clock=150, spread=-3))


def test_compare_lists_the_choices(cli):
    table = cli("football", "wp", "--compare", "--distance", 2, "--yards-to-goal", 38, *FEW).table()
    assert table["choice"].tolist() == ["go", "punt", "field_goal"]


def test_a_solved_model_answers_without_numba(cli):
    cli("football", "wp", *FEW).table()
    code = "import sys, bayessport as bs; bs.football.pretrained(draws=16).win_probability()"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numba' not in sys.modules"], check=True)


def test_bad_input_gives_one_message(cli):
    finished = cli("football", "wp", "--down", 9)
    assert finished.status == 2 and finished.err == "Error: down: '9' is not from 1 to 4.\n"


def test_fit_then_annotate(cli, real_data, tmp_path):
    plays, saved = real_data / "football" / "nflscrapr_post_pbp_2019.csv", tmp_path / "nfl.nc"
    fitted = cli("football", "fit", plays, "-o", saved, "--draws", 2, "--format", "csv").table()
    assert fitted["mean"].is_monotonic_increasing
    passers = cli(
        "football", "annotate", plays, "--model", saved, "--by", "passer", "--format", "csv"
    )
    assert passers.table()["passer"][0] == "P.Mahomes"
    printed = cli("football", "annotate", plays, *FEW).out
    annotated = pd.read_csv(io.StringIO(printed), usecols=["home_wp"])
    assert len(annotated) == 2079 and annotated["home_wp"].iloc[-1] == pytest.approx(1)
