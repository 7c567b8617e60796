import numpy as np
import pandas as pd

from bayessport.markov import totals
from bayessport.markov.steps import Steps
from bayessport.markov.totals import Totals

RNG = np.random.default_rng(0)
VALUES = RNG.random((60, 400))
STEPS = Steps(VALUES.__getitem__, *RNG.integers(60, size=(2, 1500)), reward=RNG.random(1500))
SIGN = RNG.choice([-1, 1], 3000)
KEYS = pd.Series(RNG.choice(np.array(["b", "a", "c", None]), 3000), name="team")


def test_totals_of_two_roles_match_a_group_by_across_blocks(monkeypatch):
    monkeypatch.setattr(totals, "_VALUES_AT_ONCE", 4000)
    found = Totals.of(KEYS, SIGN, {"gain": STEPS})
    added = VALUES[STEPS.after] - VALUES[STEPS.before] + STEPS.reward[:, None]
    groups = pd.DataFrame(np.tile(added, (2, 1)) * SIGN[:, None]).groupby(KEYS)
    assert found.index.tolist() == ["a", "b", "c"]
    assert found.plays.tolist() == groups.size().tolist()
    assert np.allclose(found.draws["gain"], groups.sum())


def test_the_totals_of_parts_add_up_to_those_of_the_whole():
    part = (KEYS == "b") | ((KEYS == "a") & (KEYS.index < 900))
    whole, first, rest = (
        Totals.of(keys, SIGN, {"gain": STEPS}) for keys in (KEYS, KEYS.where(part), KEYS.mask(part))
    )
    assert (first + rest).plays.tolist() == whole.plays.tolist()
    assert np.allclose((first + rest).draws["gain"], whole.draws["gain"])
