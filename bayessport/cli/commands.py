"""The tree of commands."""

import importlib
from typing import Annotated

import typer

import bayessport

# Each module has a Typer called `app`, and imports the library inside its commands.
_MODULES = ("demo", "ratings", "backtest", "simulate", "report", "chain", "baseball", "football")

app = typer.Typer(
    help="Team ratings and win probability, with credible intervals.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in _MODULES:
    app.add_typer(importlib.import_module(f"bayessport.cli.{_module}").app)


def _print_version(asked: bool) -> None:
    if asked:
        print(bayessport.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass
