import warnings
from itertools import combinations

import pytest
from matplotlib import pyplot
from matplotlib.text import Text

from tests.plots.made_up import AWKWARD, fitted, games


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="session")
def leagues():
    sizes = {"four": 4, "awkward": AWKWARD, "350": 350}
    return {name: fitted(games(teams, unplayed=6), draws=100) for name, teams in sizes.items()}


@pytest.fixture
def small_axes():
    return pyplot.subplots(figsize=(5.5, 4.5), layout="constrained")[1]


@pytest.fixture
def legible():
    """Draw the figure, check that no label touches another or leaves it, and return the labels."""

    def check(ax):
        drawn, draw = {}, Text.draw

        def record(text, renderer):
            draw(text, renderer)
            if text.get_visible() and text.get_text():
                # An annotation's own extent would include its leader line.
                drawn[text] = Text.get_window_extent(text, renderer).padded(-0.5)

        with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            patch.setattr(Text, "draw", record)
            ax.figure.canvas.draw()
        page = ax.figure.bbox.padded(1)
        for text, box in drawn.items():
            assert page.contains(*box.min) and page.contains(*box.max), text
        assert drawn
        for first, second in combinations(drawn, 2):
            assert not drawn[first].overlaps(drawn[second]), (first, second)
        return [text.get_text().replace(r"\$", "$") for text in drawn]

    return check
