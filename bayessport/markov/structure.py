"""What a chain's states, outcomes and rewards are, apart from any probabilities."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bayessport.core.limits import MAX_STATES, require_within
from bayessport.markov.graph import find_components
from bayessport.markov.loops import compiled, is_small
from bayessport.markov.plan import Plan, quick_plan, thorough_plan
from bayessport.markov.rows import Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Structure:
    """A chain's shape. Build it once: it keeps the plan by which it is solved.

    Parameters
    ----------
    rows : Rows
        The rows of probabilities, which any number of states may share.
    state_row : ndarray
        Each state's row, or -1 for a terminal state.
    next_state : ndarray
        Where each edge leads. Edges are the (state, outcome) pairs of ``rows.edges(state_row)``.
    reward : ndarray or float
        What each edge pays.
    """

    rows: Rows
    state_row: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray | float = 0.0

    def __post_init__(self) -> None:
        require_within("states", self.states, MAX_STATES)
        # The kernels do not check bounds.
        if self.next_state.shape != (self.edge_start[-1],):
            raise ValueError(f"next_state needs one entry for each of {self.edge_start[-1]} edges.")
        if ((self.next_state < 0) | (self.next_state >= self.states)).any():
            raise ValueError("next_state names a state that does not exist.")

    @property
    def states(self) -> int:
        """The number of states, terminal ones included."""
        return len(self.state_row)

    @cached_property
    def edge_start(self) -> np.ndarray:
        """Each state's first edge, and then the number of edges."""
        sizes = np.append(self.rows.sizes, 0)[self.state_row]
        return np.concatenate([[0], np.cumsum(sizes)])

    @cached_property
    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """Each edge's state and outcome."""
        return self.rows.edges(self.state_row)

    @cached_property
    def components(self) -> tuple[np.ndarray, np.ndarray]:
        """Each state's strongly connected component, and a good order within components."""
        find = find_components if is_small(len(self.next_state)) else compiled(find_components)
        component = np.full(self.states, -1)
        scratch = np.zeros((6, self.states), dtype=np.int64)
        find(self.edge_start, self.next_state.astype(np.int32), component, scratch)
        return component, scratch[0].copy()

    @cached_property
    def trapped(self) -> np.ndarray:
        """The states in loops that nothing leads out of. A chain with any has no values."""
        component, _ = self.components
        source = np.repeat(component, np.diff(self.edge_start))
        has_exit = np.zeros(self.states, dtype=bool)
        has_exit[source[source != component[self.next_state]]] = True
        return np.flatnonzero(~has_exit[component] & (self.state_row >= 0))

    @cached_property
    def plan(self) -> Plan:
        """How each component is solved."""
        return quick_plan(self)

    @cached_property
    def thorough_plan(self) -> Plan:
        """The plan for when sweeps converge too slowly."""
        return thorough_plan(self)

    def matrix(self, probabilities: np.ndarray) -> "csr_array":
        """Return one draw's sparse transition matrix. Terminal states' rows are empty."""
        from scipy.sparse import csr_array

        state, outcome = self.edges
        shape = (self.states, self.states)
        return csr_array((probabilities[outcome], (state, self.next_state)), shape=shape)

    def expected_reward(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the mean reward of each state's next step, for one draw."""
        state, outcome = self.edges
        return np.bincount(state, probabilities[outcome] * self.reward, minlength=self.states)
