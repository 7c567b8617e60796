"""The Bryson-Frazier smoother: a backward pass over what `kalman.run_filter` recorded.

With ``g = L'`` and ``h = -L''`` for a row, the pull ``r`` and the information ``N`` go back as

    r += z (g - h c'r)        N += z z' (h + h^2 c'N c) - h (z c'N + N c z')
"""

from typing import NamedTuple

import numpy as np

from bayessport.ratings.dynamic.kalman import Rows, Trace, scale_slot
from bayessport.ratings.dynamic.moments import fast_kernel


class Hindsight(NamedTuple):
    """What later rows say: the smoothed state is ``mean + P pull`` and ``P - P information P``."""

    pull: np.ndarray
    information: np.ndarray
    own_pull: np.ndarray  # For effects without a slot.
    own_information: np.ndarray


@fast_kernel
def run_smoother(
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
