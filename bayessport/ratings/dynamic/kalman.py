"""The Kalman filter, on arrays.

Each *effect* (a team, a player, home advantage, a coefficient) follows a Gaussian process of its
own, and each *row* (a game, or a question about one) is a weighted sum ``eta = z . x`` of a few
effects at one time. With ``c = P z``, a result with predictive log density ``L(mean of eta)`` gives

    mean += c L'        P -= c c' (-L'')

which is exact for a Normal margin, and matches two moments for any other likelihood.

Three things make it fast. An effect is moved forward in time only when a row uses it. The
covariance ``P`` has *slots*, and an effect that is not needed again hands its slot on. Updates
to ``P`` wait until a block of them can go through one matrix product. An effect without a slot
keeps only its own variance.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from bayessport.ratings.dynamic.moments import fast_kernel, predictive


class Rows(NamedTuple):
    """Rows in time order. Row i uses the entries from ``starts[i]`` to ``starts[i + 1]``."""

    starts: np.ndarray
    effect: np.ndarray
    loading: np.ndarray
    day: np.ndarray
    observed: np.ndarray
    weight: np.ndarray  # Zero for a question, which changes nothing.


class Settings(NamedTuple):
    """The model under several sets of scales. The first five have a row for each set."""

    motion: np.ndarray  # A day's variance, the carryover and a break's variance, by kind.
    sigma: np.ndarray
    shape: np.ndarray  # Student's degrees of freedom, or the ordered logit's cut point.
    # Each effect's prior, the day on which that applies, and its kind.
    mean: np.ndarray
    variance: np.ndarray
    debut: np.ndarray
    kind: np.ndarray
    breaks: np.ndarray  # The days on which seasons start, then infinity.
    likelihood: int


class State(NamedTuple):
    """What is known. Each effect is as of its own `day`, the last on which a row used it."""

    mean: np.ndarray
    variance: np.ndarray
    day: np.ndarray
    occupant: np.ndarray  # The effect in each slot, or -1.
    covariance: np.ndarray


class Trace(NamedTuple):
    """What the filter saw. The last three are for the smoother, and may be empty."""

    eta_mean: np.ndarray
    eta_variance: np.ndarray
    log_density: np.ndarray
    slope: np.ndarray
    curvature: np.ndarray
    gain: np.ndarray  # c, per row and slot.
    own_gain: np.ndarray  # c, per entry whose effect has no slot.
    kept: np.ndarray  # Per entry: the share of its slot's past that carried over.


def empty_trace(rows: Rows, slots: int | None = None) -> Trace:
    """Allocate a trace, with room for the smoother if the number of `slots` is given."""
    count, entries = len(rows.day), 0 if slots is None else len(rows.effect)
    gain = np.zeros((0, 0) if slots is None else (count, slots), dtype=np.float32)
    return Trace(*np.zeros((5, count)), gain, *np.zeros((2, entries)))  # type: ignore[call-arg]


@register_jitable
def prior_state(settings: Settings, which: int, slots: int) -> State:
    """Return what is known before any game, under one set of scales."""
    mean, variance = settings.mean[which].copy(), settings.variance[which].copy()
    empty = np.zeros(slots, np.int64) - 1
    return State(mean, variance, settings.debut.copy(), empty, np.zeros((slots, slots)))


@fast_kernel
def log_likelihoods(
    rows: Rows, slot: np.ndarray, slots: int, settings: Settings, sets: np.ndarray, scratch: Trace
) -> np.ndarray:
    """Return the log likelihood of the rows under each of these sets of scales."""
    totals = np.empty(len(sets))
    for at, which in enumerate(sets):
        state = prior_state(settings, which, slots)
        run_filter(rows, np.int64(0), len(rows.day), slot, settings, which, state, scratch)
        totals[at] = scratch.log_density.sum()
    return totals


@fast_kernel
def run_filter(
    rows: Rows,
    first: int,
    stop: int,
    slot: np.ndarray,
    settings: Settings,
    which: int,
    state: State,
    trace: Trace,
) -> None:
    """Take in the rows from `first` to `stop`, changing `state` and filling `trace`."""
    starts, effect, loading, days, observed, weight = rows
    motion, sigma, shape = settings.motion[which], settings.sigma[which], settings.shape[which]
    kind, breaks, likelihood = settings.kind, settings.breaks, settings.likelihood
    mean, variance, last_day, occupant, covariance = state
    slots, recording = len(occupant), len(trace.kept) > 0
    block = 8 if slots < 96 else 32
    # The true covariance is `covariance - gains' scaled`, over the updates still waiting.
    gains, scaled = np.zeros((block, slots)), np.zeros((block, slots))
    product, slot_mean = np.empty((slots, slots)), np.zeros(slots)
    for s in range(slots):
        if occupant[s] >= 0:
            slot_mean[s] = mean[occupant[s]]
    waiting = season = 0

    for row in range(first, stop):
        day, begin, end = days[row], starts[row], starts[row + 1]
        while breaks[season] <= day:
            season += 1

        for entry in range(begin, end):
            e = effect[entry]
            s, k = slot[e], kind[e]
            kept, added = _move(
                last_day[e], day, breaks, season, motion[0, k], motion[1, k], motion[2, k]
            )
            last_day[e] = max(day, last_day[e])
            if s >= 0 and occupant[s] == e:
                slot_mean[s] *= kept
            else:
                mean[e] *= kept
                variance[e] = kept**2 * variance[e] + added
                if s >= 0:
                    leaving = occupant[s]
                    if leaving >= 0:
                        mean[leaving], variance[leaving] = slot_mean[s], covariance[s, s]
                        for u in range(waiting):
                            variance[leaving] -= gains[u, s] * scaled[u, s]
                    occupant[s], slot_mean[s], kept, added = e, mean[e], 0.0, variance[e]
            if s >= 0:
                if kept != 1.0:
                    scale_slot(covariance, s, kept)
                    for u in range(waiting):
                        gains[u, s] *= kept
                        scaled[u, s] *= kept
                covariance[s, s] += added
            if recording:
                trace.kept[entry] = kept

        for j in range(slots):
            gains[waiting, j] = 0.0
        for entry in range(begin, end):
            s, z = slot[effect[entry]], loading[entry]
            if s >= 0:
                for j in range(slots):
                    gains[waiting, j] += z * covariance[s, j]
        for u in range(waiting):
            overlap = 0.0
            for entry in range(begin, end):
                if slot[effect[entry]] >= 0:
                    overlap += loading[entry] * scaled[u, slot[effect[entry]]]
            for j in range(slots):
                gains[waiting, j] -= overlap * gains[u, j]
        eta = spread = 0.0
        for entry in range(begin, end):
            e, z = effect[entry], loading[entry]
            eta += z * (slot_mean[slot[e]] if slot[e] >= 0 else mean[e])
            spread += z * (gains[waiting, slot[e]] if slot[e] >= 0 else z * variance[e])
        trace.eta_mean[row], trace.eta_variance[row] = eta, spread
        if weight[row] == 0:
            continue

        density, slope, curvature = predictive(
            likelihood, sigma, shape, observed[row], weight[row], eta, spread
        )
        trace.log_density[row], trace.slope[row], trace.curvature[row] = density, slope, curvature
        for entry in range(begin, end):
            e = effect[entry]
            if slot[e] < 0:
                own = loading[entry] * variance[e]
                mean[e] += own * slope
                variance[e] -= own**2 * curvature
                if recording:
                    trace.own_gain[entry] = own
        for j in range(slots):
            slot_mean[j] += gains[waiting, j] * slope
            scaled[waiting, j] = gains[waiting, j] * curvature
        if recording:
            for j in range(slots):
                trace.gain[row, j] = gains[waiting, j]
        if slots:
            waiting += 1
        if waiting == block:
            _apply_updates(covariance, gains, scaled, waiting, product)
            waiting = 0

    if waiting:
        _apply_updates(covariance, gains, scaled, waiting, product)
    for s in range(slots):
        if occupant[s] >= 0:
            mean[occupant[s]], variance[occupant[s]] = slot_mean[s], covariance[s, s]


@register_jitable(inline="always")
def _move(
    since: float,
    until: float,
    breaks: np.ndarray,
    season: int,
    daily_variance: float,
    carryover: float,
    break_variance: float,
) -> tuple[float, float]:
    """Return ``kept, added`` in ``x(until) = kept * x(since) + Normal(0, variance=added)``.

    `season` counts the breaks up to `until`.
    """
    kept, added, first = 1.0, 0.0, season
    while first > 0 and breaks[first - 1] > since:
        first -= 1
    for b in range(first, season):
        added = carryover**2 * (added + daily_variance * (breaks[b] - since)) + break_variance
        kept, since = kept * carryover, breaks[b]
    return kept, added + daily_variance * max(until - since, 0.0)


@fast_kernel
def moves(
    since: np.ndarray, until: np.ndarray, breaks: np.ndarray, motion: np.ndarray
) -> np.ndarray:
    """Return ``kept, added`` for each span of days and each draw.

    `motion` holds the draws of the daily variance, the carryover and the variance of a break.
    """
    result = np.empty((2, len(since), motion.shape[1]))
    for span in range(len(since)):
        season = 0
        while breaks[season] <= until[span]:
            season += 1
        for d in range(motion.shape[1]):
            result[0, span, d], result[1, span, d] = _move(
                since[span], until[span], breaks, season, motion[0, d], motion[1, d], motion[2, d]
            )
    return result


@fast_kernel
def _apply_updates(
    covariance: np.ndarray, gains: np.ndarray, scaled: np.ndarray, count: int, product: np.ndarray
) -> None:
    np.dot(gains[:count].T, scaled[:count], product)
    for i in range(len(covariance)):
        for j in range(len(covariance)):
            covariance[i, j] -= product[i, j]


@fast_kernel
def scale_slot(matrix: np.ndarray, s: int, factor: float) -> None:
    """Multiply one slot's row and column by `factor`."""
    for j in range(len(matrix)):
        matrix[s, j] *= factor
        matrix[j, s] *= factor
