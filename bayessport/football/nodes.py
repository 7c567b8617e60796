"""The nodes that outlast a slice. Each is valued for the team with the ball."""

import numpy as np

from bayessport.football import field, outcomes

_KNOTS = len(field.YARD_KNOTS)
_SIZES = [
    1,
    field.SPOTS,
    2,
    2,
    len(field.FOURTH_DOWNS),
    _KNOTS,
    _KNOTS,
    len(outcomes.SCORES),
    _KNOTS,
]
REMEMBERED = sum(_SIZES)
(
    _ONE,
    # Before the snap at each spot.
    SNAP,
    # For the receivers: an ordinary kickoff, and the free kick after a safety.
    KICKOFF,
    # An extra point, and a two-point try.
    TRY_BY,
    # After the choice on fourth down: at each of its spots, or each yard knot.
    GO,
    PUNT,
    FIELD_GOAL,
    _SCORES,
    # The other team is about to start at each yard knot.
    HANDOVER,
) = np.split(np.arange(REMEMBERED), np.cumsum(_SIZES)[:-1])
# A score, before its points are added.
SCORE = dict(zip(outcomes.SCORES, _SCORES.tolist(), strict=True))
# The nodes that a user can ask about come first, and solved tables keep only those.
READABLE = int(_SCORES[0])
