import numpy as np
import pytest

import bayessport as bs
from bayessport.plots.cells import outline


def shaded(ax):
    return ax.images[0].get_array().filled(np.nan)


def test_rank_probabilities(leagues):
    table = leagues["four"].rank_probabilities()
    ax = bs.plots.rank_probabilities(leagues["four"])
    np.testing.assert_allclose(shaded(ax), table)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "3", "4"]
    assert ax.texts[0].get_text() == f"{table.iloc[0, 0]:.0%}"


def test_a_large_league_keeps_the_ranks_that_its_best_may_hold(leagues, legible):
    ax = bs.plots.rank_probabilities(leagues["350"])
    assert len(shaded(ax)) == 36
    assert shaded(ax).shape[1] < 350
    assert shaded(ax).sum(axis=1).min() > 0.949
    legible(ax)


@pytest.mark.parametrize("kind", ["win", "better"])
def test_head_to_head_reads_row_against_column(leagues, kind):
    table = leagues["four"].head_to_head(kind=kind)
    expected = np.where(np.eye(4), np.nan, table)
    np.testing.assert_allclose(shaded(bs.plots.head_to_head(leagues["four"], kind=kind)), expected)
    np.testing.assert_allclose(shaded(bs.plots.head_to_head(table, top=2)), expected[:2, :2])


def test_a_dense_grid_stamps_each_number_in_its_cell(leagues):
    ax = bs.plots.head_to_head(leagues["350"])
    (stamps,) = ax.collections
    assert len(stamps.get_paths()) == 36 * 35
    for shape, (column, row) in zip(
        stamps.get_paths()[::97], stamps.get_offsets()[::97], strict=True
    ):
        expected = outline(f"{100 * shaded(ax)[int(row), int(column)]:.0f}", "x-small")
        np.testing.assert_allclose(shape.vertices, expected.vertices)


def test_a_crowded_grid_has_a_colour_bar_instead_of_numbers(leagues, legible, small_axes):
    ax = bs.plots.head_to_head(leagues["350"], small_axes, top=80)
    assert (len(ax.texts), len(ax.figure.axes)) == (0, 2)
    legible(ax)


def test_finishing_places(leagues, legible):
    season = bs.simulate_season(leagues["awkward"], simulations=500)
    ax = bs.plots.finishing_places(season)
    np.testing.assert_allclose(shaded(ax), season.places())
    legible(ax)
    with pytest.raises(bs.InputError, match="nothing but probabilities"):
        bs.plots.finishing_places(season.standings())
