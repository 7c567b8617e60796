"""The ways in which the wait for a score, or a drive, can end, and the points of each.

A touchdown counts 7, as in nflfastR. Whatever is left of the probability is no score at all.
"""

from typing import Literal

type Until = Literal["next_score", "drive_end"]
# The chance of one way, or else "points".
type Measure = tuple[Until, str]

WAYS: dict[Until, dict[str, int]] = {
    "next_score": {
        "touchdown": 7,
        "field_goal": 3,
        "safety": 2,
        "opponent_touchdown": -7,
        "opponent_field_goal": -3,
        "opponent_safety": -2,
    },
    "drive_end": {"touchdown": 7, "field_goal": 3, "safety": -2, "defensive_score": -7},
}
POINTS: list[Measure] = [(until, "points") for until in WAYS]
MEASURES: list[Measure] = [*[(until, way) for until in WAYS for way in WAYS[until]], *POINTS]
