"""The ``bayessport`` command: its subcommands, and how failures reach the user."""

import importlib
import os
import re
import sys
import warnings
from typing import Annotated, Any, NoReturn

import typer

import bayessport
from bayessport.core.errors import InputError
from bayessport.core.notes import REWORD, printable

# Each module has a Typer called `app`, and imports the library inside its commands.
_MODULES = ("demo", "ratings", "backtest", "simulate", "report", "chain", "baseball", "football")

# How the library's messages write the options that have the same name here.
_KEYWORD = re.compile(
    r"\b(dynamic|inactive|likelihood|method|outcome|prior|unknown|unseen)=(True|False|'\w+')"
)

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


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. Bad input gives one message and exit status 2."""
    wording = REWORD.set(_as_typed)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(arguments, prog_name="bayessport")
    except InputError as error:
        _fail(str(error), status=2)
    except MemoryError:
        _fail("Out of memory. Ask for fewer draws, or use less data.", status=1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _fail(where + (error.strerror or str(error)), status=1)
    finally:
        REWORD.reset(wording)


def _as_typed(message: str) -> str:
    """Respell Python's keywords as options.

    Examples
    --------
    >>> _as_typed("Try dynamic=False or method='nuts'.")
    'Try --no-dynamic or --method nuts.'
    """

    def option(found: re.Match[str]) -> str:
        name, value = found.groups()
        flags = {"True": f"--{name}", "False": f"--no-{name}"}
        return flags.get(value, f"--{name} {value[1:-1]}")

    return _KEYWORD.sub(option, message)


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"Warning: {printable(_as_typed(str(message)))}", file=sys.stderr)


def _fail(message: str, status: int) -> NoReturn:
    print("Error: " + "\n".join(map(printable, _as_typed(message).split("\n"))), file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes once more on exit, and would print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
