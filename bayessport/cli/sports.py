"""Options that the sports' commands share."""

from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from typer import Argument, Option

import bayessport
from bayessport.core.errors import InputError

PlayFiles = Annotated[list[str], Argument(help="Play-by-play files.", show_default=False)]
Model = Annotated[
    Path | None, Option(help="A model saved by the fit command. By default, the ready-made one.")
]
Draws = Annotated[int, Option(help="Posterior draws.")]
Ratings = Annotated[Path | None, Option(help="Team strength, from a saved rating fit.")]
Pregame = Annotated[
    str | None,
    Option(
        metavar="PROBABILITY|FILE",
        help="Team strength: the home team's pre-game chance, or a backtest's predictions.",
    ),
]
Home = Annotated[str | None, Option(help="The home team, as the ratings name it.")]
Away = Annotated[str | None, Option(help="The visiting team.")]
Season = Annotated[int | None, Option(help="Play by this season's rules.")]
Postseason = Annotated[
    bool | None, Option("--postseason/--regular-season", help="Play by these rules.")
]


def open_model(path: Path | None, sport: ModuleType, **options: Any) -> Any:
    """Load the saved model of this sport, or else call its ``pretrained(**options)``."""
    if path is None:
        return sport.pretrained(**options)
    model, name = bayessport.load(path), sport.__name__.rpartition(".")[2]
    if name != model.KIND:
        raise InputError(f"{path} holds a {model.KIND} fit, not a {name} model.")
    return model


def strength_options(ratings: Path | None, pregame: str | None) -> dict[str, Any]:
    """Turn ``--ratings`` and ``--pregame`` into the library's arguments of the same names."""
    return {
        "ratings": None if ratings is None else bayessport.load(ratings),
        "pregame": None if pregame is None else _number_or_table(pregame),
    }


def _number_or_table(text: str) -> Any:
    try:
        return float(text)
    except ValueError:
        return text
