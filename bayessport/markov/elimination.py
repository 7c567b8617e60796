"""Solving components exactly. Every number here holds several draws; see `loops`."""

import numpy as np

from bayessport.markov.loops import fill, load, store
from bayessport.markov.plan import Plan


def eliminate(
    plan: Plan,
    probabilities: np.ndarray,
    values: np.ndarray,
    row: np.ndarray,
    exits: np.ndarray,
    factors: np.ndarray,
    components: tuple[int, int],
) -> None:
    """Solve a range of components exactly, by Gaussian elimination.

    `values` comes in holding what each state pays per visit, and leaves holding its value.
    Whatever the components lead to must be solved already.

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
            pivot = zero + leaving  # A copy, where these are arrays.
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
