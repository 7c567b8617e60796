"""The values of chains whose transition matrices are given as arrays."""

from contextlib import nullcontext
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from bayessport.core.errors import InputError, name_some
from bayessport.core.limits import require_memory
from bayessport.core.summary import blocks
from bayessport.core.threads import in_threads
from bayessport.markov.rows import Rows
from bayessport.markov.solver import BLOCK, TOLERANCE, solve
from bayessport.markov.structure import Structure

# Loose enough for single precision.
_SUM_SLACK = 1e-6
# LAPACK is the quicker route if this share of the moves is possible, and there are many states.
_DENSE_SHARE = 0.2
_FEWEST_DENSE_STATES = 64
# More moves than this may be rounding's version of a chain that never ends.
_MOST_MOVES = 1e9


def value_iteration(p: ArrayLike, r: ArrayLike, *, tolerance: float = TOLERANCE) -> np.ndarray:
    """Find each state's expected total reward until a terminal state, with no discounting.

    Parameters
    ----------
    p : array_like
        Transition probabilities, (..., states, states), from the row's state to the column's.
        Leading axes are draws. A terminal state is one that leads only to itself.
    r : array_like
        The reward of each transition. It broadcasts against `p`, so a vector (states,) pays on
        entering a state, and 1 counts the steps. Terminal states earn nothing, whatever it says.
    tolerance : float, default 1e-10
        The most that a value may be out by, relative to values above 1.

    Returns
    -------
    ndarray
        (..., states), with 0 for terminal states.

    Raises
    ------
    InputError
        If a row is not a probability distribution, or a state can never reach a terminal state.

    Notes
    -----
    The result is the limit of repeating ``v(s) = sum over s' of p(s, s') * (r(s, s') + v(s'))``
    from v = 0. It is found by elimination where that is cheap, and otherwise by sweeps that stop
    on a bound of the error, never on a small step.

    Examples
    --------
    >>> p = [[0.6, 0.3, 0.1], [0, 1, 0], [0, 0, 1]]
    >>> value_iteration(p, r=[0, 1, 0])
    array([0.75, 0.  , 0.  ])
    """
    if not 1e-14 <= tolerance < 1:
        raise InputError(f"tolerance must be at least 1e-14 and below 1, not {tolerance!r}.")
    matrices, rewards, leading = _stack(p, r)
    draws, states = matrices.shape[:2]
    if not matrices.size:
        return np.empty((*leading, states))
    total, lowest, leaving, income, possible = _scan(matrices, rewards)
    for wrong, shown, problem in (
        (~np.isfinite(total), total, "its probabilities include {:g}"),
        (lowest < 0, lowest, "it has the negative probability {:g}"),
        (abs(total - 1) > _SUM_SLACK, total, "its probabilities sum to {:.8g}, not to 1"),
        (~np.isfinite(income), income, "its rewards include {:g}"),
    ):
        if wrong.any():
            draw, state = np.argwhere(wrong)[0]
            where = _where(draw, leading)
            raise InputError(f"State {state}{where}: {problem.format(shown[draw, state])}.")

    values = None
    crowded = np.count_nonzero(possible) > _DENSE_SHARE * states**2
    if crowded and (states >= _FEWEST_DENSE_STATES or draws < BLOCK):
        values = _by_lapack(matrices, leaving, income, tolerance)
    if values is None:
        values = _by_components(matrices, leaving, income, possible, tolerance, leading)
    return values.reshape(*leading, states)


def _by_lapack(
    matrices: np.ndarray, leaving: np.ndarray, income: np.ndarray, tolerance: float
) -> np.ndarray | None:
    """Solve (I - p) v = income, or return None if the chain is too slow for that to be accurate.

    With each row scaled by its chance of leaving, the condition number is at most twice the
    greatest expected number of moves, which the same factorisation gives.
    """
    draws, states = leaving.shape
    every, solved = np.arange(states), np.empty((draws, states, 2))
    scale = 1 / np.where(leaving > 0, leaving, 1)[..., None]
    known = np.stack([income, leaving], axis=-1) * scale

    def one_block(block: slice) -> None:
        system = matrices[block] * -scale[block]
        system[:, every, every] = 1
        solved[block] = np.linalg.solve(system, known[block])

    parts = list(blocks(draws, states**2))
    try:
        # Our threads share the cores out better than LAPACK's do, which would only get in the way.
        with threadpool_limits(1, "blas") if len(parts) > 1 else nullcontext():
            list(in_threads(one_block, parts, "Solving the chain", matrices.size))
    except np.linalg.LinAlgError:
        return None
    values, moves = np.where(leaving > 0, solved[..., 0], 0), abs(solved[..., 1]).max(axis=1)
    error = 4 * np.finfo(float).eps * moves * abs(values).max(axis=1)
    smallest = abs(values).min(axis=1, initial=np.inf, where=leaving > 0)
    accurate = (error <= tolerance * np.maximum(smallest, 1)) & (moves < _MOST_MOVES)
    return values if accurate.all() and np.isfinite(values).all() else None


def _by_components(
    matrices: np.ndarray,
    leaving: np.ndarray,
    income: np.ndarray,
    possible: np.ndarray,
    tolerance: float,
    leading: tuple[int, ...],
) -> np.ndarray:
    """Hand the possible moves to the solver that serves every other chain."""
    draws, states = leaving.shape
    structure, cells = _structure(possible, leaving == 0)
    _refuse_trapped(structure, "")
    require_memory("Solving this chain", len(cells) * BLOCK, "Leave out the impossible moves.")
    flat, stop = matrices.reshape(draws, -1), np.flatnonzero(structure.next_state == states)
    stopping = (leaving == 0)[:, structure.edges[0][stop]].T

    def probabilities(block: slice) -> np.ndarray:
        chances = flat[block].take(cells, axis=1).T
        chances[stop] = stopping[:, block]
        return chances

    every = np.arange(states)
    values = solve(
        structure,
        probabilities,
        draws=draws,
        boundary=(every, income.T),
        keep=every,
        tolerance=tolerance,
    ).T
    for draw in np.flatnonzero(~np.isfinite(values).all(axis=1))[:1]:
        own = (matrices[draw] > 0) & ~np.eye(states, dtype=bool)
        _refuse_trapped(_structure(own, leaving[[draw]] == 0)[0], _where(draw, leading))
        raise InputError(f"The values{_where(draw, leading)} are too large to hold in a float.")
    return values


def _stack(p: ArrayLike, r: ArrayLike) -> tuple[np.ndarray, np.ndarray, tuple[int, ...]]:
    """Return `p` and `r` as (draws, states, states), and the shape of the draws."""
    try:
        p, r = np.asarray(p, dtype=float), np.asarray(r, dtype=float)
    except (TypeError, ValueError):
        raise InputError("p and r must be arrays of numbers.") from None
    if p.ndim < 2 or p.shape[-1] != p.shape[-2]:
        raise InputError(f"p must have the shape (..., states, states), not {p.shape}.")
    try:
        shape = np.broadcast_shapes(p.shape, r.shape)
    except ValueError:
        shape = ()
    if shape[-2:] != p.shape[-2:]:
        raise InputError(f"r has the shape {r.shape}, which does not fit p's, {p.shape}.")
    stacked = (int(np.prod(shape[:-2])), *shape[-2:])
    require_memory("These matrices", int(np.prod(stacked)))
    p, r = (np.broadcast_to(each, shape).reshape(stacked) for each in (p, r))
    return p, r, shape[:-2]


def _scan(matrices: np.ndarray, rewards: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return each row's sum, least entry, chance of leaving and mean reward; and the moves seen."""
    draws, states = matrices.shape[:2]
    lowest, leaving, income = np.zeros((3, draws, states))
    elsewhere = np.ones((states, states))
    np.fill_diagonal(elsewhere, 0)

    @np.errstate(all="ignore")
    def one_block(block: slice) -> np.ndarray:
        p, r = matrices[block], rewards[block]
        if p.min() < 0:
            lowest[block] = p.min(axis=-1)
        # Subtracting the chance of staying from 1 would lose a small chance of leaving.
        leaving[block], income[block] = np.vecdot(p, elsewhere), np.vecdot(p, r)
        if not np.isfinite(income[block]).all():
            income[block] = np.vecdot(p, np.where(p != 0, r, 0))
        return (p != 0).any(axis=0)

    parts = list(blocks(draws, states**2))
    possible = reduce(np.logical_or, in_threads(one_block, parts, None, matrices.size))
    np.fill_diagonal(possible, False)
    total = leaving + matrices.diagonal(axis1=1, axis2=2)
    return total, lowest, leaving, np.where(leaving != 0, income, 0), possible


def _structure(possible: np.ndarray, ended: np.ndarray) -> tuple[Structure, np.ndarray]:
    """Build the chain, and find each outcome's cell in a flattened matrix.

    A state can be terminal in some draws only, so those that ever are lead to one added state.
    """
    states = len(possible)
    moves = np.column_stack([possible, ended.any(axis=0)])
    state, next_state = np.nonzero(moves)
    structure = Structure(Rows(moves.sum(axis=1)), np.append(np.arange(states), -1), next_state)
    return structure, state * states + next_state % states


def _refuse_trapped(structure: Structure, where: str) -> None:
    if len(structure.trapped):
        raise InputError(
            f"These states can never reach a terminal state{where}: "
            f"{name_some(structure.trapped)}. A terminal state leads only to itself."
        )


def _where(draw: int, leading: tuple[int, ...]) -> str:
    return f" in draw {', '.join(map(str, np.unravel_index(draw, leading)))}" if leading else ""
