"""The 24 base-out states, and everything that a play can do to them.

Bases are coded 1 for first, 2 for second and 4 for third, added up. A base-out state is
``8 * outs + bases``, and 24 is the third out.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product

import numpy as np

from bayessport.markov.rows import Rows

BASES = ("___", "1__", "_2_", "12_", "__3", "1_3", "_23", "123")
BASE_OUTS = 24
THIRD_OUT = 24
MOST_RUNS = 4

_OUT, _AT_BAT, _HOME = -1, 0, 4


def base_out(outs: np.ndarray, bases: np.ndarray) -> np.ndarray:
    """Return base-out states. Runners left on base do not matter."""
    return np.minimum(8 * outs + bases, THIRD_OUT)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Every legal play: its base-out state before and after, and its runs."""

    before: np.ndarray
    after: np.ndarray
    runs: np.ndarray
    rows: Rows

    def find(self, before: np.ndarray, after: np.ndarray, runs: np.ndarray) -> np.ndarray:
        """Return each play's position among the outcomes, or -1 if it is not legal."""
        positions = np.full((BASE_OUTS, THIRD_OUT + 1, MOST_RUNS + 2), -1)
        positions[self.before, self.after, self.runs] = np.arange(len(self.runs))
        return positions[before, after, np.clip(runs, -1, MOST_RUNS + 1)]

    def worth(self, probabilities: np.ndarray) -> np.ndarray:
        """Return each outcome's runs, plus those still expected after it under one set of rows."""
        steps = np.zeros((THIRD_OUT + 1, THIRD_OUT + 1))
        np.add.at(steps, (self.before, self.after), probabilities)
        scored = np.append(self.rows.sum(probabilities * self.runs), 0)
        return self.runs + np.linalg.solve(np.eye(len(steps)) - steps, scored)[self.after]


@cache
def outcomes() -> Outcomes:
    """List the legal plays, grouped by the state that they start from."""
    legal = sorted({play for bases in range(8) for play in _plays_from(bases)})
    before, after, runs = np.array(legal).T
    return Outcomes(before, after, runs, Rows(np.bincount(before)))


def _plays_from(bases: int) -> set[tuple[int, int, int]]:
    """Let the batter and each runner be out, hold or advance, with nobody passing anybody."""
    starts = [_AT_BAT, *(base for base in (1, 2, 3) if bases >> (base - 1) & 1)]
    plays = set()
    for ends in product(*([_OUT, *range(start, _HOME + 1)] for start in starts)):
        safe = [end for end in ends if end != _OUT]
        if all(behind < ahead or ahead == _HOME for behind, ahead in pairwise(safe)):
            made, runs = ends.count(_OUT), ends.count(_HOME)
            occupied = sum(1 << (end - 1) for end in safe if _AT_BAT < end < _HOME)
            plays |= {
                (8 * outs + bases, min(8 * (outs + made) + occupied, THIRD_OUT), runs)
                for outs in range(min(3, 4 - made))
            }
    return plays
