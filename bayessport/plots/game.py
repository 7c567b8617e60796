"""A game's win probability, play by play."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import PercentFormatter

from bayessport.plots import canvas
from bayessport.plots.lettering import font_for, literal, narrowed, shortened, width_of, wrapped
from bayessport.plots.palette import AWAY, FAINT, HOME, MUTED
from bayessport.plots.story import GameStory, turning_points

# A play's label: its swing, then a few lines of its description. Lengths are in points.
_DESCRIPTION_LINES = 3
_LOWEST, _LEADER = 130, 20
_NARROWEST, _WIDEST, _GUTTER = 70, 150, 8


def win_probability(
    plays: pd.DataFrame, ax: Axes | None = None, *, game: object = None, labels: int = 4
) -> Axes:
    """Plot one game's win probability, with its credible band and its biggest plays labelled.

    Parameters
    ----------
    plays : DataFrame
        What a baseball or football model's ``annotate`` returned. The band is its interval.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    game : str, optional
        The ``game_id``, needed if the plays are from several games.
    labels : int, default 4
        How many of the biggest plays to label, as far as the width of the axes allows.

    Returns
    -------
    Axes
        The x axis counts the plays made so far.
    """
    story = GameStory.of(plays, game)
    moments, biggest = story.moments(), story.biggest(labels)
    ax = canvas.axes(ax, 8.5, 4.8)
    ax.fill_between(moments.index, moments["lower"], moments["upper"], color=HOME, alpha=0.3, lw=0)
    ax.plot(moments.index, moments["mean"], color=HOME, linewidth=1.3)
    ax.axhline(0.5, color=MUTED, linewidth=0.8, zorder=1)
    ax.set(xlim=(0, 1.01 * len(story.plays)), ylim=(-0.02, 1.02), yticks=np.linspace(0, 1, 5))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.spines["left"].set_bounds(0, 1)
    canvas.rule(ax, "y")

    home, away = (shortened(name, 22) for name in (story.home, story.away))
    canvas.title(ax, ", ".join(filter(None, [f"{away} at {home}", story.day])))
    font = font_for([home], "medium")
    side = narrowed(home, canvas.room(ax)[1] / 2, font)
    ax.set_ylabel(literal(f"{side} win probability"), family=font.get_family())
    ax.set_xlabel(story.period_name)
    canvas.settle(ax)
    _mark_periods(ax, story.periods())
    _label_plays(ax, story, biggest)
    return ax


def _mark_periods(ax: Axes, periods: pd.DataFrame) -> None:
    ax.vlines(periods["start"][1:], 0, 1, color=FAINT, linewidth=0.8, zorder=0)
    # A short period, such as an overtime of one play, would crowd its neighbour's label.
    gap = min(2 * canvas.points("medium") / canvas.room(ax)[0], 1 / len(periods))
    middles = (periods["start"] + periods["stop"]).to_numpy() / 2
    end = ax.get_xlim()[1]
    ax.set_xticks(canvas.spread(middles, gap * end, 0, end), periods["label"])
    ax.tick_params(axis="x", length=0)


def _label_plays(ax: Axes, story: GameStory, biggest: pd.DataFrame) -> None:
    """Write the labels side by side above 100%, where the line can never run through them."""
    width, height = canvas.room(ax)
    biggest = biggest.head(int(width // _NARROWEST)).sort_index()
    if biggest.empty or height < _LOWEST:
        return
    font = font_for([story.home, story.away, *biggest["description"]])
    slot = min(_WIDEST, width / len(biggest))
    texts = [_label(story, play, slot - _GUTTER, font) for _, play in biggest.iterrows()]
    widest = max(width_of(line, font) for lines in texts for line in lines)
    share = min(slot, widest + 2 * _GUTTER) / width
    moments = biggest.index.to_numpy() + 1
    centres = canvas.spread(moments / ax.get_xlim()[1], share, share / 2, 1 - share / 2)

    strip = max(map(len, texts)) * canvas.LINE * canvas.points("small")
    point = 1.04 / (height - strip - _LEADER)
    ax.set_ylim(top=1.02 + (strip + _LEADER) * point)
    for (at, play), lines, centre in zip(biggest.iterrows(), texts, centres, strict=True):
        colour = HOME if play["home_wpa"] > 0 else AWAY
        swing = [play["home_wp"], play["home_wp_after"]]
        ax.plot([at, at + 1], swing, color=colour, lw=2.4, marker="o", ms=5, markevery=[1])
        # Leaders rise straight to the top before they fan out, so they never cross.
        leader: dict[str, Any] = {"color": colour, "lw": 0.8, "ls": ":"}
        ax.plot([at + 1, at + 1], [swing[1], 1.02], **leader)
        ax.annotate(
            literal("\n".join(lines)),
            xy=(at + 1, 1.02),
            xytext=(centre, 1.02 + _LEADER * point),
            textcoords=ax.get_yaxis_transform(),
            ha="center",
            va="bottom",
            arrowprops={"arrowstyle": "-", "relpos": (0.5, 0), "shrinkB": 0, **leader},
            fontproperties=font,
        )


def _label(story: GameStory, play: pd.Series, points: float, font: FontProperties) -> list[str]:
    gainer = story.home if play["home_wpa"] > 0 else story.away
    swing = wrapped(f"+{abs(play['home_wpa']):.0%} {shortened(gainer, 22)}", points, 1, font)
    lines = wrapped(play["description"], points, _DESCRIPTION_LINES, font)
    turns = turning_points(play["description"])
    if not all(turn in "".join(lines) for turn in turns):
        lines = wrapped(
            f"{', '.join(turns)}: {play['description']}", points, _DESCRIPTION_LINES, font
        )
    return [*swing, *lines]
