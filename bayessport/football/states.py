"""Game states as arrays, seen by the team with the ball, and where they lie in a solved table."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from bayessport.football import contexts, field, nodes
from bayessport.football.situations import (
    OPENING,
    OPENING_WITH_REPLY,
    REPLY,
    SUDDEN_DEATH,
)

OVERTIME = 3
# In the first half, the turn where it is not known who receives the second half's kickoff.
UNKNOWN_TURN = -1
# Asks for expected points averaged over the leads that teams usually have.
UNKNOWN_LEAD = 10_000
# The node of each phase of play but the snap.
PHASE_NODES = dict(
    zip(
        ("kickoff", "free_kick", "extra_point", "two_point"),
        [*nodes.KICKOFF, *nodes.TRY_BY],
        strict=True,
    )
)
PHASES = ("snap", *PHASE_NODES)


@dataclass(frozen=True, eq=False)
class States:
    """Arrays with one row per state. `nodes` and `shares` are (states, 4): see `field.corners`."""

    nodes: np.ndarray
    shares: np.ndarray
    half: np.ndarray
    seconds: np.ndarray
    lead: np.ndarray
    turn: np.ndarray
    timeouts: np.ndarray
    other_timeouts: np.ndarray
    home_ball: np.ndarray
    game: np.ndarray

    @classmethod
    def of(cls, phase: Any, spot: Iterable[Any], /, **rest: Any) -> Self:
        """Place states by a position in `PHASES` and (down, distance, yards). All broadcast."""
        given = np.broadcast_arrays(np.atleast_1d(phase), *spot, *rest.values())
        phase, snap = given[0], given[0] == 0
        spots, shares = field.corners(*(np.where(snap, each, 1) for each in given[1:4]))
        other = np.array([0, *PHASE_NODES.values()])[phase]
        rest = {
            name: np.array(each, dtype=float if name == "seconds" else int)
            for name, each in zip(rest, given[4:], strict=True)
        }
        # A snap at 0:00 is an untimed down. A try at 0:00 is played once the half is over.
        last_snap = contexts.slice_middles(1)[1]
        seconds = rest.pop("seconds")
        seconds = np.where(snap | (seconds > 0), np.maximum(seconds, last_snap), 0)
        return cls(
            np.where(snap[:, None], nodes.SNAP[spots], other[:, None]),
            shares,
            seconds=seconds,
            **rest,
        )

    def __len__(self) -> int:
        return len(self.half)

    def take(self, rows: np.ndarray | slice) -> Self:
        """Keep some of the states."""
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    def choosing(self, choice: str, yards: np.ndarray) -> Self:
        """Return these fourth downs, `yards` from the goal, once the choice is made."""
        if choice == "go":
            return replace(self, nodes=nodes.GO[self.nodes - nodes.SNAP[field.FOURTH_DOWNS[0]]])
        knots, shares = (np.tile(each, 2) for each in field.between(yards, field.YARD_KNOTS))
        kicks = nodes.PUNT if choice == "punt" else nodes.FIELD_GOAL
        return replace(self, nodes=kicks[knots], shares=shares / 2)


def turn_and_clock(
    half: np.ndarray,
    seconds: np.ndarray,
    receives: np.ndarray,
    possession: np.ndarray,
    season: np.ndarray,
    postseason: np.ndarray,
) -> dict[str, np.ndarray]:
    """Apply the rules of half-time and of the season's overtime.

    Parameters
    ----------
    half, seconds, season, postseason : ndarray
    receives : ndarray
        Whether the team with the ball receives to open the second half: 1, 0 or NaN.
    possession : ndarray
        How often the ball has changed hands in overtime.
    """
    in_overtime = np.select(
        [
            (possession > 1) | (season < np.where(postseason, 2010, 2012)),
            possession == 1,
            season >= np.where(postseason, 2022, 2025),
        ],
        [SUDDEN_DEATH, REPLY, OPENING_WITH_REPLY],
        default=OPENING,
    )
    in_regulation = np.where(half == 1, np.nan_to_num(receives, nan=UNKNOWN_TURN), 0)
    # Play-off overtime has no end, and a fresh period is as good as that.
    endless = (half == OVERTIME) & postseason
    return {
        "turn": np.where(half == OVERTIME, in_overtime, in_regulation),
        "seconds": np.where(endless, contexts.QUARTER, seconds),
    }
