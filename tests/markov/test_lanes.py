import numba
import numpy as np
import pytest

from bayessport.markov.lanes import LANES, fill, greatest, lane_array, least, load, store


@numba.njit
def combine(rows, number):
    total = fill(number)
    total += load(rows, 0) * number - number / load(rows, 1)
    store(rows, 2, total)
    store(rows, 3, least(load(rows, 0), load(rows, 3)))
    store(rows, 4, greatest(load(rows, 0), load(rows, 1)))


@pytest.mark.parametrize(("dtype", "width"), [(np.float64, LANES), (np.float32, 2 * LANES)])
def test_lanes_compute_what_numpy_does(dtype, width):
    rows = lane_array(6, dtype)
    assert (rows.shape, rows.ctypes.data % 64) == ((6, width), 0)
    rows[:2], rows[3] = np.random.default_rng(0).uniform(1, 2, (2, width)), np.nan
    a, b = rows[:2].copy()
    combine(rows, dtype(3))
    np.testing.assert_allclose(rows[2:], [3 + 3 * a - 3 / b, a, np.maximum(a, b), 0 * a], 1e-6)
