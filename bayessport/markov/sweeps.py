"""Solving a component that is too tangled to eliminate. Numbers are `LANES` draws wide."""

import math

import numpy as np

from bayessport.core.compiled import kernel
from bayessport.markov.lanes import LANES, fill, greatest, lane_array, least, load, store
from bayessport.markov.plan import Plan

# Each sweep keeps a little of the last, so that no periodic chain makes the bounds oscillate.
_RELAXATION = 0.95
_FIRST_RUN = 40
# The bounds may stand still at first, until the ways out are felt in every state.
_MOST_PATIENCE = 400


def settle(
    plan: Plan,
    component: int,
    probabilities: np.ndarray,
    values: np.ndarray,
    tolerance: float,
    sweeps: int,
) -> bool:
    """Solve a component as `eliminate` would, or return False if `sweeps` would be too few.

    Sweeps go in ever longer runs, and stop as soon as the error falls too slowly.
    """
    work = lane_array(4 * (plan.bounds[component + 1] - plan.bounds[component]) + 1)
    done, error = 0, math.inf
    while done < sweeps:
        run, before = max(_FIRST_RUN, done // 2), error
        error = _sweep(plan, component, probabilities, values, work, tolerance, (done, done + run))
        if error <= tolerance:
            return True
        done += run
        needed = (tolerance / error) ** (run / sweeps)
        if done >= min(sweeps // 5, _MOST_PATIENCE) and not error / before < needed:
            break
    return False


@kernel
def _sweep(
    plan: Plan,
    component: int,
    probabilities: np.ndarray,
    values: np.ndarray,
    work: np.ndarray,
    tolerance: float,
    sweeps: tuple[int, int],
) -> float:
    """Run a range of Gauss-Seidel sweeps over one component, and return a bound on the error.

    A sweep adds `gain` to each value, and `loss` to the chance of having left the component.
    Both then pass through the same non-negative map, so if low <= gain / loss <= high in every
    state, the value still to come lies between low and high times the chance of not having left
    (as in Porteus, 1971). The midpoint is added once that range is within `tolerance`, relative
    to values above 1. It narrows as fast as the chain mixes, however slowly it is absorbed.

    `work` has four rows per state (gain, loss, the chance of not having left, and 1 / pivot),
    and one more.
    """
    _, bounds, _, edge_start, first_outcome, target, reward = plan[:7]
    first, stop = bounds[component], bounds[component + 1]
    zero, last, error = fill(0.0), 4 * (stop - first), np.inf
    for count in range(sweeps[0], sweeps[1]):
        low, high, widest = fill(np.inf), fill(-np.inf), zero
        for state in range(first, stop):
            slot, shift = 4 * (state - first), first_outcome[state] - edge_start[state]
            gain = loss = zero
            if count == 0:
                gain, pivot = load(values, state), zero
                for edge in range(edge_start[state], edge_start[state + 1]):
                    p, to = load(probabilities, edge + shift), target[edge]
                    gain += p * reward[edge]
                    if to != state:
                        pivot += p
                    if to < first:
                        gain += p * load(values, to)
                        loss += p
                store(values, state, zero)
                store(work, slot, zero)
                store(work, slot + 1, zero)
                store(work, slot + 2, fill(1.0))
                store(work, slot + 3, _RELAXATION / pivot)
            known = state if count == 0 else stop
            for edge in range(edge_start[state], edge_start[state + 1]):
                to = target[np.uint64(edge)]
                if first <= to < known and to != state:
                    p = load(probabilities, edge + shift)
                    gain += p * load(work, 4 * (to - first))
                    loss += p * load(work, 4 * (to - first) + 1)
            gain = gain * load(work, slot + 3) + (1 - _RELAXATION) * load(work, slot)
            loss = loss * load(work, slot + 3) + (1 - _RELAXATION) * load(work, slot + 1)
            value, inside = load(values, state) + gain, load(work, slot + 2) - loss
            store(values, state, value)
            store(work, slot, gain)
            store(work, slot + 1, loss)
            store(work, slot + 2, inside)
            ratio = gain / loss
            low, high = least(low, ratio), greatest(high, ratio)
            widest = greatest(widest, inside)
        size = greatest(greatest(fill(1.0), low * widest), (zero - high) * widest)
        store(work, last, least(fill(np.inf), 0.5 * (high - low) * widest / size))
        error = 0.0
        for lane in range(LANES):
            error = work[last, lane] if work[last, lane] > error else error
        if error <= tolerance:
            for state in range(first, stop):
                to_come = 0.5 * (low + high) * load(work, 4 * (state - first) + 2)
                store(values, state, load(values, state) + to_come)
            break
    return error
