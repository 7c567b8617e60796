"""The contexts on which teams' behaviour depends: the stage of the game, and the lead.

The clock is cut into slices, short near the end of each half. A stage is a run of slices in
which teams behave alike. Slice 0 is the clock at zero, and slice 1 allows one last snap.
"""

import numpy as np

HALF = 1800
QUARTER = 900

# Half, seconds left in it when the stage begins, and seconds per slice. Each half's end is first.
STAGE_HALF, STAGE_BEGINS, STAGE_STEP = np.array(
    [
        *[(1, begins, 4) for begins in (4, 8, 12, 20, 40, 60)],
        *[(1, 120, 6), (1, 240, 12), (1, HALF, 20)],
        *[(2, begins, 4) for begins in (4, 8, 12, 20, 28, 40, 60, 80, 100, 120)],
        *[(2, begins, 6) for begins in (144, 180, 240, 300)],
        *[(2, 420, 12), (2, 600, 12), (2, QUARTER, 12), (2, HALF, 20)],
    ]
).T
STAGES = len(STAGE_HALF)
STAGE_ENDS = np.where(np.diff(STAGE_HALF, prepend=0), 0, np.roll(STAGE_BEGINS, 1))
STAGE_SLICES = (STAGE_BEGINS - STAGE_ENDS) // STAGE_STEP
STAGE_NAMES = [
    f"half {half}, {begins} s" for half, begins in zip(STAGE_HALF, STAGE_BEGINS, strict=True)
]

# In these stages it matters whether a play stops the clock.
IS_FINE = STAGE_STEP <= 6
# In these, the chain keeps count of timeouts.
TIMEOUT_SECONDS = 300
IS_LATE = (STAGE_HALF == 2) & (STAGE_BEGINS <= TIMEOUT_SECONDS)

# The least lead in each group of scores that call for the same plan. The first has no least.
GROUP_LEAD = np.array([-17, -16, -8, -3, -2, 0, 1, 3, 4, 9, 17])
LEADS = len(GROUP_LEAD)
# Leads, after a touchdown, that each have their own rate of two-point tries.
TRY_LEADS = np.arange(-20, 21)

# The yard lines from which a field goal can be made, and from which it is nearly sure.
KICKING_RANGE, CLOSE_RANGE = 44, 30
ZONES = ("out of range", "in range", "close")
# What a play does to the clock, and where it leaves the ball.
CLOCKS = (
    *(f"running, {zone}" for zone in ZONES),
    *(f"stopped, {zone}" for zone in ZONES[:2]),
    "score or change of possession",
)
STOPPED, CHANGE = len(ZONES), len(CLOCKS) - 1
MOST_LAG = 12
DURATIONS = (*map(str, range(MOST_LAG + 1)), "expires", "own timeout", "other timeout")
EXPIRES, OWN_TIMEOUT, OTHER_TIMEOUT = range(MOST_LAG + 1, MOST_LAG + 4)
STAGE_MOST_LAG = np.select([IS_FINE, STAGE_STEP == 12], [MOST_LAG, 6], default=3)
STAGE_CAN_EXPIRE = IS_FINE & (STAGE_ENDS < 48)

KICKOFFS = ("ordinary", "after a safety", "onside likely")
# What a team is taken to have where the chain, or a file, does not count its timeouts.
USUAL_TIMEOUTS = 2
PLAY_CLOCK = 40


def slice_tops(half: int) -> np.ndarray:
    """Return the most seconds that can be left in each slice of a half."""
    stages = half == STAGE_HALF
    return np.append(0, np.repeat(STAGE_STEP[stages], STAGE_SLICES[stages]).cumsum())


def slice_middles(half: int) -> np.ndarray:
    """Return the mean of the whole seconds that can be left in each slice of a half."""
    tops = slice_tops(half)
    return np.append(0, (tops[1:] + tops[:-1] + 1) / 2)


def slice_of(half: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Return the slice of a snap. An untimed down is in slice 1."""
    first, second = (np.searchsorted(slice_tops(each), seconds) for each in (1, 2))
    return np.maximum(np.where(half == 1, first, second), 1)


def stage_of(half: np.ndarray | int, seconds: np.ndarray | int) -> np.ndarray:
    """Return the stage at some seconds left in the first or second half."""
    moment = np.asarray(2 * HALF * half + seconds)
    return np.searchsorted(2 * HALF * STAGE_HALF + STAGE_BEGINS, moment)


def lead_group(lead: np.ndarray) -> np.ndarray:
    """Return the group of the lead of the team with the ball."""
    return np.searchsorted(GROUP_LEAD[1:], lead, side="right")


def zone_of(yards: np.ndarray) -> np.ndarray:
    """Return the position in `ZONES` of each yard line."""
    return (yards <= KICKING_RANGE).astype(int) + (yards <= CLOSE_RANGE)


def style_group(stage: np.ndarray, group: np.ndarray, close: np.ndarray | bool) -> np.ndarray:
    """Return the group whose plays a team calls. One kick from a win, it plays as if it led."""
    kick_wins = np.isin(GROUP_LEAD[group], [-2, 0]) & close
    ending = (STAGE_HALF[stage] == 2) & (STAGE_BEGINS[stage] <= 120)
    return np.where(kick_wins & ending, lead_group(np.array(1)), group)


def spare_downs(stage: np.ndarray | int, down: np.ndarray, timeouts: np.ndarray) -> np.ndarray:
    """Count the play clocks that kneeling would use up, against the defence's `timeouts`."""
    return np.clip(4 - down - np.where(IS_LATE[stage], timeouts, 1), 0, 3).astype(int)


def kickoff_type(stage: np.ndarray | int, lead: np.ndarray) -> np.ndarray:
    """Return the position in `KICKOFFS` of a kickoff after a score, by the receivers' lead."""
    desperate = (lead > 8) | (lead > 0) & (STAGE_BEGINS[stage] <= 120)
    return np.where(IS_LATE[stage] & desperate, 2, 0)


def try_context(stage: np.ndarray | int, lead: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return whether a try is in the fourth quarter, and the position of its lead."""
    fourth = (STAGE_HALF[stage] == 2) & (STAGE_BEGINS[stage] <= QUARTER)
    lead = np.clip(lead, TRY_LEADS[0], TRY_LEADS[-1]).astype(int)
    return np.asarray(fourth, dtype=int), lead - TRY_LEADS[0]
