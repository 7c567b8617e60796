"""From a user's moves to a chain's structure, with a count for each outcome of each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.limits import MAX_STATES, require_within
from bayessport.core.notes import note
from bayessport.markov.rows import Rows
from bayessport.markov.structure import Structure
from bayessport.markov.terminals import States, find_terminals
from bayessport.readers.transitions import Transitions


@dataclass(frozen=True, eq=False)
class CountedChain:
    """A user's chain: `counts` and `prior` weights by outcome, and the states that are `wins`.

    Only a file saved by 0.1.0 has a `tilt` that all rows share: each outcome's lean, and the mean
    and standard deviation of theta.
    """

    states: States
    structure: Structure
    counts: np.ndarray
    prior: np.ndarray
    wins: np.ndarray
    tilt: tuple[np.ndarray, float, float] | None = None

    @property
    def weights(self) -> np.ndarray:
        """The weights of the Dirichlet posterior."""
        return self.counts + self.prior

    @property
    def has_rewards(self) -> bool:
        """Whether any state is a win or any move pays."""
        return bool(self.wins.any() or np.any(self.structure.reward))

    @property
    def terminals(self) -> np.ndarray:
        """The positions of the terminal states."""
        return np.flatnonzero(self.structure.state_row < 0)


def count_chain(moves: Transitions, terminal: Any, win: Any, prior: float) -> CountedChain:
    """Add up the moves, and refuse a chain whose values are not defined."""
    require_within("states", len(moves.states), MAX_STATES)
    states, ends, wins = find_terminals(moves, terminal, win)
    edges = _edges(moves, states, ends, wins)
    state, outcome = edges["state"], edges["outcome"]
    _refuse_repeats(edges, moves, states)

    # A state without a group has a row of its own, numbered after the groups.
    shared = edges["group"] >= 0
    row = _ranks(np.where(shared, edges["group"], edges["group"].max() + 1 + state))
    own = np.arange(len(state)) - np.searchsorted(state, state)
    flat = _ranks(row, np.where(shared, outcome, own))
    state_row, outcome_row = np.full(len(ends), -1), np.empty(flat.max() + 1, dtype=int)
    state_row[state], outcome_row[flat] = row, row
    rows = Rows(np.bincount(outcome_row))
    _refuse_gaps(edges, rows.sizes[row] != np.bincount(state)[state], moves, states)

    structure = Structure(rows, state_row, edges["next_state"], edges["reward"])
    if len(structure.trapped):
        raise InputError(
            f"These states can never reach a terminal state: {states.name(structure.trapped)}. "
            "Name them in terminal, or add a row with count 0 for a possible way out."
        )
    counts = np.bincount(flat, edges["count"])
    return CountedChain(states, structure, counts, np.full(len(counts), prior), wins)


def _edges(
    moves: Transitions, states: States, ends: np.ndarray, wins: np.ndarray
) -> dict[str, np.ndarray]:
    """Merge equal moves, sorted by state and then by outcome."""
    live = ~ends[moves.state]
    if not live.any():
        raise InputError("Every move starts in a terminal state, so there is nothing to fit.")
    if (restarts := ~live & (moves.state != moves.next_state)).any():
        names = states.name(np.unique(moves.state[restarts]))
        note(f"Left out {restarts.sum():,} rows that leave a terminal state: {names}.")
    if wins.any() and moves.reward is not None:
        note("Values are win probabilities, so the reward column is not used.")
    if not wins.any() and moves.reward is None:
        note("With neither win nor a reward column, every value is 0. Absorption still applies.")

    reward = wins[moves.next_state] if wins.any() or moves.reward is None else moves.reward
    columns = {
        "state": moves.state,
        "group": _codes(moves.group, len(live)),
        "outcome": _codes(moves.outcome, len(live)),
        "next_state": moves.next_state,
        "reward": reward + 0.0,
    }
    columns = {name: column[live] for name, column in columns.items()}
    edge = _ranks(*columns.values())
    example = np.empty(edge.max() + 1, dtype=int)
    example[edge] = np.arange(len(edge))
    merged = {name: column[example] for name, column in columns.items()}
    return merged | {"count": np.bincount(edge, moves.count[live])}


def _codes(names: pd.Categorical | None, length: int) -> np.ndarray:
    if names is None:
        return np.full(length, -1)
    return np.where(names == "", -1, names.codes).astype(int)


def _ranks(*keys: np.ndarray) -> np.ndarray:
    """Rank the distinct combinations of `keys`. Hashing beats a sort of a log."""
    combined, size = np.zeros(len(keys[0]), dtype=np.int64), 1
    for key in keys:
        if key.min() == key.max():
            continue
        codes, distinct = pd.factorize(key, sort=True)
        if size * len(distinct) >= 2**62:
            combined = pd.factorize(combined, sort=True)[0]
            size = int(combined.max()) + 1
        combined, size = combined * len(distinct) + codes, size * len(distinct)
    return pd.factorize(combined, sort=True)[0]


def _refuse_repeats(edges: dict[str, np.ndarray], moves: Transitions, states: States) -> None:
    if moves.outcome is None:
        return
    state, group, outcome = edges["state"], edges["group"], edges["outcome"]
    same_state = np.diff(state) == 0
    if (torn := same_state & (np.diff(group) != 0)).any():
        raise InputError(
            f"All rows of a state need the same group, unlike those of "
            f"{states.name(np.unique(state[1:][torn]))}."
        )
    if (torn := same_state & (np.diff(outcome) == 0) & (group[1:] >= 0)).any():
        at = int(torn.argmax())
        raise InputError(
            f"From the state {states.name(state[[at]])}, the outcome "
            f"{moves.outcome.categories[outcome[at]]!r} has more than one next state or reward. "
            "Give each an outcome of its own."
        )


def _refuse_gaps(
    edges: dict[str, np.ndarray], short: np.ndarray, moves: Transitions, states: States
) -> None:
    if moves.outcome is None or not short.any():
        return
    state, group = edges["state"][short][0], edges["group"][short][0]
    outcome = edges["outcome"]
    lacking = np.setdiff1d(outcome[edges["group"] == group], outcome[edges["state"] == state])
    raise InputError(
        f"No row says where the outcome {moves.outcome.categories[lacking[0]]!r} of its group "
        f"leads from the state {states.name(np.array([state]))}. Add one with count 0, here and "
        f"for any outcome that {states.name(np.unique(edges['state'][short]))} never had."
    )
