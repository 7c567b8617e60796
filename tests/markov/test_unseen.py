from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bayessport as bs
from benchmarks.calibration.chains import inning, tennis

WELL_SEEN = [("S", "H", 30), ("S", "A", 10), ("S", "S", 60)]


def fit(*rows, **options):
    columns = ["state", "next_state", "count", "reward"][: len(rows[0])]
    return bs.fit_chain(pd.DataFrame(rows, columns=columns), seed=1, **options)


def added(chain):
    return chain.transitions().query("count == 0").index.tolist()


@pytest.mark.parametrize("others", [WELL_SEEN, [("U", "A", 1)], []])
def test_two_wins_in_two_are_beta_3_and_a_half(others):
    chain = fit(("T", "H", 2), *others, terminal=["H", "A"], win="H", draws=5000)
    draws = chain.value_draws().sel(state="T")[0]
    assert stats.kstest(draws, stats.beta(3, 0.5).cdf).pvalue > 0.001


def test_a_row_that_spans_its_neighbours_outcomes_is_left_alone():
    assert added(fit(*WELL_SEEN, ("T", "H", 3), ("T", "A", 1), win="H")) == []


def test_declared_outcomes_are_taken_as_complete(capsys):
    rows = *WELL_SEEN, ("T", "H", 2), ("U", "H", 0), ("U", "S", 2)
    assert added(fit(*rows, win="H")) == [("U", "H")]
    assert "yet certain: 'T'" in capsys.readouterr().err
    assert added(fit(*rows, win="H", unseen=True)) == [("T", "A"), ("U", "H")]
    assert added(fit(*rows[:4], win="H", unseen=False)) == []


def test_a_thin_state_borrows_a_nearby_move_not_the_end_of_the_game():
    moves = tennis().moves.assign(count=50)
    moves = moves[(moves["state"] != "1-0") | (moves["outcome"] == "won")]
    assert added(bs.fit_chain(moves, win="hold")) == [("1-0", "0-1")]


def test_a_shared_row_with_one_outcome_is_not_certain():
    moves = pd.DataFrame(
        {"state": ["T", "U"], "next_state": ["H", "T"], "group": "g", "outcome": "won"}
    )
    values = bs.fit_chain(moves, terminal=["H", "A"], win="H", seed=1).values()
    assert values.loc["T", "mean"] == pytest.approx(3 / 3.5, abs=0.03)


@pytest.mark.parametrize("others", ["", "UVW"])
def test_a_rare_jackpot_stays_rare(others):
    common = [(state, "end", 1e6, paid) for state in "S" + others for paid in (0, 1)]
    chain = fit(*common, ("S", "end", 1, 1e3), ("T", "end", 2, 0))
    moves = chain.transitions("T")
    assert 0 < moves["prior"] @ moves["reward"] / moves[["count", "prior"]].sum().sum() < 1


def test_rewards_that_are_all_zero_do_not_pass_for_certainty(capsys):
    rows = ("S", "S", 3, 0), ("S", "end", 2, 0)
    with pytest.raises(bs.InputError, match="Every move pays 0"):
        fit(*rows)
    assert fit(*rows, ("S", "end", 0, 7)).values().loc["S", "sd"] > 1
    fit(*rows, unseen=False)
    assert "yet certain: 'S'" in capsys.readouterr().err


def ladder(steps, *counts):
    """Each step pays 0 or 1, so the first is worth the sum of the chances of a 1."""
    return [(at, at + 1, count, paid) for at in range(steps) for paid, count in enumerate(counts)]


@pytest.mark.parametrize("counts", [(36, 4), (4, 1)])
def test_the_prior_neither_pulls_nor_narrows_a_sum_of_many_rows(counts):
    rows, moves = ladder(100, *counts), sum(counts)
    rate, start = counts[1] / moves, fit(*rows, draws=4000).values().loc[0]
    assert fit(*rows, unseen=False).values().loc[0, "lower"] > 100 * rate
    assert start["mean"] == pytest.approx(100 * rate, rel=0.01)
    # The standard error of a sum of 100 proportions.
    assert start["sd"] == pytest.approx(np.sqrt(100 * rate * (1 - rate) / moves), rel=0.1)


def test_a_chosen_prior_and_that_of_a_few_rows_are_flat():
    assert (fit(*ladder(10, 36, 4), prior=30).transitions()["prior"] == 30).all()
    assert (fit(*ladder(10, 36, 4), prior=1).transitions()["prior"] == 1).all()
    assert (fit(*ladder(3, 36, 4)).transitions()["prior"] == 1).all()


def test_the_learned_prior_by_hand():
    # Each of the three other rows lies a quarter of the way up, and counts for 4 / 5.
    best = (3 * 0.8 * 0.25 + 0.5) / (3 * 0.8 + 1)
    moves = fit(*ladder(4, 3, 1)).transitions(0)
    np.testing.assert_allclose(
        moves["count"] + moves["prior"], 0.8 * np.array([4 - best, 1 + best])
    )


def test_a_row_that_declares_its_outcomes_keeps_the_flat_prior():
    moves = fit(*ladder(5, 3, 1), ("T", 0, 2, 0), ("T", 0, 0, 1), unseen=True).transitions()
    assert moves.loc["T", "prior"].tolist() == [1, 1]
    assert moves.loc[0, "prior"].sum() == pytest.approx(0)


def test_a_chain_saved_with_the_shared_tilt_of_0_1_0_keeps_its_draws(tmp_path):
    bs.load(Path(__file__).parents[1] / "saved" / "chain_tilted_v1.nc").save(tmp_path / "again.nc")
    chain = bs.load(tmp_path / "again.nc")
    moves = chain.transitions()
    assert chain.values().loc[0, "mean"] == pytest.approx(1.978206, abs=1e-6)
    assert moves["mean"] @ moves["reward"] == pytest.approx(1.978206, abs=1e-6)


def test_a_fixed_sequence_keeps_its_length():
    chain = fit(*[(step, step + 1, 1, 1) for step in range(50)])
    assert chain.values().loc[0, "mean"] == 50


@given(st.integers(1, 6), st.integers(0, 999))
def test_thin_tennis_is_never_certain_and_stays_a_probability(games, seed):
    game = tennis()
    counts = game.play(np.tile([0.6, 0.4], (15, 1)), games, np.random.default_rng(seed))
    moves = game.moves.assign(count=counts)[counts > 0]
    chain = bs.fit_chain(moves, terminal=game.terminal, win=game.win, draws=100, seed=1)
    values = chain.values().drop(game.terminal)
    assert (values["upper"] - values["lower"] > 0.02).all()
    assert 0 <= chain.value_draws().min() <= chain.value_draws().max() <= 1 + 1e-12


@given(st.integers(0, 999))
def test_changing_the_unit_of_rewards_rescales_the_values(seed):
    game = inning()
    counts = game.play(np.tile([0.6, 0.2, 0.2], (9, 1)), 8, np.random.default_rng(seed))
    moves = game.moves.assign(count=counts)[counts > 0]
    runs, cents = (
        bs.fit_chain(moves.assign(reward=moves["reward"] * unit), draws=50, seed=1).values()
        for unit in (1, 128)
    )
    np.testing.assert_allclose(cents, 128 * runs)
