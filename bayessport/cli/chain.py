"""The chain command."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from bayessport.cli.options import CiKind, CiProb, Format, Save, Seed
from bayessport.cli.output import print_table
from bayessport.cli.targets import check_target
from bayessport.core.errors import InputError

if TYPE_CHECKING:
    from bayessport.markov.chain import ChainFit

app = typer.Typer()


@app.command()
def chain(
    files: Annotated[
        list[str],
        Argument(help="Tables with state and next_state columns, or one saved chain."),
    ],
    terminal: Annotated[
        list[str] | None, Option(help="States that end the chain. Repeat it, or use commas.")
    ] = None,
    win: Annotated[
        list[str] | None, Option(help="The winning state: values become win probabilities.")
    ] = None,
    prior: Annotated[
        float | None, Option(help="Prior weight on each possible outcome.  [default: 1.0]")
    ] = None,
    unseen: Annotated[
        bool | None,
        Option(help="Lend thin states their neighbours' outcomes.  [default: unless a count is 0]"),
    ] = None,
    draws: Annotated[int | None, Option(help="Posterior draws.  [default: 1000]")] = None,
    show: Annotated[
        Literal["values", "absorption", "transitions", "steps", "paths"] | None,
        Option(help="Which table to print.  [default: values, or absorption without rewards]"),
    ] = None,
    start: Annotated[list[str] | None, Option(help="Only from these states.")] = None,
    steps: Annotated[
        int | None, Option(help="Show where the chain is after this many steps.")
    ] = None,
    paths: Annotated[int | None, Option(help="Simulate this many paths from --start.")] = None,
    max_steps: Annotated[int | None, Option(help="Cut simulated paths short.")] = None,
    ci_prob: CiProb = 0.9,
    ci_kind: CiKind = "eti",
    save: Save = None,
    format: Format = "table",
    seed: Seed = None,
) -> None:
    """Fit a Markov chain to your own states and rewards, and value each state."""
    check_target("--save", save, files)
    asked = {show, steps is not None and "steps", paths is not None and "paths"} - {None, False}
    if len(asked) > 1:
        raise InputError("--show, --steps and --paths each choose the table; give one of them.")
    show_which = asked.pop() if asked else None
    if show_which == "paths" and not start:
        raise InputError("Simulated paths need --start.")
    if max_steps is not None and show_which != "paths":
        raise InputError("--max-steps goes with --paths.")
    options = {"terminal": terminal, "win": win, "prior": prior, "unseen": unseen, "draws": draws}
    fit = _open(files, {name: each for name, each in options.items() if each is not None}, seed)

    if show_which == "paths":
        table = fit.simulate(start, 1 if paths is None else paths, max_steps=max_steps, seed=seed)
    elif show_which == "steps":
        n = 1 if steps is None else steps
        table = fit.step_probabilities(n, start, ci_prob=ci_prob, ci_kind=ci_kind)
    elif show_which == "absorption" or not (show_which or fit.has_rewards):
        table = fit.absorption_probabilities(start, ci_prob=ci_prob, ci_kind=ci_kind)
    elif show_which == "transitions":
        table = fit.transitions(start, ci_prob=ci_prob, ci_kind=ci_kind)
    else:
        table = fit.values(start, ci_prob=ci_prob, ci_kind=ci_kind)
    if save:
        fit.save(save)
    print_table(table, format)


def _open(files: list[str], options: dict, seed: int | None) -> "ChainFit":
    from bayessport import fit_chain, load
    from bayessport.core.storage import is_saved_fit
    from bayessport.markov.chain import ChainFit

    if not any(map(is_saved_fit, files)):
        return fit_chain(files, seed=seed, **options)
    if len(files) > 1 or options:
        extra = f"--{next(iter(options))}" if options else "other files"
        raise InputError(f"A saved chain is already fitted, so it cannot be combined with {extra}.")
    fit = load(files[0])
    if not isinstance(fit, ChainFit):
        raise InputError(f"{files[0]} holds a {fit.KIND} fit, not a chain.")
    return fit
