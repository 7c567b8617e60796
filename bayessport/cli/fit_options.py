"""The options of `fit_ratings`, for every command that rates teams."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from bayessport.cli.game_options import GameFiles
from bayessport.cli.options import Draws, Seed
from bayessport.core.errors import InputError

if TYPE_CHECKING:
    from bayessport.ratings.fit import RatingsFit


@dataclass(frozen=True)
class FitOptions:
    """What the user typed. Each field is one of the command's parameters."""

    outcome: Annotated[
        Literal["margin", "win"] | None,
        Option(help="What to model. By default the margin, where there are scores."),
    ] = None
    reference: Annotated[
        str | None, Option(help="Put this team at zero, not the average team.", metavar="TEAM")
    ] = None
    home_advantage: Annotated[bool, Option(help="Whether the home side has an edge.")] = True
    team_home_advantage: Annotated[
        bool, Option("--team-home-advantage", help="Give each team its own home advantage.")
    ] = False
    prior: Annotated[
        Literal["pooled", "wide"], Option(help="Learn the spread of ratings, or do not pool.")
    ] = "pooled"
    method: Annotated[
        Literal["auto", "nuts", "mle"], Option(help="The quickest route, NUTS, or a classical fit.")
    ] = "auto"
    dynamic: Annotated[
        bool | None, Option(help="Let ratings vary over time. The default past 400 days of games.")
    ] = None
    likelihood: Annotated[
        Literal["normal", "student_t"], Option(help="Blowouts count for less under student_t.")
    ] = "normal"
    covariates: Annotated[
        list[str] | None,
        Option(
            help="A numeric column; rest means home_rest - away_rest. Repeatable.", metavar="NAME"
        ),
    ] = None
    players: Annotated[
        list[str] | None,
        Option(help="Rate who is in home_ROLE and away_ROLE. Repeatable.", metavar="ROLE"),
    ] = None
    weights: Annotated[str | None, Option(help="The column of game weights.", metavar="COLUMN")] = (
        None
    )
    half_life: Annotated[
        float | None, Option(help="Halve a game's weight after this long.", metavar="DAYS")
    ] = None
    draws: Draws = 1000
    chains: Annotated[int, Option(help="The number of chains.")] = 4
    seed: Seed = None

    def keywords(self) -> dict[str, Any]:
        """Return the arguments of `fit_ratings` that differ from its defaults."""
        typed = _typed(self)
        if typed.pop("team_home_advantage", False):
            if not self.home_advantage:
                raise InputError("--team-home-advantage contradicts --no-home-advantage.")
            typed["home_advantage"] = "team"
        return typed

    def fit(self, games: GameFiles) -> "RatingsFit":
        """Fit the games, or open the one file if it is a saved fit."""
        from bayessport.core.storage import is_saved_fit

        if len(games.files) == 1 and is_saved_fit(games.files[0]):
            return self._open(games)

        from bayessport.ratings.fitting import fit_ratings

        return fit_ratings(games.read(), **self.keywords())

    def _open(self, games: GameFiles) -> "RatingsFit":
        import warnings

        from bayessport.core.errors import ConvergenceWarning
        from bayessport.loading import load
        from bayessport.ratings.fit import RatingsFit

        (path,) = games.files
        selection = _typed(games).keys() & {"season", "since", "until", "as_of"}
        if unusable := sorted(_typed(self).keys() - {"seed"} | selection):
            option = "--" + unusable[0].replace("_", "-")
            raise InputError(f"{path} is already fitted, so {option} cannot apply. Give the games.")
        fit = load(path)
        if not isinstance(fit, RatingsFit):
            raise InputError(f"{path} holds a saved {fit.KIND} model, not team ratings.")
        if fit.doubt:
            warnings.warn(fit.doubt, ConvergenceWarning, stacklevel=1)
        return fit


def _typed(group: Any) -> dict[str, Any]:
    values = ((each, getattr(group, each.name)) for each in fields(group))
    return {each.name: value for each, value in values if value not in (each.default, [])}
