"""The fitted football model, and the questions that it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

import numpy as np
import pandas as pd

from bayessport.core.display import Described
from bayessport.core.errors import InputError, require_choice
from bayessport.core.limits import require_memory
from bayessport.core.storage import Saveable
from bayessport.core.summary import CiKind, Interval, blocks, label_draws
from bayessport.football import field, outcomes, saving
from bayessport.football.counts import CHOICES, Counts
from bayessport.football.matchup import Matchup
from bayessport.football.questions import Question, Situation, Spot, read_situations, read_spots
from bayessport.football.solution import Solution
from bayessport.football.states import States
from bayessport.football.ways import MEASURES, WAYS, Until
from bayessport.markov.choices import compare_choices
from bayessport.markov.totals import Totals
from bayessport.readers.table import Source, Sources

if TYPE_CHECKING:
    import xarray as xr

    from bayessport.football.annotation import PlayLog
    from bayessport.markov.steps import Steps

# Nobody punts from nearer than this, so the counts say nothing about it.
_SHORTEST_PUNT = 27


@dataclass(frozen=True, eq=False, repr=False)
class FootballModel(Described, Saveable):
    """A posterior over American football's Markov chain, from `fit` or `pretrained`.

    The chain is solved when it is first asked a question, and the solution is kept on disk. Every
    table takes ``ci_prob`` and ``ci_kind``. A method that ends in ``_draws`` returns the draws
    behind the table of the same name, as an xarray object.

    Examples
    --------
    >>> import bayessport as bs
    >>> nfl = bs.football.pretrained(draws=4)
    >>> points = nfl.expected_points(down=1, distance=1, yards_to_goal=1)
    >>> round(points["mean"].item())
    6
    """

    KIND: ClassVar[str] = "football"

    counts: Counts
    seasons: tuple[int, ...]
    draws: int
    seed: int

    @cached_property
    def idata(self) -> "xr.DataTree":
        """For ArviZ: the draws of ``expected_points`` with ten to go, by down and yard line."""
        import xarray as xr

        down, yards = np.indices((4, 99)).reshape(2, -1) + 1
        states = read_spots(pd.DataFrame({"down": down, "yards_to_goal": yards}), {}).states
        draws = np.array([self._solution.points(states, until) for until in WAYS], dtype=float)
        axes = {"until": list(WAYS), "down": np.unique(down), "yards_to_goal": np.unique(yards)}
        points = label_draws(draws.reshape(len(WAYS), 4, 99, -1), axes)
        return xr.DataTree.from_dict({"posterior": xr.Dataset({"expected_points": points})})

    def expected_points(
        self,
        states: Source | None = None,
        *,
        until: Until = "next_score",
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
        **spot: Unpack[Spot],
    ) -> pd.DataFrame:
        """Tabulate the points that the team with the ball can expect, from one state or many.

        Parameters
        ----------
        states : DataFrame or path, optional
            One state a row, with columns named like the keywords below. A keyword serves for
            a column that the table lacks.
        down, distance, yards_to_goal : int
            By default, first and ten (or goal), 75 yards from the goal line.
        quarter, clock : optional
            The time left in the quarter, as ``"2:30"`` or as seconds. Overtime is quarter 5.
            By default, the whole first half is left, and the clock plays no part.
        phase : {"snap", "kickoff", "free_kick", "extra_point", "two_point"}
            A kickoff is valued for the team that receives it.
        lead : int, optional
            That of the team with the ball. By default, the mean over the leads usual at that time.
        until : {"next_score", "drive_end"}
            The next score of the half by either team, or this drive's. A touchdown counts 7.
        ci_prob, ci_kind
            The interval, which reflects doubt about the chain.

        Returns
        -------
        DataFrame
            ``mean, sd, lower, upper`` for each state, and the chance of each way that the wait
            ends: ``p_touchdown``, ``p_field_goal``, and so on to ``p_no_score``.
        """
        require_choice("until", until, list(WAYS))
        interval, asked = Interval(ci_prob, ci_kind), read_spots(states, spot)
        table = self._summarize(asked, lambda some: self._solution.points(some, until), interval)
        measures = self._solution.measures(asked.states).astype(float)
        for way in WAYS[until]:
            table[f"p_{way}"] = measures[:, MEASURES.index((until, way))]
        return table.assign(p_no_score=(1 - table.iloc[:, 4:].sum(axis=1)).clip(lower=0))

    def expected_points_draws(
        self, states: Source | None = None, *, until: Until = "next_score", **spot: Unpack[Spot]
    ) -> "xr.DataArray":
        """Return the draws of `expected_points`, by ``state``."""
        require_choice("until", until, list(WAYS))
        asked = read_spots(states, spot)
        return self._label(asked, lambda some: self._solution.points(some, until))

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
        """Tabulate the home team's chance of winning, with a tie as half, from one state or many.

        Parameters
        ----------
        states : DataFrame or path, optional
            One state a row, with columns named like the keywords below.
        possession : str
            "home" (the default), "away", or the name given as `home` or `away`.
        down, distance, yards_to_goal, quarter, clock, phase
            As for `expected_points`. At a try, the score includes the touchdown.
        home_score, away_score : int
        home_timeouts, away_timeouts : int
            They count in the last five minutes. By default, 3.
        second_half_receiver : str, optional
            Given like `possession`. By default, either team is as likely.
        overtime_possession : int, optional
            1 for the opening possession, 2 for the reply, and so on. By default, 1 at the start
            of overtime, 2 for a team that trails, and otherwise sudden death.
        season, postseason : optional
            Whose overtime rules apply. By default, those of the 2025 regular season.
        neutral : bool
            Whether there is no home advantage.
        ratings : rating fit, optional
            Team strength, with `home` and `away`, and optionally `date`.
        pregame : float, array or DataFrame, optional
            Team strength as the home team's pre-game chance: one, one for each state, or a
            backtest's predictions. It includes home advantage.
        spread : float, optional
            Team strength as the home team's expected margin: positive if it is the favourite.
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
        asked, matchup = self._ask(states, situation, ratings, pregame)
        return self._summarize(asked, matchup.home_wins, interval)

    def win_probability_draws(
        self,
        states: Source | None = None,
        *,
        ratings: Any = None,
        pregame: Any = None,
        **situation: Unpack[Situation],
    ) -> "xr.DataArray":
        """Return the draws of `win_probability`, by ``state``."""
        asked, matchup = self._ask(states, situation, ratings, pregame)
        return self._label(asked, matchup.home_wins)

    def fourth_down(
        self,
        *,
        ratings: Any = None,
        pregame: Any = None,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
        **situation: Unpack[Situation],
    ) -> pd.DataFrame:
        """Compare going for it, punting and kicking, in a state given as for `win_probability`.

        After the choice, both teams play on as teams usually do. Punts from inside the 27, and
        kicks of more than 70 yards, are not offered.

        Returns
        -------
        DataFrame
            A row for each choice: the win probability of the team with the ball as ``mean, sd,
            lower, upper``, and ``p_best``, the posterior probability that it is the best choice.
        """
        interval = Interval(ci_prob, ci_kind)
        return compare_choices(self._choices(situation, ratings, pregame), interval)

    def fourth_down_draws(
        self, *, ratings: Any = None, pregame: Any = None, **situation: Unpack[Situation]
    ) -> "xr.DataArray":
        """Return the draws of `fourth_down`, by ``choice``."""
        draws = self._choices(situation, ratings, pregame)
        return label_draws(np.array(list(draws.values())), {"choice": list(draws)})

    def annotate(
        self,
        plays: Sources,
        *,
        ratings: Any = None,
        pregame: Any = None,
        spread: bool | float = False,
        until: Until = "next_score",
        use_score: bool = True,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
    ) -> pd.DataFrame:
        """Add expected points, EPA, win probability and WPA to every play.

        Parameters
        ----------
        plays : path, DataFrame, or a list of them
            nflfastR or nflscrapR play-by-play. Its rows keep their order.
        ratings : rating fit, optional
            Team strength, from games played before these.
        pregame : float, mapping by game id, or a backtest's predictions, optional
            Team strength, as the home team's pre-game chance.
        spread : bool or float
            Team strength from the file's ``spread_line`` if True, or from this one spread.
        until : {"next_score", "drive_end"}
            What expected points are, as in `expected_points`.
        use_score : bool
            Whether expected points know the lead. nflfastR's do not.
        ci_prob, ci_kind
            The intervals. Differences are taken within each draw.

        Returns
        -------
        DataFrame
            The plays, with ``ep`` and ``epa`` for the team with the ball, ``home_wp`` before the
            play and ``home_wpa``, each with ``_lower`` and ``_upper``; ``home_wp_after``; and the
            tidy ``game_id, date, home, away, play_number, period, quarter, clock, home_score,
            away_score, possession, phase, down, distance, yards_to_goal, points, drive_points,
            next_score, description``. A column of yours with one of these names gets the suffix
            ``_source``.
        """
        from bayessport.football.annotation import annotated

        interval = Interval(ci_prob, ci_kind)
        return annotated(*self._follow(plays, ratings, pregame, spread, until, use_score), interval)

    def totals(
        self,
        plays: Sources,
        by: str = "team",
        *,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
        **options: Any,
    ) -> pd.DataFrame:
        """Total the EPA and WPA of each team or player, for their own side.

        Parameters
        ----------
        plays : path, DataFrame, or a list of them
        by : {"team", "offense", "defense", "player", "passer", "rusher", "receiver"}
            A team has all its plays; its offense and defense have no kicks or tries. A passer
            and his receiver each get the whole of a play.
        **options
            ``ratings, pregame, spread, until`` and ``use_score``, as in `annotate`.

        Returns
        -------
        DataFrame
            ``plays``, and ``epa`` and ``wpa`` with their intervals, best first. The intervals
            say how well those plays' worth is known, not how good the team or player is.
        """
        interval = Interval(ci_prob, ci_kind)
        return self._credit(plays, by, **options).table(interval)

    def totals_draws(self, plays: Sources, by: str = "team", **options: Any) -> "xr.Dataset":
        """Return the draws of `totals`: ``epa`` and ``wpa``."""
        return self._credit(plays, by, **options).labelled()

    def to_saved(self) -> "tuple[xr.DataTree, dict[str, Any]]":
        """Return the counts, which with the settings define the model, and the draws of `idata`."""
        tree = self.idata.copy()
        tree["counts"] = saving.label_counts(self.counts)
        return tree, {"seasons": self.seasons, "draws": self.draws, "seed": self.seed}

    @classmethod
    def from_saved(cls, tree: "xr.DataTree", settings: dict[str, Any]) -> Self:
        """Rebuild the model from what `to_saved` returned."""
        counts = saving.checked_counts(tree["counts"])
        return cls(counts, tuple(settings["seasons"]), settings["draws"], settings["seed"])

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self.counts, self.draws, self.seed)

    def _summarize(
        self, asked: Question, values: Callable[[States], np.ndarray], interval: Interval
    ) -> pd.DataFrame:
        parts = (asked.states.take(part) for part in blocks(len(asked.index), self.draws))
        return pd.concat(interval.summarize(values(part)) for part in parts).set_axis(asked.index)

    def _label(self, asked: Question, values: Callable[[States], np.ndarray]) -> "xr.DataArray":
        require_memory("The draws", len(asked.index) * self.draws)
        parts = [values(asked.states.take(part)) for part in blocks(len(asked.index), self.draws)]
        return label_draws(np.vstack(parts, dtype=float), {"state": asked.index.to_numpy()})

    def _ask(
        self, states: Source | None, situation: Situation, ratings: Any, pregame: Any
    ) -> tuple[Question, Matchup]:
        asked = read_situations(states, situation, pregame)
        by_spread = "spread" in asked.games
        return asked, Matchup.of(self._solution, asked.games, ratings, pregame, by_spread)

    def _choices(self, situation: Situation, ratings: Any, pregame: Any) -> dict[str, np.ndarray]:
        if situation.get("down") not in (None, 4) or situation.get("phase") not in (None, "snap"):
            raise InputError("This comparison is for a snap on fourth down.")
        asked, matchup = self._ask(None, situation | {"down": 4}, ratings, pregame)
        yards, states = asked.table.integers("yards_to_goal").item(), asked.states
        offered = [True, yards >= _SHORTEST_PUNT, yards <= outcomes.LONGEST_FIELD_GOAL]
        home = {
            choice: matchup.home_wins(states.choosing(choice, np.array([yards])))[0].astype(float)
            for choice in np.compress(offered, CHOICES).tolist()
        }
        return home if states.home_ball[0] else {name: 1 - each for name, each in home.items()}

    def _follow(
        self,
        plays: Sources,
        ratings: Any = None,
        pregame: Any = None,
        spread: bool | float = False,
        until: Until = "next_score",
        use_score: bool = True,
    ) -> "tuple[PlayLog, Steps, Steps]":
        from bayessport.football.annotation import PlayLog, point_steps, win_steps

        require_choice("until", until, list(WAYS))
        if pd.api.types.is_list_like(spread):
            raise InputError("spread is True or one number. Put each game's in spread_line.")
        log = PlayLog.read(plays)
        by_spread = spread is not False and spread is not None
        games = log.games.assign(spread=spread) if by_spread and spread is not True else log.games
        matchup = Matchup.of(self._solution, games, ratings, pregame, by_spread)
        return log, win_steps(log, matchup), point_steps(log, self._solution, until, use_score)

    def _credit(self, plays: Sources, by: str, **options: Any) -> Totals:
        from bayessport.football.annotation import credit, require_credit

        by = require_credit(by)
        log, wins, points = self._follow(plays, **options)
        return credit(log, by, wins, points)

    def _describe(self) -> tuple[str, list[str], pd.DataFrame]:
        span = ""
        if self.seasons:
            first, last = self.seasons[0], self.seasons[-1]
            span = (
                f" from {first}"
                if first == last
                else f" from {len(self.seasons)} seasons, {first}-{last}"
            )
        snaps = self.counts["kneel_outs"].sum()
        sentences = [
            f"{snaps:,.0f} snaps{span}; {self.draws:,} draws.",
            "What teams chose, by down:",
        ]
        chosen = pd.DataFrame(self.counts["choices"].sum(axis=(0, 1)), columns=CHOICES)
        return (
            "Football model",
            sentences,
            chosen.groupby(field.DOWN).sum().astype(int).rename_axis("down"),
        )
