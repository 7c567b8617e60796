"""A Markov chain fitted to a user's own states and rewards."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from bayessport.core.display import Described
from bayessport.core.errors import InputError, require_choice, require_count
from bayessport.core.limits import MAX_DRAWS, MAX_SIMULATIONS, require_memory
from bayessport.core.seeds import resolve_seed
from bayessport.core.storage import Saveable
from bayessport.core.summary import CiKind, Interval, label_draws, stack_draws
from bayessport.markov.counts import CountedChain, count_chain
from bayessport.markov.paths import MOST_STEPS, walk
from bayessport.markov.posterior import RowDraws
from bayessport.markov.saved import pack_chain, unpack_chain
from bayessport.markov.solver import solve
from bayessport.markov.unseen import add_unseen, note_certain_states, require_a_reward
from bayessport.markov.whereabouts import absorption_draws, matrix_draws, step_draws
from bayessport.readers.table import Sources
from bayessport.readers.transitions import read_transitions

if TYPE_CHECKING:
    import xarray as xr


def fit_chain(
    transitions: Sources,
    *,
    terminal: Any = None,
    win: Any = None,
    prior: float | None = None,
    unseen: bool | None = None,
    draws: int = 1000,
    seed: int | None = None,
) -> "ChainFit":
    """Fit a Markov chain to observed moves, and solve it for every posterior draw.

    Parameters
    ----------
    transitions : DataFrame, path, URL, or a list of them
        Columns ``state`` and ``next_state``, and optionally ``reward`` and ``count``. A row with
        count 0 declares a move that is possible but was not seen. States with the same ``group``
        share one row of probabilities, over the events that ``outcome`` names.
    terminal : state or list of states, optional
        The states that end the chain. By default those that are never left, unless that is
        ambiguous.
    win : state or list of states, optional
        Pay 1 on entering this terminal state and nothing else, so values are win probabilities.
    prior : float, optional
        The Dirichlet prior's weight on each possible outcome. By default 1, or learned from the
        other rows where `unseen` is on and there are at least four.
    unseen : bool, optional
        Whether to allow for what the moves have not shown: a thinly seen state borrows outcomes
        from its neighbours, so that it is not certain. On unless some outcome has count 0.
    draws : int, default 1000
        Independent posterior draws.
    seed : int, optional

    Returns
    -------
    ChainFit

    Raises
    ------
    InputError
        For a negative count, a state that can never reach a terminal state, or a state that was
        entered but never left and may not be terminal. The message names the state. Also
        for observed rewards that are all 0, which say nothing of what a move could pay.

    Notes
    -----
    Each row of probabilities is Dirichlet(prior + counts). A draw's values solve
    ``v(s) = sum over s' of p(s, s') * (r(s, s') + v(s'))``, exactly or to within 1e-10.

    Examples
    --------
    >>> moves = pd.DataFrame({"state": "S", "next_state": ["H", "A", "S"], "count": [30, 10, 60]})
    >>> fit_chain(moves, terminal=["H", "A"], win="H", draws=20_000, seed=1).values().round(2)
           mean    sd  lower  upper
    state
    A      0.00  0.00   0.00   0.00
    H      1.00  0.00   1.00   1.00
    S      0.74  0.07   0.62   0.84
    """
    draws, seed = require_count("draws", draws, most=MAX_DRAWS), resolve_seed(seed)
    require_choice("unseen", unseen, (None, True, False))
    weight = 1.0 if prior is None else prior
    if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 < weight < math.inf:
        raise InputError(f"prior must be a number above 0, such as 1.0, not {prior!r}.")
    moves = read_transitions(transitions)
    chain = count_chain(moves, terminal, win, float(weight))
    require_memory("The values", chain.structure.states * draws)
    if unseen or (unseen is None and chain.counts.all()):
        if moves.reward is not None:
            require_a_reward(chain)
        chain = add_unseen(chain, None if prior is None else float(prior))
    source = RowDraws(chain, draws, seed)
    values = solve(chain.structure, source, draws=draws)
    values[chain.wins] = 1
    if draws > 1 and (chain.wins.any() or moves.reward is not None):
        note_certain_states(chain, values)
    return ChainFit(chain, source, values)


@dataclass(frozen=True, repr=False, eq=False)
class ChainFit(Described, Saveable):
    """A chain's posterior, as `bayessport.fit_chain` returns it.

    Tables have the columns ``mean, sd, lower, upper``, and take ArviZ's ``ci_prob`` and
    ``ci_kind``. ``start``, a state or a list of them, limits a table to those states. Draw i is the
    same draw of the chain in every method.
    """

    KIND: ClassVar[str] = "chain"

    _chain: CountedChain
    _source: RowDraws
    _values: np.ndarray

    def __post_init__(self) -> None:
        self._values.flags.writeable = False

    @property
    def states(self) -> pd.Index:
        """All the states."""
        return self._chain.states.index.copy()

    @property
    def terminal(self) -> pd.Index:
        """The states that end the chain."""
        return self.states[self._chain.terminals]

    @property
    def has_rewards(self) -> bool:
        """Whether any state is a win or any move pays; if not, every value is 0."""
        return self._chain.has_rewards

    @property
    def seed(self) -> int:
        """The seed that reproduces the draws."""
        return self._source.seed

    @property
    def idata(self) -> "xr.DataTree":
        """The draws as an ArviZ ``DataTree``, whose posterior has ``value[state]``."""
        import xarray as xr

        return xr.DataTree.from_dict({"posterior": self.value_draws().to_dataset()})

    def values(
        self, start: Any = None, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti"
    ) -> pd.DataFrame:
        """Tabulate each state's expected total reward. A winning state shows as 1."""
        rows = slice(None) if start is None else self._starts(start)
        return Interval(ci_prob, ci_kind).summarize(self._values[rows], self.states[rows])

    def value_draws(self) -> "xr.DataArray":
        """Return the draws behind `values`, by chain, draw and state."""
        return label_draws(self._values, {"state": self.states}).rename("value")

    def transitions(
        self, start: Any = None, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti"
    ) -> pd.DataFrame:
        """Tabulate every possible move, with its reward, count, prior weight and probability.

        States that share a row show the count of their whole group.
        """
        interval, chain, structure = Interval(ci_prob, ci_kind), self._chain, self._chain.structure
        edge = np.flatnonzero(np.isin(structure.edges[0], self._starts(start)))
        state, outcome = (each[edge] for each in structure.edges)
        distinct, which = np.unique(outcome, return_inverse=True)
        table = interval.summarize(self._source.of(distinct)).iloc[which]
        moves = {
            "reward": np.take(structure.reward, edge),
            "count": chain.counts[outcome],
            "prior": chain.prior[outcome],
        }
        index = self._pairs(state, structure.next_state[edge], "next_state")
        return pd.DataFrame(moves | {name: table[name].to_numpy() for name in table}, index)

    def transition_matrices(self) -> "xr.DataArray":
        """Return the posterior transition matrices, by chain, draw, state and next state."""
        matrices = matrix_draws(self._chain.structure, self._source)
        return self._label(matrices, self._all, self._all, "next_state")

    def step_probabilities(
        self, n: int, start: Any = None, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti"
    ) -> pd.DataFrame:
        """Tabulate the chance of being in each state after `n` steps.

        Parameters
        ----------
        n : int
            The number of steps. A chain that has ended stays in its terminal state.
        start : state or list of states, optional
            By default, every state.

        Returns
        -------
        DataFrame
            By ``state`` and ``next_state``. ``["mean"].unstack()`` makes it a matrix.
        """
        interval, starts = Interval(ci_prob, ci_kind), self._starts(start)
        return self._table(interval, self._steps(n, starts), starts, self._all, "next_state")

    def step_draws(self, n: int, start: Any = None) -> "xr.DataArray":
        """Return the draws behind `step_probabilities`."""
        starts = self._starts(start)
        return self._label(self._steps(n, starts), starts, self._all, "next_state")

    def absorption_probabilities(
        self, start: Any = None, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti"
    ) -> pd.DataFrame:
        """Tabulate the chance of ending in each terminal state.

        Parameters
        ----------
        start : state or list of states, optional
            By default, every state.

        Returns
        -------
        DataFrame
            By ``state`` and ``terminal``. ``["mean"].unstack()`` makes it a matrix.
        """
        interval, starts = Interval(ci_prob, ci_kind), self._starts(start)
        return self._table(interval, self._ends(starts), starts, self._chain.terminals, "terminal")

    def absorption_draws(self, start: Any = None) -> "xr.DataArray":
        """Return the draws behind `absorption_probabilities`."""
        starts = self._starts(start)
        return self._label(self._ends(starts), starts, self._chain.terminals, "terminal")

    def simulate(
        self, start: Any, paths: int = 1, *, max_steps: int | None = None, seed: int | None = None
    ) -> pd.DataFrame:
        """Simulate paths from `start` until they end, each under one posterior draw.

        Parameters
        ----------
        start : state
        paths : int, default 1
        max_steps : int, optional
            Cut each path short after this many steps.
        seed : int, optional

        Returns
        -------
        DataFrame
            One row per move: ``path, draw, step, state, next_state, reward``. `fit_chain` takes
            it as it is.
        """
        structure, first = self._chain.structure, self._chain.states.find(start)
        if len(first) != 1:
            raise InputError(f"start must be one state, not {start!r}.")
        paths = require_count("paths", paths, most=MAX_SIMULATIONS)
        most = MOST_STEPS + 1 if max_steps is None else require_count("max_steps", max_steps)
        most = min(most, MOST_STEPS + 1)
        draw, lengths, edge = walk(structure, self._source, int(first[0]), paths, most, seed)
        moves = {
            "path": np.repeat(np.arange(paths), lengths),
            "draw": np.repeat(draw, lengths),
            "step": np.arange(len(edge)) - np.repeat(np.cumsum(lengths) - lengths, lengths),
            "state": self.states.take(structure.edges[0][edge]),
            "next_state": self.states.take(structure.next_state[edge]),
            "reward": np.take(structure.reward, edge),
        }
        return pd.DataFrame(moves, copy=False)

    def to_saved(self) -> "tuple[xr.DataTree, dict[str, Any]]":
        """Return the values' draws, the counted chain and the seed."""
        import xarray as xr

        names = self.states if self.states.dtype != object else self.states.map(str)
        value = label_draws(self._values, {"state": names.to_numpy()})
        groups = {"posterior": xr.Dataset({"value": value}), "counts": pack_chain(self._chain)}
        return xr.DataTree.from_dict(groups), {"seed": self.seed}

    @classmethod
    def from_saved(cls, tree: "xr.DataTree", settings: dict[str, Any]) -> Self:
        """Rebuild the fit from what `to_saved` returned."""
        chain = unpack_chain(tree["counts"].to_dataset())
        values = stack_draws(tree["posterior"].to_dataset()["value"])
        source = RowDraws(chain, values.shape[1], settings["seed"])
        return cls(chain, source, values)

    @property
    def _all(self) -> np.ndarray:
        return np.arange(self._chain.structure.states)

    def _starts(self, start: Any) -> np.ndarray:
        return self._all if start is None else self._chain.states.find(start)

    def _steps(self, n: int, starts: np.ndarray) -> np.ndarray:
        n = require_count("n", n, 0, 2**62)
        return step_draws(self._chain.structure, self._source, starts, n)

    def _ends(self, starts: np.ndarray) -> np.ndarray:
        return absorption_draws(self._chain.structure, self._source, starts)

    def _pairs(self, first: np.ndarray, second: np.ndarray, name: str) -> pd.MultiIndex:
        return pd.MultiIndex([self.states] * 2, [first, second], names=["state", name])

    def _table(
        self, interval: Interval, draws: np.ndarray, starts: np.ndarray, ends: np.ndarray, name: str
    ) -> pd.DataFrame:
        index = self._pairs(np.repeat(starts, len(ends)), np.tile(ends, len(starts)), name)
        return interval.summarize(draws.reshape(-1, draws.shape[-1]), index.remove_unused_levels())

    def _label(
        self, draws: np.ndarray, starts: np.ndarray, ends: np.ndarray, name: str
    ) -> "xr.DataArray":
        coords = {"state": self.states[starts], name: self.states[ends].rename(name)}
        return label_draws(draws, coords).rename("probability")

    def _describe(self) -> tuple[str, list[str], pd.DataFrame | None]:
        chain = self._chain
        title = f"Markov chain of {len(self.states):,} states, from {chain.counts.sum():,.0f} moves"
        meaning = "expected total reward"
        if chain.wins.any():
            meaning = f"chance of ending in {chain.states.name(chain.wins)}"
        sentences = [
            f"Terminal: {chain.states.name(chain.terminals)}. {self._source.draws:,} draws.",
            f"Each state's {meaning}, with a 90% credible interval:",
        ]
        return title, sentences, self.values()
