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
# The prior's guess where no similar row has a play: no out, one, two or three.
_OUTS_MADE = np.array([0.35, 0.6, 0.049, 0.001])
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
        mean = _prior_mean(seen)
        prior = learn_strength(seen, mean, plays.rows) * mean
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
        weights *= self.rows[:, block]
        return weights.reshape(-1, weights.shape[-1])

    @cached_property
    def _distinct_worths(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.worth, return_inverse=True)


def _prior_mean(seen: np.ndarray) -> np.ndarray:
    """Guess each row from the two that have the same bases and other outs.

    They say how many outs a play makes and, given that, where the runners end up.
    """
    plays = outcomes()
    outs, bases = np.divmod(plays.before, 8)
    made, ends = plays.after // 8 - outs, plays.after == THIRD_OUT
    similar = (bases[:, None] == bases) & (outs[:, None] != outs)

    # A row cannot show more outs than are left, and this row counts any surplus as its third.
    comparable = similar & (made[:, None] <= 3 - outs)
    as_many = np.minimum(made, 3 - outs[:, None]) == made[:, None]
    rate = ((comparable & as_many) @ seen + _OUTS_MADE[made]) / (comparable @ seen + 1)

    result = np.where(ends, -1, (made * 8 + plays.after % 8) * 5 + plays.runs)
    _, group, size = np.unique(plays.before * 4 + made, return_inverse=True, return_counts=True)
    alike = (similar & (result[:, None] == result)) @ seen + 1 / size[group]
    alike = np.where(ends, _TIMING_PLAY**plays.runs, alike)
    return plays.rows.normalize(rate * alike / np.bincount(group, alike)[group])
