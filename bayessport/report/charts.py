"""The pages' Bokeh charts.

Users' text reaches a chart only through tooltips' fields, which Bokeh escapes. Titles and tick
labels would read ``$$...$$`` as mathematics.
"""

from typing import Any

import numpy as np
import pandas as pd
from bokeh.models import (
    BasicTicker,
    ColumnDataSource,
    DataRange1d,
    HoverTool,
    NoOverlap,
    NumeralTickFormatter,
)
from bokeh.plotting import figure

from bayessport.core.notes import printable
from bayessport.plots.palette import AWAY, BLUE, FAINT, HOME, MUTED, SERIES
from bayessport.plots.story import GameStory

_TOOLTIP = (
    '<div style="width: max-content; max-width: min(17rem, 42vw); font-size: 13px; '
    'overflow-wrap: anywhere"><b>@heading</b><div>@detail</div><div>@more</div></div>'
)


def ladder(ratings: pd.DataFrame, unit: str, details: list[str]) -> figure:
    """Chart every team's rating and interval against its rank."""
    chart = _chart(300, x_axis_label="Rank", y_axis_label=unit, x_range=(0.4, len(ratings) + 0.6))
    source = _source(
        ratings[["mean", "lower", "upper"]].assign(place=np.arange(1, len(ratings) + 1)),
        heading=ratings.index,
        detail=details,
        more=[f"Rank {rank:,}" for rank in ratings["rank"]],
    )
    weight = float(np.clip(40 / len(ratings), 0.25, 1))
    _hover_strips(chart, source, "place", min(ratings["lower"]), max(ratings["upper"]))
    chart.segment(
        "place",
        "lower",
        "place",
        "upper",
        source=source,
        color=BLUE,
        alpha=0.4,
        line_width=4 * weight,
    )
    chart.scatter("place", "mean", source=source, color=BLUE, size=8 * weight)
    chart.xaxis.ticker = BasicTicker(min_interval=1)
    return chart


def history(by_team: dict[str, pd.DataFrame], unit: str, coloured: int) -> figure:
    """Chart teams' ratings over time: the first few with bands, and the rest in grey."""
    chart = _chart(
        340, x_axis_type="datetime", x_range=DataRange1d(range_padding=0), y_axis_label=unit
    )
    rows = list(by_team.values())
    for each, colour in zip(rows[:coloured], SERIES, strict=False):
        band = (each.dropna()[name].to_numpy() for name in ("date", "lower", "upper"))
        chart.varea(*band, color=colour, alpha=0.13)
    is_coloured = np.arange(len(rows)) < coloured
    lines = {
        "dates": [each["date"].to_numpy() for each in rows],
        "ratings": [each["mean"].to_numpy(np.float32) for each in rows],
        "colour": [SERIES[at] if at < coloured else "#88888855" for at in range(len(rows))],
        "width": list(np.where(is_coloured, 2.2, 1.0)),
        "heading": [printable(team) for team in by_team],
    }
    drawn = chart.multi_line(
        "dates",
        "ratings",
        source=ColumnDataSource({name: values[::-1] for name, values in lines.items()}),
        line_color="colour",
        line_width="width",
        hover_line_color="black",
    )
    chart.add_tools(HoverTool(renderers=[drawn], tooltips="<b>@heading</b>", line_policy="interp"))
    return chart


def game(story: GameStory, biggest: pd.DataFrame, **tooltips: list[str]) -> figure:
    """Chart a game's win probability, with the `biggest` plays numbered and each on hover."""
    moments, periods, plays = story.moments(), story.periods(), story.plays
    end = len(plays)
    chart = _chart(
        380, x_axis_label=story.period_name, x_range=(0, 1.03 * end), y_range=(-0.04, 1.04)
    )
    _hover_strips(chart, _source(pd.DataFrame({"x": plays.index + 0.5}), **tooltips), "x", 0, 1)
    chart.vspan(x=periods["start"][1:].tolist(), line_color=FAINT)
    chart.hspan(y=[0.5], line_color=MUTED)
    band = moments.dropna()
    chart.varea(band.index, band["lower"], band["upper"], color=HOME, alpha=0.3)
    chart.line(moments.index, moments["mean"], color=HOME, line_width=1.8)

    at = {"x": (biggest.index + 1).tolist(), "y": biggest["home_wp_after"].tolist()}
    chart.scatter(**at, size=17, color=np.where(biggest["home_wpa"] > 0, HOME, AWAY).tolist())
    numbers = [str(place) for place in range(1, len(biggest) + 1)]
    chart.text(**at, text=numbers, anchor="center", text_color="white", text_font_size="11px")

    middles = ((periods["start"] + periods["stop"]) / 2).tolist()
    chart.xaxis.ticker = middles
    chart.xaxis.major_label_overrides = dict(zip(middles, periods["label"], strict=True))
    chart.xaxis.major_label_policy = NoOverlap(min_distance=4)
    chart.yaxis.ticker = [0, 0.25, 0.5, 0.75, 1]
    chart.yaxis.formatter = NumeralTickFormatter(format="0%")
    return chart


def _chart(height: int, **options: Any) -> figure:
    # With no tool for dragging, a finger on the chart still scrolls the page.
    chart = figure(
        height=height, sizing_mode="stretch_width", tools="", toolbar_location=None, **options
    )
    chart.update(outline_line_color=None, context_menu=None)
    chart.xgrid.visible = False
    chart.ygrid.grid_line_color = FAINT
    for axis in chart.axis:
        axis.update(axis_line_color=None, major_tick_line_color=None, minor_tick_line_color=None)
        axis.update(axis_label_text_font_style="normal", major_label_text_font_size="12px")
    return chart


def _source(numbers: pd.DataFrame, **texts: Any) -> ColumnDataSource:
    columns = {str(name): values.to_numpy(np.float32) for name, values in numbers.items()}
    return ColumnDataSource(
        columns | {name: list(map(printable, each)) for name, each in texts.items()}
    )


def _hover_strips(chart: figure, source: ColumnDataSource, x: str, low: float, high: float) -> None:
    """Give each row a strip of the chart's whole height, so that nobody has to aim at a line."""
    strips = chart.vbar(
        x, 1, high, low, source=source, color=MUTED, alpha=0, line_color=None, hover_fill_alpha=0.2
    )
    chart.add_tools(HoverTool(renderers=[strips], tooltips=_TOOLTIP, point_policy="follow_mouse"))
