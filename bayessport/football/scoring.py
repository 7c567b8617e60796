"""Expected points for one draw, and the chance of each way that the wait for points ends.

The lead does not change before a score, except in sign. So a situation is a group of the lead
and a measure: a way's chance, or the points.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from bayessport.football import contexts, field, outcomes
from bayessport.football.contexts import LEADS
from bayessport.football.network import PROBABILITY, Conditions, Draft, count_down, probabilities
from bayessport.football.nodes import HANDOVER, READABLE, SCORE, SNAP, TRY_BY
from bayessport.football.rates import Rates
from bayessport.football.ways import WAYS, Measure
from bayessport.markov.clock import ONE, Countdown

# The way that each score is, for the team that snapped the ball.
_WAY_OF_SCORE = {
    "next_score": ("touchdown", "field_goal", "opponent_safety", "opponent_touchdown", "safety"),
    "drive_end": ("touchdown", "field_goal", "safety", "defensive_score", None),
}


class _Rules:
    """The network of a half that stops at the first score."""

    def __init__(self) -> None:
        self.draft = draft = Draft()
        builder = draft.builder
        self.payoffs, self.carries_on, self.tries = (builder.gates(n) for n in (len(SCORE), 1, 1))
        self.kickoff_types = builder.gates(3)
        draft.add_kickoffs(builder.gates(), self.kickoff_types)
        starts = SNAP[field.FIRST_DOWNS]
        builder.add(HANDOVER, starts, gate=self.carries_on, move=1)
        builder.add(list(SCORE.values()), ONE, gate=self.payoffs)
        points = [[1, 0, -2], [2, 0, -2]]
        builder.add(TRY_BY[:, None], ONE, points, probability=PROBABILITY["tries"], gate=self.tries)
        self.network = builder.build()


_rules = cache(_Rules)


class PointsSolver:
    """One thread's working arrays for some measures, which serve draw after draw."""

    def __init__(self, measures: Sequence[Measure]) -> None:
        self._rules = rules = _rules()
        self._group, column = np.indices((LEADS, len(measures))).reshape(2, -1)
        mirrored = np.array([measures.index(_mirrored(each)) for each in measures])
        handed_over = (LEADS - 1 - self._group) * len(measures) + mirrored[column]
        self._countdown = Countdown(rules.network, np.array([np.arange(len(column)), handed_over]))
        for at, (until, way) in enumerate(measures):
            gates = self._countdown.gates[:, at :: len(measures)]
            worth = WAYS[until] if way == "points" else {way: 1}
            gates[rules.payoffs] = [[worth.get(each or "", 0)] for each in _WAY_OF_SCORE[until]]
            gates[rules.carries_on] = (until == "next_score") * (-1 if way == "points" else 1)
            gates[rules.draft.muffs] = until == "next_score"
            gates[rules.tries] = way == "points"

    def solve(self, rates: Rates, keep: dict[int, np.ndarray]) -> np.ndarray:
        """Return (kept slices of both halves, nodes, groups of the lead, measures)."""
        rules, countdown, width = self._rules, self._countdown, len(self._group)

        def set_gates(stage: int, expired: bool) -> None:
            given = Conditions(
                group=self._group,
                stage=np.full(width, stage),
                lean=np.zeros((width, len(outcomes.KINDS))),
                timeouts=None,
                over=np.full(width, expired),
                final=np.zeros(width),
            )
            rules.draft.fill(countdown.gates, rates, stage, given)
            countdown.gates[rules.kickoff_types[:2]] = not expired

        weights, solved = rules.network.weights(probabilities(rates)), []
        for half, stops in keep.items():
            countdown.restart()
            slices = count_down(countdown, weights, half == contexts.STAGE_HALF, set_gates, stops)
            solved += [values[:READABLE] for _, values in slices]
        return np.array(solved).reshape(len(solved), READABLE, LEADS, -1)


def _mirrored(measure: Measure) -> Measure:
    """Return the measure as the other team names it."""
    until, way = measure
    if until == "drive_end" or way == "points":
        return measure
    return until, way.removeprefix("opponent_") if "opponent" in way else f"opponent_{way}"
