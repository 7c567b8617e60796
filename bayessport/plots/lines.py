"""Several lines with bands, each named at its right end rather than in a legend."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayessport.plots import canvas
from bayessport.plots.lettering import font_for, literal, narrowed
from bayessport.plots.palette import SERIES

_DASHES = ("-", "--", ":", "-.")


def line_with_band(ax: Axes, x: Any, rows: pd.DataFrame, number: int, shade: float) -> Line2D:
    """Draw ``mean``, and ``lower`` to ``upper``, in the style of the series with this `number`.

    `shade` is the band's opacity, and zero leaves it out.
    """
    turn, hue = divmod(number, len(SERIES))
    if shade:
        ax.fill_between(x, rows["lower"], rows["upper"], color=SERIES[hue], alpha=shade, lw=0)
    return ax.plot(x, rows["mean"], color=SERIES[hue], ls=_DASHES[turn % len(_DASHES)], lw=1.4)[0]


def label_line_ends(ax: Axes, lines: Sequence[Line2D], names: Sequence[object]) -> None:
    """Name the first lines, as many as fit, to the right of the axes."""
    canvas.settle(ax)
    count = min(len(lines), canvas.rows_that_fit(ax))
    points = [np.asarray(line.get_xydata()) for line in lines[:count]]
    ends = np.array([each[~np.isnan(each[:, 1])][-1] for each in points])
    low, high = ax.get_ylim()
    gap = 1 / canvas.rows_that_fit(ax)
    heights = canvas.spread((ends[:, 1] - low) / (high - low), gap, gap / 2, 1 - gap / 2)
    font = font_for(names)
    for line, name, end, height in zip(lines, names, ends, heights, strict=False):
        leader = {"arrowstyle": "-", "color": line.get_color(), "lw": 0.9, "relpos": (0, 0.5)}
        ax.annotate(
            literal(narrowed(name, min(canvas.LONGEST_NAME, canvas.room(ax)[0] / 3), font)),
            xy=tuple(end),
            xytext=(1.03, height),
            textcoords="axes fraction",
            va="center",
            arrowprops=leader | {"ls": ":"},
            annotation_clip=False,
            fontproperties=font,
        )
