"""The solver's inner loops. Every number here is `LANES` draws wide; see `lanes`.

`values` comes in holding what each state pays per visit, and leaves holding its value.
Components must be taken in order, so that whatever a component leads to is already solved.
"""

import numpy as np

from bayessport.core.compiled import kernel
from bayessport.markov.lanes import LANES, fill, greatest, least, load, store
from bayessport.markov.plan import Plan

# Each sweep keeps a little of the last, so that no periodic chain makes the bounds oscillate.
_RELAXATION = 0.95


@kernel
def eliminate(
    plan: Plan,
    components: tuple[int, int],
    probabilities: np.ndarray,
    values: np.ndarray,
    row: np.ndarray,
    exits: np.ndarray,
    factors: np.ndarray,
) -> None:
    """Solve a range of components exactly, by Gaussian elimination.

    The pivot 1 - p(s, s) is taken as the sum of the row's other entries and its chance of
    leaving (Grassmann, Taksar and Heyman, 1985). No probability is ever subtracted, so a chain
    that takes 1e15 steps to end loses no digits. `row` is all zeros before and after.
    """
    _, bounds, _, edge_start, first_outcome, target, reward = plan[:7]
    earlier_start, earlier, later_start, later = plan[7:]
    zero = fill(0.0)
    for component in range(components[0], components[1]):
        first, stop = bounds[component], bounds[component + 1]
        base = later_start[first]
        for state in range(first, stop):
            total, leaving = load(values, state), zero
            shift = first_outcome[state] - edge_start[state]
            for edge in range(edge_start[state], edge_start[state + 1]):
                p, to = load(probabilities, edge + shift), target[np.uint64(edge)]
                if to < first:
                    total += p * (load(values, to) + reward[np.uint64(edge)])
                    leaving += p
                else:
                    total += p * reward[edge]
                    store(row, to - first, load(row, to - first) + p)
            for entry in range(earlier_start[state], earlier_start[state + 1]):
                via = earlier[entry]
                p = load(row, via - first)
                store(row, via - first, zero)
                total += p * load(values, via)
                leaving += p * load(exits, via - first)
                for onward in range(later_start[via], later_start[via + 1]):
                    slot = later[np.uint64(onward)] - first
                    store(row, slot, load(row, slot) + p * load(factors, onward - base))
            store(row, state - first, zero)
            pivot = leaving
            for entry in range(later_start[state], later_start[state + 1]):
                pivot += load(row, later[entry] - first)
            scale = 1.0 / pivot
            for entry in range(later_start[state], later_start[state + 1]):
                store(factors, entry - base, load(row, later[entry] - first) * scale)
                store(row, later[entry] - first, zero)
            store(values, state, total * scale)
            store(exits, state - first, leaving * scale)
        for state in range(stop - 2, first - 1, -1):
            total = load(values, state)
            for entry in range(later_start[state], later_start[state + 1]):
                total += load(factors, entry - base) * load(values, later[entry])
            store(values, state, total)


@kernel
def sweep(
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
