"""The ways in which the wait for a score, or a drive, can end, and the points of each.

A touchdown counts 7, as in nflfastR. Whatever is left of the probability is no score at all.
"""

from typing import Literal

type Until = Literal["next_score", "drive_end"]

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
# What a solution holds: the chance of each way, and then the expected points.
MEASURES = [
    *[(until, way) for until, ways in WAYS.items() for way in ways],
    *[(until, "points") for until in WAYS],
]
