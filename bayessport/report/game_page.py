"""The page of one game's win probability."""

from pathlib import Path

import numpy as np
import pandas as pd

from bayessport.core.files import PathLike
from bayessport.plots.story import GameStory
from bayessport.plots.wording import percent
from bayessport.report import charts, tables
from bayessport.report.page import write_page

_BIGGEST_PLAYS = 5


def game(
    plays: pd.DataFrame, path: PathLike, *, game: object = None, title: str | None = None
) -> Path:
    """Write a page of one game's win probability, with each play shown on hover.

    Parameters
    ----------
    plays : DataFrame
        What a baseball or football model's ``annotate`` returned. The band is its interval.
    path : str or path
        The HTML file to write. An earlier file there is replaced only once the new one is whole.
    game : str, optional
        The ``game_id``, needed if the plays are from several games.
    title : str, optional
        The page's heading. By default, the two teams.

    Returns
    -------
    Path
        The file that was written.
    """
    story = GameStory.of(plays, game)
    plays, biggest = story.plays, story.biggest(_BIGGEST_PLAYS)
    whens, scores = _whens(story), _scores(plays)
    changes = [_change(story, play) for _, play in plays.iterrows()]
    chart = charts.game(
        story,
        biggest,
        heading=[f"{when}, {score}" for when, score in zip(whens, scores, strict=True)],
        detail=list(plays["description"]),
        more=changes,
    )
    return write_page(
        "game.html",
        path,
        {"game-chart": chart},
        title=title or f"{story.away} at {story.home}",
        story=story,
        outcome=_outcome(story),
        biggest=[
            {
                "when": whens[at],
                "description": play["description"],
                "change": changes[at],
                "for_home": play["home_wpa"] > 0,
            }
            for at, play in biggest.iterrows()
        ],
        plays=[
            tables.ordered("When", whens, plays.index),
            tables.ordered("Score", scores, plays["home_score"] - plays["away_score"], minor=True),
            tables.text("Play", plays["description"]),
            tables.chance("Before", plays["home_wp"]),
            tables.bounds("Interval", plays["home_wp_lower"], plays["home_wp_upper"], "%", True),
            tables.number("Change", plays["home_wpa"], "+z.1%"),
        ],
    )


def _whens(story: GameStory) -> list[str]:
    periods = story.periods()
    labels = np.repeat(periods["label"], periods["stop"] - periods["start"])
    if story.period_name == "Quarter":
        quarters = [f"Q{label}" if label.isdigit() else label for label in labels]
        clocks = story.plays.reindex(columns=["clock"])["clock"].astype("str").fillna("")
        return [
            f"{quarter} {clock}".strip() for quarter, clock in zip(quarters, clocks, strict=True)
        ]
    halves = story.plays["half"].str.capitalize()
    return [f"{half} {label}" for half, label in zip(halves, labels, strict=True)]


def _scores(plays: pd.DataFrame) -> list[str]:
    pairs = plays[["away_score", "home_score"]].ffill().fillna(0).to_numpy(int)
    return [f"{away}\N{EN DASH}{home}" for away, home in pairs]


def _change(story: GameStory, play: pd.Series) -> str:
    before, lower, upper = (percent(play[f"home_wp{end}"]) for end in ("", "_lower", "_upper"))
    after = "" if pd.isna(play["home_wp_after"]) else f", {percent(play['home_wp_after'])} after"
    return f"{story.home}: {before} ({lower} to {upper}) before{after}."


def _outcome(story: GameStory) -> str:
    moments = story.moments()
    if pd.isna(moments["lower"].iloc[-1]):
        return "The plays stop before the end of the game."
    chances = moments["mean"]
    if (end := chances.iloc[-1]) == 0.5:
        return "The game was tied."
    winner, lowest = (story.home, chances.min()) if end > 0.5 else (story.away, 1 - chances.max())
    return f"{winner} won. At its lowest, their chance was {percent(lowest)}."
