"""The command ``report``: a league's page, or one game's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

import bayessport as bs
from bayessport.cli import sports
from bayessport.cli.fit_options import FitOptions
from bayessport.cli.game_options import GameFiles
from bayessport.cli.groups import with_option_groups
from bayessport.cli.options import CiKind, CiProb, Format
from bayessport.cli.output import print_table
from bayessport.cli.targets import check_target
from bayessport.core.errors import InputError

app = typer.Typer()

# Columns that only play-by-play has.
_PLAY_COLUMNS = {
    "baseball": ("INN_CT", "inning_topbot"),
    "football": ("yardline_100", "ydstogo"),
}


@dataclass(frozen=True)
class OddsOptions:
    """What the user typed about a league's season odds."""

    season_odds: Annotated[bool, Option(help="Whether to play out the unplayed games.")] = True
    points: Annotated[
        str | None, Option(help="Rank the season by wins, or by points.", metavar="wins|W-T-L")
    ] = None
    groups: Annotated[
        str | None, Option(help="Divisions, as for simulate.", metavar="FILE|COLUMN")
    ] = None
    simulations: Annotated[int | None, Option(help="Seasons to play. By default 100,000.")] = None
    top: Annotated[int | None, Option(help="Give the odds of this top.", min=1)] = None
    bottom: Annotated[int | None, Option(help="Give the odds of this bottom.", min=1)] = None


@dataclass(frozen=True)
class PlayOptions:
    """What the user typed about one game's page."""

    game: Annotated[
        str | None, Option(help="Which game of a play-by-play file to show.", metavar="ID")
    ] = None
    sport: Annotated[
        Literal["baseball", "football"] | None,
        Option(help="Needed for play-by-play from a URL or standard input."),
    ] = None
    model: sports.Model = None
    ratings: sports.Ratings = None
    pregame: sports.Pregame = None


@app.command()
@with_option_groups
def report(
    context: typer.Context,
    source: GameFiles,
    odds: OddsOptions,
    plays: PlayOptions,
    fitting: FitOptions,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
) -> None:
    """Write a page to share: a league's from games or a saved fit, a game's from play-by-play."""
    import pandas as pd

    # Refuse what can be refused before a long fit.
    others = [plays.model, plays.ratings, plays.pregame, odds.groups]
    check_target("--output", output, [*source.paths, *others])
    interval: dict[str, Any] = {"ci_prob": ci_prob, "ci_kind": ci_kind}
    if (sport := plays.sport or _sport_of(source)) is None:
        _refuse(_typed(context, plays), "is for play-by-play. If that is what this is, add --sport")
        options = _typed(context, odds) | interval
        bs.report.league(fitting.fit(source), output, title=title, seed=fitting.seed, **options)
    else:
        typed = _typed(context, source, odds, fitting)
        drawing = {name: typed.pop(name) for name in ("seed", "draws") if name in typed}
        _refuse(typed, "is for games, not play-by-play")
        if plays.model is not None and "draws" in drawing:
            raise InputError("A saved --model has its draws already: leave out --draws.")
        model = sports.open_model(plays.model, getattr(bs, sport), **drawing)
        options = sports.strength_options(plays.ratings, plays.pregame) | interval
        annotated = model.annotate(source.files, **options)
        bs.report.game(annotated, output, game=plays.game, title=title)
    print_table(pd.DataFrame({"page": [str(output)], "of": [sport or "league"]}), format)


def _sport_of(source: GameFiles) -> str | None:
    """Tell from the first file's columns whether it is play-by-play, and of which sport."""
    from bayessport.core.files import is_file
    from bayessport.core.notes import quiet
    from bayessport.core.storage import is_saved_fit
    from bayessport.readers.baseball.cwevent import field_names
    from bayessport.readers.table import iter_tables

    first = source.files[0]
    # A URL or a pipe cannot be read twice for nothing.
    if not is_file(first) or is_saved_fit(first):
        return None
    marks = [name for names in _PLAY_COLUMNS.values() for name in names]
    try:
        with quiet():
            table = next(
                iter_tables(first, columns=marks, headerless=field_names, encoding=source.encoding)
            )
    except InputError:
        return None  # The reader of games will say what is wrong.
    return next((sport for sport, names in _PLAY_COLUMNS.items() if table.find(*names)), None)


def _typed(context: typer.Context, *groups: Any) -> dict[str, Any]:
    """Return the options of these groups that the user typed."""
    values = {name: value for group in groups for name, value in vars(group).items()}
    origins = {name: context.get_parameter_source(name) for name in values if name != "files"}
    return {name: values[name] for name, at in origins.items() if at and at.name == "COMMANDLINE"}


def _refuse(typed: dict[str, Any], reason: str) -> None:
    for name in typed:
        raise InputError(f"--{name.replace('_', '-')} {reason}.")
