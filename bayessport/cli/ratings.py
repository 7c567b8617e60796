"""The commands ``rate`` and ``predict``."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from bayessport.cli.fit_options import FitOptions
from bayessport.cli.game_options import GameFiles
from bayessport.cli.groups import with_option_groups
from bayessport.cli.options import CiKind, CiProb, Format, Save, Unknown
from bayessport.cli.output import print_table
from bayessport.cli.targets import check_target
from bayessport.core.errors import InputError
from bayessport.core.notes import note

if TYPE_CHECKING:
    import pandas as pd

    from bayessport.ratings.fit import RatingsFit

app = typer.Typer()

Shown = Literal["ratings", "ranks", "head-to-head", "parameters", "effects", "diagnostics"]


@app.command()
@with_option_groups
def rate(
    games: GameFiles,
    model: FitOptions,
    show: Annotated[Shown, Option(help="Which table to print.")] = "ratings",
    top: Annotated[
        int, Option(help="With --show ranks: the odds of being in this top.", min=1)
    ] = 4,
    at: Annotated[
        str | None, Option(help="Show ratings over time as of this day.", metavar="DATE")
    ] = None,
    hindsight: Annotated[bool, Option(help="With --at: let later games inform it.")] = True,
    inactive: Annotated[
        bool, Option("--inactive", help="Ratings over time: also list those who stopped playing.")
    ] = False,
    save: Save = None,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
) -> None:
    """Rate teams from their games, or show a saved fit."""
    check_target("--save", save, games.paths)
    fit = model.fit(games)
    when = {"at": at, "hindsight": hindsight, "inactive": inactive} if fit.is_dynamic else {}
    if at is not None and not (when and show == "ratings"):
        raise InputError("--at needs ratings that vary over time. To stop at a day, use --until.")
    table = _table(fit, show, top, {"ci_prob": ci_prob, "ci_kind": ci_kind}, when)
    if save is not None:
        fit.save(save)
    note(" ".join(fit.summary()))
    has_interval = "lower" in table.columns and show != "head-to-head"
    kind = "confidence" if fit.options.method == "mle" else "credible"
    title = (
        f"{show.capitalize()}, with {100 * ci_prob:g}% {kind} intervals" if has_interval else None
    )
    print_table(table, format, title)


def _table(
    fit: "RatingsFit", show: Shown, top: int, interval: dict[str, Any], when: dict[str, Any]
) -> "pd.DataFrame":
    import pandas as pd

    match show:
        case "ratings":
            return fit.ratings(**interval, **when)
        case "ranks":
            return fit.ranks(top, **interval)
        case "head-to-head":
            return fit.head_to_head()
        case "parameters":
            return fit.parameters(**interval)
        case "effects":
            names = [*fit.options.players, *["home"] * (fit.options.home_advantage == "team")]
            if not names:
                raise InputError("--show effects needs --players or --team-home-advantage.")
            tables = {name: fit.effects(name, **interval) for name in names}
            return pd.concat(tables, names=["effect", "name"])
        case "diagnostics":
            diagnostics = fit.diagnostics()
            note(diagnostics.verdict)
            return diagnostics.table


@app.command()
@with_option_groups
def predict(
    games: GameFiles,
    model: FitOptions,
    home: Annotated[str | None, Option(help="The home side.", metavar="TEAM")] = None,
    away: Annotated[str | None, Option(help="The away side.", metavar="TEAM")] = None,
    neutral: Annotated[bool, Option("--neutral", help="At a neutral site.")] = False,
    date: Annotated[str | None, Option("--date", help="The game's day.", metavar="DATE")] = None,
    given: Annotated[
        list[str] | None,
        Option(help="A covariate or player, as in home_rest=7. Repeatable.", metavar="NAME=VALUE"),
    ] = None,
    fixtures: Annotated[
        str | None, Option(help="A file of match-ups to predict.", metavar="FILE")
    ] = None,
    spread: Annotated[
        str | None,
        Option(help="Add the odds of covering it. Positive favours home.", metavar="POINTS|COLUMN"),
    ] = None,
    unknown: Unknown = "error",
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
) -> None:
    """Predict one match-up, a file of fixtures, or else the unplayed games."""
    matchup: dict[str, Any] = dict(each.partition("=")[::2] for each in given or [])
    matchup |= {
        name: value for name, value in {"home": home, "away": away, "date": date}.items() if value
    }
    if matchup and fixtures:
        raise InputError("Give either --home and --away, or --fixtures.")
    if (matchup or (neutral and not fixtures)) and not (home and away):
        raise InputError("Name both sides of the match-up: --home and --away.")
    fit = model.fit(games)
    table = None if fixtures is None else games.read_fixtures(fixtures, neutral)
    predicted = fit.predict(
        table,
        spread=_number_or_name(spread),
        unknown=unknown,
        seed=model.seed,
        ci_prob=ci_prob,
        ci_kind=ci_kind,
        **(matchup and {"neutral": neutral, **matchup}),
    )
    if not matchup and (dates := (fit.games if table is None else table)["date"]).notna().any():
        predicted.insert(0, "date", dates)
    title = f"{100 * ci_prob:g}% intervals: p_home's shows doubt about the ratings"
    if fit.options.outcome == "margin":
        title += "; the margin's adds game-to-game noise"
    elif format == "table":
        predicted = predicted.dropna(axis="columns", how="all")
    print_table(predicted, format, title)


def _number_or_name(text: str | None) -> float | str | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        return text
