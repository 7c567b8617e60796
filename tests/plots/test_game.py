import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.plots.story import GameStory
from tests.plots.made_up import AWKWARD, plays


def test_the_line_and_band_follow_the_plays_in_playing_order():
    game = plays()
    ax = bs.plots.win_probability(game.sample(frac=1, random_state=1))
    np.testing.assert_allclose(ax.lines[0].get_ydata(), [*game["home_wp"], 1])
    band = pd.DataFrame(ax.collections[0].get_paths()[0].vertices).groupby(0)[1]
    np.testing.assert_allclose(band.min()[:-1], game["home_wp_lower"])
    np.testing.assert_allclose(band.max()[:-1], game["home_wp_upper"])
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "3", "4", "OT"]


def test_the_biggest_plays_are_labelled_for_the_side_that_gained():
    ax = bs.plots.win_probability(plays(), labels=2)
    assert [label.get_text().split(":")[0] for label in ax.texts] == [
        "+85% Guests\nPlay 31",
        "+50% Hosts\nPlay 32",
    ]
    assert not bs.plots.win_probability(plays(), labels=0).texts


@pytest.mark.parametrize("labels", [1, 4, 20])
def test_neighbouring_plays_labels_never_overlap(legible, small_axes, labels):
    game = plays(home=AWKWARD[2], away=AWKWARD[6])
    legible(bs.plots.win_probability(game, labels=labels))
    legible(bs.plots.win_probability(game, small_axes, labels=labels))


def test_one_game_is_chosen_from_several():
    both = pd.concat([plays(game_id=7), plays(home="Others", game_id=8)])
    assert bs.plots.win_probability(both, game="8").get_ylabel() == "Others win probability"
    with pytest.raises(bs.InputError, match=r"2 games.*8 \(Guests at Others\)"):
        bs.plots.win_probability(both)
    with pytest.raises(bs.InputError, match="Unknown game '9'"):
        bs.plots.win_probability(both, game=9)
    with pytest.raises(bs.InputError, match=r"lacks 'home_wp'.*annotate"):
        bs.plots.win_probability(both.drop(columns="home_wp"), game=7)


def test_an_unfinished_game_has_no_made_up_last_interval():
    last = GameStory.of(plays().head(32)).moments().iloc[-1]
    assert last["mean"] == 0.1
    assert last[["lower", "upper"]].isna().all()


def test_descriptions_lose_the_clock_and_shirt_numbers():
    text = "(1:02) (Shotgun) 15-P.Mahomes pass to 10-T.Hill for 64 yards (21-J.Poyer), 2-point try."
    story = GameStory.of(plays().assign(description=text))
    expected = "P.Mahomes pass to T.Hill for 64 yards (J.Poyer), 2-point try."
    assert story.plays["description"][0] == expected


@pytest.mark.parametrize(
    ("ending", "start"), [("TOUCHDOWN.", "TOUCHDOWN: "), ("TOUCHDOWN NULLIFIED.", "Runs")]
)
def test_a_cut_label_keeps_what_decided_the_play(ending, start):
    ax = bs.plots.win_probability(plays().assign(description="Runs and runs, " * 20 + ending))
    assert ax.texts[0].get_text().split("\n")[1].startswith(start)


def test_a_real_baseball_game(real_data, legible):
    file = real_data / "baseball" / "cwevent_2021NYA_default_fields.csv"
    annotated = bs.baseball.pretrained(seed=1, draws=32).annotate(file)
    labels = legible(bs.plots.win_probability(annotated, game="NYA202106230"))
    assert {"KCA at NYA, 23 June 2021", "Inning", "9"} <= set(labels)
