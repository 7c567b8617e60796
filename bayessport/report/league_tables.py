"""The columns of the league page's three tables."""

import math

import pandas as pd

from bayessport.report import tables
from bayessport.report.tables import Column

_DASH = "\N{EN DASH}"


def ratings(table: pd.DataFrame, style: str, level: str) -> list[Column]:
    """Lay out what a fit's ``ratings`` returned, with numbers in the format `style`."""
    record = table[[name for name in ("wins", "losses", "ties") if name in table]]
    records = (_DASH.join(map(str, row)) for row in record.to_numpy())
    share = (table["wins"] + table.get("ties", 0) / 2) / table["games"]
    extras = {"average_margin": "Margin", "strength_of_schedule": "Schedule"}
    columns = [
        tables.number("#", table["rank"], "d"),
        tables.text("Team", table.index),
        tables.number("Rating", table["mean"], style),
        tables.bounds(f"{level} interval", table["lower"], table["upper"], style),
        tables.bars("Range", table),
        tables.ordered(_DASH.join(name[0].upper() for name in record), records, share, minor=True),
        *(
            tables.number(extras[name], table[name], style, True)
            for name in extras
            if name in table
        ),
    ]
    if "group" in table:
        columns.append(tables.number("Group", table["group"], "d", minor=True))
    return columns


def fixtures(games: pd.DataFrame, odds: pd.DataFrame, style: str) -> list[Column]:
    """Lay out unplayed `games` with what ``predict`` returned for them."""
    columns = [tables.text("Home", odds["home"]), tables.text("Away", odds["away"])]
    if games["date"].notna().any():
        days = games["date"].dt.strftime("%Y-%m-%d").fillna("")
        columns.insert(0, tables.ordered("Date", days, games["date"].rank(), minor=True))
    if games["neutral"].any():
        venues = ("Neutral" if neutral else "" for neutral in games["neutral"])
        columns.append(tables.text("Site", venues, minor=True))
    columns.append(tables.chance("Home win", odds["p_home"]))
    columns.append(tables.bounds("Interval", odds["p_home_lower"], odds["p_home_upper"], "%", True))
    if odds["p_tie"].any():
        columns.append(tables.chance("Tie", odds["p_tie"]))
    columns.append(tables.chance("Away win", odds["p_away"]))
    if odds["margin"].notna().any():
        columns += [
            tables.number("Margin", odds["margin"], style, minor=True),
            tables.bounds("Range", odds["margin_lower"], odds["margin_upper"], style, minor=True),
        ]
    return columns


def standings(table: pd.DataFrame) -> list[Column]:
    """Lay out what a simulated season's ``standings`` returned."""
    # A league that hands out one point a game is counting wins.
    games = (table["played"] + table["remaining"]).sum() / 2
    total = "wins" if math.isclose(table["points"].sum(), games) else "points"
    columns = [tables.text("Team", table.index)]
    if "group" in table:
        columns.append(tables.text("Group", table["group"], minor=True))
    columns += [
        tables.number("Played", table["played"], "d", minor=True),
        tables.number(f"{total.capitalize()} now", table["points_now"], "g", minor=True),
        tables.number(f"Final {total}", table["points"], ".1f"),
        tables.bounds("Interval", table["points_lower"], table["points_upper"], "g", minor=True),
        tables.number("Place", table["place"], ".1f", minor=True),
        tables.bounds("Interval", table["place_lower"], table["place_upper"], "g", minor=True),
    ]
    headings = {"p_title": "First", "p_group": "First in group"}
    for name in table.filter(regex="^p_"):
        heading = headings.get(name) or name.removeprefix("p_").replace("_", " ").capitalize()
        columns.append(tables.chance(heading, table[name]))
    return columns
