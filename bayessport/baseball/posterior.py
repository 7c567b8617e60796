"""The posterior of the play probabilities: common Dirichlet rows, and a tilt for each context.

    p(outcome | base-out state, context) is proportional to p * exp((level + tilt) * worth)

where an outcome's worth is its runs plus the run expectancy of the state that it leaves.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayessport.baseball.contexts import tilt_prior
from bayessport.baseball.counts import Counts
from bayessport.baseball.outcomes import THIRD_OUT, outcomes
from bayessport.core.seeds import generator
from bayessport.markov.dirichlet import draw_rows, learn_strength
from bayessport.markov.seasons import draw_tilts

# Each round shares the walk-offs out afresh. They are few, so this settles at once.
_WALK_OFF_ROUNDS = 3
# A row's prior weight, in plays. Borrowing is capped because rows are drawn independently: a
# play that counted fully in three rows would make the intervals too narrow.
_LEAST_WEIGHT, _MOST_BORROWED = 8.0, 40.0
# The prior's guess where no similar row has a play: the chance of an out, a second and a third.
_ANOTHER_OUT = (0.65, 0.1, 0.002)
# A run seldom scores before a third out.
_TIMING_PLAY = 0.003


@dataclass(frozen=True, eq=False)
class Posterior:
    """Draws of the `rows` (outcomes, draws), `level` (draws,) and `tilts` (contexts, draws)."""

    rows: np.ndarray
    level: np.ndarray
    tilts: np.ndarray
    worth: np.ndarray

    @classmethod
    def fit(cls, counts: Counts, draws: int, seed: int, season_variation: bool) -> Self:
        """Draw from the posterior given `counts`."""
        plays, rng = outcomes(), generator(seed, "baseball")
        pooled = Counts(counts.seasons[:1], counts.seen.sum(axis=(0, 1)))
        seen = pooled.seen[: len(plays.runs)]
        prior = _prior_weights(seen)
        for _ in range(_WALK_OFF_ROUNDS):
            seen = pooled.completed(prior + seen)
        usual = plays.rows.normalize(prior + seen)
        worth = plays.worth(usual)
        level, tilts = draw_tilts(
            counts.completed(usual),
            usual,
            plays.rows,
            worth,
            tilt_prior(),
            draws,
            rng,
            new_season=season_variation,
        )
        return cls(draw_rows(prior + seen, plays.rows, draws, rng), level, tilts, worth)

    @property
    def draws(self) -> int:
        """The number of draws."""
        return len(self.level)

    def mean(self) -> Self:
        """Return the posterior mean, as a single draw."""
        means = (each.mean(axis=-1, keepdims=True) for each in (self.rows, self.level, self.tilts))
        return type(self)(*means, self.worth)  # type: ignore[call-arg]

    def weights(self, block: slice, home_edge: float = 0.0) -> np.ndarray:
        """Return every context's rows for some draws, not normalised: (contexts x outcomes, draws).

        `home_edge` tilts the home side's batting up, and the visitors' down.
        """
        edge = np.repeat([-home_edge, home_edge], len(self.tilts) // 2)
        theta = self.level[block] + self.tilts[:, block] + edge[:, None]
        worths, which = self._distinct_worths
        weights = np.exp(theta[:, None] * worths[:, None]).take(which, axis=1)
        # A contiguous copy lets NumPy multiply whole contexts at a time.
        weights *= np.ascontiguousarray(self.rows[:, block])
        return weights.reshape(-1, weights.shape[-1])

    @cached_property
    def _distinct_worths(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.worth, return_inverse=True)


def _prior_weights(seen: np.ndarray) -> np.ndarray:
    """Let each row borrow as strongly as rows agree, but never more plays than its like have."""
    rows, mean = outcomes().rows, _prior_mean(seen)
    agreement = learn_strength(seen, mean, rows, least=1, most=_MOST_BORROWED)
    visits = rows.sum(seen).reshape(3, -1)
    lendable = (visits.sum(axis=0) - visits).ravel()
    return rows.spread(_LEAST_WEIGHT + agreement * lendable / (agreement + lendable)) * mean


def _prior_mean(seen: np.ndarray) -> np.ndarray:
    """Guess each row from the two that have the same bases and other outs.

    They say how many outs a play makes and, given that, where the runners end up.
    """
    plays = outcomes()
    outs, bases = np.divmod(plays.before, 8)
    made, ends = plays.after // 8 - outs, plays.after == THIRD_OUT
    similar = (bases[:, None] == bases) & (outs[:, None] != outs)

    # One out at a time, since only rows with room for another out can show it.
    rate = np.ones(len(made))
    for so_far, guess in enumerate(_ANOTHER_OUT):
        at_risk = similar & (made >= so_far) & (outs + so_far < 3)
        another = ((at_risk & (made > so_far)) @ seen + guess) / (at_risk @ seen + 1)
        rate *= np.select([made > so_far, (made == so_far) & ~ends], [another, 1 - another], 1)

    result = np.where(ends, -1, (made * 8 + plays.after % 8) * 5 + plays.runs)
    _, group, size = np.unique(plays.before * 4 + made, return_inverse=True, return_counts=True)
    alike = (similar & (result[:, None] == result)) @ seen + 1 / size[group]
    alike = np.where(ends, _TIMING_PLAY**plays.runs, alike)
    return plays.rows.normalize(rate * alike / np.bincount(group, alike)[group])
