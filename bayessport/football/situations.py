"""Situations: what a snap rarely changes, seen by the team with the ball.

A situation is a matchup, a turn, both teams' timeouts and the lead. The turn is, in the first
half, whether this team receives to open the second; in overtime, one of the turns below.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np

from bayessport.football.contexts import (
    IS_LATE,
    QUARTER,
    STAGE_BEGINS,
    STAGE_HALF,
    STAGE_SLICES,
    USUAL_TIMEOUTS,
)

type Period = Literal["first half", "second half", "late", "overtime"]
PERIODS: tuple[Period, ...] = ("first half", "second half", "late", "overtime")
PERIOD_STAGES = {
    "overtime": (STAGE_HALF == 2) & (STAGE_BEGINS <= QUARTER),
    "late": IS_LATE,
    "second half": (STAGE_HALF == 2) & ~IS_LATE,
    "first half": STAGE_HALF == 1,
}

MOST_LEAD = 31
# The opening possession of overtime (where a touchdown wins, and where it does not), the
# possession that answers it, and all later ones.
OPENING, OPENING_WITH_REPLY, REPLY, SUDDEN_DEATH = range(4)

# Leads within which a team's timeouts are counted: while it leads, and while it trails.
_LEADER_COUNTS, _CHASER_COUNTS = 3, 16
_TURNS = {"first half": 2, "overtime": 4}
# By overtime turn: leads beyond these play out alike.
_LEAST, _MOST = np.array([[0, 0, -9, -1], [1, 8, 1, 1]])


@dataclass(frozen=True, eq=False)
class Situations:
    """The distinct situations of one period, for one or more matchups."""

    period: Period
    # The position of each situation within a matchup, by turn, timeouts and lead.
    _position: np.ndarray
    matchup: np.ndarray
    turn: np.ndarray
    timeouts: np.ndarray
    other_timeouts: np.ndarray
    lead: np.ndarray

    def __len__(self) -> int:
        return len(self.lead)

    def find(
        self, lead: Any, turn: Any = 0, timeouts: Any = 0, other: Any = 0, matchup: Any = 0
    ) -> np.ndarray:
        """Return the position of each situation, passing over what this period does not count."""
        lead = np.clip(lead, -MOST_LEAD, MOST_LEAD) + MOST_LEAD
        turn = np.minimum(turn, len(self._position) - 1)
        return matchup * (self._position.max() + 1) + self._position[turn, timeouts, other, lead]

    def after(self, points: int = 0, used: tuple[int, int] = (0, 0)) -> np.ndarray:
        """Return where each situation stands after some points, or after timeouts are `used`."""
        own, other = np.maximum([self.timeouts - used[0], self.other_timeouts - used[1]], 0)
        return self.find(self.lead + points, self.turn, own, other, self.matchup)

    def handed_over(self, points: int, opposite: np.ndarray) -> np.ndarray:
        """Return the other team's situation once it gets the ball, after `points` for this one."""
        turn = 1 - self.turn
        if self.period == "overtime":
            turn = np.where(self.turn < REPLY, REPLY, SUDDEN_DEATH)
        sides = self.other_timeouts, self.timeouts
        return self.find(-self.lead - points, turn, *sides, matchup=opposite[self.matchup])

    @cached_property
    def decided(self) -> np.ndarray:
        """Whether the game has ended with time on the clock."""
        if self.period != "overtime":
            return np.zeros(len(self), dtype=bool)
        ahead = (self.lead > 0) & (self.turn != OPENING_WITH_REPLY)
        return ahead | (self.lead < 0) & (self.turn == SUDDEN_DEATH) | (self.lead == _LEAST[REPLY])


@cache
def situations(period: Period, matchups: int = 1) -> Situations:
    """List a period's situations, merging those that it does not tell apart."""
    turn, own, other, lead = np.indices((_TURNS.get(period, 1), 4, 4, 2 * MOST_LEAD + 1))
    lead = lead - MOST_LEAD
    if period == "overtime":
        lead = np.clip(lead, _LEAST[turn], _MOST[turn])
    own, other = (
        np.where(
            (period == "late") & (ahead >= -_CHASER_COUNTS) & (ahead <= _LEADER_COUNTS),
            left,
            USUAL_TIMEOUTS,
        )
        for left, ahead in ((own, lead), (other, -lead))
    )
    keys = np.stack([lead, turn, own, other]).reshape(4, -1)
    distinct, position = np.unique(keys, axis=1, return_inverse=True)
    matchup = np.repeat(np.arange(matchups), distinct.shape[1])
    position = position.reshape(lead.shape)
    lead, turn, own, other = np.tile(distinct, matchups)
    return Situations(period, position, matchup, turn, own, other, lead)


def period_slices(period: Period) -> np.ndarray:
    """Return the slices of a period, within its half."""
    count = STAGE_SLICES[PERIOD_STAGES[period]].sum()
    if period == "second half":
        return period_slices("late")[-1] + 1 + np.arange(count)
    return np.arange(count + 1)
