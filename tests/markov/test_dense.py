import numpy as np
import pytest

from bayessport import InputError, value_iteration

COIN = np.array([[0.6, 0.3, 0.1], [0, 1, 0], [0, 0, 1]])


def random_matrices(shape, states, seed=0):
    rng = np.random.default_rng(seed)
    p = rng.dirichlet(np.ones(states), (*shape, states))
    p[..., -1, :] = np.eye(states)[-1]
    return p, rng.normal(size=p.shape)


@pytest.mark.parametrize("states", [2, 9, 260])
def test_agrees_with_a_direct_solve(states):
    p, r = random_matrices((2, 9), states)
    inner = np.eye(states - 1) - p[..., :-1, :-1]
    expected = np.linalg.solve(inner, (p * r).sum(axis=-1)[..., :-1, None])[..., 0]
    values = value_iteration(p, r)
    np.testing.assert_allclose(values[..., :-1], expected, atol=1e-9)
    assert (values[..., -1] == 0).all()


def test_agrees_with_plain_value_iteration():
    p, r = random_matrices((), 6)
    r[-1] = 0
    v = np.zeros(6)
    for _ in range(1000):
        v = (p * (r + v)).sum(axis=1)
    np.testing.assert_allclose(value_iteration(p, r), v, atol=1e-12)


def test_terminal_states_earn_nothing_and_impossible_moves_have_no_reward():
    r = np.where(COIN > 0, 1.0, np.nan)
    np.testing.assert_allclose(value_iteration(COIN, r), [2.5, 0, 0])


def test_draws_of_the_reward_alone():
    r = np.array([[[0, 1, 0]], [[0, 0, 1]]])
    np.testing.assert_allclose(value_iteration(COIN, r), [[0.75, 0, 0], [0.25, 0, 0]])


def test_a_small_step_is_not_taken_for_a_small_error():
    p = [[1 - 4e-13, 3e-13, 1e-13], [0, 1, 0], [0, 0, 1]]
    assert value_iteration(p, [0, 1, 0])[0] == pytest.approx(0.75, abs=1e-14)


@pytest.mark.parametrize("leak", [1e-2, 1e-6, 1e-15])
def test_a_dense_chain_is_accurate_however_slowly_it_ends(leak):
    p = np.eye(102)
    p[:100, :100] = (1 - 4 * leak) * np.random.default_rng(0).dirichlet(np.ones(100), 100)
    p[:100, 100:] = 3 * leak, leak
    np.testing.assert_allclose(value_iteration(p, np.arange(102) == 100)[:100], 0.75, atol=1e-10)


def test_a_dense_chain_with_no_end_is_refused():
    with pytest.raises(InputError, match="never reach a terminal state"):
        value_iteration(np.random.default_rng(0).dirichlet(np.ones(100), 100), 0)


def test_a_state_may_be_terminal_in_some_draws_only():
    p = np.array([[[0, 1], [0, 1]], [[1, 0], [0.5, 0.5]], np.eye(2)])
    np.testing.assert_allclose(value_iteration(p, 1), [[1, 0], [0, 2], [0, 0]])


def test_single_precision_and_any_memory_layout():
    p, r = random_matrices((5,), 7)
    awkward = np.asfortranarray(p.astype(np.float32))
    np.testing.assert_allclose(value_iteration(awkward, r), value_iteration(p, r), atol=1e-4)
    assert value_iteration(p[:0], r[:0]).shape == (0, 7)


LOOP = [[0, 1, 0], [1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("p", "r", "message"),
    [
        ([[0.5, 0.4], [0, 1]], 1, "State 0: its probabilities sum to 0.9"),
        ([[1, 0], [0, 0]], 1, "State 1: its probabilities sum to 0,"),
        ([[[1, 0], [0, 1]], [[1, 0], [1.5, -0.5]]], 1, "State 1 in draw 1: .* negative"),
        ([[np.nan, 1], [0, 1]], 1, "State 0: its probabilities include nan"),
        (COIN, [0, np.inf, 0], "State 0: its rewards include inf"),
        (LOOP, 1, "never reach a terminal state: '0', '1'"),
        ([COIN, LOOP], 0, "never reach a terminal state in draw 1: '0', '1'"),
        ([[0.5, 0.5]], 1, r"shape \(..., states, states\)"),
        (COIN, [1, 2], "does not fit"),
        ("p", 1, "arrays of numbers"),
    ],
)
def test_bad_matrices_are_refused(p, r, message):
    with pytest.raises(InputError, match=message):
        value_iteration(p, r)
