import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve

from bayessport import InputError
from bayessport.core import threads
from bayessport.markov import loops, plan, solver
from bayessport.markov.dirichlet import draw_rows
from bayessport.markov.rows import Rows
from bayessport.markov.solver import solve
from bayessport.markov.structure import Structure


def random_chain(states, seed, draws=19, reach=None, exit_weight=1.0):
    """Ragged, shared rows. Each row's first outcome ends the chain in one of two last states."""
    rng = np.random.default_rng(seed)
    rows = Rows(rng.integers(1 if reach else 3, 7, size=states // 2 + 1))
    state_row = np.append(rng.integers(len(rows), size=states), [-1, -1])
    state, outcome = rows.edges(state_row)
    onward = state + rng.integers(-1, reach, len(state)) if reach else rng.permutation(state)
    exits = np.isin(outcome, rows.starts)
    next_state = np.where(exits, states + state % 2, onward.clip(0, states))
    p = draw_rows(np.full(rows.outcomes, 3.0), rows, draws, rng)
    p[rows.starts] *= exit_weight
    return Structure(rows, state_row, next_state, rng.normal(size=len(state))), rows.normalize(p)


def direct(structure, p, paid=0):
    system = sparse.eye_array(structure.states) - structure.matrix(p)
    return spsolve(system.tocsc(), structure.expected_reward(p) + paid)


def grid_walk(side):
    state = np.arange(side**2)
    x, y = np.divmod(state, side)
    moves = [(x > 0, -side), (x < side - 1, side), (y > 0, -1), (y < side - 1, 1)]
    next_state = np.transpose([np.where(inside, state + by, side**2) for inside, by in moves])
    return Structure(Rows([4]), np.append(state * 0, -1), next_state.ravel(), 1.0)


@given(st.integers(1, 80), st.integers(0, 999), st.sampled_from([None, 2, 6]))
def test_every_draw_satisfies_the_bellman_equation(states, seed, reach):
    structure, p = random_chain(states, seed, reach=reach)
    for chances, v in zip(p.T, solve(structure, p).T, strict=True):
        expected = structure.expected_reward(chances) + structure.matrix(chances) @ v
        np.testing.assert_allclose(v, expected, atol=1e-10)


@given(st.integers(1, 80), st.integers(0, 999), st.sampled_from([None, 2, 6]))
def test_components_are_scipys_in_reverse_topological_order(states, seed, reach):
    structure, p = random_chain(states, seed, reach=reach)
    ours = structure.components[0]
    count, theirs = connected_components(structure.matrix(p[:, 0]), connection="strong")
    assert len(set(zip(ours, theirs, strict=True))) == count == len(set(ours))
    assert (ours[structure.edges[0]] >= ours[structure.next_state]).all()


@pytest.mark.parametrize("exit_weight", [1.0, 1e-4])
@pytest.mark.parametrize("tolerance", [1e-2, 1e-5, 1e-9])
def test_sweeps_keep_their_promise(exit_weight, tolerance):
    structure, p = random_chain(900, 1, exit_weight=exit_weight)
    values = solve(structure, p, tolerance=tolerance)
    assert structure.plan.swept.any()
    assert "thorough_plan" not in vars(structure)
    for draw in (0, 18):
        expected = direct(structure, p[:, draw])
        assert abs(values[:, draw] - expected).max() <= tolerance * max(1, abs(expected).max())


@pytest.mark.parametrize("states", [30, 900])
def test_a_chain_that_takes_1e14_steps_loses_no_digits(states):
    # Every step ends the chain with the same chance, so its length is geometric.
    shape, p = random_chain(states, 2)
    p[shape.rows.starts] = 0
    p = shape.rows.normalize(p) * (1 - 1e-14)
    p[shape.rows.starts] = 1e-14
    steps = Structure(shape.rows, shape.state_row, shape.next_state, 1.0)
    np.testing.assert_allclose(solve(steps, p)[:-2], 1e14, rtol=1e-9)


def test_gamblers_ruin_across_100_000_states():
    # A fair walk from i ends after i * (n - i) steps on average (Feller, vol. 1, XIV.3).
    n = 100_000
    inner = np.arange(1, n)
    state_row = np.concatenate([[-1], inner * 0, [-1]])
    walk = Structure(Rows([2]), state_row, np.transpose([inner - 1, inner + 1]).ravel(), 1.0)
    np.testing.assert_allclose(
        solve(walk, np.full((2, 1), 0.5))[1:-1, 0], inner * (n - inner), 1e-9
    )


@pytest.mark.parametrize("wide_front", [plan._WIDE_FRONT, 0])
def test_a_chain_that_mixes_slowly_is_reordered_and_eliminated(monkeypatch, wide_front):
    monkeypatch.setattr(plan, "_WIDE_FRONT", wide_front)
    structure, p = grid_walk(60), np.full((4, 1), 0.25)
    np.testing.assert_allclose(solve(structure, p)[:, 0], direct(structure, p[:, 0]), rtol=1e-9)
    assert structure.plan.swept.any()
    assert not structure.thorough_plan.swept.any()


def test_an_unfinished_answer_is_never_returned(monkeypatch):
    monkeypatch.setattr(plan, "_MOST_ENTRIES", 10)
    monkeypatch.setattr(solver, "_MOST_SWEPT_EDGES", 0)
    with pytest.raises(InputError, match=r"3,600 states .* too slow to settle"):
        solve(grid_walk(60), np.full((4, 1), 0.25))


@pytest.mark.parametrize("states", [20, 900])
def test_boundary_values_by_draw_and_kept_states(states):
    structure, p = random_chain(states, 3)
    paid = np.zeros((states + 2, 19))
    paid[states + 1] = np.arange(19)
    boundary = np.array([states + 1]), paid[[states + 1]]
    keep = np.array([states + 1, 4, 0])
    values = solve(structure, lambda block: 7 * p[:, block], draws=19, boundary=boundary, keep=keep)
    expected = direct(structure, p[:, 17], paid[:, 17])[keep]
    np.testing.assert_allclose(values[:, 17], expected, atol=1e-8)


@pytest.mark.parametrize("reach", [None, 2, 6])
def test_plain_and_compiled_loops_agree(monkeypatch, reach):
    structure, p = random_chain(30, 6, reach=reach)
    plain = solve(structure, p)
    assert solver._is_quick_in_python(structure.plan)
    monkeypatch.setattr(loops, "_MOST_PLAIN_EDGES", 0)
    np.testing.assert_allclose(solve(random_chain(30, 6, reach=reach)[0], p), plain, atol=1e-12)


def test_small_chains_do_not_load_numba():
    script = """
import sys, pandas, bayessport as bs
moves = pandas.DataFrame({"state": "S", "next_state": ["H", "A", "S"]})
bs.fit_chain(moves, win="H").absorption_probabilities()
bs.value_iteration([[0.5, 0.5], [0, 1]], 1)
bs.baseball.pretrained().run_expectancy()
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_threads_change_nothing(monkeypatch):
    structure, p = random_chain(900, 4, draws=70)
    alone = solve(structure, p)
    monkeypatch.setattr(threads, "_THREADED_OPERATIONS", 0)
    monkeypatch.setattr(loops, "_MOST_PLAIN_EDGES", 0)
    with ThreadPoolExecutor(3) as pool:
        for values in pool.map(solve, [structure] * 3, [p] * 3):
            np.testing.assert_array_equal(values, alone)


@pytest.mark.skipif(sys.platform != "linux", reason="fork is the default only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_solve(monkeypatch):
    monkeypatch.setattr(threads, "_THREADED_OPERATIONS", 0)
    monkeypatch.setattr(loops, "_MOST_PLAIN_EDGES", 0)
    structure, p = random_chain(50, 5)
    before = solve(structure, p)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(solve, (structure, p)).get(60), before)


def test_a_structure_that_would_read_out_of_bounds_is_refused():
    with pytest.raises(ValueError, match="does not exist"):
        Structure(Rows([1]), np.array([0, -1]), np.array([2]))
