"""The baseball commands."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

import bayessport as bs
from bayessport.cli import sports
from bayessport.cli.options import CiKind, CiProb, Format, Save, Seed
from bayessport.cli.output import print_table
from bayessport.cli.targets import check_target
from bayessport.core.errors import InputError
from bayessport.core.notes import note

app = typer.Typer()
commands = typer.Typer(help="Run expectancy and win probability in baseball.", no_args_is_help=True)
app.add_typer(commands, name="baseball")

Inning = Annotated[int | None, Option(help="By default, the first.")]
Half = Annotated[str | None, Option(metavar="top|bottom", help="By default, the top.")]
Outs = Annotated[int | None, Option(help="0, 1 or 2.")]
Bases = Annotated[str | None, Option(help="___, 1__, _2_, 12_, __3, 1_3, _23 or 123.")]
Score = Annotated[int | None, Option(help="By default, 0.")]
Innings = Annotated[int | None, Option(help="The game's scheduled length.")]
HomeBatsFirst = Annotated[bool | None, Option("--home-bats-first", help="As in a moved game.")]
Credit = Literal["team", "batter", "pitcher", "batting_team", "fielding_team"]

_RUN_EXPECTANCY = "Runs expected in the rest of the inning"
_STATE = ["inning", "half", "outs", "bases", "home_score", "away_score"]
_PLAY = ["game_id", *_STATE, "description", "home_wp", "home_wp_lower", "home_wp_upper"]


@commands.command()
def fit(
    plays: sports.PlayFiles,
    save: Save = None,
    season_variation: Annotated[
        bool, Option(help="Whether intervals are for another season, or for these plays.")
    ] = True,
    draws: sports.Draws = 1000,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
    seed: Seed = None,
) -> None:
    """Fit the model to cwevent or Statcast files, and print its run expectancy."""
    check_target("--save", save, plays)
    model = bs.baseball.fit(plays, draws=draws, seed=seed, season_variation=season_variation)
    table = model.run_expectancy(ci_prob=ci_prob, ci_kind=ci_kind)
    if save is not None:
        model.save(save)
        note(f"Saved the model to {save}.")
    print_table(table, format, _RUN_EXPECTANCY)


@commands.command()
def re(
    plays: Annotated[
        list[str] | None, typer.Argument(help="Play-by-play to fit first.", show_default=False)
    ] = None,
    model: sports.Model = None,
    outs: Outs = None,
    bases: Bases = None,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
    seed: Seed = None,
) -> None:
    """Print run expectancy or, given --outs or --bases, the chance of each number of runs."""
    if plays and model:
        raise InputError("Give play-by-play or --model, not both.")
    mlb = bs.baseball.fit(plays, seed=seed) if plays else _open(model, seed)
    if outs is None and bases is None:
        print_table(mlb.run_expectancy(ci_prob=ci_prob, ci_kind=ci_kind), format, _RUN_EXPECTANCY)
    else:
        table = mlb.run_distribution(outs or 0, bases or "___", ci_prob=ci_prob, ci_kind=ci_kind)
        print_table(table, format, "The chance of each number of runs in the rest of the inning")


@commands.command()
def wp(
    states: Annotated[
        str | None, typer.Argument(help="A table of states, with columns named like the options.")
    ] = None,
    inning: Inning = None,
    half: Half = None,
    outs: Outs = None,
    bases: Bases = None,
    home_score: Score = None,
    away_score: Score = None,
    season: sports.Season = None,
    postseason: sports.Postseason = None,
    date: Annotated[str | None, Option(help="The day, for its rules and its ratings.")] = None,
    neutral: Annotated[bool | None, Option("--neutral", help="No home advantage.")] = None,
    innings: Innings = None,
    home_bats_first: HomeBatsFirst = None,
    compare: Annotated[
        str | None, Option(metavar="steal|bunt", help="Compare this gamble with playing on.")
    ] = None,
    success: Annotated[
        float | None, Option(help="The chance that the gamble works; by default, 0.75.")
    ] = None,
    ratings: sports.Ratings = None,
    home: sports.Home = None,
    away: sports.Away = None,
    pregame: sports.Pregame = None,
    model: sports.Model = None,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
    seed: Seed = None,
) -> None:
    """Print the home team's win probability in one state of a game, or in a table of them."""
    if states and compare:
        raise InputError("--compare takes one state, given by options.")
    if success is not None and compare is None:
        raise InputError("--success goes with --compare.")
    state = dict(zip(_STATE, [inning, half, outs, bases, home_score, away_score], strict=True))
    rules = {"season": season, "postseason": postseason, "innings": innings, "date": date}
    sides = {"neutral": neutral, "home": home, "away": away, "home_bats_first": home_bats_first}
    options = state | rules | sides | sports.strength_options(ratings, pregame)
    mlb = _open(model, seed)
    if compare is None:
        table = mlb.win_probability(states, ci_prob=ci_prob, ci_kind=ci_kind, **options)
        table = table.rename_axis("row" if states else None)
        print_table(table, format, "The home team's win probability")
    else:
        table = mlb.compare(compare, success=success, ci_prob=ci_prob, ci_kind=ci_kind, **options)
        print_table(table, format, "The batting team's win probability")


@commands.command()
def annotate(
    plays: sports.PlayFiles,
    by: Annotated[Credit | None, Option(help="Print totals instead of plays.")] = None,
    postseason: sports.Postseason = None,
    innings: Innings = None,
    ratings: sports.Ratings = None,
    pregame: sports.Pregame = None,
    model: sports.Model = None,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
    seed: Seed = None,
) -> None:
    """Add win probability, WPA, RE24 and leverage to every play. CSV and JSON have all columns."""
    options = {"postseason": postseason, "innings": innings, "ci_prob": ci_prob, "ci_kind": ci_kind}
    options |= sports.strength_options(ratings, pregame)
    mlb = _open(model, seed)
    if by is not None:
        print_table(mlb.totals(plays, by, **options), format, "What the plays added")
        return
    table = mlb.annotate(plays, **options)
    shown = [*_PLAY, "home_wpa", "re24", "leverage"]
    print_table(table[shown] if format == "table" else table, format)


def _open(model: Path | None, seed: int | None) -> Any:
    return sports.open_model(model, bs.baseball, seed=seed)
