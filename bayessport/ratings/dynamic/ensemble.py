"""From draws of the scales to draws of the effects, with few passes of the filter.

In a *mixture*, each distinct set of scales gets a pass of its own. Otherwise one full pass at the
centre gives the covariance, and the mean moves with the scales along slopes from quick passes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bayessport.core.summary import blocks
from bayessport.ratings.dynamic.assumptions import Assumptions, Values
from bayessport.ratings.dynamic.kalman import Rows, State, Trace, moves
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.dynamic.passes import Bookmark, Memory, Plan

_STEP = 1e-3


@dataclass(frozen=True)
class Ensemble:
    """The passes that stand for all draws of the scales."""

    # Each pass's free values, and which covariances it keeps.
    points: np.ndarray
    memories: Sequence[Memory]
    # For each draw, the pass that gives its mean and covariance.
    source: np.ndarray
    # If not a mixture, how far each draw is from the centre, in steps: (scales, draws).
    offsets: np.ndarray | None

    @classmethod
    def mixture(cls, free: np.ndarray) -> Self:
        """Give each distinct column of `free` a pass."""
        points, source = np.unique(free.T, axis=0, return_inverse=True)
        return cls(points, ["kept"] * len(points), source, None)

    @classmethod
    def linear(cls, assumptions: Assumptions, draws: Values, full: Memory, quick: Memory) -> Self:
        """Expand around the means of the scales."""
        centre, size = assumptions.centre(draws), len(assumptions.scales)
        points = centre + np.r_[np.zeros((2, size)), _STEP * np.eye(size)]
        at, beyond = assumptions.values(centre), assumptions.values(centre + _STEP)
        offsets = np.array([(draws[name] - at[name]) / (beyond[name] - at[name]) for name in at])
        source = np.zeros(offsets.shape[1], dtype=int)
        return cls(points, [full, *[quick] * (size + 1)], source, offsets)

    def run(
        self,
        league: League,
        rows: Rows,
        after: Sequence[Bookmark] | None = None,
        for_table: bool = True,
    ) -> Iterator[tuple[State, Trace]]:
        """Make each pass over `rows`. Unless `for_table`, only the traces will be used."""
        plans: dict[Memory, Plan] = {}
        settings = league.settings(self.points.T)
        for position, memory in enumerate(self.memories):
            bookmark = None if after is None else after[position]
            if memory not in plans:
                lean = memory == "kept" and not for_table
                plans[memory] = Plan.of(league, rows, "needed" if lean else memory, bookmark)
            yield plans[memory].run(settings, position, bookmark)

    def means(self, by_pass: np.ndarray) -> np.ndarray:
        """Turn (rows, passes) means into (rows, draws) means."""
        if self.offsets is None:
            return by_pass[:, self.source]
        # Not a matrix product, whose rounding would make a row depend on its neighbours.
        slopes = by_pass[:, 2:] - by_pass[:, 1:2]
        return by_pass[:, :1] + np.einsum("rs,sd->rd", slopes, self.offsets)

    def effects(
        self, league: League, states: Sequence[State], scales: Values, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw every effect as of the last day: (effects, draws)."""
        draws = self.means(np.column_stack([state.mean for state in states]))
        draws += self._doubt(states, rng)
        for block in league.blocks.values():
            motion, since = block.motion_draws(scales), states[0].day[block.span]
            for rows in blocks(0 if block.stem is None else block.size, draws.shape[1]):
                days, which = np.unique(since[rows], return_inverse=True)
                kept, added = moves(days, np.full(len(days), league.today), league.breaks, motion)
                part = draws[block.span][rows]
                part *= kept[which]
                part += np.sqrt(added)[which] * rng.standard_normal(part.shape)
        return draws

    def _doubt(self, states: Sequence[State], rng: np.random.Generator) -> np.ndarray:
        """Draw how far each effect is from its mean, as of its own last day."""
        states, held = states[: self.source.max() + 1], states[0].occupant
        sds = np.sqrt([state.variance for state in states])
        correlations = np.array([state.covariance for state in states])
        correlations /= sds[:, held, None] * sds[:, None, held]
        roots = np.linalg.cholesky(correlations + 1e-10 * np.eye(len(held)))
        noise = rng.standard_normal((sds.shape[1], len(self.source)))
        if len(states) == 1:
            noise[held] = roots[0] @ noise[held]
            return np.multiply(noise, sds.T, out=noise)
        for some in blocks(len(self.source), len(held) ** 2):
            noise[held, some] = np.einsum("dij,jd->id", roots[self.source[some]], noise[held, some])
        return noise * sds[self.source].T
