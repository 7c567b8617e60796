import pandas as pd
import pytest

import bayessport as bs


@pytest.fixture
def moves(tmp_path):
    path = tmp_path / "moves.csv"
    path.write_text("state,next_state,count\nS,H,30\nS,A,10\nS,S,60\n")
    return path


def test_the_command_prints_what_the_library_returns(cli, moves):
    done = cli("chain", moves, "--terminal", "H,A", "--win", "H", "--seed", 1, "--format", "csv")
    expected = bs.fit_chain(moves, win="H", seed=1).values().reset_index()
    pd.testing.assert_frame_equal(done.table(), expected)
    assert done.err == ""


@pytest.mark.parametrize(
    ("options", "column"),
    [
        (["--show", "values"], "mean"),
        (["--show", "absorption"], "terminal"),
        (["--show", "transitions"], "prior"),
        (["--steps", 2], "next_state"),
        (["--paths", 3], "path"),
    ],
)
def test_a_saved_chain_gives_the_same_tables(cli, moves, options, column):
    saved, common = (
        moves.with_suffix(".nc"),
        [*options, "--start", "S", "--seed", 1, "--format=csv"],
    )
    fresh = cli("chain", moves, "--win", "H", "--save", saved, *common)
    assert column in fresh.table()
    assert set(fresh.table()["state"]) == {"S"}
    assert cli("chain", saved, *common).out == fresh.out
    assert "already fitted" in cli("chain", saved, "--prior", 2).err


def test_without_rewards_it_shows_how_the_chain_ends(cli, moves):
    assert "terminal" in cli("chain", moves, "--format", "csv").table()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--terminal", "H"], "never left: 'A'"),
        (["--paths", 3], "need --start"),
        (["--steps", 1, "--show", "absorption"], "give one of them"),
        (["--win", "H", "--start", "s"], "Nearest: 'S'"),
    ],
)
def test_bad_options_give_one_message(cli, moves, options, message):
    done = cli("chain", moves, *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
