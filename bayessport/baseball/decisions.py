"""A gamble such as a steal or a bunt, against playing on."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayessport.baseball.outcomes import BASES, base_out, outcomes
from bayessport.baseball.situations import Situations, read_bases
from bayessport.baseball.solving import GameSolver, Positions
from bayessport.core.errors import InputError, require_choice, require_count
from bayessport.core.seeds import generator
from bayessport.core.summary import Interval, label_draws
from bayessport.markov.choices import break_even, compare_choices
from bayessport.readers.states import one_state

if TYPE_CHECKING:
    import xarray as xr

# Outs, bases and runs scored, after a play.
type Result = tuple[int, str, int]
type Rate = float | tuple[int, int]

_STEALS = {"steal second": 0, "steal third": 1, "steal home": 2}
_USUAL_SUCCESS = 0.75


@dataclass(frozen=True)
class Gamble:
    """A play with two results, each given as ``(outs, bases, runs scored)`` after it.

    Examples
    --------
    A double steal with nobody out, where the lead runner is the one at risk:

    >>> gamble = Gamble("double steal", success=(0, "_23", 0), failure=(1, "_2_", 0))
    """

    name: str
    success: Result
    failure: Result
    alternative: str = "stay"

    def __post_init__(self) -> None:
        if self.name == self.alternative:
            raise InputError(f"A gamble and its alternative cannot both be called {self.name!r}.")


@dataclass(frozen=True, eq=False)
class Decision:
    """Draws of the batting team's chance under each choice, and of two success rates."""

    values: dict[str, np.ndarray]
    success: np.ndarray
    break_even: np.ndarray

    def table(self, interval: Interval) -> pd.DataFrame:
        """Tabulate the choices, with the rates beside the gamble."""
        table = compare_choices(self.values, interval)
        rates = interval.columns("break_even", self.break_even[None])
        return table.join(pd.DataFrame({"success": self.success.mean(), **rates}, table.index[:1]))

    def draws(self) -> "xr.Dataset":
        """Label the draws."""
        import xarray as xr

        values = label_draws(np.stack(list(self.values.values())), {"choice": list(self.values)})
        rates = {"success": label_draws(self.success), "break_even": label_draws(self.break_even)}
        return xr.Dataset({"win_probability": values, **rates})


def weigh(
    choice: str | Gamble,
    success: Rate | None,
    now: Situations,
    solver: GameSolver,
    ratings: Any,
    pregame: Any,
) -> Decision:
    """Value a gamble and its alternative in the one state of `now`."""
    gamble = _gamble_for(choice, int(now.outs[0]), int(now.bases[0]))
    if success is None and gamble.name == "steal home":
        raise InputError("Stealing home has no usual rate to assume. Give its chance as success.")
    success = _USUAL_SUCCESS if success is None else success
    rate = _success_rates(success, solver.posterior.draws, generator(solver.seed, "success"))
    values, keys = solver.values(_results_of(gamble, now), ratings, pregame)
    for_home = values(keys).astype(float)
    home_bats = now.bottom[0] != now.games["home_bats_first"].item()
    works, fails, waits = for_home if home_bats else 1 - for_home
    chances = {gamble.name: rate * works + (1 - rate) * fails, gamble.alternative: waits}
    return Decision(chances, rate, break_even(works, fails, waits))


def _gamble_for(choice: str | Gamble, outs: int, bases: int) -> Gamble:
    """Spell out a named choice in this base-out state."""
    if isinstance(choice, Gamble):
        return choice
    require_choice("choice", choice, ("steal", *_STEALS, "bunt"))
    return _bunt(outs, bases) if choice == "bunt" else _steal(choice, outs, bases)


def _steal(choice: str, outs: int, bases: int) -> Gamble:
    """Send one runner: unless named, the hindmost who has an open base ahead."""
    free = [name for name, base in _STEALS.items() if bases >> base & 3 == 1]
    name = free[0] if choice == "steal" and free else choice
    if name not in free:
        raise InputError(f"No runner can {choice} with the bases at {BASES[bases]}.")
    runner = 1 << _STEALS[name]
    runs, safe = divmod(bases + runner, 8)
    return Gamble(name, (outs, BASES[safe], runs), (outs + 1, BASES[bases - runner], 0))


def _bunt(outs: int, bases: int) -> Gamble:
    """Give up the batter to move the runners up; at the corners, only the one on first."""
    if outs == 2 or bases == 0:
        raise InputError("A sacrifice bunt needs a runner on base and fewer than two outs.")
    runs, moved = (0, BASES.index("_23")) if BASES[bases] == "1_3" else divmod(2 * bases, 8)
    return Gamble("bunt", (outs + 1, BASES[moved], runs), (outs + 1, BASES[bases], 0), "swing")


def _results_of(gamble: Gamble, now: Situations) -> Positions:
    """Return the states after success, after failure, and if nothing is tried."""
    rows = [_checked(result, now) for result in (gamble.success, gamble.failure)]
    outs, bases, runs = np.array([*rows, (now.outs[0], now.bases[0], 0)]).T
    same = {name: np.repeat(getattr(now, name), 3) for name in ("game", "inning", "bottom")}
    return replace(now, **same, lead=now.lead + runs, outs=outs, bases=bases).positions()


def _checked(result: Result, now: Situations) -> tuple[int, int, int]:
    if not isinstance(result, tuple | list) or len(result) != 3:
        raise InputError(f"A result is (outs, bases, runs), such as (1, '_2_', 0), not {result!r}.")
    outs, runs = require_count("outs", result[0], 0, 3), require_count("runs", result[2], 0, 4)
    bases = read_bases(one_state(bases=result[1]))
    after = base_out(np.array(outs), bases)
    if outcomes().find(base_out(now.outs, now.bases), after, np.array(runs)) < 0:
        raise InputError(
            f"No play leads from {now.outs[0]} out and {BASES[now.bases[0]]} to {result!r}."
        )
    return outs, bases[0], runs


def _success_rates(success: Rate, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Draw the chance of success: a known one, or from a record, under Jeffreys' prior."""
    if isinstance(success, tuple | list) and len(success) == 2:
        attempts = require_count("attempts", success[1], 0)
        made = require_count("successes", success[0], 0, attempts)
        return rng.beta(made + 0.5, attempts - made + 0.5, draws)
    if not isinstance(success, Real) or not 0 <= float(success) <= 1:
        raise InputError(
            f"success must be from 0 to 1, or a record (successes, attempts), not {success!r}."
        )
    return np.full(draws, float(success))
