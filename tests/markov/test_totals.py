import numpy as np
import pandas as pd

from bayessport.markov.totals import total_draws


def test_totals_match_a_group_by_across_blocks():
    rng = np.random.default_rng(0)
    added, sign = rng.random((3000, 400)), rng.choice([-1, 1], 3000)
    keys = pd.Series(rng.choice(np.array(["b", "a", "c", None]), 3000), name="team")
    index, plays, totals = total_draws(keys, added.__getitem__, sign)
    groups = pd.DataFrame(added * sign[:, None]).groupby(keys)
    assert index.tolist() == ["a", "b", "c"]
    assert plays.tolist() == groups.size().tolist()
    assert np.allclose(totals, groups.sum())
