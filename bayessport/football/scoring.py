"""Expected points for one draw: the chance of each way that a drive, or the wait for a score, ends.

Those ways take the place of situations, and are solved side by side.
"""

from functools import cache

import numpy as np

from bayessport.football import contexts, field, outcomes
from bayessport.football.network import PROBABILITY, Conditions, Draft, count_down, probabilities
from bayessport.football.nodes import HANDOVER, SCORE, SNAP, TRY_BY
from bayessport.football.rates import Rates
from bayessport.football.ways import WAYS
from bayessport.markov.clock import ONE, Countdown

_SOLVED = [(until, way) for until, ways in WAYS.items() for way in ways]
# A try is no way for anything to end, so its points have a place of their own, the last.
_WIDTH = len(_SOLVED) + 1
_ENDS_IN = {
    "touchdown": [("next_score", "touchdown"), ("drive_end", "touchdown")],
    "field_goal": [("next_score", "field_goal"), ("drive_end", "field_goal")],
    "safety": [("next_score", "opponent_safety"), ("drive_end", "safety")],
    "return_touchdown": [("next_score", "opponent_touchdown"), ("drive_end", "defensive_score")],
    "forced_safety": [("next_score", "safety")],
}
_STAY = np.arange(_WIDTH)
_SWAP = np.append(np.roll(_STAY[:6], 3), _STAY[6:])
# From the solved chances to `ways.MEASURES`.
_MEASURE = np.block(
    [
        [np.eye(len(_SOLVED)), np.zeros((len(_SOLVED), 1))],
        *[[np.array([WAYS[u][way] * (u == until) for u, way in _SOLVED] + [1])] for until in WAYS],
    ]
)


class _Rules:
    """The network of a half that stops at the first score."""

    def __init__(self) -> None:
        self.draft = draft = Draft()
        builder = draft.builder
        self._ends, self._carries_on = builder.gates(len(SCORE)), builder.gates()
        self._kickoff_types, self._no_kickoff = builder.gates(3), builder.gates()
        self._try = builder.gates()
        draft.add_kickoffs(self._no_kickoff, self._kickoff_types)
        starts = SNAP[field.first_down(np.arange(len(HANDOVER)))]
        builder.add(HANDOVER, starts, gate=self._carries_on, move=1)
        builder.add(list(SCORE.values()), ONE, gate=self._ends)
        points = [[1, 0, -2], [2, 0, -2]]
        builder.add(TRY_BY[:, None], ONE, points, probability=PROBABILITY["tries"], gate=self._try)
        self.network = builder.build()

    def start(self) -> Countdown:
        """Return a countdown whose lasting gates are set."""
        countdown = Countdown(self.network, np.array([_STAY, _SWAP]))
        for gate, score in zip(self._ends, SCORE, strict=True):
            countdown.gates[gate, [_SOLVED.index(way) for way in _ENDS_IN[score]]] = 1
        countdown.gates[self._carries_on, : len(WAYS["next_score"])] = 1
        countdown.gates[self._try, -1] = 1
        return countdown

    def fill(self, gates: np.ndarray, rates: Rates, stage: int, expired: bool) -> None:
        """Set the gates that change from stage to stage."""
        given = Conditions(
            group=np.zeros(1, dtype=int),
            stage=np.array([stage]),
            lean=np.zeros((1, len(outcomes.KINDS))),
            timeouts=None,
            over=np.array([expired]),
            final=np.zeros(1),
        )
        self.draft.fill(gates, rates, stage, given)
        gates[self._kickoff_types[:2]] = not expired


_rules = cache(_Rules)


def solve_points(rates: Rates, keep: dict[int, np.ndarray]) -> np.ndarray:
    """Return (kept slices of both halves, nodes, measures), for rates pooled over the lead."""
    rules = _rules()
    weights, countdown = rules.network.weights(probabilities(rates)), rules.start()
    solved = []
    for half, stops in keep.items():
        countdown.restart()
        slices = count_down(
            countdown,
            weights,
            half == contexts.STAGE_HALF,
            lambda stage, expired: rules.fill(countdown.gates, rates, stage, expired),
            stops,
        )
        solved += [values for _, values in slices]
    return np.array(solved) @ _MEASURE.T
