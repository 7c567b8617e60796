"""Loops that look only at which state leads to which. They run once per chain, not per draw."""

import numpy as np


def find_components(
    edge_start: np.ndarray, next_state: np.ndarray, component: np.ndarray, scratch: np.ndarray
) -> None:
    """Label the strongly connected components so that none leads to a later one (Tarjan, 1972).

    `component` starts as -1 and `scratch`, (6, states), as 0. ``scratch[0]`` ends as the order in
    which the search finished with each state, which SciPy's routine does not give. In that order
    few edges point forwards, so elimination fills in little and sweeps converge fast.
    """
    finished, found, low = scratch[0], scratch[1], scratch[2]
    path, waiting, cursor = scratch[3], scratch[4], scratch[5]
    n_found = n_finished = n_waiting = n_components = 0
    for root in range(len(component)):
        depth = -1 if found[root] else 0
        path[0] = root
        while depth >= 0:
            state = path[depth]
            if not found[state]:
                n_found += 1
                found[state] = low[state] = n_found
                cursor[state] = edge_start[state]
                waiting[n_waiting] = state
                n_waiting += 1
            edge = cursor[state]
            while edge < edge_start[state + 1] and found[next_state[edge]]:
                if component[next_state[edge]] < 0 and low[next_state[edge]] < low[state]:
                    low[state] = low[next_state[edge]]
                edge += 1
            cursor[state] = edge
            if edge < edge_start[state + 1]:
                depth += 1
                path[depth] = next_state[edge]
                continue
            depth -= 1
            finished[state] = n_finished
            n_finished += 1
            if low[state] == found[state]:
                while component[state] < 0:
                    n_waiting -= 1
                    component[waiting[n_waiting]] = n_components
                n_components += 1


def find_fill(
    bounds: np.ndarray,
    edge_start: np.ndarray,
    target: np.ndarray,
    budget: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """List the entries that eliminating each component's states, in order, would create.

    State i's earlier columns go in ``columns[starts[2 * i] : starts[2 * i + 1]]``, unsorted, and
    its later ones follow. A component that needs more multiplications than its `budget`, or more
    room than `columns` has, gets no entries and a budget below zero. `scratch`, (2, states),
    starts as -1.
    """
    seen_by, reached = scratch[0], scratch[1]
    for component in range(len(bounds) - 1):
        first, stop = bounds[component], bounds[component + 1]
        for state in range(first, stop):
            seen_by[state] = state
            count = done = 0
            source, begin, end = target, edge_start[state], edge_start[state + 1]
            while True:
                for entry in range(begin, end):
                    if source[entry] >= first and seen_by[source[entry]] != state:
                        seen_by[source[entry]] = state
                        reached[count] = source[entry]
                        count += 1
                while done < count and reached[done] > state:
                    done += 1
                if done == count:
                    break
                earlier = reached[done]
                source, begin, end = columns, starts[2 * earlier + 1], starts[2 * earlier + 2]
                budget[component] -= end - begin
                done += 1
            left = starts[2 * state]
            right = left + count
            if budget[component] < 0 or right > len(columns):
                budget[component] = -1
                for slot in range(2 * first, 2 * stop):
                    starts[slot + 1] = starts[slot]
                break
            starts[2 * state + 2] = right
            for entry in range(count):
                if reached[entry] < state:
                    columns[left] = reached[entry]
                    left += 1
                else:
                    right -= 1
                    columns[right] = reached[entry]
            starts[2 * state + 1] = left
