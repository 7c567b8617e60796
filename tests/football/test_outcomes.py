import numpy as np
import pandas as pd

from bayessport.football import field, outcomes


def test_corners_keep_the_line_to_gain():
    distance, line = np.indices((10, 80)).reshape(2, -1)
    spots, shares = field.corners(np.array(3), distance + 1, line + distance + 1)
    np.testing.assert_allclose((field.LINE[spots] * shares).sum(axis=1), line, atol=1e-6)
    assert (field.DOWN[spots] == 3).all()


def test_splitting_a_play_between_outcomes_keeps_its_yards():
    gain = np.arange(-12, 50)
    snaps = pd.DataFrame({"down": 2, "distance": 10, "yards_to_goal": 50, "next_yards": 50 - gain})
    snaps = snaps.assign(next_down=np.where(gain < 10, 3, 1), next_distance=10 - gain)
    family, size = outcomes.classify(snaps.assign(points=0, changes_hands=False, action="run"))
    down, distance, yards = snaps[["down", "distance", "yards_to_goal"]].to_numpy().T
    outcome, share = outcomes.share_out(family, size, distance, yards)
    landing = outcomes.land(down[:1], distance[:1], yards[:1])
    np.testing.assert_allclose((landing.yards[0, outcome] * share).sum(axis=1), 50 - gain)
    assert (landing.down[0, outcome] == snaps[["next_down"]].to_numpy()).all()
