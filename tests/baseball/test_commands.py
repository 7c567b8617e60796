"""cli/baseball.py, tested here to share the made-up games."""

import pytest

import bayessport as bs

NINTH = ["--inning", 9, "--half", "bottom", "--home-score", 3, "--away-score", 4]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, mlb, plays):
    folder = tmp_path_factory.mktemp("baseball")
    mlb.save(folder / "mlb.nc")
    plays.to_csv(folder / "plays.csv", index=False)
    return folder


@pytest.fixture
def run(cli, folder):
    return lambda *words: cli("baseball", *words, "--model", folder / "mlb.nc", "--format", "csv")


def test_fit_saves_what_it_prints(cli, folder):
    saved = folder / "own.nc"
    fitted = cli("baseball", "fit", folder / "plays.csv", "-o", saved, "--seed", 1)
    assert fitted.out == cli("baseball", "re", "--model", saved).out
    assert fitted.out == cli("baseball", "re", folder / "plays.csv", "--seed", 1).out
    assert bs.load(saved).seasons == [2019]


def test_wp_is_the_librarys(run, mlb):
    expected = mlb.win_probability(inning=9, half="bottom", home_score=3, away_score=4, pregame=0.6)
    assert run("wp", *NINTH, "--pregame", 0.6).table().to_numpy() == pytest.approx(
        expected.to_numpy()
    )


def test_wp_reads_a_table_of_states(run, folder):
    states = folder / "states.csv"
    states.write_text(
        "Inning;Half;Outs;Bases;Home Score;Away Score\n9;Bot;0;---;3;4\n2;top;1;123;0;0"
    )
    assert run("wp", states).table()["mean"][0] == run("wp", *NINTH).table()["mean"][0]


def test_choices_and_the_distribution_of_runs(run):
    choices = run("wp", *NINTH, "--bases", "1__", "--compare", "bunt").table()
    assert choices["choice"].tolist() == ["bunt", "swing"]
    assert run("re", "--bases", "123").table()["mean"].sum() == pytest.approx(1, abs=1e-4)


def test_annotate_and_totals(run, folder, plays):
    assert len(run("annotate", folder / "plays.csv").table()) == len(plays)
    totals = run("annotate", folder / "plays.csv", "--by", "pitcher").table()
    assert totals["plays"].sum() == len(plays)


def test_an_impossible_state_gives_one_message(run):
    finished = run("wp", "--outs", 3)
    assert (finished.status, finished.out) == (2, "")
    assert finished.err == "Error: outs: '3' is not from 0 to 2.\n"
