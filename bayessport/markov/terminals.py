"""Deciding which of a user's states are terminal, without guessing where a guess could be wrong."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some, unknown_name
from bayessport.core.notes import note
from bayessport.readers.cells import name_key
from bayessport.readers.transitions import Transitions, plain_label, state_name


@dataclass(frozen=True, eq=False)
class States:
    """The states' labels, and finding those that a user names."""

    labels: list[Any]

    @cached_property
    def index(self) -> pd.Index:
        """The labels, as the index of a table."""
        return pd.Index(self.labels, name="state", tupleize_cols=False)

    @cached_property
    def _positions(self) -> dict[str, int]:
        names = (label if type(label) is str else str(label) for label in self.labels)
        return {name: position for position, name in enumerate(names)}

    def __contains__(self, label: object) -> bool:
        return state_name(label) in self._positions

    def listed(self, given: Any) -> list[Any]:
        """Read one state or several. A tuple, or text with commas, is one if it names a state."""
        if given is None:
            return []
        if not isinstance(given, Iterable) or (isinstance(given, str | tuple) and given in self):
            return [given]
        if isinstance(given, str):
            parts = given.split(",")
            return parts if any(part in self for part in parts) else [given]
        nested = (self.listed(each) if isinstance(each, str) else [each] for each in given)
        return [label for labels in nested for label in labels]

    def find(self, given: Any) -> np.ndarray:
        """Return the positions of one state or of several."""
        for label in (labels := self.listed(given)):
            if label not in self:
                raise unknown_name("state", label, self.labels)
        return np.array([self._positions[state_name(label)] for label in labels], dtype=int)

    def name(self, positions: np.ndarray) -> str:
        """Name the first few of these states, for a message."""
        return name_some(self.index[positions])


def find_terminals(
    moves: Transitions, terminal: Any, win: Any
) -> tuple[States, np.ndarray, np.ndarray]:
    """Return the states, with any terminal ones never seen, and masks of the ends and the wins."""
    states = States(moves.states)
    terminal = states.listed(terminal)
    if unseen := {state_name(end): end for end in terminal if end not in states}:
        labels = (end if type(end) in (int, tuple) else name for name, end in unseen.items())
        states = States([*moves.states, *map(plain_label, labels)])
    ends, wins, listed, left = np.zeros((4, len(states.labels)), dtype=bool)
    wins[states.find(win)] = True
    ends[states.find(terminal)] = True
    ends |= wins
    listed[moves.state] = True
    left[moves.state[moves.state != moves.next_state]] = True

    twins = _look_alikes(states)
    if terminal:
        _refuse_dead_ends(states, ~listed & ~ends, "it is not among the terminal states")
    else:
        others = ~left & ~wins
        _refuse_dead_ends(states, others & ~listed & twins, "it is spelled almost like another")
        # One other way to end is the loss. Beside it, a dead end may be a game that was cut short.
        if (others.sum() > 1 and wins.any()) or (others & listed).any():
            _refuse_dead_ends(states, others & ~listed, "it may or may not be an end")
        ends |= others
        if others.any():
            worth = ", and so as losses" if wins.any() else ""
            note(f"Taken as terminal{worth}, being never left: {states.name(others)}.")
    if twins.any():
        note(f"Spelled almost alike, but kept as different states: {states.name(twins)}.")
    if unseen:
        note(f"Terminal, but not in the data: {name_some(unseen)}.")
    if not ends.any():
        raise InputError(
            f"No state can reach a terminal state, because each of {states.name(left)} is left "
            "again. Name the states that end the chain, with terminal."
        )
    return states, ends, wins


def _look_alikes(states: States) -> np.ndarray:
    """Mark the names that differ from another only in letter case, width or a final full stop."""
    folded = [
        name_key(label).rstrip(".") if type(label) is str else label for label in states.labels
    ]
    uses = Counter(folded)
    return np.array([uses[name] > 1 for name in folded])


def _refuse_dead_ends(states: States, dead: np.ndarray, reason: str) -> None:
    if dead.any():
        raise InputError(
            f"Entered but never left: {states.name(dead)}. The value of such a state is unknown, "
            f"and {reason}. List every state that ends the chain in terminal. For any other, add "
            "rows with count 0 that say where it can lead."
        )
