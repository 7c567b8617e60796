"""Passes of the filter over a league: which effects get slots, and resuming an earlier pass."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from bayessport.core.summary import blocks
from bayessport.core.threads import in_threads
from bayessport.ratings.dynamic import kalman
from bayessport.ratings.dynamic.kalman import Rows, Settings, State, Trace
from bayessport.ratings.dynamic.league import League

# Which covariances a pass keeps. "needed" keeps an effect until its last row, which gives the
# same likelihood and edges as keeping it for ever. "kept" also keeps what today's table needs.
type Memory = Literal["none", "needed", "kept"]

# A "kept" pass gives up no slot until it has this many, nor one that was used in the last days.
_ROOMY_SLOTS, _RECENT_DAYS = 400, 730
# Less work than this does not repay a thread.
_BATCH_SECONDS = 0.005


def in_batches[T](work: Callable[[slice], T], passes: int, seconds: float) -> list[T]:
    """Share out passes that cost `seconds` each, and return what `work` makes of each batch."""
    batches = list(blocks(passes, 1, math.ceil(_BATCH_SECONDS / max(seconds, 1e-9))))
    return list(in_threads(work, batches, None))


@dataclass(frozen=True)
class Bookmark:
    """Where a pass over `league` ended."""

    league: League
    state: State


@dataclass(frozen=True)
class Plan:
    """Rows to filter, and the slot of each effect, or -1."""

    league: League
    rows: Rows
    slot: np.ndarray
    # For a pass that resumes: the new positions of the earlier league's effects.
    moved: np.ndarray | None = None

    @classmethod
    def of(cls, league: League, rows: Rows, memory: Memory, after: Bookmark | None = None) -> Self:
        """Plan a pass. Every pass that follows the plan must resume as `after` does."""
        moved = None if after is None else after.league.positions_in(league)
        slot = np.full(len(league.kind), -1)
        if memory == "none":
            return cls(league, rows, slot, moved)

        first, last = np.full(len(slot), np.inf), np.full(len(slot), -np.inf)
        if after is not None and moved is not None:
            held = after.state.occupant
            slot[moved[held]], last[moved[held]] = np.arange(len(held)), after.state.day[held]
        days = np.repeat(rows.day, np.diff(rows.starts))
        np.minimum.at(first, rows.effect, days)
        np.maximum.at(last, rows.effect, days)
        roomy, rest = (_ROOMY_SLOTS, _RECENT_DAYS) if memory == "kept" else (0, 0)
        taken = sorted((last[effect], slot[effect]) for effect in np.flatnonzero(slot >= 0))
        waiting = np.flatnonzero((slot < 0) & np.isfinite(first))
        for effect in waiting[np.argsort(first[waiting], kind="stable")]:
            reuse = len(taken) > roomy and taken[0][0] + rest < first[effect]
            slot[effect] = heapq.heappop(taken)[1] if reuse else len(taken)
            heapq.heappush(taken, (last[effect], slot[effect]))
        return cls(league, rows, slot, moved)

    @cached_property
    def slots(self) -> int:
        """The size of the covariance matrix."""
        return int(self.slot.max()) + 1

    @property
    def seconds(self) -> float:
        """A pass's rough cost. It is counted, not timed, so that routes never depend on load."""
        return len(self.rows.day) * (150 + 6 * self.slots + 0.06 * self.slots**2) * 1e-9

    def log_likelihoods(self, free: np.ndarray) -> np.ndarray:
        """Return the log likelihood for each column of the scales' `free` values."""
        settings = self.league.settings(free)

        def total(some: slice) -> np.ndarray:
            sets, scratch = np.arange(free.shape[1])[some], kalman.empty_trace(self.rows)
            return kalman.log_likelihoods(self.rows, self.slot, self.slots, settings, sets, scratch)

        return np.concatenate(in_batches(total, free.shape[1], self.seconds))

    def run(
        self, settings: Settings, which: int, after: Bookmark | None = None
    ) -> tuple[State, Trace]:
        """Filter the rows for one set of scales."""
        state = kalman.prior_state(settings, which, self.slots)
        trace = kalman.empty_trace(self.rows)
        if after is not None and self.moved is not None:
            earlier, held = after.state, len(after.state.occupant)
            played = np.flatnonzero(after.league.has_played)
            for now, before in zip(state[:3], earlier[:3], strict=True):
                now[self.moved[played]] = before[played]
            state.occupant[:held] = self.moved[earlier.occupant]
            state.covariance[:held, :held] = earlier.covariance
        kalman.run_filter(
            self.rows, 0, len(self.rows.day), self.slot, settings, which, state, trace
        )
        return state, trace
