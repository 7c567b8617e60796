"""Making win probability rise with the lead, and with field position.

Real teams settle for kicks that they should not, so a chain that plays as they do has a few late
states where a point more is worth less. Values that are out of order meet halfway.
"""

from functools import cache

import numpy as np

from bayessport.football import field, nodes
from bayessport.football.situations import MOST_LEAD, Period, situations


def put_in_order(values: np.ndarray, period: Period) -> np.ndarray:
    """Return (slices, nodes, situations, matchups) values that never fall as things get better."""
    by_field = _meet_halfway(values.swapaxes(0, 1), _field_steps()).swapaxes(0, 1)
    return _meet_halfway(by_field.swapaxes(0, 2), _lead_steps(period)).swapaxes(0, 2)


def _meet_halfway(values: np.ndarray, steps: list[tuple[int, int]]) -> np.ndarray:
    """Average the nearest rising bounds above and below `values`, along the first axis."""
    above, below = values.copy(), values.copy()
    for worse, better in steps:
        np.maximum(above[better], above[worse], out=above[better])
    for worse, better in reversed(steps):
        np.minimum(below[worse], below[better], out=below[worse])
    return (above + below) / 2


@cache
def _lead_steps(period: Period) -> list[tuple[int, int]]:
    """List the (worse, better) situations that are a point apart, from the worst up."""
    each = situations(period)
    lead, *rest = np.indices((2 * MOST_LEAD, 4, 4, 4)).reshape(4, -1)
    worse, better = (each.find(lead - MOST_LEAD + more, *rest).tolist() for more in (0, 1))
    return list(dict.fromkeys(zip(worse, better, strict=True)))


@cache
def _field_steps() -> list[tuple[int, int]]:
    """List the (worse, better) snaps whose lines to gain are a knot apart, from the farthest."""
    steps: list[tuple[int, int]] = []
    for knot in range(len(field.LINE_KNOTS) - 1, 0, -1):
        spots = np.flatnonzero(knot == field.LINE_KNOT)
        distance, line = field.DISTANCE[spots], field.LINE_KNOTS[knot - 1]
        better = field.nearest_spot(field.DOWN[spots], distance, line + distance)
        alike = field.DISTANCE[better] <= distance
        steps += zip(nodes.SNAP[spots[alike]], nodes.SNAP[better[alike]], strict=True)
    return steps
