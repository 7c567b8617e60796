import pytest

import bayessport as bs
from tests.plots.made_up import AWKWARD, plays


def test_each_play_is_shown_on_hover(open_page, screen, tooltip_at, tmp_path):
    game = plays(home=AWKWARD[1], away=AWKWARD[3])
    page = open_page(bs.report.game(game, tmp_path / "game.html"), screen)
    assert page.locator("h1").inner_text() == f"{AWKWARD[3]} at {AWKWARD[1]}"
    for play in (0, 3, 9, 18, 20, 39):
        assert game["description"][play] in tooltip_at(page, play + 0.5)
    shown = tooltip_at(page, 31.5)
    assert "Q4, 3\N{EN DASH}21" in shown
    assert f"{AWKWARD[1]}: 95% (91% to 98%) before, 10% after." in shown
    assert game["description"][31] in page.locator(".biggest li").first.inner_text()
    assert page.locator("#plays-table td.text").all_text_contents() == list(game["description"])


@pytest.mark.parametrize(
    ("end", "told"),
    [
        (1.0, "Hosts won. At its lowest, their chance was 10%."),
        (0.0, "Guests won. At its lowest, their chance was 5%."),
        (0.5, "The game was tied."),
        (0.7, "The plays stop before the end of the game."),
    ],
)
def test_how_the_game_ended(tmp_path, end, told):
    game = plays()
    game.loc[39, "home_wp_after"] = end
    assert told in bs.report.game(game, tmp_path / "game.html").read_text("utf-8")
