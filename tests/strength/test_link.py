import numpy as np
import pytest
from scipy import optimize, stats

from bayessport.strength.link import TiltGrid

# A race to 12 points, whose exact win probability is a binomial tail at any tilt.
NEEDS = np.array([(12, 12), (11, 12), (3, 9), (9, 2), (1, 1), (0, 5), (5, 0)])
OFFSETS = np.array([-0.05, 0.0, 0.1])
TILTS = np.linspace(-0.54, 0.54, 7)


def race(tilt):
    point = 1 / (1 + np.exp(-(tilt + OFFSETS)))
    home, away = NEEDS.T[:, :, None]
    return stats.binom.sf(home - 1, home + away - 1, point)


def exact(pregame, draw):
    return race(optimize.brentq(lambda tilt: race(tilt)[0, draw] - pregame, -5, 5))[:, draw]


@pytest.mark.parametrize(
    ("pregame", "error"), [(0.5, 2e-4), (0.23, 2e-4), (0.81, 2e-4), (0.95, 5e-3), (0.003, 5e-3)]
)
def test_interpolation_matches_solving_at_the_exact_tilt(pregame, error):
    link = TiltGrid.solve(race, TILTS).match(0, np.full((1, 3), pregame))
    values = link.values(np.zeros(len(NEEDS), dtype=int), np.arange(len(NEEDS)))
    expected = np.transpose([exact(pregame, draw) for draw in range(3)])
    np.testing.assert_allclose(values, expected, atol=error)
    np.testing.assert_allclose(values[0], pregame, atol=1e-6)
    assert (values[-2] == 1).all()
    assert (values[-1] == 0).all()


@pytest.mark.parametrize("tilts", [TILTS, TILTS[::3], TILTS[::6]])
def test_each_game_and_draw_opens_at_its_own_probability(tilts):
    pregame = np.array([[0.3, 0.5, 0.7], [0.99, 0.6, 0.02]])
    link = TiltGrid(tilts, [race(tilt) for tilt in tilts]).match(np.array([0, 1]), pregame)
    values = link.values(np.array([1, 0, 1]), np.array([1, 0, 1]))
    np.testing.assert_allclose(values, pregame[[1, 0, 1]], atol=1e-6)


def test_a_tilt_that_hurts_the_home_side_is_refused():
    with pytest.raises(ValueError, match="must rise"):
        TiltGrid.solve(lambda tilt: race(-tilt), TILTS).match(0, np.full((1, 3), 0.5))


def test_a_state_outside_the_grid_is_refused():
    link = TiltGrid.solve(race, TILTS).match(0, np.full((1, 3), 0.5))
    with pytest.raises(IndexError):
        link.values(np.array([0]), np.array([99]))
