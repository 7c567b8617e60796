"""Whether forecasts came true as often as they said."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from bayessport.core.errors import InputError
from bayessport.plots import canvas
from bayessport.plots.lettering import font_for, literal, shortened
from bayessport.plots.palette import MUTED, SERIES
from bayessport.plots.sources import table_from

_MARKERS = "osD^vP"
_EVENTS = {"share": "a home win", "home": "a home win", "tie": "a tie", "away": "an away win"}


def calibration(
    backtest: Any,
    ax: Axes | None = None,
    *,
    bins: int = 10,
    of: str = "share",
    ci_prob: float = 0.9,
) -> Axes:
    """Plot how often things happened against how likely they were said to be.

    Good forecasts lie on the diagonal, within their intervals. A point's area shows its games.

    Parameters
    ----------
    backtest : backtest, DataFrame, or a dict of up to six of them by name
        What `bayessport.backtest` returned, or its ``calibration``.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    bins, of, ci_prob
        As in the backtest's ``calibration``: by default ten bins of the home side's chance, with
        a tie as half a win.

    Returns
    -------
    Axes
    """
    named = backtest if isinstance(backtest, Mapping) else {"": backtest}
    if not 1 <= len(named) <= len(SERIES):
        raise InputError(f"Give from 1 to {len(SERIES)} backtests, not {len(named)}.")
    needed = ["games", "predicted", "observed", "lower", "upper"]
    tables = [
        table_from(each, "calibration", needed, bins=bins, of=of, ci_prob=ci_prob)
        for each in named.values()
    ]
    most = max(table["games"].max() for table in tables)

    ax = canvas.axes(ax, 5.2, 5.2)
    ax.axline((0, 0), (1, 1), color=MUTED, linewidth=0.8, linestyle="--")
    points = []
    for table, colour, marker in zip(tables, SERIES, _MARKERS, strict=False):
        ax.vlines(table["predicted"], table["lower"], table["upper"], color=colour, alpha=0.6)
        area = np.maximum(90 * table["games"] / most, 9)
        style: dict[str, Any] = {"c": colour, "marker": marker, "linewidths": 0, "zorder": 3}
        points.append(ax.scatter(table["predicted"], table["observed"], area, **style))
    if isinstance(backtest, Mapping):
        names = [literal(shortened(name)) for name in named]
        ax.legend(points, names, loc="upper left", frameon=False, prop=font_for(named))

    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(np.linspace(0, 1, 5))
        axis.set_major_formatter(PercentFormatter(1))
    canvas.rule(ax, "both")
    is_table = any(table is each for table, each in zip(tables, named.values(), strict=True))
    games = {table["games"].sum() for table in tables}
    canvas.title(ax, "Calibration" + (f", {games.pop():,} games" if len(games) == 1 else ""))
    ax.set_xlabel("Forecast chance" + ("" if is_table else f" of {_EVENTS[of]}"))
    ax.set_ylabel("How often it happened" + ("" if is_table else f" ({100 * ci_prob:g}% interval)"))
    return ax
