"""The football commands."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import bayessport as bs
from bayessport.cli import sports
from bayessport.cli.groups import with_option_groups
from bayessport.cli.options import CiKind, CiProb, Format, Save, Seed
from bayessport.cli.output import print_table
from bayessport.cli.targets import check_target
from bayessport.core.errors import InputError
from bayessport.core.notes import note

app = typer.Typer()
commands = typer.Typer(
    help="Expected points and win probability in American football.", no_args_is_help=True
)
app.add_typer(commands, name="football")

States = Annotated[
    str | None, Argument(help="A table of states, with columns named like the options.")
]
Until = Annotated[
    Literal["next_score", "drive_end"],
    Option(help="Count the half's next score, by either team, or only this drive's."),
]
Credit = Literal["team", "offense", "defense", "player", "passer", "rusher", "receiver"]

_PLAY = [
    *("game_id", "quarter", "clock", "home_score", "away_score", "description", "ep", "epa"),
    *("home_wp", "home_wp_lower", "home_wp_upper", "home_wpa"),
]


@dataclass(frozen=True)
class SpotOptions:
    """Where the ball is, and when."""

    down: Annotated[int | None, Option(help="By default, 1.")] = None
    distance: Annotated[int | None, Option(help="By default, 10 or goal to go.")] = None
    yards_to_goal: Annotated[int | None, Option(help="From 1 to 99. By default, 75.")] = None
    quarter: Annotated[int | None, Option(help="By default, 1. Overtime is 5.")] = None
    clock: Annotated[str | None, Option(help="Time left in the quarter: 2:30, or 150.")] = None
    phase: Annotated[
        str | None, Option(help="snap, kickoff, free_kick, extra_point or two_point.")
    ] = None


@dataclass(frozen=True)
class GameOptions:
    """The rest of a game's state."""

    possession: Annotated[
        str | None, Option(metavar="home|away", help="Who has the ball. By default, home.")
    ] = None
    home_score: Annotated[int | None, Option(help="By default, 0.")] = None
    away_score: Annotated[int | None, Option(help="By default, 0.")] = None
    home_timeouts: Annotated[int | None, Option(help="By default, 3.")] = None
    away_timeouts: Annotated[int | None, Option(help="By default, 3.")] = None
    second_half_receiver: Annotated[
        str | None, Option(metavar="home|away", help="By default, either is as likely.")
    ] = None
    overtime_possession: Annotated[
        int | None, Option(help="1 for the opening one, 2 for the reply, 3 for sudden death.")
    ] = None
    season: sports.Season = None
    postseason: sports.Postseason = None
    neutral: Annotated[bool | None, Option("--neutral", help="No home advantage.")] = None
    home: sports.Home = None
    away: sports.Away = None


@dataclass(frozen=True)
class ModelOptions:
    """Which model answers, and how its answer is printed."""

    model: sports.Model = None
    draws: Annotated[int | None, Option(help="Of the ready-made model. By default, 200.")] = None
    ci_prob: CiProb = 0.9
    ci_kind: CiKind = "eti"
    format: Format = "table"
    seed: Seed = None

    def open(self) -> Any:
        """Return the saved or the ready-made model."""
        if self.model is not None and self.draws is not None:
            raise InputError("A saved model keeps the draws it was fitted with: drop --draws.")
        draws = {} if self.draws is None else {"draws": self.draws}
        return sports.open_model(self.model, bs.football, seed=self.seed, **draws)

    @property
    def interval(self) -> dict[str, Any]:
        """The library's arguments for intervals."""
        return {"ci_prob": self.ci_prob, "ci_kind": self.ci_kind}


Spread = Annotated[
    float | None, Option(help="Team strength: the home team's expected margin, in points.")
]


@commands.command()
def fit(
    plays: sports.PlayFiles,
    save: Save = None,
    until: Until = "next_score",
    draws: sports.Draws = 200,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
    seed: Seed = None,
) -> None:
    """Fit the model to nflfastR or nflscrapR files, and print its expected points."""
    import pandas as pd

    check_target("--save", save, plays)
    model = bs.football.fit(plays, draws=draws, seed=seed)
    yards = pd.Index([99, *range(90, 0, -10), 5, 1], name="yards_to_goal")
    spots = pd.DataFrame({"down": 1, "yards_to_goal": yards}, index=yards)
    table = model.expected_points(spots, until=until, ci_prob=ci_prob, ci_kind=ci_kind)
    if save is not None:
        model.save(save)
        note(f"Saved the model to {save}.")
    print_table(table, format, "Expected points on first down")


@commands.command()
@with_option_groups
def ep(
    spot: SpotOptions,
    using: ModelOptions,
    states: States = None,
    until: Until = "next_score",
    lead: Annotated[
        int | None, Option(help="That of the team with the ball, if it is to count.")
    ] = None,
) -> None:
    """Print expected points in one state, or in a table of them."""
    table = using.open().expected_points(
        states, until=until, lead=lead, **using.interval, **dataclasses.asdict(spot)
    )
    title = "Expected points for the team with the ball"
    print_table(table.rename_axis("row" if states else None), using.format, title)


@commands.command()
@with_option_groups
def wp(
    spot: SpotOptions,
    game: GameOptions,
    using: ModelOptions,
    states: States = None,
    compare: Annotated[
        bool, Option("--compare", help="On fourth down, compare going, punting and kicking.")
    ] = False,
    ratings: sports.Ratings = None,
    pregame: sports.Pregame = None,
    spread: Spread = None,
) -> None:
    """Print the home team's win probability in one state of a game, or in a table of them."""
    if states and compare:
        raise InputError("--compare takes one state, given by options.")
    options = dataclasses.asdict(spot) | dataclasses.asdict(game) | using.interval
    options |= sports.strength_options(ratings, pregame) | {"spread": spread}
    if compare:
        table, title = (
            using.open().fourth_down(**options),
            "Win probability of the team with the ball",
        )
    else:
        table = (
            using.open().win_probability(states, **options).rename_axis("row" if states else None)
        )
        title = "The home team's win probability"
    print_table(table, using.format, title)


@commands.command()
@with_option_groups
def annotate(
    plays: sports.PlayFiles,
    using: ModelOptions,
    by: Annotated[Credit | None, Option(help="Print totals instead of plays.")] = None,
    until: Until = "next_score",
    use_score: Annotated[bool, Option(help="Whether expected points know the lead.")] = True,
    ratings: sports.Ratings = None,
    pregame: sports.Pregame = None,
    spread: Spread = None,
    spread_line: Annotated[
        bool, Option("--spread-line", help="Team strength, from the file's own spreads.")
    ] = False,
) -> None:
    """Add EP, EPA, win probability and WPA to every play. CSV and JSON have all columns."""
    if spread_line and spread is not None:
        raise InputError("Give --spread or --spread-line, not both.")
    options = {
        "until": until,
        "use_score": use_score,
        "spread": spread_line if spread is None else spread,
    }
    options |= sports.strength_options(ratings, pregame) | using.interval
    if by is not None:
        print_table(using.open().totals(plays, by, **options), using.format, "What the plays added")
        return
    table = using.open().annotate(plays, **options)
    print_table(table[_PLAY] if using.format == "table" else table, using.format)
