"""The value of every state in every draw: v(s) = sum of p(s, s') * (r(s, s') + v(s'))."""

import math
import threading
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from bayessport.core import threads
from bayessport.core.errors import InputError
from bayessport.core.limits import require_memory
from bayessport.markov import kernels
from bayessport.markov.lanes import LANES, lane_array
from bayessport.markov.plan import Plan
from bayessport.markov.structure import Structure

TOLERANCE = 1e-10

_FIRST_SWEEPS = 40
_QUICK_SWEEPS = 400
# Edges that the sweeps of one block of draws may visit: about a minute's work.
_MOST_SWEPT_EDGES = 3 * 10**9
# Below this many edge-draws, starting threads costs more than it saves.
_THREADED_WORK = 500_000

type Boundary = tuple[np.ndarray, np.ndarray]


def solve(
    structure: Structure,
    probabilities: np.ndarray | Callable[[slice], np.ndarray],
    *,
    draws: int | None = None,
    boundary: Boundary | None = None,
    keep: np.ndarray | None = None,
    dtype: Any = np.float64,
    tolerance: float = TOLERANCE,
) -> np.ndarray:
    """Find each state's expected total reward, for every draw of the probabilities.

    Parameters
    ----------
    structure : Structure
    probabilities : ndarray or callable
        (outcomes, draws). Or a function that returns the columns for a slice of at most `LANES`
        draws, so that they are never all held. It is called from several threads.
    draws : int, optional
        The number of draws, where `probabilities` is a function.
    boundary : (states, values), optional
        Values of terminal states, otherwise 0: (len(states),) or (len(states), draws). A state
        that is not terminal is paid its amount on every visit.
    keep : ndarray, optional
        The states to return; by default, all.
    dtype : dtype
        Of the result. The arithmetic is always in double precision.
    tolerance : float
        The bound on the error in components that are swept. The others are solved exactly.

    Returns
    -------
    ndarray
        (states kept, draws).

    Examples
    --------
    >>> from bayessport.markov.rows import Rows
    >>> toss = Structure(Rows([2]), np.array([0, -1]), next_state=np.array([0, 1]), reward=1.0)
    >>> solve(toss, np.array([[0.5, 0.75], [0.5, 0.25]]))
    array([[2., 4.],
           [0., 0.]])
    """
    if callable(probabilities):
        source = probabilities
    else:
        source, draws = (lambda block: probabilities[:, block]), probabilities.shape[1]
    if draws is None:
        raise TypeError("draws is needed when probabilities is a function.")
    kept = np.arange(structure.states) if keep is None else np.asarray(keep)
    require_memory("The values", len(kept) * draws * np.dtype(dtype).itemsize // 8)
    result = np.empty((len(kept), draws), dtype=dtype)

    def attempt(plan: Plan, sweeps: int) -> None:
        local, wanted = threading.local(), plan.position[kept].astype(np.intp)

        def solve_block(block: slice) -> None:
            if not hasattr(local, "solver"):
                local.solver = _BlockSolver(plan, structure.rows.outcomes, tolerance, sweeps)
            values = local.solver.solve(source(block), _columns(boundary, block))
            result[:, block] = values.take(wanted, axis=0)[:, : block.stop - block.start]

        in_threads(solve_block, draw_blocks(draws), len(plan.target) * draws, "Solving the chain")

    try:
        attempt(structure.plan, _QUICK_SWEEPS)
    except _StalledError:
        attempt(
            structure.thorough_plan, _QUICK_SWEEPS + _MOST_SWEPT_EDGES // len(structure.next_state)
        )
    return result


def draw_blocks(draws: int) -> list[slice]:
    """Split the draws into the blocks that are solved together."""
    return [slice(start, min(start + LANES, draws)) for start in range(0, draws, LANES)]


def in_threads[T, R](
    function: Callable[[T], R], items: Iterable[T], work: int, description: str
) -> list[R]:
    """Call `function` on each item, on all cores if `work`, a count of operations, is large."""
    if work < _THREADED_WORK:
        return [function(item) for item in items]
    return list(threads.in_threads(function, list(items), description))


class _StalledError(InputError):
    """Sweeps did not reach the tolerance."""


def _columns(boundary: Boundary | None, block: slice) -> Boundary | None:
    if boundary is None:
        return None
    states, values = map(np.asarray, boundary)
    return states, values[:, None] if values.ndim == 1 else values[:, block]


def _pad(columns: np.ndarray) -> np.ndarray:
    """Fill the last block's spare lanes with copies, which converge when the others do."""
    width = columns.shape[1]
    return columns if width in (1, LANES) else columns[:, np.arange(LANES) % width]


class _BlockSolver:
    """One thread's working arrays."""

    def __init__(self, plan: Plan, outcomes: int, tolerance: float, sweeps: int) -> None:
        self.plan, self.sweeps = plan, sweeps
        self.swept = np.flatnonzero(plan.swept).tolist()
        # Errors add up along a path through several swept components.
        self.tolerance = tolerance / max(1, len(self.swept))
        sizes = np.diff(plan.bounds)
        self.probabilities = lane_array(outcomes)
        self.values = lane_array(len(plan.position))
        self.row = lane_array(sizes[~plan.swept].max(initial=0))
        self.exits = lane_array(len(self.row))
        self.factors = lane_array(np.diff(plan.later_start[plan.bounds]).max(initial=0))
        self.work = lane_array(4 * sizes[plan.swept].max(initial=0) + 1)

    def solve(self, probabilities: np.ndarray, boundary: Boundary | None) -> np.ndarray:
        self.probabilities[:] = _pad(probabilities)
        self.values.fill(0)
        if boundary is not None:
            self.values[self.plan.position[boundary[0]]] = _pad(boundary[1])
        first = 0
        for component in self.swept:
            self._eliminate(first, component)
            self._sweep(component)
            first = component + 1
        self._eliminate(first, len(self.plan.swept))
        return self.values

    def _eliminate(self, first: int, stop: int) -> None:
        scratch = self.row, self.exits, self.factors
        kernels.eliminate(self.plan, (first, stop), self.probabilities, self.values, *scratch)

    def _sweep(self, component: int) -> None:
        """Sweep in ever longer runs, and give up early if the error falls far too slowly."""
        arrays = self.probabilities, self.values, self.work
        done, error = 0, math.inf
        while done < self.sweeps:
            run, before = max(_FIRST_SWEEPS, done // 2), error
            error = kernels.sweep(self.plan, component, *arrays, self.tolerance, (done, done + run))
            if error <= self.tolerance:
                return
            done += run
            hoped = (self.tolerance / error) ** (run / (4 * self.sweeps))
            if done >= min(self.sweeps // 5, _QUICK_SWEEPS) and not error / before < hoped:
                break
        size = np.diff(self.plan.bounds)[component]
        raise _StalledError(
            f"A loop of {size:,} states is too tangled to solve exactly, and its values did "
            f"not settle in {done:,} sweeps. Merge states that are alike."
        )
