"""The order in which states are solved, and whether by elimination or by sweeps."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bayessport.markov.graph import find_fill
from bayessport.markov.loops import compiled, is_small
from bayessport.markov.rows import Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from bayessport.markov.structure import Structure

# Multiplications per draw that elimination may spend on a component: about what sweeps cost.
_WORK_PER_EDGE = 60
_FREE_WORK = 100_000
# The same, once sweeps have proved slow.
_MOST_WORK = 2_000_000_000
# An entry takes 128 bytes in each thread, and about half of them are stored.
_MOST_ENTRIES = 16_000_000
# Exact minimum degree takes half a minute on a tangle this wide, and the approximate kind seconds.
_WIDE_FRONT = 3_000


class Plan(NamedTuple):
    """A chain with its states renumbered in solving order, terminal ones first."""

    position: np.ndarray  # Of each state in this order.
    bounds: np.ndarray  # Component c is positions bounds[c] to bounds[c + 1].
    swept: np.ndarray  # Whether each component is too tangled to eliminate.
    edge_start: np.ndarray
    first_outcome: np.ndarray
    target: np.ndarray
    reward: np.ndarray
    # The entries of the eliminated system, left and right of the diagonal, row by row.
    earlier_start: np.ndarray
    earlier: np.ndarray
    later_start: np.ndarray
    later: np.ndarray


def quick_plan(structure: "Structure") -> Plan:
    """Eliminate the components where that is cheap in depth-first order, and sweep the rest."""
    if len(structure.trapped):
        raise ValueError(f"States {structure.trapped[:6]} can never reach a terminal state.")
    return _plan(structure, structure.components[1], _FREE_WORK)


def thorough_plan(structure: "Structure") -> Plan:
    """Put the swept components in minimum-degree order, and eliminate all that fit in memory."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import spilu

    quick = structure.plan
    swept = np.repeat(quick.swept, np.diff(quick.bounds))
    states = np.argsort(quick.position)[quick.bounds[0] :][swept]
    links = structure.matrix(np.ones(structure.rows.outcomes))[states][:, states]
    dominant = (diags_array(2 * links.sum(axis=1) + 1) - links).tocsc()
    # SciPy offers SuperLU's orderings only through a factorisation; this one drops everything.
    factors = spilu(
        dominant,
        drop_tol=1,
        fill_factor=1,
        permc_spec="COLAMD" if _widest_front(links) > _WIDE_FRONT else "MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    within = structure.components[1].copy()
    within[states] = factors.perm_c
    thorough = _plan(structure, within, _MOST_WORK)
    return quick if thorough.swept.sum() == quick.swept.sum() else thorough


def _widest_front(links: "csr_array") -> int:
    """Count the most states that are equally many moves from the first."""
    from scipy.sparse.csgraph import dijkstra

    moves = dijkstra(links, directed=False, indices=0, unweighted=True)
    return int(np.bincount(moves[np.isfinite(moves)].astype(int)).max())


def _plan(structure: "Structure", within: np.ndarray, free_work: int) -> Plan:
    component, live = structure.components[0], structure.state_row >= 0
    order = np.lexsort((within, component, live))
    position = np.argsort(order).astype(np.int32)
    terminals = structure.states - int(live.sum())
    bounds = terminals + np.flatnonzero(
        np.diff(component[order[terminals:]], prepend=-1, append=-1)
    )
    bounds = bounds if len(bounds) else np.array([terminals])

    sizes = np.diff(structure.edge_start)
    edge_start = np.concatenate([[0], np.cumsum(sizes[order])])
    _, edge = Rows(sizes[live]).edges(np.where(live, np.cumsum(live) - 1, -1)[order])
    target = position[structure.next_state[edge]]
    reward = np.broadcast_to(np.asarray(structure.reward, dtype=float), edge.shape)[edge]
    first_outcome = np.append(structure.rows.starts, 0)[structure.state_row[order]]

    budget = _WORK_PER_EDGE * np.diff(edge_start[bounds]) + free_work
    entries = _entries(bounds, edge_start, target, budget)
    return Plan(position, bounds, budget < 0, edge_start, first_outcome, target, reward, *entries)


def _entries(
    bounds: np.ndarray, edge_start: np.ndarray, target: np.ndarray, budget: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    states = len(edge_start) - 1
    starts = np.zeros(2 * states + 1, dtype=np.int64)
    columns = np.empty(_MOST_ENTRIES, dtype=np.int32)
    find = find_fill if is_small(len(target)) else compiled(find_fill)
    find(bounds, edge_start, target, budget, starts, columns, np.full((2, states), -1))
    sizes = np.diff(starts)
    half_row = np.repeat(np.arange(2 * states), sizes)
    ordered = (np.sort(half_row * states + columns[: starts[-1]]) % states).astype(np.int32)
    earlier_start, later_start = (np.append(0, np.cumsum(sizes[side::2])) for side in (0, 1))
    return earlier_start, ordered[half_row % 2 == 0], later_start, ordered[half_row % 2 == 1]
