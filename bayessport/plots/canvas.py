"""Axes, and labels on them that never overlap."""

import math
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import FuncFormatter, Locator

from bayessport.plots.lettering import font_for, literal, narrowed, shortened, width_of, wrapped
from bayessport.plots.palette import FAINT

# At 300 dots an inch, a taller figure would be too large to render.
_TALLEST_INCHES = 200
# The height of a line of text, over its font's size.
LINE = 1.3
# A name takes at most so many points, and this share of the axes that it labels.
LONGEST_NAME, _NAME_SHARE = 140, 0.4
# Of more labels than this, only those with the most letters are measured.
_MEASURED = 12


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """Return the user's axes, or those of a new figure of this size in inches."""
    if ax is None:
        from matplotlib import pyplot

        size = (width, min(height, _TALLEST_INCHES))
        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def title(ax: Axes, text: str) -> None:
    """Head the axes, on several lines if they are narrow."""
    font = font_for([text], mpl.rcParams["axes.titlesize"])
    lines = wrapped(text, room(ax)[0], 3, font)
    ax.set_title(literal("\n".join(lines)), loc="left", family=font.get_family())


def rule(ax: Axes, axis: str) -> None:
    """Draw faint grid lines behind the data, at the ticks of "x", "y" or "both"."""
    ax.set_axisbelow(True)
    ax.grid(False)
    ax.grid(axis=axis, color=FAINT, linewidth=0.8)  # type: ignore[arg-type]


def points(size: str | float) -> float:
    """Return a font size such as "small" in points."""
    return FontProperties(size=size).get_size_in_points()


def room(ax: Axes) -> tuple[float, float]:
    """Return the width and height of the axes, in points."""
    scale = 72 / ax.figure.dpi
    return ax.bbox.width * scale, ax.bbox.height * scale


def settle(ax: Axes) -> None:
    """Lay the figure out now, so that `room` allows for the labels added so far."""
    figure = ax.get_figure(root=True)
    if figure is not None and (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)


def rows_that_fit(ax: Axes) -> int:
    """Return how many names fit beside the axes, one above another."""
    return max(1, int(room(ax)[1] / (LINE * points("small"))))


def fit_in_a_row(ax: Axes, names: Sequence[object]) -> bool:
    """Whether the names fit under the axes, side by side."""
    return len(names) * _widest([shortened(name) for name in names]) <= room(ax)[0]


def _widest(labels: Sequence[str]) -> float:
    font, longest = font_for(labels), sorted(labels, key=len)[-_MEASURED:]
    return max(width_of(label, font) for label in longest) + font.get_size_in_points() / 2


def name_ticks(axis: Axis, names: Sequence[object], upright: bool = False) -> None:
    """Label positions 0, 1, 2... with `names`. If they cannot all fit, skip evenly."""
    font, is_x = font_for(names), axis is axis.axes.xaxis
    most = min(LONGEST_NAME, _NAME_SHARE * room(axis.axes)[is_x])
    labels = [narrowed(name, most, font) for name in names]
    size = font.get_size_in_points()
    pitch = _widest(labels) if is_x and not upright else 1.2 * size
    texts = dict(enumerate(map(literal, labels)))
    axis.set_major_locator(_AsManyAsFit(len(labels), pitch))
    axis.set_major_formatter(FuncFormatter(lambda at, _: texts.get(round(at), "")))
    axis.set_tick_params(
        length=0, labelsize=size, labelrotation=90 * upright, labelfontfamily=font.get_family()
    )


class _AsManyAsFit(Locator):
    """Whole positions at least `pitch` points apart, chosen again at every resize or zoom."""

    def __init__(self, count: int, pitch: float) -> None:
        self.count, self.pitch = count, pitch

    def __call__(self) -> list[float]:
        assert isinstance(self.axis, Axis)
        low, high = sorted(self.axis.get_view_interval())
        width, height = room(self.axis.axes)
        length = width if self.axis is self.axis.axes.xaxis else height
        step = max(1, math.ceil(self.pitch * (high - low) / max(length, 1)))
        return list(range(max(0, math.ceil(low)), min(self.count, math.floor(high) + 1), step))


def spread(wanted: np.ndarray, gap: float, low: float, high: float) -> np.ndarray:
    """Move positions as little as possible, in order, until they are `gap` apart in the range.

    Examples
    --------
    >>> spread(np.array([0.5, 0.5, 0.0]), gap=0.2, low=0.1, high=0.9)
    array([0.4, 0.6, 0.1])
    """
    from scipy.optimize import isotonic_regression

    order = np.argsort(wanted, kind="stable")
    offsets = gap * np.arange(len(wanted))
    first = isotonic_regression(wanted[order] - offsets).x.clip(low, high - offsets[-1])
    return (first + offsets)[np.argsort(order)]
