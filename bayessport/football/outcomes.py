"""What a snap can lead to, and where that leaves the ball.

An outcome is a family and a size. Sizes are measured from landmarks (the line of scrimmage, the
line to gain), so an outcome means the same at every spot and neighbours can share their counts.
A play between two sizes counts partly toward each, which keeps its yardage.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayessport.football import field

_SIZES: dict[str, tuple[float, ...]] = {
    "loss": (1, 5, 13),  # Yards.
    "incomplete": (0,),
    "short": (0, 1 / 3, 2 / 3, 1),  # Share of the way to a yard short of the line to gain.
    "first_down": (0, 3, 7, 13, 21, 32, 50, 80),  # Yards past the line to gain.
    "automatic_first_down": (0, 0.5, 1),  # As for "short".
    "replay_back": (1, 5, 15),  # Yards, with the down played again.
    "replay_forward": (0, 0.5, 1),  # As for "short".
    "turnover": (-70, -30, -10, 10, 30, 42, 54, 70),  # Net yards. Punts are here too.
    "touchdown": (0,),
    "safety": (0,),
    "return_touchdown": (0,),
    "forced_safety": (0,),  # The other team takes the ball, and is downed in its end zone.
}
FAMILY = np.repeat(list(_SIZES), [len(sizes) for sizes in _SIZES.values()])
SIZE = np.concatenate(list(_SIZES.values()))
NAMES = [f"{family} {size:.2g}" for family, size in zip(FAMILY, SIZE, strict=True)]

# Scoring events, and their points for the team that snapped the ball.
SCORES = {"touchdown": 6, "field_goal": 3, "safety": -2, "return_touchdown": -6, "forced_safety": 2}

# Context and team strength tilt whole kinds of outcomes. Each has its rough worth in points,
# which only sets the direction in which a stronger team's plays lean.
KINDS = {
    "stopped": -0.4,
    "incomplete": -0.8,
    "penalty": 0.0,
    "first_down": 1.0,
    "long_gain": 2.2,
    "touchdown": 2.7,
    "giveaway": -4.5,
}
KIND = np.select(
    [
        np.isin(FAMILY, ["loss", "short"]),
        FAMILY == "incomplete",
        np.isin(FAMILY, ["automatic_first_down", "replay_back", "replay_forward", "forced_safety"]),
        FAMILY == "first_down",
        FAMILY == "touchdown",
    ],
    [0, 1, 2, np.where(SIZE < 20, 3, 4), 5],
    default=6,
)
STOPS_CLOCK = ~np.isin(FAMILY, ["loss", "short", "first_down"])

FIELD_GOAL_RESULTS = ("good", "missed", "return_touchdown")
LONGEST_FIELD_GOAL = 52  # The yard line of a 70-yard kick.
KICKOFF_RESULTS = (*map(str, field.YARD_KNOTS), "recovered", "return_touchdown")
RECOVERY_YARDS = 50.0
TRY_RESULTS = ("good", "failed", "returned")

_BY_SHARE = np.isin(FAMILY, ["short", "automatic_first_down", "replay_forward"])
_SAFETY_RANGE = 75


@dataclass(frozen=True)
class Landing:
    """The next snap after each outcome at each of some spots: arrays of (spots, outcomes)."""

    down: np.ndarray
    distance: np.ndarray
    yards: np.ndarray
    changes_hands: np.ndarray


def land(down: np.ndarray, distance: np.ndarray, yards: np.ndarray) -> Landing:
    """Apply the rules of downs. Scoring outcomes have no next snap, and hold any value."""
    down, distance, yards = down[:, None], distance[:, None], yards[:, None]
    gain = np.select(
        [np.isin(FAMILY, ["loss", "replay_back"]), _BY_SHARE, FAMILY == "first_down"],
        [-SIZE, SIZE * (distance - 1), distance + SIZE],
        default=SIZE,
    )
    reached = np.clip(yards - gain, 1, 99)
    uses_down = np.isin(FAMILY, ["loss", "incomplete", "short"])
    changes_hands = (FAMILY == "turnover") | uses_down & (down == 4)
    fresh = changes_hands | np.isin(FAMILY, ["first_down", "automatic_first_down"])
    left = distance - (yards - reached)
    reached = np.where(changes_hands, 100 - reached, reached)
    return Landing(
        down=np.where(fresh, 1, down + uses_down),
        distance=np.where(fresh, np.minimum(10, reached), left),
        yards=reached,
        changes_hands=changes_hands,
    )


def possible(distance: np.ndarray, yards: np.ndarray, punt: bool = False) -> np.ndarray:
    """Return which outcomes can happen at each spot, as (spots, outcomes)."""
    distance, yards = distance[:, None], yards[:, None]
    opens_family = np.append(True, FAMILY[1:] != FAMILY[:-1])
    room = _room(FAMILY, distance, yards)
    can = np.where(opens_family, room >= SIZE, room > np.roll(SIZE, 1))
    can &= (FAMILY != "safety") | (yards >= _SAFETY_RANGE)
    if punt:
        return can & (np.isin(FAMILY, ["first_down", "turnover", *SCORES]))
    return can


def _room(family: np.ndarray, distance: np.ndarray, yards: np.ndarray) -> np.ndarray:
    """Return the largest size that the field leaves for each family."""
    return np.select(
        [
            np.isin(family, ["loss", "replay_back"]),
            np.isin(family, FAMILY[_BY_SHARE]),
            family == "first_down",
            family == "turnover",
        ],
        [np.maximum(99 - yards, 1), distance > 1, yards - distance - 1, yards - 1],
        default=0,
    )


def classify(snaps: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Name each snap's family and size, from ``next_down, next_yards, changes_hands, points``."""
    down, distance, yards, points, changes = (
        snaps[name].to_numpy()
        for name in ("down", "distance", "yards_to_goal", "points", "changes_hands")
    )
    reached = np.where(changes, 100 - snaps["next_yards"], snaps["next_yards"])
    gain, next_down = yards - reached, snaps["next_down"].to_numpy()
    action = snaps["action"].to_numpy()
    on_downs = changes & (down == 4) & (action != "punt") & (gain > -15) & (gain < distance)
    same_line = snaps["next_distance"].to_numpy() == distance - gain
    replayed = ~changes & (next_down == down) & same_line & (gain < distance)
    fresh = ~changes & (next_down == 1)
    share = gain / np.maximum(distance - 1, 1)
    cases = [
        (points >= 6, "touchdown", 0),
        (points <= -6, "return_touchdown", 0),
        (points < 0, "safety", 0),
        (points > 0, "forced_safety", 0),
        (changes & ~on_downs, "turnover", gain),
        (replayed & (gain < 0), "replay_back", -gain),
        (replayed, "replay_forward", share),
        (fresh & (gain >= distance), "first_down", gain - distance),
        (fresh, "automatic_first_down", share),
        (gain < 0, "loss", -gain),
        ((gain == 0) & (action == "pass"), "incomplete", 0),
    ]
    where, families, sizes = map(list, zip(*cases, strict=True))
    return np.select(where, families, "short"), np.select(where, sizes, share)


def share_out(
    family: np.ndarray, size: np.ndarray, distance: np.ndarray, yards: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Split plays between two outcomes each, at the spots whose rows they count toward."""
    room = _room(family, distance, yards)
    outcome, part = np.zeros((len(size), 2), dtype=int), np.zeros(len(size))
    for name, sizes in _SIZES.items():
        plays, knots = family == name, np.array(sizes)
        capped = np.clip(np.minimum(size[plays], room[plays]), knots[0], knots[-1])
        ends, _ = field.between(capped, knots)
        low, high = knots[ends[:, 0]], np.minimum(knots[ends[:, 1]], room[plays])
        part[plays] = (capped - low) / np.maximum(high - low, 1e-9)
        outcome[plays] = np.argmax(name == FAMILY) + ends
    return outcome, np.stack([1 - part, part], axis=1).clip(0, 1)


def after_missed_field_goal(yards: np.ndarray) -> np.ndarray:
    """Return the other team's yard line: the spot of the kick, or its 20 if that is better."""
    return np.minimum(100 - (yards + 8), 80)
