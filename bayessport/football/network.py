"""The rules of one snap as a network of nodes, for `bayessport.markov.clock`.

A snap is a choice (kneel out, go, punt, kick), an outcome, and some time off the clock. It ends
at another spot, with the ball changing hands, or with a score. What the last two are worth
differs between expected points and win probability, which each add those edges to a `Draft`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bayessport.football import contexts, field, outcomes
from bayessport.football.contexts import CHANGE, MOST_LAG, STOPPED
from bayessport.football.counts import shape_of
from bayessport.football.field import DISTANCE, DOWN, FOURTH_DOWNS, SPOTS, YARD_KNOTS, YARDS
from bayessport.football.nodes import (
    FIELD_GOAL,
    GO,
    HANDOVER,
    KICKOFF,
    PUNT,
    REMEMBERED,
    SCORE,
    SNAP,
)
from bayessport.football.rates import SHARED_TABLES, Rates
from bayessport.markov.clock import EXPIRED, ONE, OPEN, STAY, Countdown, NetworkBuilder

_SIZES = [int(np.prod(shape_of(name))) for name in SHARED_TABLES]
# Where each of these tables' entries stands in `probabilities`.
PROBABILITY = {
    name: first + np.arange(size).reshape(shape_of(name))
    for name, size, first in zip(SHARED_TABLES, _SIZES, np.cumsum([0, *_SIZES]), strict=False)
}
_ZONE = contexts.zone_of(YARDS)
_IN_RANGE, _CLOSE = (_ZONE > 0).astype(int), _ZONE == 2
_LAGS = np.append(np.arange(1, MOST_LAG + 1), EXPIRED)


def probabilities(rates: Rates) -> np.ndarray:
    """Return the probabilities that no context changes, end to end."""
    return np.concatenate([getattr(rates, name).ravel() for name in SHARED_TABLES])


@dataclass(frozen=True, eq=False)
class Conditions:
    """What teams' behaviour depends on, in each of some situations."""

    group: np.ndarray
    # The stage whose choices they make.
    stage: np.ndarray
    # Added to the tilt of each kind of outcome, (situations, kinds).
    lean: np.ndarray
    # The offence's and the defence's, where they are counted.
    timeouts: tuple[np.ndarray, np.ndarray] | None
    # Whether the game is over, and what its end is worth.
    over: np.ndarray
    final: np.ndarray


class Draft:
    """A network with all of a snap's edges.

    Parameters
    ----------
    timeout_moves : pair of int, optional
        The moves by which the offence and the defence use a timeout.
    """

    def __init__(self, timeout_moves: tuple[int, int] = (STAY, STAY)) -> None:
        self.builder = builder = NetworkBuilder(REMEMBERED, sum(_SIZES))
        self._final = builder.gates()
        self._tilt, self._scale = builder.gates(2, len(outcomes.KINDS)), builder.gates(SPOTS)
        self._duration = builder.gates(len(contexts.CLOCKS), len(contexts.DURATIONS) - 1)
        self._kneel, self._play = builder.gates(2, 4), builder.gates(2, 4)
        self._fourth = builder.gates(len(FOURTH_DOWNS), 3)
        self._last_kick = builder.gates(2, len(YARD_KNOTS))
        # Open wherever a punt that comes back to the kickers counts: not within one drive.
        self.muffs = builder.gates()
        (self.final,) = builder.nodes(1)
        builder.add(self.final, ONE, gate=self._final)
        self._add_clock(timeout_moves)
        self._add_outcomes()
        self._add_choices()

    def _add_clock(self, timeout_moves: tuple[int, int]) -> None:
        """Add nodes for each spot and ending as it stands when the time a play took is unknown."""
        builder, endings = self.builder, np.append(HANDOVER, list(SCORE.values()))
        self._running, self._stopped = builder.nodes(SPOTS), builder.nodes(SPOTS)
        self._ending = np.zeros(REMEMBERED, dtype=int)
        self._ending[endings] = builder.nodes(len(endings))
        for waiting, arrived, clock in (
            (self._running, SNAP, _ZONE),
            (self._stopped, SNAP, STOPPED + _IN_RANGE),
            (self._ending[endings], endings, CHANGE),
        ):
            gates = self._duration[clock, : len(_LAGS)]
            builder.add(waiting[:, None], arrived[:, None], gate=gates, lag=_LAGS)
        gates = self._duration[_ZONE, len(_LAGS) :]
        builder.add(self._running[:, None], self._stopped[:, None], gate=gates, move=timeout_moves)

    def _add_outcomes(self) -> None:
        builder = self.builder
        self._go = builder.nodes(SPOTS)
        self._go[FOURTH_DOWNS] = GO
        untilted = builder.nodes(SPOTS)
        self._add_rows(untilted, DOWN, DISTANCE, YARDS, "plays")
        builder.add(self._go, untilted, gate=self._scale)
        self._add_rows(PUNT, np.full(len(PUNT), 4), np.minimum(10, YARD_KNOTS), YARD_KNOTS, "punts")

        for knot, yards in enumerate(np.minimum(YARD_KNOTS, outcomes.LONGEST_FIELD_GOAL)):
            good, missed, returned = PROBABILITY["field_goals"][yards - 1]
            ends, share = field.between(outcomes.after_missed_field_goal(yards), YARD_KNOTS)
            builder.add(FIELD_GOAL[knot], self._ending[HANDOVER[ends]], share, probability=missed)
            scores = self._ending[[SCORE["field_goal"], SCORE["return_touchdown"]]]
            builder.add(FIELD_GOAL[knot], scores, probability=[good, returned])

    def _add_rows(
        self,
        nodes: np.ndarray,
        down: np.ndarray,
        distance: np.ndarray,
        yards: np.ndarray,
        table: str,
    ) -> None:
        landing = outcomes.land(down, distance, yards)
        spots, share = field.corners(np.minimum(landing.down, 4), landing.distance, landing.yards)
        source = np.where(outcomes.STOPS_CLOCK[:, None], self._stopped[spots], self._running[spots])
        handover = self._ending[HANDOVER[field.nearest_yard_knot(YARDS[spots])]]
        source = np.where(landing.changes_hands[..., None], handover, source)
        for name, node in SCORE.items():
            source[:, name == outcomes.FAMILY] = self._ending[node]
        share = share * outcomes.possible(distance, yards, punt=table == "punts")[..., None]
        if table == "plays":
            gate = self._tilt[_CLOSE.astype(int)][:, outcomes.KIND, None]
        else:
            gate = np.where(
                np.isin(outcomes.FAMILY, ["first_down", "touchdown"]), self.muffs, OPEN
            )[:, None]
        self.builder.add(
            nodes[:, None, None],
            source,
            share,
            probability=PROBABILITY[table][..., None],
            gate=gate,
        )

    def _add_choices(self) -> None:
        builder, early = self.builder, DOWN < 4
        chosen = builder.nodes(SPOTS)
        gates = np.zeros((SPOTS, 3), dtype=int)
        gates[FOURTH_DOWNS] = self._fourth
        gates[early, ::2] = self._last_kick.T[field.nearest_yard_knot(YARDS[early])]
        builder.add(chosen, self._go, gate=gates[:, 0])
        knots, share = field.between(YARDS, YARD_KNOTS)
        builder.add(chosen[:, None], PUNT[knots], share * ~early[:, None], gate=gates[:, [1]])
        builder.add(chosen[:, None], FIELD_GOAL[knots], share, gate=gates[:, [2]])
        builder.add(SNAP, chosen, gate=self._play[_IN_RANGE, DOWN - 1])
        builder.add(SNAP, self.final, gate=self._kneel[_IN_RANGE, DOWN - 1])

    def fill(self, gates: np.ndarray, rates: Rates, stage: int, given: Conditions) -> None:
        """Set a snap's gates for one stage."""
        group, live = given.group, ~given.over
        gates[self._final] = given.final
        for tilts, close in zip(self._tilt, (False, True), strict=True):
            style, spots = contexts.style_group(given.stage, group, close), close == _CLOSE
            gates[tilts] = tilt = np.exp(rates.tilts[given.stage, style] + given.lean).T
            gates[self._scale[spots]] = 1 / (rates.kinds[spots] @ tilt)
        gates[self._fourth] = rates.fourth_downs[given.stage, group].transpose(1, 2, 0)
        kick = rates.last_kicks[stage, group].T
        gates[self._last_kick] = 1 - kick, kick

        durations, defence = rates.durations[stage, group], np.array(contexts.USUAL_TIMEOUTS)
        if given.timeouts is not None:
            offence, defence = given.timeouts
            has_timeout = 2 * (offence > 0) + (defence > 0)
            durations[:, :STOPPED] = rates.late_durations[stage, group, :, has_timeout]
        gates[self._duration] = durations[..., 1:].transpose(1, 2, 0)
        spare = contexts.spare_downs(stage, np.arange(1, 5)[:, None], defence)
        kneel = rates.kneel_outs[stage, group, :, spare].transpose(2, 0, 1)
        gates[self._play] = play = (1 - kneel) * live
        gates[self._kneel] = 1 - play

    def add_kickoffs(self, played: np.ndarray, types: np.ndarray) -> None:
        """Add the receivers' value of each kickoff, given gates for each of its types."""
        builder, rows = self.builder, PROBABILITY["kickoffs"]
        by_type = builder.nodes(len(rows))
        starts = SNAP[field.FIRST_DOWNS]
        builder.add(by_type[:, None], starts, probability=rows[:, :-2])
        lost = HANDOVER[field.nearest_yard_knot(np.array(outcomes.RECOVERY_YARDS))]
        builder.add(by_type, lost, probability=rows[:, -2])
        builder.add(by_type, SCORE["touchdown"], probability=rows[:, -1], lag=1)
        builder.add(KICKOFF[[0, 1, 0]], by_type, gate=types)
        builder.add(KICKOFF, self.final, gate=played)


def count_down(
    countdown: Countdown,
    weights: np.ndarray,
    stages: np.ndarray,
    set_gates: Callable[[int, bool], None],
    stops: np.ndarray,
) -> Iterator[tuple[int, np.ndarray]]:
    """Solve the `stages` (a mask), and yield each slice in `stops` with its values.

    `set_gates` is told the stage, and whether the clock stands at zero.
    """
    plan = [(stage, contexts.STAGE_SLICES[stage], False) for stage in np.flatnonzero(stages)]
    if countdown.slice == 0:
        plan.insert(0, (plan[0][0], 1, True))
    for stage, slices, expired in plan:
        set_gates(int(stage), expired)
        last = countdown.slice + slices - 1
        for stop in sorted({last, *stops[(stops >= countdown.slice) & (stops < last)]}):
            countdown.advance(weights, int(stop + 1 - countdown.slice))
            if stop in stops:
                yield stop, countdown.values()
