"""The fitted baseball model, and the questions that it answers."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

import numpy as np
import pandas as pd

from bayessport.baseball import annotation, decisions, innings, saving
from bayessport.baseball.counts import Counts
from bayessport.baseball.decisions import Gamble, Rate
from bayessport.baseball.outcomes import BASE_OUTS, BASES
from bayessport.baseball.posterior import Posterior
from bayessport.baseball.situations import Situation, Situations, read_situations
from bayessport.baseball.solving import GameSolver
from bayessport.core.display import Described
from bayessport.core.errors import InputError, unknown_name
from bayessport.core.limits import require_memory
from bayessport.core.storage import Saveable, pack_table, unpack_table
from bayessport.core.summary import CiKind, Interval, blocks, label_draws
from bayessport.markov.totals import Totals
from bayessport.readers.table import Source, Sources

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True, eq=False, repr=False)
class BaseballModel(Described, Saveable):
    """A posterior over baseball's Markov chain, from `fit` or `pretrained`.

    Every table takes ``ci_prob`` and ``ci_kind``. A method that ends in ``_draws`` returns the
    draws behind the table of the same name, as an xarray object.

    Examples
    --------
    >>> import bayessport as bs
    >>> mlb = bs.baseball.pretrained(seed=1)
    >>> ninth = mlb.win_probability(inning=9, half="bottom", home_score=3, away_score=4)
    >>> bool(0.15 < ninth["mean"].item() < 0.19)
    True
    """

    KIND: ClassVar[str] = "baseball"

    counts: Counts
    posterior: Posterior
    seed: int

    @property
    def seasons(self) -> list[int]:
        """The seasons fitted. The last one's rules apply unless others are asked for."""
        return self.counts.seasons.tolist()

    @cached_property
    def idata(self) -> "xr.DataTree":
        """For ArviZ: the draws of ``probability, level, tilt`` and ``run_expectancy``."""
        return saving.posterior_tree(self.posterior, self.run_expectancy_draws())

    def run_expectancy(self, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti") -> pd.DataFrame:
        """Tabulate the runs expected in the rest of a half-inning.

        Returns
        -------
        DataFrame
            Index ``(outs, bases)``; ``mean, sd, lower, upper``.
        """
        index = pd.MultiIndex.from_product([range(3), BASES], names=["outs", "bases"])
        return Interval(ci_prob, ci_kind).summarize(self._expectancy[:BASE_OUTS], index)

    def run_expectancy_draws(self) -> "xr.DataArray":
        """Return the draws of `run_expectancy`, by ``outs`` and ``bases``."""
        draws = self._expectancy[:BASE_OUTS].reshape(3, len(BASES), -1).copy()
        return label_draws(draws, {"outs": [0, 1, 2], "bases": list(BASES)})

    def run_distribution(
        self, outs: int = 0, bases: str = "___", *, ci_prob: float = 0.9, ci_kind: CiKind = "eti"
    ) -> pd.DataFrame:
        """Tabulate the chance of each number of runs in the rest of a half-inning.

        Returns
        -------
        DataFrame
            Index ``runs``, from 0 to 15, which includes more; ``mean, sd, lower, upper``.
        """
        chances = innings.chances_of_runs(self.posterior, outs, bases)
        index = pd.RangeIndex(len(chances), name="runs")
        return Interval(ci_prob, ci_kind).summarize(chances, index)

    def run_distribution_draws(self, outs: int = 0, bases: str = "___") -> "xr.DataArray":
        """Return the draws of `run_distribution`."""
        chances = innings.chances_of_runs(self.posterior, outs, bases)
        return label_draws(chances, {"runs": np.arange(len(chances))})

    def win_probability(
        self,
        states: Source | None = None,
        *,
        ratings: Any = None,
        pregame: Any = None,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
        **situation: Unpack[Situation],
    ) -> pd.DataFrame:
        """Tabulate the home team's chance of winning from one state, or from a table of them.

        Parameters
        ----------
        states : DataFrame or path, optional
            One state a row, with columns named like the keywords below. A keyword serves for
            a column that the table lacks.
        inning, half, outs, bases, home_score, away_score
            By default, the first pitch. `half` is "top" or "bottom", and `bases` is one of
            "___", "1__", "_2_", "12_", "__3", "1_3", "_23" and "123".
        season : int, optional
            From 2020, extra innings start with a runner on second. By default, the year of
            `date`, or else the last season fitted.
        postseason : bool, optional
            The postseason has no automatic runner. By default `date` tells, or else it is not.
        innings : int
            The game's scheduled length, 9 by default.
        home_bats_first : bool
            As in a game moved from the other team's park.
        neutral : bool
            Neither side has home advantage.
        ratings : rating fit, optional
            Team strength, with `home` and `away`, and optionally `date`.
        pregame : float, array or DataFrame, optional
            Team strength as the home team's pre-game chance: one, one for each state, or a
            backtest's predictions. It includes home advantage.
        ci_prob, ci_kind
            The interval, which reflects doubt about the chain and about the teams.

        Returns
        -------
        DataFrame
            ``mean, sd, lower, upper`` for each state.

        Raises
        ------
        InputError
            For a state that the rules do not allow.
        """
        interval = Interval(ci_prob, ci_kind)
        asked = self._situations(states, situation, ratings, pregame)
        values, keys = self._solver.values(asked.positions(), ratings, pregame)
        distinct, which = np.unique(keys, return_inverse=True)
        parts = blocks(len(distinct), self.posterior.draws)
        table = pd.concat(interval.summarize(values(distinct[part])) for part in parts)
        return table.take(which).set_axis(asked.index)

    def win_probability_draws(
        self,
        states: Source | None = None,
        *,
        ratings: Any = None,
        pregame: Any = None,
        **situation: Unpack[Situation],
    ) -> "xr.DataArray":
        """Return the draws of `win_probability`, by ``state``."""
        asked = self._situations(states, situation, ratings, pregame)
        require_memory("The draws", len(asked.index) * self.posterior.draws)
        values, keys = self._solver.values(asked.positions(), ratings, pregame)
        return label_draws(values(keys).astype(float), {"state": asked.index.to_numpy()})

    def leverage(self, states: Source | None = None, **situation: Unpack[Situation]) -> pd.Series:
        """Return how far the next play is expected to move win probability; 1 is average.

        States are given as for `win_probability`.
        """
        asked = self._situations(states, situation)
        return pd.Series(self._solver.leverage(asked.positions()), asked.index, name="leverage")

    def compare(
        self,
        choice: str | Gamble,
        *,
        success: Rate | None = None,
        ratings: Any = None,
        pregame: Any = None,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
        **situation: Unpack[Situation],
    ) -> pd.DataFrame:
        """Compare a gamble with playing on, in a state given as for `win_probability`.

        Parameters
        ----------
        choice : str or Gamble
            "steal", "steal second", "steal third", "steal home", "bunt", or your own.
        success : float or (successes, attempts), optional
            The chance that it works, or the player's record, whose doubt is then included. It is
            0.75 by default, but stealing home has no default.

        Returns
        -------
        DataFrame
            A row for each choice: the batting team's win probability as ``mean, sd, lower,
            upper``, and ``p_best``, the posterior probability that it is the better one. The
            gamble's row has its ``success`` rate and the ``break_even`` rate, with an interval.
        """
        interval = Interval(ci_prob, ci_kind)
        now = self._situations(None, situation, ratings, pregame)
        return decisions.weigh(choice, success, now, self._solver, ratings, pregame).table(interval)

    def compare_draws(
        self,
        choice: str | Gamble,
        *,
        success: Rate | None = None,
        ratings: Any = None,
        pregame: Any = None,
        **situation: Unpack[Situation],
    ) -> "xr.Dataset":
        """Return the draws of `compare`: ``win_probability`` by ``choice``, and ``break_even``."""
        now = self._situations(None, situation, ratings, pregame)
        return decisions.weigh(choice, success, now, self._solver, ratings, pregame).draws()

    def annotate(
        self,
        plays: Sources,
        *,
        ratings: Any = None,
        pregame: Any = None,
        postseason: bool | None = None,
        innings: int | None = None,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
    ) -> pd.DataFrame:
        """Add win probability, win probability added, RE24 and leverage to every play.

        Parameters
        ----------
        plays : path, DataFrame, or a list of them
            ``cwevent`` output, whose rows keep their order, or Statcast pitches, which become
            one row for each play.
        ratings : rating fit, optional
            Team strength, from games played before these.
        pregame : float, mapping by game id, or a backtest's predictions, optional
            Team strength, as the home team's pre-game chance.
        postseason, innings : optional
            The rules, where the plays and their dates would mislead, as in the minor leagues.
        ci_prob, ci_kind
            The intervals. Differences are taken within each draw.

        Returns
        -------
        DataFrame
            The plays, with ``home_wp`` before each, ``home_wpa`` and the batting side's
            ``re24``, each with ``_lower`` and ``_upper``; ``home_wp_after``; ``leverage``; and
            the tidy ``game_id, date, home, away, play_number, period, inning, half, outs, bases,
            home_score, away_score, batting_team, batter, pitcher, description, runs``. A column
            of yours with one of these names gets the suffix ``_source``.
        """
        interval = Interval(ci_prob, ci_kind)

        def annotated(log: annotation.PlayLog) -> pd.DataFrame:
            positions = log.positions()
            wins = annotation.win_steps(positions, self._solver, ratings, pregame)
            leverage = self._solver.leverage(positions)[: len(log.events)]
            runs = annotation.run_steps(log, self._expectancy)
            return annotation.annotated(log, wins, runs, leverage, interval)

        rules = {"postseason": postseason, "innings": innings}
        logs = annotation.PlayLog.batches(plays, True, pregame, **rules)
        return annotation.stacked(list(map(annotated, logs)))

    def totals(
        self,
        plays: Sources,
        by: str = "team",
        *,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
        **options: Any,
    ) -> pd.DataFrame:
        """Total the win probability added and RE24 of each player or team, for their own side.

        Parameters
        ----------
        plays : path, DataFrame, or a list of them
        by : {"team", "batter", "pitcher", "batting_team", "fielding_team"}
            Steals, wild pitches and the like are not the batter's.
        **options
            ``ratings, pregame, postseason`` and ``innings``, as in `annotate`.

        Returns
        -------
        DataFrame
            ``plays``, and ``wpa`` and ``re24`` with their intervals, best first. The intervals
            say how well those plays' worth is known, not how good the player is.
        """
        interval = Interval(ci_prob, ci_kind)
        return self._credit(plays, by, **options).table(interval)

    def totals_draws(self, plays: Sources, by: str = "team", **options: Any) -> "xr.Dataset":
        """Return the draws of `totals`: ``wpa`` and ``re24``."""
        return self._credit(plays, by, **options).labelled()

    def to_saved(self) -> "tuple[xr.DataTree, dict[str, Any]]":
        """Return the draws and the counts."""
        tree = saving.posterior_tree(self.posterior, self.run_expectancy_draws())
        tree["counts"] = pack_table(self.counts.table())
        return tree, {"seed": self.seed}

    @classmethod
    def from_saved(cls, tree: "xr.DataTree", settings: dict[str, Any]) -> Self:
        """Rebuild the model from what `to_saved` returned."""
        counts = Counts.from_table(unpack_table(tree["counts"]))
        return cls(counts, saving.posterior_from(tree), settings["seed"])

    @cached_property
    def _solver(self) -> GameSolver:
        return GameSolver(self.posterior, self.seed)

    @cached_property
    def _expectancy(self) -> np.ndarray:
        return innings.expected_runs(self.posterior)

    def _situations(
        self, states: Source | None, situation: Situation, ratings: Any = None, pregame: Any = None
    ) -> Situations:
        if (situation.get("home") or situation.get("away")) and ratings is None and pregame is None:
            raise InputError("home and away need ratings or pregame, to say how good they are.")
        return read_situations(states, situation, self.seasons[-1], pregame)

    def _credit(
        self, plays: Sources, by: str, ratings: Any = None, pregame: Any = None, **rules: Any
    ) -> Totals:
        annotation.require_credit(by)
        for name in rules.keys() - {"postseason", "innings"}:
            raise unknown_name("option", name, ["ratings", "pregame", "postseason", "innings"])

        def credit(log: annotation.PlayLog) -> Totals:
            wins = annotation.win_steps(log.positions(), self._solver, ratings, pregame)
            return annotation.credit(log, by, wins, annotation.run_steps(log, self._expectancy))

        logs = annotation.PlayLog.batches(plays, False, pregame, **rules)
        return reduce(Totals.__add__, map(credit, logs))

    def _describe(self) -> tuple[str, list[str], pd.DataFrame]:
        first, last = self.seasons[0], self.seasons[-1]
        span = f"{len(self.seasons)} seasons, {first}-{last}" if last > first else str(last)
        sentences = [
            f"{self.counts.seen.sum():,} plays from {span}; {self.posterior.draws:,} draws.",
            "Runs expected in the rest of the inning, by outs:",
        ]
        table = self.run_expectancy()["mean"].unstack("outs").loc[list(BASES)]
        return "Baseball model", sentences, table
