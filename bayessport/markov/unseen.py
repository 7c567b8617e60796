"""The prior of a chain that is known only from its observed moves.

Two things go wrong with a flat prior on the outcomes seen. A state seen twice, winning both times,
has one outcome and is certain. So a thin state borrows its neighbours' worst and best outcomes.

And a flat prior pulls every row toward its rare outcomes. A value sums many rows, whose noise
averages out while that pull does not. So by default a row's prior is one move, split between its
worst and its best outcome, with

    share of the best = mean over other rows of (mean worth - worst) / (best - worst)

That share comes from the counts and is no further evidence. A row of n moves is therefore scaled
from n + 1 back to a total weight of n. docs/chains.md gives the rules in full.
"""

from dataclasses import replace

import numpy as np

from bayessport.core.errors import InputError
from bayessport.core.notes import note
from bayessport.markov.counts import CountedChain
from bayessport.markov.extremes import Worths
from bayessport.markov.rows import Rows
from bayessport.markov.structure import Structure

# After this many visits, any outcome with a chance of 10% has been seen 19 times in 20.
_THIN = 30
# Fewer rows than this say little about each other, and their pulls add up to little.
_FEWEST_ROWS = 4
# With less weight than this, a way out of a loop can be so unlikely that values have no mean.
_LEAST_WEIGHT = 2
# How many typical moves the weight on one extreme may be worth, under each prior.
_FLAT_REACH, _LEARNED_REACH = 1, 3


def add_unseen(chain: CountedChain, prior: float | None) -> CountedChain:
    """Lend outcomes to thin rows, and learn the prior unless its weight is given."""
    worths, rows = Worths.of(chain), chain.structure.rows
    undeclared = np.minimum.reduceat(chain.counts, rows.starts) > 0
    ends = _extremes(chain, worths, undeclared)
    lent = _by_row(chain, ends != worths.own) > 0
    if lent.any():
        borrowers = worths.live[lent.any(axis=0)[chain.structure.state_row[worths.live]]]
        note(
            "These states may not have shown all their outcomes, and borrow their neighbours': "
            f"{chain.states.name(borrowers)}. To say what is possible instead, add rows with "
            "count 0."
        )
    most = _most_weight(chain, worths, ends)
    if prior is not None or undeclared.sum() < _FEWEST_ROWS:
        weights = (prior or 1.0) * lent * np.minimum(0.5, _FLAT_REACH * most)
        return _extend(chain, worths, ends, weights)

    moves, best_share = _learn_split(chain, worths, ends)
    shares = np.minimum([1 - best_share, best_share], _LEARNED_REACH * most)
    kept = np.minimum(1, np.maximum(moves, _LEAST_WEIGHT) / (moves + shares.sum(axis=0)))
    # A row whose own outcome is its extreme puts the share there, divided among its states.
    row = chain.structure.state_row[worths.live]
    outcome = chain.structure.edges[1][worths.own]
    on_own = np.where(lent, 0, kept * shares)[:, row] / np.bincount(row)[row]
    learned = np.bincount(outcome.ravel(), on_own.ravel(), rows.outcomes)
    learned -= rows.spread(1 - kept) * chain.counts
    chain = replace(chain, prior=np.where(rows.spread(undeclared), learned, chain.prior))
    return _extend(chain, worths, ends, lent * kept * shares)


def require_a_reward(chain: CountedChain) -> None:
    """Refuse rewards that are all 0, since no outcome could stand in for one that is not."""
    if not chain.has_rewards:
        raise InputError(
            "Every move pays 0, so nothing says what a move could pay, and every value would be "
            "a certain 0. Add a row with count 0 for a move that pays, or leave out the reward "
            "column if only the probabilities matter."
        )


def note_certain_states(chain: CountedChain, values: np.ndarray) -> None:
    """Say which thin states are still certain, because nothing else is known to be possible."""
    structure = chain.structure
    thin = np.append(structure.rows.sum(chain.counts) < _THIN, False)[structure.state_row]
    suspects = np.flatnonzero(thin & (values[:, 0] == values[:, 1]))
    if len(certain := suspects[np.ptp(values[suspects], axis=1) == 0]):
        note(
            f"Seen only a few times, yet certain: {chain.states.name(certain)}. If anything else "
            "can happen there, add a row for it with count 0."
        )


def _by_row(chain: CountedChain, by_state: np.ndarray) -> np.ndarray:
    """Average a (..., live states) array over the states of each row."""
    row = chain.structure.state_row[chain.structure.state_row >= 0]
    return np.apply_along_axis(lambda each: np.bincount(row, each), -1, by_state) / np.bincount(row)


def _extremes(chain: CountedChain, worths: Worths, undeclared: np.ndarray) -> np.ndarray:
    """Return each state's worst and best edge, which are another state's where it borrows."""
    structure, sizes = chain.structure, chain.structure.rows.sizes
    row = structure.state_row[worths.live]
    varied = _by_row(chain, np.ptp(worths.worth[worths.own], axis=0) > worths.margin) > 0
    thin = structure.rows.sum(chain.counts) < _THIN
    borrows = undeclared & (~varied | (thin & (sizes < sizes.max())))
    if not borrows.any():
        return worths.own
    ends = worths.of_neighbours()
    # Where the neighbours know no better, the last step of a game looks to the whole chain.
    can_end = np.bincount(structure.edges[0], structure.state_row[structure.next_state] < 0) > 0
    alone = (~varied & (thin | (sizes == 1)))[row] & can_end[worths.live]
    alone &= ~worths.beyond(ends).any(axis=0)
    ends[:, alone] = worths.of_chain(only_endings=not _typical_swing(chain, worths))
    return np.where(worths.beyond(ends) & borrows[row], ends, worths.own)


def _most_weight(chain: CountedChain, worths: Worths, ends: np.ndarray) -> np.ndarray | float:
    """Return the weight at which each extreme is worth a typical move, so a jackpot stays rare."""
    if not (swing := _typical_swing(chain, worths)):
        return np.inf
    gaps = _by_row(chain, abs(worths.worth[ends] - worths.values[worths.live]))
    return swing / np.maximum(gaps, worths.margin)


def _typical_swing(chain: CountedChain, worths: Worths) -> float:
    """Return the root mean square of r + v(s') - v(s), or 0 where values are probabilities."""
    structure = chain.structure
    ending = structure.state_row[structure.next_state] < 0
    if np.all((structure.reward == 0) | ((structure.reward == 1) & ending)):
        return 0.0
    state, outcome = structure.edges
    added = worths.worth[: len(state)] - worths.values[state]
    swing = float(np.sqrt(np.average(added**2, weights=chain.weights[outcome])))
    return swing if swing > worths.margin else 0.0


def _learn_split(
    chain: CountedChain, worths: Worths, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's number of moves to other states, and its best outcome's share."""
    state, outcome = (each[worths.ways_out] for each in chain.structure.edges)
    counts, state = chain.counts[outcome], np.searchsorted(worths.live, state)
    worst, best = worths.worth[ends][:, state]
    height = np.full(len(state), 0.5)
    above, span = worths.worth[worths.ways_out] - worst, best - worst
    np.divide(above, span, out=height, where=span > worths.margin)
    moves = _by_row(chain, np.bincount(state, counts))
    # A row counts for moves / (moves + 1), beside one that lies halfway.
    weight = moves / (moves + 1)
    total = _by_row(chain, np.bincount(state, counts * height)) / (moves + 1)
    return moves, (total.sum() - total + 0.5) / (weight.sum() - weight + 1)


def _extend(
    chain: CountedChain, worths: Worths, ends: np.ndarray, weights: np.ndarray
) -> CountedChain:
    """Append to each row the outcomes of `ends` that have weight, (2, rows)."""
    if not weights.any():
        return chain
    old = chain.structure
    side, row = np.nonzero(weights)
    order = np.argsort(np.append(old.rows.spread(np.arange(len(old.rows))), row), kind="stable")
    counts = np.append(chain.counts, np.zeros(len(row)))[order]
    prior = np.append(chain.prior, weights[side, row])[order]

    state, live = old.edges[0], worths.live
    side, at = np.nonzero(weights[:, old.state_row[live]])
    order = np.argsort(np.append(state, live[at]), kind="stable")
    edge = np.append(np.arange(len(state)), ends[side, at])[order]
    rows = Rows(old.rows.sizes + np.count_nonzero(weights, axis=0))
    structure = Structure(rows, old.state_row, worths.next_state[edge], worths.reward[edge])
    return replace(chain, structure=structure, counts=counts, prior=prior)
