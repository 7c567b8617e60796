"""The worst and the best that can happen in each state, to judge by it and by its neighbours.

A state's neighbours are the states that lead to it, and those that lead where it does. An outcome's
worth is its reward plus the next state's value.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayessport.markov.counts import CountedChain
from bayessport.markov.solver import solve
from bayessport.markov.structure import Structure

_SIDES = (-1, 1)


@dataclass(frozen=True, eq=False)
class Worths:
    """Every edge of a chain and then, for terminal states that nothing leads to, one that would.

    Extremes are (2, live states) arrays of these edges: each state's worst, then its best.
    """

    structure: Structure
    next_state: np.ndarray
    reward: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, chain: CountedChain) -> Self:
        """Solve the mean chain. Without rewards, any numbers that tell the ends apart will do."""
        structure, boundary = chain.structure, None
        if not chain.has_rewards:
            boundary = chain.terminals, np.arange(len(chain.terminals), dtype=float)
        values = solve(structure, chain.weights[:, None], boundary=boundary)[:, 0]
        never = chain.terminals[~np.isin(chain.terminals, structure.next_state)]
        next_state = np.append(structure.next_state, never)
        return cls(structure, next_state, np.append(structure.reward, chain.wins[never]), values)

    @cached_property
    def worth(self) -> np.ndarray:
        """Each edge's reward, plus the value of its next state."""
        return self.reward + self.values[self.next_state]

    @cached_property
    def margin(self) -> float:
        """Worths closer than this are the same."""
        return 1e-9 * float(np.abs(self.worth).max())

    @cached_property
    def live(self) -> np.ndarray:
        """The states that are not terminal."""
        return np.flatnonzero(self.structure.state_row >= 0)

    @cached_property
    def ways_out(self) -> np.ndarray:
        """The edges that do not lead back to their own state."""
        return np.flatnonzero(self.structure.edges[0] != self.structure.next_state)

    @cached_property
    def own(self) -> np.ndarray:
        """The extremes among each state's own ways out."""
        state = self.structure.edges[0][self.ways_out]
        return np.array([self._best(side, self.ways_out, state)[self.live] for side in _SIDES])

    def of_neighbours(self) -> np.ndarray:
        """Return the extremes among the neighbours' ways out."""
        state, next_state = self.structure.edges[0], self.structure.next_state
        found = self.own.copy()
        for side, own in zip(_SIDES, found, strict=True):
            of_entrants = self._best(side, own[np.searchsorted(self.live, state)], next_state)
            entered = np.flatnonzero(of_entrants >= 0)
            borrower, edge = np.append(state, entered), of_entrants[np.append(next_state, entered)]
            leaves = self.next_state[edge] != borrower
            best = self._best(side, edge[leaves], borrower[leaves])[self.live]
            np.copyto(own, best, where=best >= 0)
        return found

    def of_chain(self, only_endings: bool) -> np.ndarray:
        """Return the worst and the best of all edges, or of those that end the chain: (2, 1)."""
        among = np.flatnonzero((self.structure.state_row[self.next_state] < 0) | (not only_endings))
        return among[[self.worth[among].argmin(), self.worth[among].argmax()], None]

    def beyond(self, offered: np.ndarray) -> np.ndarray:
        """Mark the `offered` extremes that are worse, and better, than the state's own."""
        further = np.array(_SIDES)[:, None] * (self.worth[offered] - self.worth[self.own])
        return further > self.margin

    def _best(self, side: int, edge: np.ndarray, state: np.ndarray) -> np.ndarray:
        """For each state, the worst (-1) or best (1) of the edges listed for it, or else -1."""
        score, states = side * self.worth[edge], self.structure.states
        top, best = np.full(states, -np.inf), np.full(states, -1)
        np.maximum.at(top, state, score)
        is_top = score == top[state]
        np.maximum.at(best, state[is_top], edge[is_top])
        return best
