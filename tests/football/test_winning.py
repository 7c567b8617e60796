import numpy as np

import bayessport as bs
from bayessport.football.nodes import READABLE
from bayessport.football.situations import PERIODS, period_slices
from bayessport.football.solution import Solution
from bayessport.football.winning import GameSolver, Matchups
from bayessport.markov.clock import Countdown
from benchmarks.calibration import football as toy
from benchmarks.speed.football import SparseCountdown


def test_a_draw_agrees_with_sparse_backward_induction(nfl):
    rates = Solution(nfl.counts, 1, seed=3).rates(0)
    keep = {period: period_slices(period)[[0, 1, 7, -1]] for period in PERIODS}
    ours, scipy = (
        GameSolver(Matchups(), each).solve(rates, keep) for each in (Countdown, SparseCountdown)
    )
    gaps = [np.abs(one[2] - other[2]).max() for one, other in zip(ours, scipy, strict=True)]
    assert len(gaps) == 16 and max(gaps) < 1e-4


def test_no_probability_leaks(nfl):
    """If every ending is worth 1 to both teams, so is every state."""

    class Unsigned(Countdown):
        def advance(self, weights, slices):
            self.gates[:] = np.abs(self.gates)
            self.gates[1] = 1  # The value of the end.
            super().advance(np.abs(weights), slices)

    rates = Solution(nfl.counts, 1, seed=4).rates(0)
    keep = {period: period_slices(period)[[2, -1]] for period in PERIODS}
    for _, _, values in GameSolver(Matchups(), Unsigned).solve(rates, keep):
        np.testing.assert_allclose(values[:READABLE], 1, atol=1e-4)


def test_intervals_hold_a_toy_games_true_win_probability():
    asked, truth = toy.questions(toy.TUNING)
    rng = np.random.default_rng(2)
    with bs.quiet():
        draws = toy.chain(toy.play_games(toy.TUNING, 400, rng), asked, rng, draws=16)
    error, sd = draws.mean(axis=1) - truth, draws.std(axis=1, ddof=1)
    assert np.abs(error).mean() < 0.02 and sd.mean() < 0.02
    assert np.mean(np.abs(error) < 1.645 * sd) > 0.7
