from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from bayessport.baseball.outcomes import outcomes
from bayessport.baseball.posterior import Posterior
from bayessport.baseball.rules import END_VALUES, ENDS, Rules, game_chain
from bayessport.baseball.solving import GameSolver, Positions

ALL_RULES = [Rules(), Rules(9, True), Rules(7, True, True)]


def test_outcomes_conserve_runners():
    plays = outcomes()
    going_on = plays.after < 24
    before, after = plays.before[going_on], plays.after[going_on]
    runners = np.bitwise_count(after % 8).astype(int) - np.bitwise_count(before % 8)
    batters = runners + (after // 8 - before // 8) + plays.runs[going_on]
    assert set(batters) == {0, 1}


def test_runners_never_go_back():
    third_to_first = outcomes().find(np.array([4]), np.array([1]), np.array([0]))
    assert third_to_first < 0


@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_every_draw_satisfies_the_bellman_equation(mlb, rules):
    posterior = mlb.posterior
    chain, values = game_chain(rules), GameSolver(posterior, 1).solve(rules, dtype=float)
    live = chain.state_row >= 0
    assert np.array_equal(values[ENDS, -1], END_VALUES)
    for draw in range(0, posterior.draws, 53):
        probabilities = chain.rows.normalize(posterior.weights(slice(draw, draw + 1))[:, 0])
        stepped = chain.matrix(probabilities) @ values[:, draw]
        assert np.abs(stepped - values[:, draw])[live].max() < 1e-12


@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_sides_that_bat_alike_are_even(mlb, rules):
    """Closed form: who bats last makes no difference if nobody plays to the score."""
    drawn = mlb.posterior
    alike = Posterior(drawn.rows, drawn.level, 0 * drawn.tilts, drawn.worth).mean()
    opening = GameSolver(alike, 1).solve(rules, np.array([rules.opening]), dtype=float)
    assert opening == pytest.approx(0.5, abs=1e-9)


@pytest.mark.parametrize("edge", [-0.15, 0.0, 0.14])
def test_interpolated_strength_is_close_to_a_chain_solved_at_that_tilt(mlb, edge):
    solver, rules = GameSolver(mlb.posterior.mean(), 1), Rules()
    exact = solver.solve(rules, home_edge=edge, dtype=float)[:, 0]
    states = np.flatnonzero(game_chain(rules).state_row >= 0)
    everywhere = Positions(pd.DataFrame([asdict(rules)]), np.zeros_like(states), states)
    values, keys = solver.values(everywhere, pregame=exact[rules.opening])
    assert np.abs(values(keys)[:, 0] - exact[states]).max() < 0.002
