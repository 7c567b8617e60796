import numpy as np

import bayessport as bs
from tests.plots.made_up import games


def test_calibration_of_one_backtest_and_of_several(legible):
    backtest = bs.backtest(games(each=40), start="2024-11-01", seed=1)
    table = backtest.calibration(5, of="away")
    ax = bs.plots.calibration(backtest, bins=5, of="away")
    intervals, points = ax.collections
    np.testing.assert_allclose(points.get_offsets(), table[["predicted", "observed"]])
    ends = np.array(intervals.get_segments())[:, :, 1]
    np.testing.assert_allclose(ends, table[["lower", "upper"]])
    assert "Forecast chance of an away win" in legible(ax)

    names = {"_$1 or $2": backtest, "other": table}
    assert set(names) <= set(legible(bs.plots.calibration(names)))
