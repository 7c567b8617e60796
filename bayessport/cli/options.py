"""Options that every command shares."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option


def option(help: str, metavar: str, *names: str) -> Any:
    """Declare an option whose value has a name in the help."""
    return Option(*names, help=help, metavar=metavar)


def _checked(ci_prob: float) -> float:
    """Refuse a bad interval before a long fit."""
    from bayessport.core.summary import Interval

    return Interval(ci_prob).prob


Format = Annotated[
    Literal["table", "csv", "json"], Option("--format", help="How to print the result.")
]
Seed = Annotated[int | None, Option(help="The same seed gives the same output.")]
Draws = Annotated[int, Option(help="Posterior draws per chain.")]
CiProb = Annotated[
    float, Option(help="Probability inside each credible interval.", callback=_checked)
]
CiKind = Annotated[Literal["eti", "hdi"], Option(help="Equal-tailed or highest-density intervals.")]
Unknown = Annotated[
    Literal["error", "prior"], Option(help="Refuse an unknown team, or take it as a typical one.")
]
Save = Annotated[Path | None, Option("--save", "-o", help="Also save the fit to this netCDF file.")]
