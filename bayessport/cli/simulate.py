"""The command ``simulate``: the rest of a season, or a knockout bracket."""

import json
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from bayessport.cli.fit_options import FitOptions
from bayessport.cli.game_options import GameFiles
from bayessport.cli.groups import with_option_groups
from bayessport.cli.options import CiKind, CiProb, Format, Unknown, option
from bayessport.cli.output import print_table
from bayessport.core.errors import InputError
from bayessport.core.files import expanded, is_file
from bayessport.core.notes import note

if TYPE_CHECKING:
    import pandas as pd

    from bayessport.forecast.standings import SeasonSimulation

app = typer.Typer()

# With these, the standings would be too wide for a terminal.
_ONLY_IN_FILES = ["remaining", "wins_lower", "wins_upper", "margin", "place_lower", "place_upper"]


@dataclass(frozen=True)
class SeasonOptions:
    """What the user typed about a season. Each field is one of the command's parameters."""

    games: Annotated[
        str | None,
        option("The season's games, if not those fitted.", "FILE", "--games", "--fixtures"),
    ] = None
    round_robin: Annotated[
        bool, Option("--round-robin", help="Add the games needed for all to meet home and away.")
    ] = False
    points: Annotated[
        str | None,
        option("Rank by wins, or by points. By default 3-1-0 for soccer.", "wins|W-T-L"),
    ] = None
    tiebreak: Annotated[
        Literal["margin", "random"], Option(help="What separates teams that are level on points.")
    ] = "margin"
    groups: Annotated[
        str | None,
        option("Divisions: a file of teams and their groups, or a column.", "FILE|COLUMN"),
    ] = None
    adjustments: Annotated[
        list[str] | None, option("Give or dock points: Everton=-8. Repeatable.", "TEAM=POINTS")
    ] = None
    simulations: Annotated[int, Option(help="How many seasons to play.")] = 100_000
    show: Annotated[
        Literal["standings", "places", "wins", "points"],
        Option(help="The standings, or the odds of each place or total."),
    ] = "standings"
    top: Annotated[int | None, Option(help="Give the odds of this top. By default 4.", min=1)] = (
        None
    )
    bottom: Annotated[
        int | None, Option(help="Give the odds of this bottom. By default 3.", min=1)
    ] = None
    within_group: Annotated[
        bool, Option("--within-group", help="Count places within each group.")
    ] = False


@dataclass(frozen=True)
class BracketOptions:
    """What the user typed about a bracket. Each field is one of the command's parameters."""

    bracket: Annotated[
        str | None,
        option("""Play a knockout, not a season: '[["A", "B"], "C"]'.""", "JSON|FILE"),
    ] = None
    best_of: Annotated[
        str | None, option("Games in a series: one number, or one a round.", "N[,N...]")
    ] = None
    home: Annotated[
        str | None,
        option("The better seed's venues: H, HHAAH or 2-2-1. By default neutral.", "V[,V...]"),
    ] = None
    seeds: Annotated[
        str | None, option("The teams, best seed first, or teams to seeds.", "JSON|FILE")
    ] = None
    dates: Annotated[str | None, option("When the rounds are played.", "DATE[,DATE...]")] = None


@app.command()
@with_option_groups
def simulate(
    source: GameFiles,
    league: SeasonOptions,
    knockout: BracketOptions,
    model: FitOptions,
    hindsight: Annotated[
        bool, Option("--hindsight", help="Keep a fit that has seen the games to be simulated.")
    ] = False,
    unknown: Unknown = "error",
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
) -> None:
    """Give the odds for the rest of a season, or for a bracket, from games or a saved fit."""
    interval: dict[str, Any] = {"ci_prob": ci_prob, "ci_kind": ci_kind}
    if knockout.bracket is None:
        _refuse_any(knockout, "needs --bracket")
        simulation = _play_season(source, league, model, unknown=unknown, hindsight=hindsight)
        note(" ".join(simulation.summary()))
        table, title = _season_table(simulation, league, interval)
        if format == "table":
            table = table.drop(columns=_ONLY_IN_FILES, errors="ignore")
    else:
        _refuse_any(league, "is for a season, not for --bracket")
        table = _play_bracket(
            source,
            knockout.bracket,
            knockout,
            model,
            unknown=unknown,
            hindsight=hindsight,
            **interval,
        )
        title = f"Odds of getting through each round, with the title's {100 * ci_prob:g}% interval"
    print_table(table, format, title)


def _refuse_any(options: SeasonOptions | BracketOptions, reason: str) -> None:
    for each in fields(options):
        if getattr(options, each.name) not in (each.default, []):
            raise InputError(f"--{each.name.replace('_', '-')} {reason}.")


def _play_season(
    source: GameFiles, league: SeasonOptions, model: FitOptions, **shared: Any
) -> "SeasonSimulation":
    from bayessport.core.storage import is_saved_fit
    from bayessport.forecast.rules import Points
    from bayessport.forecast.season import count_simulations, simulate_season

    # Refuse what can be refused before a long fit.
    count_simulations(league.simulations)
    if league.points is not None:
        Points.of(league.points)
    if league.within_group and league.groups is None:
        raise InputError("--within-group needs --groups.")
    adjustments = _read_adjustments(league.adjustments or [])
    games = None if league.games is None else _read_season(source, league.games)

    selection: dict[str, Any] = {}
    if is_saved_fit(source.files[0]):
        # With no games to select from, these two say what to simulate.
        selection = {"as_of": source.as_of, "season": _one_or_each(source.season)}
        source = replace(source, as_of=None, season=None)
    fit = model.fit(source)
    if fit.options.players:
        selection.setdefault("as_of", source.as_of)  # It hides later games' starters too.
    return simulate_season(
        fit,
        games,
        round_robin=league.round_robin,
        points=league.points,
        tiebreak=league.tiebreak,
        groups=league.groups,
        adjustments=adjustments,
        simulations=league.simulations,
        seed=model.seed,
        **selection,
        **shared,
    )


def _read_season(source: GameFiles, path: str) -> "pd.DataFrame":
    from bayessport.readers.games import NoResultsError

    try:
        return replace(source, files=[path], season=None, since=None, until=None).read()
    except NoResultsError:
        return source.read_fixtures(path)


def _read_adjustments(typed: list[str]) -> dict[str, float]:
    adjustments: dict[str, float] = {}
    for text in typed:
        team, _, points = text.rpartition("=")
        try:
            adjustments[team] = adjustments.get(team, 0) + float(points)
        except ValueError:
            raise InputError(f"--adjustments takes TEAM=POINTS, not {text!r}.") from None
    return adjustments


def _season_table(
    simulation: "SeasonSimulation", league: SeasonOptions, interval: dict[str, Any]
) -> "tuple[pd.DataFrame, str]":
    title = f"{simulation.simulations:,} simulations of {simulation.season}"
    if league.show == "standings":
        table = simulation.standings(
            league.top, league.bottom, within_group=league.within_group, **interval
        )
        return table, f"{title}, with {100 * interval['ci_prob']:g}% intervals"
    if league.show == "places":
        return simulation.places(within_group=league.within_group), f"{title}: odds of each place"
    table = simulation.wins() if league.show == "wins" else simulation.points()
    return table, f"{title}: odds of each total of {league.show}"


def _play_bracket(
    source: GameFiles, bracket: str, knockout: BracketOptions, model: FitOptions, **shared: Any
) -> "pd.DataFrame":
    from bayessport.forecast.bracket import simulate_bracket
    from bayessport.forecast.pairings import Bracket

    pairs = _read_json("--bracket", bracket)
    Bracket.of(pairs)  # Refuse a bad one before a long fit.
    seeds = None if knockout.seeds is None else _read_json("--seeds", knockout.seeds)
    lengths = [int(each) if each.isdecimal() else each for each in _listed(knockout.best_of)]
    return simulate_bracket(
        model.fit(source),
        pairs,
        _one_or_each(lengths),
        home=_one_or_each(_listed(knockout.home)),
        seeds=seeds,
        dates=_one_or_each(_listed(knockout.dates)),
        seed=model.seed,
        **shared,
    )


def _listed(text: str | None) -> list[str]:
    return [] if text is None else [each.strip() for each in text.split(",")]


def _one_or_each(values: list[Any] | None) -> Any:
    return values[0] if values and len(values) == 1 else values or None


def _read_json(name: str, typed: str) -> Any:
    advice = """Put names in double quotes, as in '[["A", "B"], ["C", "D"]]'."""
    is_inline = typed.lstrip().startswith(("[", "{"))
    if not is_inline and not is_file(typed):
        raise InputError(f"{name}: {typed!r} is neither JSON nor a file. {advice}")
    try:
        return json.loads(typed if is_inline else expanded(typed).read_bytes())
    except (ValueError, RecursionError) as error:
        where = name if is_inline else typed
        raise InputError(f"{where} is not valid JSON: {error}. {advice}") from None
