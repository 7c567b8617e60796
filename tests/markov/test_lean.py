import numpy as np
import pandas as pd
import pytest

import bayessport as bs


def ladder(steps, *counts):
    """Each step pays 0 or 1, so the first is worth the sum of the chances of a 1."""
    moves = [
        (step, step + 1, paid, count) for step in range(steps) for paid, count in enumerate(counts)
    ]
    return pd.DataFrame(moves, columns=["state", "next_state", "reward", "count"])


def start(moves, **options):
    return bs.fit_chain(moves, draws=4000, seed=1, **options).values().loc[0]


def test_a_pull_that_all_rows_share_is_undone(capsys):
    moves = ladder(100, 36, 4)
    assert start(moves, unseen=False)["lower"] > 10
    tilted = start(moves)
    assert tilted["mean"] == pytest.approx(10, abs=0.3)
    # The standard error of a sum of 100 proportions, each of 40 trials.
    assert tilted["sd"] == pytest.approx(np.sqrt(100 * 0.1 * 0.9 / 40), rel=0.1)
    assert "would pull these values up" in capsys.readouterr().err


@pytest.mark.parametrize("moves", [ladder(3, 36, 4), ladder(15, 6, 4)])
def test_few_rows_or_rows_that_suit_the_prior_stay_plain_dirichlet(moves):
    pd.testing.assert_series_equal(start(moves), start(moves, unseen=False))


def test_a_chosen_prior_keeps_its_pull():
    assert start(ladder(10, 36, 4), prior=30)["mean"] == pytest.approx(3.4, abs=0.02)
    assert start(ladder(10, 36, 4), prior=1)["mean"] == pytest.approx(10 * 5 / 42, abs=0.01)


def test_every_method_and_a_saved_fit_see_the_same_tilted_draws(tmp_path):
    chain = bs.fit_chain(ladder(20, 36, 4), draws=50, seed=1)
    chain.save(tmp_path / "chain.nc")
    moves = bs.load(tmp_path / "chain.nc").transitions()
    assert moves["mean"] @ moves["reward"] == pytest.approx(chain.values().loc[0, "mean"])
