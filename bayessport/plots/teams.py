"""Teams' ratings: today's with their intervals, and over time."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes

from bayessport.core.errors import InputError
from bayessport.core.summary import CiKind
from bayessport.plots import canvas
from bayessport.plots.lines import label_line_ends, line_with_band
from bayessport.plots.palette import BLUE, MUTED
from bayessport.plots.sources import choose_teams, histories, share_shown, table_from
from bayessport.plots.wording import interval_name, rating_unit
from bayessport.ratings.fit import RatingsFit

_USUAL_ROWS = 40
_USUAL_LINES = 4
# More bands than this would hide each other.
_MOST_BANDS = 6


def ratings(
    fit: Any,
    ax: Axes | None = None,
    *,
    teams: Iterable[str] | None = None,
    top: int | None = None,
    ci_prob: float = 0.9,
    ci_kind: CiKind = "eti",
) -> Axes:
    """Plot ratings with their intervals, the best on top.

    Parameters
    ----------
    fit : rating fit or DataFrame
        A fit, or any table of ``mean, lower, upper`` by name, such as its ``ratings`` or
        ``effects``. A table keeps its order.
    ax : Axes, optional
        Where to draw. By default, a new figure, as tall as the teams need.
    teams : list of str, optional
        The teams to show.
    top : int, optional
        Or else how many of the best. By default 40, or as many as fit on `ax`.
    ci_prob : float, default 0.9
        The probability inside each interval.
    ci_kind : {"eti", "hdi"}
        Equal-tailed or highest-density intervals.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import bayessport as bs
    >>> fit = bs.fit_ratings(bs.examples.al_east_1987(), seed=1)
    >>> bs.plots.ratings(fit, top=3).get_title("left")
    'Ratings: top 3 of 7'
    """
    table = table_from(fit, "ratings", ["mean", "lower", "upper"], ci_prob=ci_prob, ci_kind=ci_kind)
    default = _USUAL_ROWS if ax is None else canvas.rows_that_fit(ax)
    chosen = choose_teams(table.index, teams, top, default)
    shown, rows = table[table.index.isin(chosen)], np.arange(table.index.isin(chosen).sum())

    ax = canvas.axes(ax, 7, 1.2 + max(0.19 * len(rows), min(0.35 * len(rows), 4)))
    weight = float(np.clip(canvas.room(ax)[1] / len(rows) / 12, 0.2, 1))
    ax.axvline(0, color=MUTED, linewidth=0.8)
    ax.hlines(rows, shown["lower"], shown["upper"], color=BLUE, alpha=0.45, linewidth=3.5 * weight)
    ax.plot(shown["mean"], rows, "o", color=BLUE, markersize=5.5 * weight)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    canvas.name_ticks(ax.yaxis, list(shown.index))
    canvas.rule(ax, "both" if weight > 0.8 else "x")
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="x", labeltop=len(rows) > 60 and weight > 0.8)
    canvas.title(ax, "Ratings" + share_shown(chosen, table.index))
    ax.set_xlabel(f"{rating_unit(fit)}\nwith {interval_name(fit, ci_prob)}")
    return ax


def history(
    fit: Any,
    ax: Axes | None = None,
    *,
    teams: Iterable[str] | None = None,
    top: int | None = None,
    ci_prob: float = 0.9,
    **options: Any,
) -> Axes:
    """Plot ratings over time, with bands, and each team's name at the end of its line.

    Parameters
    ----------
    fit : rating fit or DataFrame
        A fit whose ratings vary over time, or what its ``history`` returned.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    teams : list of str, optional
        The teams to show. With more than six, the bands are left out.
    top : int, optional
        Or else how many of today's best. By default four.
    ci_prob : float, default 0.9
        The probability inside each band.
    **options
        Passed to the fit's ``history``.

    Returns
    -------
    Axes
    """
    if isinstance(fit, RatingsFit):
        if not fit.is_dynamic:
            raise InputError("These ratings do not vary over time: fit with dynamic=True.")
        today = fit.ratings(inactive=teams is not None)  # type: ignore[call-arg]
        teams, top = choose_teams(today.index, teams, top, _USUAL_LINES), None
    needed = ["team", "date", "mean", "lower", "upper"]
    table = table_from(fit, "history", needed, teams=teams, ci_prob=ci_prob, **options)
    by_team = histories(table)
    latest = pd.DataFrame({team: rows.iloc[-1] for team, rows in by_team.items()}).T
    known = latest.sort_values(["date", "mean"], ascending=False).index
    chosen = known if isinstance(fit, RatingsFit) else choose_teams(known, teams, top, _USUAL_LINES)

    ax = canvas.axes(ax, 8.5, max(4.2, 1.2 + 0.17 * len(chosen)))
    ax.axhline(0, color=MUTED, linewidth=0.8)
    banded = len(chosen) <= _MOST_BANDS
    lines = [
        line_with_band(ax, by_team[team]["date"].to_numpy(), by_team[team], number, 0.13 * banded)
        for number, team in enumerate(chosen)
    ]
    ax.margins(x=0)
    ax.xaxis.set_major_locator(
        dates.AutoDateLocator(minticks=3, maxticks=max(4, int(canvas.room(ax)[0] / 55)))
    )
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
    canvas.rule(ax, "y")
    bands = f", with {interval_name(fit, ci_prob)}" if banded else ""
    canvas.title(ax, f"Ratings over time{bands}{share_shown(chosen, known)}")
    ax.set_ylabel(rating_unit(fit))
    label_line_ends(ax, lines, list(chosen))
    return ax
