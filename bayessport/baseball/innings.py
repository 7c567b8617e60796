"""The runs still to come in a half-inning that is played to its third out."""

import numpy as np

from bayessport.baseball.outcomes import BASE_OUTS, THIRD_OUT, base_out, outcomes
from bayessport.baseball.posterior import Posterior
from bayessport.baseball.situations import read_bases
from bayessport.markov.solver import solve
from bayessport.markov.structure import Structure
from bayessport.readers.states import bounded, one_state

_MOST_RUNS_LISTED = 15


def expected_runs(posterior: Posterior) -> np.ndarray:
    """Return run expectancy, (25, draws). The last state is the third out."""
    plays = outcomes()
    inning = Structure(plays.rows, np.append(np.arange(BASE_OUTS), -1), plays.after, plays.runs)
    return solve(inning, _usual_rows(posterior))


def chances_of_runs(posterior: Posterior, outs: int, bases: str) -> np.ndarray:
    """Return the chance of 0, 1, 2 ... runs, and lastly of 15 or more: (16, draws).

    A state is the runs still wanted and the base-out state. Wanting none is worth 1.
    """
    asked = one_state(outs=outs, bases=bases)
    start = base_out(bounded(asked, "outs", 0, 2), read_bases(asked))
    plays, width = outcomes(), THIRD_OUT + 1
    wanted, state = np.indices((_MOST_RUNS_LISTED + 1, width)).reshape(2, -1)
    row = np.where((wanted == 0) | (state == THIRD_OUT), -1, state)
    source, outcome = plays.rows.edges(row)
    next_state = np.maximum(wanted[source] - plays.runs[outcome], 0) * width + plays.after[outcome]
    at_least = solve(
        Structure(plays.rows, row, next_state),
        _usual_rows(posterior),
        boundary=(np.arange(width), np.ones(width)),
        keep=np.flatnonzero(state == start),
    )
    return -np.diff(at_least, axis=0, append=0)


def _usual_rows(posterior: Posterior) -> np.ndarray:
    return outcomes().rows.tilt(posterior.rows, posterior.worth, posterior.level)
