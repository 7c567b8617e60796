"""What a state of play is worth: run expectancy in baseball, expected points in football."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from bayessport.core.errors import InputError, require_count
from bayessport.core.summary import CiKind
from bayessport.plots import canvas
from bayessport.plots.cells import cells_fit, shade, write_cells
from bayessport.plots.lines import label_line_ends, line_with_band
from bayessport.plots.palette import MUTED
from bayessport.plots.sources import table_from
from bayessport.plots.wording import interval_name

_ORDINALS = ("1st", "2nd", "3rd", "4th")
_RUNNERS = {
    "___": "Bases empty",
    "1__": "1st",
    "_2_": "2nd",
    "__3": "3rd",
    "12_": "1st and 2nd",
    "1_3": "1st and 3rd",
    "_23": "2nd and 3rd",
    "123": "Bases loaded",
}


def run_expectancy(
    model: Any, ax: Axes | None = None, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti"
) -> Axes:
    """Plot the runs expected in the rest of an inning, by runners and outs, with intervals.

    Parameters
    ----------
    model : baseball model or DataFrame
        A model, or what its ``run_expectancy`` returned.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    ci_prob, ci_kind
        As in `ratings`.

    Returns
    -------
    Axes
    """
    needed = ["outs", "bases", "mean", "lower", "upper"]
    table = table_from(model, "run_expectancy", needed, ci_prob=ci_prob, ci_kind=ci_kind)
    grid = table.reset_index().pivot(index="bases", columns="outs", values=needed[2:])
    grid = grid.loc[[bases for bases in _RUNNERS if bases in grid.index]]
    mean, lower, upper = (grid[name].to_numpy(float) for name in needed[2:])

    ax = canvas.axes(ax, 5.6, 5.2)
    image = shade(ax, mean, "Blues", Normalize(0, 1.1 * np.nanmax(mean)))
    canvas.name_ticks(ax.yaxis, [_RUNNERS[bases] for bases in grid.index])
    canvas.name_ticks(ax.xaxis, list(grid["mean"].columns))
    canvas.title(ax, "Runs expected in the rest of the inning")
    ax.set(xlabel="Outs", ylabel="Runners")
    canvas.settle(ax)
    cells = list(zip(*np.nonzero(~np.isnan(mean)), strict=True))
    means = {cell: f"{mean[cell]:.2f}" for cell in cells}
    if cells_fit(ax, mean.shape, "0.00 to 0.00", "small", lines=2):
        bounds = {cell: f"{lower[cell]:.2f} to {upper[cell]:.2f}" for cell in cells}
        write_cells(ax, image, means, "medium", down=-0.18)
        write_cells(ax, image, bounds, "x-small", down=0.22)
        ax.set_xlabel(f"Outs. Small figures are {interval_name(model, ci_prob)}.")
    else:
        write_cells(ax, image, means, "small")
    return ax


def expected_points(
    model: Any,
    ax: Axes | None = None,
    *,
    downs: Iterable[int] = (1, 2, 3, 4),
    distance: int = 10,
    ci_prob: float = 0.9,
    ci_kind: CiKind = "eti",
    **options: Any,
) -> Axes:
    """Plot expected points along the field, a line and a band for each down.

    Parameters
    ----------
    model : football model
        From ``bayessport.football.fit`` or ``pretrained``.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    downs : list of int
        The downs to show.
    distance : int, default 10
        The yards to go, or goal to go where that is nearer.
    ci_prob, ci_kind
        As in `ratings`.
    **options
        Passed to the model's ``expected_points``, such as ``until="drive_end"``.

    Returns
    -------
    Axes
        The x axis is in yards from the offence's own goal line.
    """
    if not hasattr(model, "expected_points"):
        raise InputError(f"This plot takes a football model, not a {type(model).__name__}.")
    listed = downs if isinstance(downs, Iterable) else [downs]
    if not (downs := sorted({require_count("downs", down, 1, 4) for down in listed})):
        raise InputError("downs names no down.")
    # The line to gain is never behind the offence's own 11.
    yards = np.arange(max(1, 11 - require_count("distance", distance, 1, 99)), 100)
    to_goal = np.tile(100 - yards, len(downs))
    states = {"down": np.repeat(downs, len(yards)), "distance": np.minimum(distance, to_goal)}
    table = model.expected_points(
        pd.DataFrame(states | {"yards_to_goal": to_goal}),
        ci_prob=ci_prob,
        ci_kind=ci_kind,
        **options,
    )

    ax = canvas.axes(ax, 7.5, 4.4)
    ax.axhline(0, color=MUTED, linewidth=0.8)
    lines = [
        line_with_band(ax, yards, table[states["down"] == down], down - 1, 0.35) for down in downs
    ]
    ax.set_xlim(0, 100)
    ax.set_xticks([0, 25, 50, 75, 100], ["Own\ngoal", "25", "50", "25", "Goal"])
    canvas.rule(ax, "both")
    span = " on the drive" if options.get("until") == "drive_end" else ""
    canvas.title(ax, f"Expected points{span}, with {distance} to go")
    ax.set(xlabel="Yard line", ylabel=f"Points ({interval_name(model, ci_prob)})")
    label_line_ends(ax, lines, [f"{_ORDINALS[down - 1]} down" for down in downs])
    return ax
