"""The situations in which teams score more or less than usual.

A context is the batting side, the stage of the game and the size of the batting side's lead.
"""

import numpy as np

from bayessport.markov.seasons import TiltPrior

SIDES = ("away", "home")
# The top of the order bats in the first and the bottom in the second; relievers come late.
STAGES = ("1", "2", "3-6", "7", "8", "9", "extra")
LEADS = ("down 5+", "down 3-4", "down 1-2", "tied", "up 1-2", "up 3-4", "up 5+")
SHAPE = (len(SIDES), len(STAGES), len(LEADS))
CONTEXTS = int(np.prod(SHAPE))

_LEAST_LEADS = (-4, -2, 0, 1, 3, 5)


def context_of(
    home_bats: np.ndarray, inning: np.ndarray, lead: np.ndarray, innings: np.ndarray | int
) -> np.ndarray:
    """Return each situation's context. In a short game, late innings count from its end."""
    late = np.minimum(inning - innings + STAGES.index("9"), STAGES.index("extra"))
    stage = np.where(late >= STAGES.index("7"), late, np.minimum(inning - 1, STAGES.index("3-6")))
    size = np.searchsorted(_LEAST_LEADS, lead, side="right")
    return np.ravel_multi_index((home_bats.astype(int), stage, size), SHAPE)


def tilt_prior() -> TiltPrior:
    """Say which contexts are alike: each effect below is shared by all with the same label.

    A tilt of 0.01 changes scoring by about 2%.
    """
    side, stage, lead = np.indices(SHAPE).reshape(3, -1)

    def same(*labels: np.ndarray) -> np.ndarray:
        return np.all([label[:, None] == label for label in labels], axis=0)

    def from_stage(first: str) -> np.ndarray:
        late = stage >= STAGES.index(first)
        return np.outer(late, late)

    ahead = lead - LEADS.index("tied")
    effects = [
        (0.03, same(side)),
        (0.03, same(stage)),
        (0.015, same(side, stage)),
        # The side that leads is more often the better one, facing worse pitchers.
        (0.015, np.outer(ahead, ahead)),
        (0.015, same(lead)),
        # A late, close lead brings in the best relievers.
        *((0.03, same(lead) & from_stage(first)) for first in ("7", "8", "9")),
        (0.015, same(side, stage, lead)),
    ]
    covariance = np.sum([sd**2 * shared for sd, shared in effects], axis=0)
    return TiltPrior(covariance, level_sd=0.02, departure=0.25)
