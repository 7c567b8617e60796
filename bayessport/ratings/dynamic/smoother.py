"""Past ratings, by the Bryson-Frazier smoother: a pass back over what the filter recorded.

With ``g = L'`` and ``h = -L''`` for a row, the pull ``r`` and the information ``N`` go back as

    r += z (g - h c'r)        N += z z' (h + h^2 c'N c) - h (z c'N + N c z')
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from bayessport.ratings.dynamic.kalman import (
    Rows,
    Settings,
    State,
    Trace,
    prior_state,
    run_filter,
    scale_slot,
)
from bayessport.ratings.dynamic.moments import fast_kernel


class Hindsight(NamedTuple):
    """What later rows say: the smoothed state is ``mean + P pull`` and ``P - P information P``."""

    pull: np.ndarray
    information: np.ndarray
    own_pull: np.ndarray  # For effects without a slot.
    own_information: np.ndarray


class Questions(NamedTuple):
    """Ratings asked for at some of the filter's rows. Tables are (rows asked at, teams).

    The teams are the first effects, and the gain from experience comes next, so that

        rating[team] = effect[team] + experience[team] * effect[teams] - baseline . effect[:teams]
    """

    places: np.ndarray
    # The teams asked about at place i are ``team[starts[i] : starts[i + 1]]``.
    starts: np.ndarray
    team: np.ndarray
    baseline: np.ndarray
    experience: np.ndarray


@fast_kernel
def past_moments(
    rows: Rows,
    slot: np.ndarray,
    slots: int,
    settings: Settings,
    which: int,
    asked: Questions,
    trace: Trace,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each rating's mean and variance, with hindsight if `trace` has room for it."""
    places, starts, hindsight = asked.places, asked.starts, len(trace.kept) > 0
    means, variances = np.zeros(len(asked.team)), np.zeros(len(asked.team))
    # For the way back: each rating's covariances with the slots, or else the effects' variances.
    links = np.zeros((len(means) if hindsight else 0, slots), np.float32)
    own = np.zeros((len(places), 0 if slots else asked.baseline.shape[1] + 1))
    state, first = prior_state(settings, which, slots), np.int64(0)
    for at in range(len(places)):
        run_filter(rows, first, places[at] + 1, slot, settings, which, state, trace)
        first = places[at] + 1
        _add_means(asked, at, state.mean, means)
        if slots:
            _set_covariances(asked, at, state, slot, variances, links)
        else:
            _add_variances(asked, at, state.variance, variances)
            for effect in range(own.shape[1]):
                own[at, effect] = state.variance[effect]
    if not hindsight:
        return means, variances

    stop = len(rows.day)
    run_filter(rows, first, stop, slot, settings, which, state, trace)
    effects = len(slot)
    later = Hindsight(
        np.zeros(slots), np.zeros((slots, slots)), np.zeros(effects), np.zeros(effects)
    )
    for at in range(len(places) - 1, -1, -1):
        _run_smoother(rows, places[at] + 1, stop, slot, trace, later)
        stop = places[at] + 1
        if slots:
            _revise(links, starts[at], starts[at + 1], later, means, variances)
        else:
            pulled, informed = np.zeros(own.shape[1]), np.zeros(own.shape[1])
            for effect in range(own.shape[1]):
                pulled[effect] = own[at, effect] * later.own_pull[effect]
                informed[effect] = -(own[at, effect] ** 2) * later.own_information[effect]
            _add_means(asked, at, pulled, means)
            _add_variances(asked, at, informed, variances)
    return means, variances


@register_jitable
def _add_means(asked: Questions, at: int, by_effect: np.ndarray, means: np.ndarray) -> None:
    teams, origin = asked.baseline.shape[1], 0.0
    for team in range(teams):
        origin += asked.baseline[at, team] * by_effect[team]
    for i in range(asked.starts[at], asked.starts[at + 1]):
        team = asked.team[i]
        means[i] += by_effect[team] + asked.experience[at, team] * by_effect[teams] - origin


@register_jitable
def _add_variances(asked: Questions, at: int, by_effect: np.ndarray, variances: np.ndarray) -> None:
    """Add the ratings' variances, given those of independent effects."""
    teams, origin = asked.baseline.shape[1], 0.0
    for team in range(teams):
        origin += asked.baseline[at, team] ** 2 * by_effect[team]
    for i in range(asked.starts[at], asked.starts[at + 1]):
        team = asked.team[i]
        variances[i] += (1 - 2 * asked.baseline[at, team]) * by_effect[team] + origin
        variances[i] += asked.experience[at, team] ** 2 * by_effect[teams]


@register_jitable
def _set_covariances(
    asked: Questions,
    at: int,
    state: State,
    slot: np.ndarray,
    variances: np.ndarray,
    links: np.ndarray,
) -> None:
    """Set the ratings' variances, and their covariances with the slots if `links` has room."""
    covariance, teams = state.covariance, asked.baseline.shape[1]
    gain, slots = slot[teams], len(covariance)
    baseline, link = np.zeros(slots), np.zeros(slots)
    for team in range(teams):
        if asked.baseline[at, team]:
            baseline[slot[team]] = asked.baseline[at, team]
    origin = np.dot(covariance, baseline)
    for i in range(asked.starts[at], asked.starts[at + 1]):
        own, experience = slot[asked.team[i]], asked.experience[at, asked.team[i]]
        shared = 0.0
        for j in range(slots):
            link[j] = covariance[own, j] + experience * covariance[gain, j] - origin[j]
            shared += baseline[j] * link[j]
        variances[i] = link[own] + experience * link[gain] - shared
        for j in range(slots if len(links) else 0):
            links[i, j] = link[j]


@register_jitable
def _revise(
    links: np.ndarray,
    first: int,
    stop: int,
    later: Hindsight,
    means: np.ndarray,
    variances: np.ndarray,
) -> None:
    """Revise the ratings from `first` to `stop` by what later rows say."""
    link = links[first:stop].astype(np.float64)
    informed = np.dot(link, later.information)
    for i in range(stop - first):
        pulled = explained = 0.0
        for j in range(len(later.pull)):
            pulled += link[i, j] * later.pull[j]
            explained += link[i, j] * informed[i, j]
        means[first + i] += pulled
        variances[first + i] -= explained


@fast_kernel
def _run_smoother(
    rows: Rows, first: int, stop: int, slot: np.ndarray, trace: Trace, later: Hindsight
) -> None:
    """Carry `later` back from `stop` to `first`."""
    starts, effect, loading = rows.starts, rows.effect, rows.loading
    pull, information, own_pull, own_information = later
    slots = len(pull)
    gain, informed = np.zeros(slots), np.zeros(slots)
    for row in range(stop - 1, first - 1, -1):
        begin, end, curvature = starts[row], starts[row + 1], trace.curvature[row]
        if rows.weight[row] != 0:
            pulled = explained = 0.0
            for j in range(slots):
                gain[j] = trace.gain[row, j]
            if slots:
                np.dot(information, gain, informed)
            for j in range(slots):
                pulled += gain[j] * pull[j]
                explained += gain[j] * informed[j]
            for entry in range(begin, end):
                pulled += trace.own_gain[entry] * own_pull[effect[entry]]
                explained += trace.own_gain[entry] ** 2 * own_information[effect[entry]]
            surprise = trace.slope[row] - curvature * pulled
            precision = curvature + curvature**2 * explained
            for entry in range(begin, end):
                e, z = effect[entry], loading[entry]
                s = slot[e]
                if s < 0:
                    own_pull[e] += z * surprise
                    own_information[e] *= 1 - 2 * curvature * z * trace.own_gain[entry]
                    own_information[e] += z**2 * precision
                    continue
                pull[s] += z * surprise
                for j in range(slots):
                    information[s, j] -= curvature * z * informed[j]
                    information[j, s] -= curvature * z * informed[j]
                for other in range(begin, end):
                    if slot[effect[other]] >= 0:
                        information[s, slot[effect[other]]] += z * loading[other] * precision

        for entry in range(begin, end):
            e, kept = effect[entry], trace.kept[entry]
            if slot[e] < 0:
                own_pull[e] *= kept
                own_information[e] *= kept**2
            elif kept != 1.0:
                pull[slot[e]] *= kept
                scale_slot(information, slot[e], kept)
