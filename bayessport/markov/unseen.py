"""Outcomes that a thinly seen state has not had yet, so that it does not come out as certain.

A state seen twice, winning both times, has one outcome, and a Dirichlet over one outcome is
certain. A flat prior over all states would cure that by inventing impossible plays. Instead the
state borrows at most two outcomes from its neighbours: the worst and the best of theirs, if they
are worse or better than all of its own. Its neighbours are the states that lead to it, and those
that lead where it does. docs/chains.md gives the rule in full.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayessport.core.notes import note
from bayessport.markov.counts import CountedChain
from bayessport.markov.lean import Lean
from bayessport.markov.rows import Rows
from bayessport.markov.solver import solve
from bayessport.markov.structure import Structure

# After this many visits, any outcome with a chance of 10% has been seen 19 times in 20.
THIN = 30
_SIDES = (-1, 1)


@dataclass(frozen=True)
class _Outcomes:
    """Every edge and then, for terminal states that nothing leads to, an edge that would."""

    state: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray
    worth: np.ndarray  # Reward plus the next state's value, in the mean chain.

    @cached_property
    def margin(self) -> float:
        """Worths closer than this are the same."""
        return 1e-9 * float(np.abs(self.worth).max())

    def beyond(self, offered: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Whether each offered (worst, best) pair is worse, and better, than the state's own."""
        return np.array(_SIDES)[:, None] * (self.worth[offered] - self.worth[own]) > self.margin


def add_unseen(chain: CountedChain, prior: float, tilt: bool) -> CountedChain:
    """Lend outcomes to thin rows and, if `tilt`, undo the prior's shared pull."""
    values = _mean_values(chain)
    wider = _borrow(chain, values, prior)
    if not tilt:
        return wider
    return _add_lean(wider, values if wider is chain else _mean_values(wider))


def _borrow(chain: CountedChain, values: np.ndarray, prior: float) -> CountedChain:
    """Give the rows that need them a worse and a better outcome, each of `prior` / 2 at most."""
    structure, rows = chain.structure, chain.structure.rows
    outcomes = _outcomes(chain, values)
    live = np.flatnonzero(structure.state_row >= 0)
    row = structure.state_row[live]
    own = np.array([_own_extreme(outcomes, structure, side)[live] for side in _SIDES])
    varied = np.bincount(row, np.ptp(outcomes.worth[own], axis=0) > outcomes.margin) > 0
    thin = rows.sum(chain.counts) < THIN
    declared = rows.sum((chain.counts == 0).astype(int)) > 0
    is_open = ~declared & (~varied | (thin & (rows.sizes < rows.sizes.max())))
    if not is_open.any():
        return chain

    swing = 0.0 if _is_probability(structure) else _typical_swing(chain, outcomes, values)
    ends = np.array([_neighbours_extreme(outcomes, structure, side)[live] for side in _SIDES])
    # Where the neighbours know no better, the last step of a game looks to the whole chain.
    alone = ~varied[row] & ~outcomes.beyond(ends, own).any(axis=0)
    alone &= _can_end(structure)[live] & (thin | (rows.sizes == 1))[row]
    ends[:, alone] = _chain_extremes(outcomes, structure, anywhere=swing > 0)[:, None]
    beyond = outcomes.beyond(ends, own)
    ends = np.where(beyond, ends, own)
    added = np.array([is_open & (np.bincount(row, side) > 0) for side in beyond])
    if not added.any():
        return chain

    shares = added / 2
    if swing:
        # A far-off outcome gets less weight, so that a rare jackpot stays rare.
        gaps = [np.bincount(row, gap) for gap in abs(outcomes.worth[ends] - values[live])]
        shares = np.minimum(shares, swing * np.bincount(row) / np.maximum(gaps, outcomes.margin))
    note(
        "These states may not have shown all their outcomes, and borrow their neighbours': "
        f"{chain.states.name(live[added.any(axis=0)[row]])}. To say what is possible instead, "
        "add rows with count 0."
    )
    return _extend(chain, outcomes, ends, prior * shares)


def _add_lean(chain: CountedChain, values: np.ndarray) -> CountedChain:
    """Tilt the rows together if some are thin enough to borrow, or they contradict the prior."""
    structure = chain.structure
    state, outcome = structure.edges
    added = structure.reward + values[structure.next_state] - values[state]
    # States whose moves all have one worth differ only by rounding.
    added[abs(added) < 1e-9 * abs(values).max()] = 0
    worth = np.bincount(outcome, added) / np.bincount(outcome)
    lean = Lean.of(chain.counts, chain.prior, worth, structure.rows)
    if lean is None or (chain.counts.all() and not lean.contradicts_prior):
        return chain
    if lean.contradicts_prior:
        note(
            f"A flat prior would pull these values {'up' if lean.mean < 0 else 'down'}, so all "
            "rows share a tilt that undoes it. To keep plain Dirichlet rows, set unseen to false."
        )
    return replace(chain, lean=lean)


def note_certain_states(chain: CountedChain, values: np.ndarray) -> None:
    """Say which thin states are still certain, because nothing else is known to be possible."""
    structure = chain.structure
    thin = np.append(structure.rows.sum(chain.counts) < THIN, False)[structure.state_row]
    suspects = np.flatnonzero(thin & (values[:, 0] == values[:, 1]))
    if len(certain := suspects[np.ptp(values[suspects], axis=1) == 0]):
        note(
            f"Seen only a few times, yet certain: {chain.states.name(certain)}. If anything else "
            "can happen there, add a row for it with count 0."
        )


def _mean_values(chain: CountedChain) -> np.ndarray:
    """Solve the mean chain. Without rewards, any numbers that tell the ends apart will do."""
    boundary = None
    if not (np.any(chain.structure.reward) or chain.wins.any()):
        boundary = chain.terminals, np.arange(len(chain.terminals), dtype=float)
    return solve(chain.structure, chain.weights[:, None], boundary=boundary)[:, 0]


def _outcomes(chain: CountedChain, values: np.ndarray) -> _Outcomes:
    structure = chain.structure
    never = np.setdiff1d(chain.terminals, structure.next_state)
    next_state = np.append(structure.next_state, never)
    reward = np.append(structure.reward, chain.wins[never])
    return _Outcomes(structure.edges[0], next_state, reward, reward + values[next_state])


def _best_by(key: np.ndarray, edge: np.ndarray, score: np.ndarray, size: int) -> np.ndarray:
    """For each key, the edge with the highest score among those listed, or -1."""
    top, best = np.full(size, -np.inf), np.full(size, -1)
    np.maximum.at(top, key, score[edge])
    is_top = score[edge] == top[key]
    np.maximum.at(best, key[is_top], edge[is_top])
    return best


def _own_extreme(outcomes: _Outcomes, structure: Structure, side: int) -> np.ndarray:
    """Each state's worst (-1) or best (1) way out."""
    leaves = np.flatnonzero(outcomes.state != structure.next_state)
    return _best_by(outcomes.state[leaves], leaves, side * outcomes.worth, structure.states)


def _neighbours_extreme(outcomes: _Outcomes, structure: Structure, side: int) -> np.ndarray:
    own, score = _own_extreme(outcomes, structure, side), side * outcomes.worth
    of_entrants = _best_by(structure.next_state, own[outcomes.state], score, structure.states)
    entered = np.flatnonzero(of_entrants >= 0)
    state = np.append(outcomes.state, entered)
    edge = of_entrants[np.append(structure.next_state, entered)]
    leaves = outcomes.next_state[edge] != state
    best = _best_by(state[leaves], edge[leaves], score, structure.states)
    return np.where(best >= 0, best, own)


def _chain_extremes(outcomes: _Outcomes, structure: Structure, anywhere: bool) -> np.ndarray:
    """Find the worst and the best of all outcomes, or of those that end the chain."""
    among = np.flatnonzero(anywhere | (structure.state_row[outcomes.next_state] < 0))
    return among[[outcomes.worth[among].argmin(), outcomes.worth[among].argmax()]]


def _can_end(structure: Structure) -> np.ndarray:
    ending = structure.state_row[structure.next_state] < 0
    return np.bincount(structure.edges[0], ending, structure.states) > 0


def _is_probability(structure: Structure) -> bool:
    ending = structure.state_row[structure.next_state] < 0
    return bool(np.all((structure.reward == 0) | ((structure.reward == 1) & ending)))


def _typical_swing(chain: CountedChain, outcomes: _Outcomes, values: np.ndarray) -> float:
    """Return the root mean square of what a move adds, r + v(s') - v(s)."""
    state, outcome = chain.structure.edges
    added = outcomes.worth[: len(state)] - values[state]
    swing = float(np.sqrt(np.average(added**2, weights=chain.weights[outcome])))
    return swing if swing > outcomes.margin else 0.0


def _extend(
    chain: CountedChain, outcomes: _Outcomes, ends: np.ndarray, weights: np.ndarray
) -> CountedChain:
    """Append to each row the outcomes of `ends` that have weight, (2, rows)."""
    old = chain.structure
    side, row = np.nonzero(weights)
    order = np.argsort(np.append(old.rows.spread(np.arange(len(old.rows))), row), kind="stable")
    counts = np.append(chain.counts, np.zeros(len(row)))[order]
    prior = np.append(chain.prior, weights[side, row])[order]

    live = np.flatnonzero(old.state_row >= 0)
    side, at = np.nonzero(weights[:, old.state_row[live]])
    order = np.argsort(np.append(outcomes.state, live[at]), kind="stable")
    edge = np.append(np.arange(len(outcomes.state)), ends[side, at])[order]
    rows = Rows(old.rows.sizes + np.count_nonzero(weights, axis=0))
    structure = Structure(rows, old.state_row, outcomes.next_state[edge], outcomes.reward[edge])
    return replace(chain, structure=structure, counts=counts, prior=prior)
