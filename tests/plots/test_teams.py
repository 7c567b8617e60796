import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot

import bayessport as bs
from tests.plots.made_up import AWKWARD, fitted, games


def names_on(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


@pytest.fixture(scope="module")
def over_time():
    return fitted(games(AWKWARD, each=40, days=700), draws=100)


def test_ratings_draws_the_fits_own_table(leagues):
    table = leagues["four"].ratings(ci_prob=0.5)
    ax = bs.plots.ratings(leagues["four"], ci_prob=0.5)
    assert names_on(ax) == list(table.index)
    assert ax.yaxis_inverted()
    np.testing.assert_allclose(ax.lines[-1].get_xdata(), table["mean"])
    ends = np.array(ax.collections[0].get_segments())[:, :, 0]
    np.testing.assert_allclose(ends, table[["lower", "upper"]])
    assert "50% credible" in ax.get_xlabel()


@pytest.mark.parametrize("league", ["four", "awkward", "350"])
@pytest.mark.parametrize("plot", ["ratings", "rank_probabilities", "head_to_head"])
def test_labels_never_overlap(leagues, legible, small_axes, plot, league):
    legible(getattr(bs.plots, plot)(leagues[league], top=20))
    assert getattr(bs.plots, plot)(leagues[league], small_axes) is small_axes
    legible(small_axes)


def test_a_large_league_says_what_it_leaves_out(leagues, legible):
    ax = bs.plots.ratings(leagues["350"])
    assert "Ratings: top 40 of 350" in legible(ax)
    assert len(names_on(ax)) == 40


def test_every_team_is_named_when_the_figure_can_grow(leagues):
    assert len(names_on(bs.plots.ratings(leagues["350"], top=350))) == 350


def test_names_thin_out_when_it_cannot(leagues, legible, small_axes):
    legible(bs.plots.ratings(leagues["350"], small_axes, top=350))
    order = leagues["350"].ratings().index
    assert names_on(small_axes) == list(order[np.array(small_axes.get_yticks(), int)])
    assert len(small_axes.lines[-1].get_xdata()) == 350


@pytest.mark.parametrize("parse_math", [True, False])
def test_dollar_signs_are_not_mathematics(leagues, legible, parse_math):
    with mpl.rc_context({"text.parse_math": parse_math}):
        assert AWKWARD[2] in legible(bs.plots.ratings(leagues["awkward"]))


def test_a_letter_that_the_font_lacks_comes_from_another(leagues, legible):
    # matplotlib ships STIX, which has this letter. DejaVu Sans does not.
    table = leagues["four"].ratings().rename({"Team 0": "\N{SCRIPT SMALL G}iants"})
    assert "\N{SCRIPT SMALL G}iants" in legible(bs.plots.ratings(table))


def test_teams_are_chosen_in_any_case(leagues):
    assert names_on(bs.plots.ratings(leagues["four"], teams=["team 3", "TEAM 0"])) == [
        "Team 0",
        "Team 3",
    ]


@pytest.mark.parametrize("plot", ["ratings", "rank_probabilities", "head_to_head"])
def test_global_state_is_left_alone(leagues, small_axes, plot):
    before, figures = mpl.rcParams.copy(), pyplot.get_fignums()
    getattr(bs.plots, plot)(leagues["awkward"], small_axes)
    assert (mpl.rcParams, pyplot.get_fignums()) == (before, figures)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"teams": ["Team 9"]}, "Unknown team 'Team 9'"),
        ({"teams": []}, "no team"),
        ({"top": 0}, "at least 1"),
        ({"top": 2, "teams": "Team 1"}, "either teams or top"),
    ],
)
def test_bad_choices_open_no_figure(leagues, options, message):
    with pytest.raises(bs.InputError, match=message):
        bs.plots.ratings(leagues["four"], **options)
    assert not pyplot.get_fignums()


def test_the_wrong_source_is_named(leagues):
    with pytest.raises(bs.InputError, match="lacks 'mean'"):
        bs.plots.ratings(games())
    with pytest.raises(bs.InputError, match="not a str"):
        bs.plots.ratings("games.csv")
    with pytest.raises(bs.InputError, match="dynamic=True"):
        bs.plots.history(leagues["four"])


def test_history_follows_todays_best(over_time, legible):
    best = over_time.ratings().index[:4]
    table = over_time.history(best, hindsight=False)
    ax = bs.plots.history(over_time, hindsight=False)
    assert len(ax.collections) == 4
    for line, label, team in zip(ax.lines[1:], ax.texts, best, strict=True):
        np.testing.assert_allclose(line.get_ydata(), table.loc[table["team"] == team, "mean"])
        assert label.get_text().replace(r"\$", "$")[:10] == team[:10]
    legible(ax)


def test_many_histories_lose_their_bands_but_not_their_names(over_time, legible, small_axes):
    ax = bs.plots.history(over_time.history(), small_axes, top=8)
    assert (len(ax.collections), len(ax.texts)) == (0, 8)
    assert len({(line.get_color(), line.get_linestyle()) for line in ax.lines[1:]}) == 8
    legible(ax)


def test_a_line_breaks_where_its_team_was_away(over_time):
    rows = over_time.history(AWKWARD[0])
    rows.loc[rows.index[-20:], "date"] += np.timedelta64(1000, "D")
    drawn = bs.plots.history(rows).lines[1].get_ydata()
    assert list(np.flatnonzero(np.isnan(drawn))) == [len(rows) - 20]
