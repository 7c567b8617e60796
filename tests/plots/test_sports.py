import numpy as np
import pytest

import bayessport as bs


def test_run_expectancy_puts_each_state_in_its_cell(legible, small_axes):
    model = bs.baseball.pretrained(seed=1, draws=32)
    ax = bs.plots.run_expectancy(model, ci_prob=0.5)
    row = [label.get_text() for label in ax.get_yticklabels()].index("1st and 3rd")
    mean, _, lower, upper = model.run_expectancy(ci_prob=0.5).loc[(2, "1_3")]
    in_cell = [
        text.get_text() for text in ax.texts if np.allclose(text.get_position(), (2, row), atol=0.4)
    ]
    assert in_cell == [f"{mean:.2f}", f"{lower:.2f} to {upper:.2f}"]
    legible(ax)
    legible(bs.plots.run_expectancy(model.run_expectancy(), small_axes))


def test_expected_points_runs_from_the_offences_own_goal(legible, small_axes):
    model = bs.football.pretrained(seed=1, draws=16)
    legible(bs.plots.expected_points(model))
    ax = bs.plots.expected_points(model, small_axes, downs=[3], distance=4, until="drive_end")
    drawn = dict(ax.lines[1].get_xydata())
    for yard, distance in [(25, 4), (98, 2)]:
        state = {"down": 3, "distance": distance, "yards_to_goal": 100 - yard}
        expected = model.expected_points(**state, until="drive_end")["mean"].item()
        assert drawn[yard] == pytest.approx(expected)
    assert "3rd down" in legible(ax)
    with pytest.raises(bs.InputError, match="at most 4"):
        bs.plots.expected_points(model, downs=[5])
