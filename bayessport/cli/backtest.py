"""The command ``backtest``."""

import signal
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from bayessport.cli.fit_options import FitOptions
from bayessport.cli.game_options import GameFiles
from bayessport.cli.groups import with_option_groups
from bayessport.cli.options import CiKind, CiProb, Format
from bayessport.cli.output import print_table
from bayessport.core.errors import InputError
from bayessport.core.notes import note

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from contextlib import AbstractContextManager

app = typer.Typer()

Shown = Literal["scores", "calibration", "comparison", "predictions"]


@app.command()
@with_option_groups
def backtest(
    games: GameFiles,
    model: FitOptions,
    start: Annotated[
        str | None,
        Option(help="The first day to predict. By default the second season's.", metavar="DATE"),
    ] = None,
    refit_days: Annotated[int | None, Option(help="Days between fresh fits.")] = None,
    compare: Annotated[
        list[str] | None,
        Option(
            help="A column of home win probabilities, or the columns of odds as HOME,AWAY or "
            "HOME,TIE,AWAY. Repeatable.",
            metavar="COLUMNS",
        ),
    ] = None,
    show: Annotated[
        Shown | None, Option(help="Which table to print. By default the comparison, or scores.")
    ] = None,
    by: Annotated[
        str, Option(help="Group the scores by this column.", metavar="COLUMN")
    ] = "season",
    workers: Annotated[int, Option(help="Processes that share the refits.", min=1, max=256)] = 1,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    format: Format = "table",
) -> None:
    """Predict each game from earlier days only, and score the predictions."""
    from bayessport.forecast import backtesting
    from bayessport.forecast.rivals import column_of

    show = show or ("comparison" if compare else "scores")
    if bool(compare) != (show == "comparison"):
        raise InputError("--compare and --show comparison go together.")
    table, rivals = games.read(), [list(map(str.strip, each.split(","))) for each in compare or []]
    # Refuse a misspelt column before the work.
    for name in {name for rival in rivals for name in rival} | ({by} - {"season"}):
        column_of(table, name)
    with _executor(workers) as executor:
        tested = backtesting.backtest(
            table,
            start=start,
            refit_days=refit_days,
            executor=executor,
            ci_prob=ci_prob,
            ci_kind=ci_kind,
            **model.keywords(),
        )
    note(" ".join(tested.summary()))
    match show:
        case "scores":
            print_table(tested.scores(by), format, "Scores: lower losses are better")
        case "calibration":
            title = f"Home wins, a tie counting half, with {100 * ci_prob:g}% intervals"
            print_table(tested.calibration(ci_prob=ci_prob), format, title)
        case "comparison":
            others = (rival[0] if len(rival) == 1 else rival for rival in rivals)
            title = f"Ours minus theirs, with {100 * ci_prob:g}% intervals: lower losses are better"
            print_table(tested.compare(*others, ci_prob=ci_prob), format, title)
        case "predictions":
            print_table(tested.predictions, format)


def _executor(workers: int) -> "AbstractContextManager[Executor | None]":
    if workers == 1:
        return nullcontext()
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Ctrl-C reaches the workers too, and should end them without a word.
    silent = (signal.SIGINT, signal.SIG_DFL)
    return ProcessPoolExecutor(workers, get_context("spawn"), signal.signal, silent)
