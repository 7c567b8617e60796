"""Spots on the field: a down, a distance and a line to gain.

The chain is solved at knots, and any other spot is a weighted mean of four of them: linear in the
line to gain, and in the logarithm of the distance. Each such mean adds a little false variance to
the game. Knots on the line to gain add less than knots on the ball would, because that line stays
where it is until the next first down.
"""

import numpy as np

# Yards from the line to gain to the goal line. 0 is goal to go, and 65 follows a touchback.
LINE_KNOTS = np.array([0, 2, 6, 12, 18, 25, 32, 40, 48, 56, 65, 73, 81, 89])
DISTANCE_KNOTS = np.array([1, 2, 4, 7, 10, 15, 24])
_FIRST_DOWN_KNOTS = np.array([5, 10, 15, 24])
# Where the ball lies at the spots that start a series. Kicks have their rows there too.
YARD_KNOTS = np.append(DISTANCE_KNOTS[DISTANCE_KNOTS < 10], LINE_KNOTS + 10)

# One row per spot.
DOWN, LINE_KNOT, DISTANCE = np.array(
    [
        (down, knot, distance)
        for down in (1, 2, 3, 4)
        for knot, line in enumerate(LINE_KNOTS)
        for distance in np.unique(
            np.minimum(_FIRST_DOWN_KNOTS if down == 1 and line else DISTANCE_KNOTS, 99 - line)
        )
    ]
).T
LINE = LINE_KNOTS[LINE_KNOT]
YARDS = LINE + DISTANCE
SPOTS = len(DOWN)
FOURTH_DOWNS = np.flatnonzero(DOWN == 4)

# The spots of one down and line to gain are consecutive: a run.
_RUN = (DOWN - 1) * len(LINE_KNOTS) + LINE_KNOT
_SHORTEST = DISTANCE[np.flatnonzero(np.diff(_RUN, prepend=-1))]
_LONGEST = DISTANCE[np.flatnonzero(np.diff(_RUN, append=-1))]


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
    return _nearest(yards, YARD_KNOTS)


def nearest_spot(down: np.ndarray, distance: np.ndarray, yards: np.ndarray) -> np.ndarray:
    """Return the spot whose row of probabilities each play counts toward."""
    distance = _within_knots(down, distance, yards)
    knot = np.maximum(_nearest(yards - distance, LINE_KNOTS), yards > distance)
    return np.rint(_position(down, distance, knot)).astype(int)


def corners(
    down: np.ndarray, distance: np.ndarray, yards: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the four spots around each down, distance and yard line, and their weights."""
    down, distance, yards = np.broadcast_arrays(down, _within_knots(down, distance, yards), yards)
    knots, along = between(yards - distance, LINE_KNOTS)
    spots, across = _split(_position(down[..., None], distance[..., None], knots))
    shape = (*knots.shape[:-1], 4)
    return spots.reshape(shape), (along[..., None] * across).reshape(shape)


def _within_knots(down: np.ndarray, distance: np.ndarray, yards: np.ndarray) -> np.ndarray:
    """Return the nearest distance that the knots cover, leaving the ball where it is."""
    least = np.where(down == 1, np.minimum(_FIRST_DOWN_KNOTS[0], yards), 1)
    return np.clip(distance, np.maximum(yards - LINE_KNOTS[-1], least), DISTANCE_KNOTS[-1])


def _nearest(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    return np.searchsorted((knots[1:] + knots[:-1]) / 2, values)


def _position(down: np.ndarray, distance: np.ndarray, knot: np.ndarray) -> np.ndarray:
    """Return a fractional spot. Runs are laid 8 apart, more than any distance's logarithm."""
    run = (np.asarray(down, dtype=int) - 1) * len(LINE_KNOTS) + knot
    distance = np.clip(distance, _SHORTEST[run], _LONGEST[run])
    return np.interp(8 * run + np.log(distance), 8 * _RUN + np.log(DISTANCE), np.arange(SPOTS))


def _split(position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    position = np.round(position, 9)
    part = position % 1
    ends = np.stack([np.floor(position), np.ceil(position)], axis=-1).astype(int)
    return ends, np.stack([1 - part, part], axis=-1)


# The spot of first and ten, or first and goal, at each yard knot.
FIRST_DOWNS = nearest_spot(np.array(1), np.minimum(10, YARD_KNOTS), YARD_KNOTS)
