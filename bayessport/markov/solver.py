"""The value of every state in every draw: v(s) = sum of p(s, s') * (r(s, s') + v(s'))."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bayessport.core.errors import InputError
from bayessport.core.limits import require_memory
from bayessport.core.threads import in_threads
from bayessport.markov.elimination import eliminate
from bayessport.markov.loops import compiled, is_small
from bayessport.markov.plan import Plan
from bayessport.markov.structure import Structure

TOLERANCE = 1e-10
# The draws that compiled loops take at once: `lanes.LANES`, which would load numba.
BLOCK = 16

_MOST_PLAIN_DRAWS = 4_096
_QUICK_SWEEPS = 400
# Edges that the sweeps of one block of draws may visit: about a minute's work.
_MOST_SWEPT_EDGES = 3 * 10**9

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
        (outcomes, draws). Or a function that returns the columns for a slice of the draws, so
        that a large chain never holds them all. It is called from several threads. Rows need
        not sum to one.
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
        plain = draws <= _MOST_PLAIN_DRAWS and _is_quick_in_python(plan)

        def solve_block(block: slice) -> None:
            if not hasattr(local, "solver"):
                local.solver = _BlockSolver(plan, structure.rows.outcomes, draws if plain else None)
            values = local.solver.solve(source(block), _columns(boundary, block), tolerance, sweeps)
            result[:, block] = values.take(wanted, axis=0)[:, : block.stop - block.start]

        parts = [slice(0, draws)] if plain else draw_blocks(draws)
        list(in_threads(solve_block, parts, "Solving the chain", len(plan.target) * draws))

    try:
        attempt(structure.plan, _QUICK_SWEEPS)
    except _StalledError:
        attempt(
            structure.thorough_plan, _QUICK_SWEEPS + _MOST_SWEPT_EDGES // len(structure.next_state)
        )
    return result


def draw_blocks(draws: int) -> list[slice]:
    """Split the draws into the blocks that are solved together."""
    return [slice(start, min(start + BLOCK, draws)) for start in range(0, draws, BLOCK)]


class _StalledError(InputError):
    """Sweeps did not reach the tolerance."""


def _columns(boundary: Boundary | None, block: slice) -> Boundary | None:
    if boundary is None:
        return None
    states, values = map(np.asarray, boundary)
    return states, values[:, None] if values.ndim == 1 else values[:, block]


def _is_quick_in_python(plan: Plan) -> bool:
    if plan.swept.any() or not is_small(len(plan.target)):
        return False
    # An update of an entry costs about half of what an edge does.
    return is_small(np.diff(plan.later_start)[plan.earlier].sum() // 2)


class _BlockSolver:
    """One thread's working arrays: `plain_draws` wide for Python, or else lanes for kernels."""

    def __init__(self, plan: Plan, outcomes: int, plain_draws: int | None) -> None:
        rows: Callable[[int], np.ndarray]
        if plain_draws is None:
            from bayessport.markov.lanes import lane_array

            rows, loop = lane_array, compiled(eliminate)
        else:
            rows, loop = (lambda length: np.zeros((length, plain_draws))), eliminate
        self.plan, self.probabilities, self.values = plan, rows(outcomes), rows(len(plan.position))
        self.swept = np.flatnonzero(plan.swept).tolist()
        widest = np.diff(plan.bounds)[~plan.swept].max(initial=0)
        entries = np.diff(plan.later_start[plan.bounds]).max(initial=0)
        scratch = rows(widest), rows(widest), rows(entries)
        self.eliminate = partial(loop, plan, self.probabilities, self.values, *scratch)

    # A chain that never ends divides by zero, and its caller reads that off the values.
    @np.errstate(all="ignore")
    def solve(
        self, probabilities: np.ndarray, boundary: Boundary | None, tolerance: float, sweeps: int
    ) -> np.ndarray:
        self.probabilities[:] = self._pad(probabilities)
        self.values.fill(0)
        if boundary is not None:
            self.values[self.plan.position[boundary[0]]] = self._pad(boundary[1])
        first = 0
        for component in self.swept:
            self.eliminate((first, component))
            # Errors add up along a path through several swept components.
            self._sweep(component, tolerance / len(self.swept), sweeps)
            first = component + 1
        self.eliminate((first, len(self.plan.swept)))
        return self.values

    def _pad(self, columns: np.ndarray) -> np.ndarray:
        """Fill the last block's spare lanes with copies, which converge when the others do."""
        given, width = columns.shape[1], self.values.shape[1]
        return columns if given in (1, width) else columns[:, np.arange(width) % given]

    def _sweep(self, component: int, tolerance: float, sweeps: int) -> None:
        from bayessport.markov.sweeps import settle

        if not settle(self.plan, component, self.probabilities, self.values, tolerance, sweeps):
            raise _StalledError(
                f"A loop of {np.diff(self.plan.bounds)[component]:,} states is too tangled to "
                "solve exactly, and too slow to settle by iteration. Merge states that are alike."
            )
