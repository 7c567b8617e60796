import numpy as np
import pandas as pd

from bayessport.core.summary import Interval
from bayessport.markov.steps import Steps

RNG = np.random.default_rng(0)
VALUES = RNG.random((60, 500))
STEPS = Steps(VALUES.__getitem__, *RNG.integers(60, size=(2, 3000)), reward=RNG.random(3000))
ADDED = VALUES[STEPS.after] - VALUES[STEPS.before] + STEPS.reward[:, None]


def test_summary_is_that_of_each_play_taken_alone():
    interval = Interval(0.8, "hdi")
    expected = interval.columns("value", VALUES[STEPS.before]) | interval.columns("added", ADDED)
    pd.testing.assert_frame_equal(STEPS.summarize(interval)[list(expected)], pd.DataFrame(expected))
