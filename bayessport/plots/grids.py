"""Tables of probabilities as shaded grids: ranks, finishing places and head-to-head."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.ticker import PercentFormatter

from bayessport.core.errors import InputError
from bayessport.plots import canvas
from bayessport.plots.cells import cells_fit, shade, stamp_cells, write_cells
from bayessport.plots.lettering import shortened
from bayessport.plots.sources import choose_teams, share_shown, table_from
from bayessport.plots.wording import percent
from bayessport.ratings.fit import RatingsFit

# Teams shown unless the user asks for others: every team of the usual leagues.
_USUAL_TEAMS = 36
# Nobody reads more numbers than this.
_MOST_NUMBERS = 40 * 40


def rank_probabilities(
    fit: Any, ax: Axes | None = None, *, teams: Iterable[str] | None = None, top: int | None = None
) -> Axes:
    """Plot each team's probability of holding each rank.

    Parameters
    ----------
    fit : rating fit or DataFrame
        A fit, or what its ``rank_probabilities`` returned.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    teams, top : optional
        A list of teams, or how many of the best. By default 36, or as many as fit on `ax`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import bayessport as bs
    >>> fit = bs.fit_ratings(bs.examples.quidditch_cup(), seed=1)
    >>> bs.plots.rank_probabilities(fit).get_xlabel()
    'Rank'
    """
    table = table_from(fit, "rank_probabilities")
    return _places(table, ax, teams, top, "Chance of each rank", "Rank")


def finishing_places(
    season: Any,
    ax: Axes | None = None,
    *,
    teams: Iterable[str] | None = None,
    top: int | None = None,
) -> Axes:
    """Plot each team's probability of finishing in each place.

    Parameters
    ----------
    season : simulated season or DataFrame
        What `bayessport.simulate_season` returned, or its ``places``.
    ax, teams, top
        As in `rank_probabilities`.

    Returns
    -------
    Axes
    """
    table = table_from(season, "places")
    return _places(table, ax, teams, top, "Chance of each finishing place", "Place")


def head_to_head(
    fit: Any,
    ax: Axes | None = None,
    *,
    teams: Iterable[str] | None = None,
    top: int | None = None,
    kind: str = "win",
) -> Axes:
    """Plot the chance that each team (rows) beats each other one (columns).

    Parameters
    ----------
    fit : rating fit or DataFrame
        A fit, or what its ``head_to_head`` returned.
    ax, teams, top
        As in `rank_probabilities`.
    kind : {"win", "better"}
        The chance of winning one game at a neutral site, or of having the higher rating.

    Returns
    -------
    Axes
    """
    is_fit = isinstance(fit, RatingsFit)
    known = (fit.ratings() if is_fit else table_from(fit, "head_to_head")).index
    across = _USUAL_TEAMS if ax is None else canvas.rows_that_fit(ax) * 2 // 3
    chosen = choose_teams(known, teams, top, max(2, min(_USUAL_TEAMS, across)))
    table = table_from(fit, "head_to_head", list(chosen), teams=chosen, kind=kind)
    chances = np.where(np.eye(len(chosen)), np.nan, _probabilities(table.loc[chosen, chosen]))

    margin = _name_inches(chosen)
    side = _cell_inches(len(chosen)) * len(chosen)
    ax = canvas.axes(ax, max(6, min(side, 40) + margin + 1), min(side, 40) + margin + 0.8)
    reach = np.clip(1.3 * np.nanmax(np.abs(chances - 0.5), initial=0), 0.1, 0.5)
    image = shade(ax, chances, "RdBu", Normalize(0.5 - reach, 0.5 + reach))
    title = "Chance to win at a neutral site" if kind == "win" else "Chance of being better"
    halves = is_fit and kind == "win" and "tie_width" in fit.posterior
    ax.set_xlabel("Opponent" + " (a tie is half a win)" * halves)
    canvas.name_ticks(ax.yaxis, list(chosen))
    canvas.settle(ax)
    canvas.title(ax, (title if is_fit else "Head to head") + share_shown(chosen, known))
    canvas.name_ticks(ax.xaxis, list(chosen), upright=not canvas.fit_in_a_row(ax, list(chosen)))
    _show_percentages(ax, image, chances)
    return ax


def _places(
    table: pd.DataFrame,
    ax: Axes | None,
    teams: Iterable[str] | None,
    top: int | None,
    title: str,
    place: str,
) -> Axes:
    default = _USUAL_TEAMS if ax is None else min(_USUAL_TEAMS, canvas.rows_that_fit(ax))
    chosen = choose_teams(table.index, teams, top, default)
    chances = _probabilities(table.loc[chosen])
    # Leave out the places that none of these teams is likely to fall to.
    beyond = chances[:, ::-1].cumsum(axis=1)[:, ::-1].max(axis=0)
    columns = table.shape[1] if len(chosen) == len(table) else max(1, int(sum(beyond > 0.05)))
    chances = chances[:, :columns]

    width = min(_cell_inches(columns) * columns, 10) + _name_inches(chosen) + 1
    ax = canvas.axes(ax, max(6, width), _cell_inches(len(chosen)) * 0.8 * len(chosen) + 1.1)
    # A power below one keeps small chances visible beside a near certainty.
    image = shade(ax, chances, "Blues", PowerNorm(0.6, 0, chances.max() or 1))
    canvas.name_ticks(ax.yaxis, list(chosen))
    canvas.name_ticks(ax.xaxis, list(table.columns[:columns]))
    canvas.settle(ax)
    canvas.title(ax, title + share_shown(chosen, table.index))
    ax.set_xlabel(place + (f" (first {columns:,})" if columns < table.shape[1] else ""))
    _show_percentages(ax, image, np.where(chances > 0.005, chances, np.nan))
    return ax


def _probabilities(table: pd.DataFrame) -> np.ndarray:
    values = table.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    if not ((values >= 0) & (values <= 1 + 1e-9)).all():
        raise InputError("The table must hold nothing but probabilities, with a row for each team.")
    return values


def _show_percentages(ax: Axes, image: Any, chances: np.ndarray) -> None:
    """Write each cell's number where there is room, and otherwise add a colour bar."""
    canvas.settle(ax)
    is_small = chances.size <= _MOST_NUMBERS
    if is_small and cells_fit(ax, chances.shape, ">99%", "small"):
        write_cells(ax, image, _texts(chances, "%"), "small")
    elif is_small and cells_fit(ax, chances.shape, ">99", "x-small"):
        stamp_cells(ax, image, _texts(chances, ""), "x-small")
        ax.set_xlabel(f"{ax.get_xlabel()}. Cells are percentages.")
    else:
        ax.figure.colorbar(
            image, ax=ax, format=PercentFormatter(1), shrink=0.6, aspect=30, pad=0.02
        )


def _texts(chances: np.ndarray, sign: str) -> dict[tuple[int, int], str]:
    known = zip(*np.nonzero(~np.isnan(chances)), strict=True)
    return {cell: percent(chances[cell]).removesuffix("%") + sign for cell in known}


def _cell_inches(count: int) -> float:
    return float(np.interp(count, [4, 12, 24, 36, 60], [0.65, 0.45, 0.3, 0.26, 0.2]))


def _name_inches(names: pd.Index) -> float:
    return 0.075 * max(len(shortened(name)) for name in names)
