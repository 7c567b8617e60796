"""Spots on the field: a down, a distance and a yard line.

The chain is solved at knots, which lie closest where value changes fastest. Any other spot is a
weighted mean of four of them: linear in the yard line, and in the logarithm of the distance.
"""

import numpy as np

YARD_KNOTS = np.array([1, 2, 4, 7, 10, 14, 20, 27, 34, 41, 50, 62, 75, 87, 94, 99])
DISTANCE_KNOTS = np.array([1, 2, 4, 7, 10, 15, 24])
_FIRST_DOWN_KNOTS = np.array([5, 10, 15, 24])

# One row per spot. Goal to go is a spot whose distance is its yard line.
DOWN, YARD_KNOT, DISTANCE = np.array(
    [
        (down, knot, distance)
        for down in (1, 2, 3, 4)
        for knot, yards in enumerate(YARD_KNOTS)
        for distance in np.unique(
            np.minimum(DISTANCE_KNOTS if down > 1 else _FIRST_DOWN_KNOTS, yards)
        )
    ]
).T
YARDS = YARD_KNOTS[YARD_KNOT]
SPOTS = len(DOWN)
FOURTH_DOWNS = np.flatnonzero(DOWN == 4)

_LINE = (DOWN - 1) * len(YARD_KNOTS) + YARD_KNOT
_SHORTEST = DISTANCE[np.flatnonzero(np.diff(_LINE, prepend=-1))]
_LONGEST = DISTANCE[np.flatnonzero(np.diff(_LINE, append=-1))]


def between(values: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two knots around each value and their weights, on a new last axis.

    Examples
    --------
    >>> between(np.array(13.0), np.array([0, 10, 20]))
    (array([1, 2]), array([0.7, 0.3]))
    """
    return _split(np.interp(values, knots, np.arange(len(knots))))


def nearest_yard_knot(yards: np.ndarray) -> np.ndarray:
    """Return the position of the knot nearest to each yard line."""
    return np.searchsorted((YARD_KNOTS[1:] + YARD_KNOTS[:-1]) / 2, yards)


def nearest_spot(down: np.ndarray, distance: np.ndarray, yards: np.ndarray) -> np.ndarray:
    """Return the spot whose row of probabilities each play counts toward."""
    return np.rint(_position(down, distance, yards, nearest_yard_knot(yards))).astype(int)


def corners(
    down: np.ndarray, distance: np.ndarray, yards: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the four spots around each down, distance and yard line, and their weights."""
    down, distance, yards = (each[..., None] for each in np.broadcast_arrays(down, distance, yards))
    knots, along = between(yards[..., 0], YARD_KNOTS)
    spots, across = _split(_position(down, distance, yards, knots))
    shape = (*knots.shape[:-1], 4)
    return spots.reshape(shape), (along[..., None] * across).reshape(shape)


def first_down(knots: np.ndarray) -> np.ndarray:
    """Return the spot of first and ten, or first and goal, at these yard knots."""
    yards = YARD_KNOTS[knots]
    return nearest_spot(np.array(1), np.minimum(10, yards), yards)


def _position(
    down: np.ndarray, distance: np.ndarray, yards: np.ndarray, knot: np.ndarray
) -> np.ndarray:
    """Place a distance among the spots of one down and yard knot, which are consecutive."""
    line = (np.asarray(down, dtype=int) - 1) * len(YARD_KNOTS) + knot
    distance = np.where(distance >= yards, YARD_KNOTS[knot], distance)
    distance = np.clip(distance, _SHORTEST[line], _LONGEST[line])
    return np.interp(8 * line + np.log(distance), 8 * _LINE + np.log(DISTANCE), np.arange(SPOTS))


def _split(position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    position = np.round(position, 9)
    part = position % 1
    ends = np.stack([np.floor(position), np.ceil(position)], axis=-1).astype(int)
    return ends, np.stack([1 - part, part], axis=-1)
