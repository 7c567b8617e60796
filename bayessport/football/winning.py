"""Win probability for one draw, solved from the end of overtime back to the opening kickoff.

Values are ``P(win) - P(loss)`` for the team with the ball, so a change of possession is a change
of sign, and a tie is worth 0.
"""

import dataclasses
from collections.abc import Generator, Iterator
from functools import cache, partial

import numpy as np

from bayessport.football import contexts, field, outcomes
from bayessport.football.network import PROBABILITY, Conditions, Draft, count_down, probabilities
from bayessport.football.nodes import HANDOVER, KICKOFF, SCORE, SNAP, TRY_BY
from bayessport.football.rates import Rates
from bayessport.football.situations import (
    OPENING_WITH_REPLY,
    PERIOD_STAGES,
    PERIODS,
    Period,
    period_slices,
    situations,
)
from bayessport.markov.clock import Countdown, Network

# A period, a position among its kept slices, and the values there as (nodes, situations).
type Kept = tuple[Period, int, np.ndarray]

# Moves: the team keeps the ball or hands it over, with these points, or a timeout is used.
_KEPT, _HANDED = (0, 6, 2), (0, 1, 2, 3, -2)
_KEEP = dict(zip(_KEPT, range(len(_KEPT)), strict=True))
_HAND = dict(zip(_HANDED, range(len(_KEPT), len(_KEPT + _HANDED)), strict=True))
_TIMEOUT_MOVES = (len(_KEPT + _HANDED), len(_KEPT + _HANDED) + 1)

# A team that trails in overtime must score on this drive, as with this many seconds left.
_LAST_DRIVE = contexts.stage_of(2, 100)
_OVERTIME_OPENS = np.searchsorted(contexts.slice_tops(2), 600)
_WORTH = np.array(list(outcomes.KINDS.values()))


@dataclasses.dataclass(frozen=True, eq=False)
class Matchups:
    """Pairs of teams that are solved side by side. By default, one even pair.

    Attributes
    ----------
    opposite : ndarray
        The same matchup as the other team sees it.
    lean : ndarray
        The tilt toward the team with the ball, (matchups, stages, groups of the lead).
    """

    opposite: np.ndarray = dataclasses.field(default_factory=lambda: np.array([0]))
    lean: np.ndarray | float = 0.0


class _Rules:
    """The network of a whole game: a snap, and what follows each of its endings."""

    def __init__(self) -> None:
        self.draft = draft = Draft(_TIMEOUT_MOVES)
        builder = draft.builder
        self._kickoff_types, self._no_kickoff = builder.gates(3), builder.gates()
        self._try, self._no_try = builder.gates(2), builder.gates()
        draft.add_kickoffs(self._no_kickoff, self._kickoff_types)
        starts = SNAP[field.FIRST_DOWNS]
        builder.add(HANDOVER, starts, -1, move=_HAND[0])

        (before_try,) = builder.nodes(1)
        moves = [[_HAND[points], _HAND[0], _HAND[-2]] for points in (1, 2)]
        builder.add(TRY_BY[:, None], KICKOFF[0], -1, probability=PROBABILITY["tries"], move=moves)
        builder.add(before_try, TRY_BY, gate=self._try)
        builder.add(before_try, draft.final, gate=self._no_try)
        builder.add(SCORE["touchdown"], before_try, move=_KEEP[6])
        builder.add(SCORE["return_touchdown"], SCORE["touchdown"], -1, move=_HAND[0])
        builder.add(SCORE["field_goal"], KICKOFF[0], -1, move=_HAND[3])
        builder.add(SCORE["safety"], KICKOFF[1], -1, move=_HAND[-2])
        builder.add(SCORE["forced_safety"], SCORE["safety"], -1, move=_HAND[0])
        self.network: Network = builder.build()

    def fill(
        self,
        gates: np.ndarray,
        rates: Rates,
        stage: int,
        given: Conditions,
        lead: np.ndarray,
        decided: np.ndarray,
    ) -> None:
        """Set all gates for one stage. A try is played even after time runs out."""
        self.draft.fill(gates, rates, stage, given)
        gates[self.draft.muffs] = 1
        onside = contexts.kickoff_type(stage, lead) == 2
        gates[self._kickoff_types] = np.array([~onside, np.ones_like(onside), onside]) & ~given.over
        gates[self._no_kickoff], gates[self._no_try] = given.over, decided
        for_two = rates.goes_for_two[contexts.try_context(stage, lead)]
        gates[self._try] = np.array([1 - for_two, for_two]) * ~decided


@cache
def rules() -> _Rules:
    """Return the network of a game, which is built once."""
    return _Rules()


def moves(period: Period, matchups: Matchups) -> np.ndarray:
    """Return where each move leads from each situation of a period."""
    each = situations(period, len(matchups.opposite))
    kept = [each.after(points) for points in _KEPT]
    handed = [each.handed_over(points, matchups.opposite) for points in _HANDED]
    return np.array([*kept, *handed, each.after(used=(1, 0)), each.after(used=(0, 1))])


class GameSolver:
    """One thread's working arrays, which serve draw after draw."""

    def __init__(self, matchups: Matchups, countdown: type[Countdown] = Countdown) -> None:
        self._matchups, self.matchups, self._rules = matchups, len(matchups.opposite), rules()
        self._lean = np.broadcast_to(
            matchups.lean, (self.matchups, contexts.STAGES, contexts.LEADS)
        )
        self._situations = {each: situations(each, len(matchups.opposite)) for each in PERIODS}
        self._countdowns = {
            each: countdown(self._rules.network, moves(each, matchups)) for each in PERIODS
        }

    def solve(self, rates: Rates, keep: dict[Period, np.ndarray]) -> Iterator[Kept]:
        """Yield the slices in `keep`. Each period's end is worth what the next one opens at."""
        overtime, late, second, first = (self._situations[period] for period in PERIODS[::-1])
        opposite = self._matchups.opposite
        run = partial(self._run, rates, self._rules.network.weights(probabilities(rates)), keep)

        kickoff = yield from run("overtime", np.sign(overtime.lead))
        receiving = kickoff[overtime.find(0, OPENING_WITH_REPLY, matchup=np.arange(self.matchups))]
        coin_toss = (receiving - receiving[opposite])[late.matchup] / 2
        yield from run("late", np.where(late.lead == 0, coin_toss, np.sign(late.lead)))

        all_timeouts = late.find(second.lead, 0, 3, 3, second.matchup)
        self._countdowns["second half"].resume(self._countdowns["late"], all_timeouts)
        kickoff = yield from run("second half", np.zeros(len(second)))
        ours = kickoff[second.find(first.lead, matchup=first.matchup)]
        theirs = kickoff[second.find(-first.lead, matchup=opposite[first.matchup])]
        yield from run("first half", np.where(first.turn == 1, ours, -theirs))

    def _run(
        self,
        rates: Rates,
        weights: np.ndarray,
        keep: dict[Period, np.ndarray],
        period: Period,
        final: np.ndarray,
    ) -> Generator[Kept, None, np.ndarray]:
        """Solve one period, whose end is worth `final`, and return what its kickoff is worth."""
        countdown, each = self._countdowns[period], self._situations[period]
        if period != "second half":
            countdown.restart()

        def set_gates(stage: int, expired: bool) -> None:
            given = self._conditions(period, stage, final, expired)
            self._rules.fill(countdown.gates, rates, stage, given, each.lead, each.decided)

        opens = _OVERTIME_OPENS if period == "overtime" else period_slices(period)[-1]
        stops = np.append(keep[period], opens)
        for now, values in count_down(countdown, weights, PERIOD_STAGES[period], set_gates, stops):
            if now == opens:
                kickoff = values[KICKOFF[0]]
            if now in keep[period]:
                yield period, int(np.searchsorted(keep[period], now)), values
        return kickoff

    def _conditions(
        self, period: Period, stage: int, final: np.ndarray, expired: bool
    ) -> Conditions:
        each = self._situations[period]
        group, acts_as = contexts.lead_group(each.lead), np.full(len(each), stage)
        if period == "overtime":
            acts_as[each.lead < 0] = min(stage, _LAST_DRIVE)
        return Conditions(
            group=group,
            stage=acts_as,
            lean=self._lean[each.matchup, acts_as, group][:, None] * _WORTH,
            timeouts=(each.timeouts, each.other_timeouts) if period == "late" else None,
            over=each.decided | expired,
            final=final,
        )
