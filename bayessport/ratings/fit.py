"""What every rating fit can do, whether its ratings are fixed or vary over time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from bayessport.core.display import Described
from bayessport.core.errors import require_choice, require_count, unknown_name
from bayessport.core.limits import require_memory
from bayessport.core.seeds import generator
from bayessport.core.storage import Saveable, pack_table
from bayessport.core.summary import CiKind, Interval, label_draws
from bayessport.ratings import ranks
from bayessport.ratings.asking import asked_fixtures, asked_spreads
from bayessport.ratings.classical import ConfidenceInterval
from bayessport.ratings.diagnostics import Diagnostics, convergence_problem, diagnose, how_made
from bayessport.ratings.encoding import (
    Unknown,
    encode_fixtures,
    team_position,
)
from bayessport.ratings.link import Link
from bayessport.ratings.matchups import Matchups, effect_name
from bayessport.ratings.options import Options
from bayessport.ratings.posterior import Posterior
from bayessport.ratings.prediction import Edges, Predictor, even_noise
from bayessport.ratings.priors import Priors
from bayessport.ratings.schedule import Schedule

if TYPE_CHECKING:
    import pymc as pm
    import xarray as xr

# Given one posterior draw's position for each simulation, returns (games, simulations) edges.
type JointEdges = Callable[[np.ndarray, np.random.Generator], np.ndarray]


@dataclass(frozen=True, repr=False, eq=False)
class RatingsFit(Described, Saveable):
    """Team ratings with their uncertainty, as `bayessport.fit_ratings` returns them.

    Attributes
    ----------
    options : Options
        The arguments of the fit, with the seed that it used.
    is_dynamic : bool
        Whether ratings vary over time. If so, tables show them as of the last game.
    """

    is_dynamic: ClassVar[bool]

    _games: pd.DataFrame
    options: Options
    schedule: Schedule
    posterior: Posterior

    def __post_init__(self) -> None:
        for draws in self.posterior.draws.values():
            draws.flags.writeable = False

    @property
    def games(self) -> pd.DataFrame:
        """The games that were fitted, with any unplayed fixtures."""
        return self._games.copy(deep=False)

    @property
    def teams(self) -> pd.Index:
        """The teams' names, in alphabetical order."""
        return self.schedule.teams

    @property
    def last_date(self) -> pd.Timestamp:
        """The date of the last played game, or ``NaT`` if games have no dates."""
        return pd.Series(self.schedule.matchups.date).max()

    @cached_property
    def priors(self) -> Priors:
        """The priors, with the scales that followed the data filled in."""
        return self.options.priors(self.schedule.unit(self.options.outcome))

    @cached_property
    def idata(self) -> "xr.DataTree":
        """The draws as an ArviZ ``DataTree``, with the observed games."""
        import xarray as xr

        observed = {"result": ("game", self.schedule.result)}
        if self.options.outcome == "margin":
            observed["margin"] = ("game", self.schedule.margin)
        tree = self.posterior.to_tree()
        tree["observed_data"] = xr.DataTree(
            xr.Dataset(observed, {"game": self.schedule.rows}).copy(deep=True)
        )
        return tree

    @cached_property
    def model(self) -> "pm.Model":
        """The PyMC model that defines this fit, to inspect, extend or sample."""
        return self.build_model()

    def build_model(self) -> "pm.Model":
        """Build a fresh copy of the PyMC model."""
        raise NotImplementedError

    def ratings(self, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti") -> pd.DataFrame:
        """Tabulate the ratings, best first.

        Parameters
        ----------
        ci_prob : float, default 0.9
            The probability inside each credible interval.
        ci_kind : {"eti", "hdi"}
            Equal-tailed or highest-density intervals.

        Returns
        -------
        DataFrame
            By team: ``mean, sd, lower, upper, rank``, the team's record, its raw
            ``average_margin``, and ``strength_of_schedule``, the mean rating of its opponents.
            ``group`` appears when some teams never met, even through others.
        """
        table = self._interval(ci_prob, ci_kind).summarize(self.posterior["rating"], self.teams)
        table["rank"] = table["mean"].rank(ascending=False, method="min").astype(int)
        records = self.schedule.records(table["mean"].to_numpy())
        return table.join(records).sort_values("rank", kind="stable")

    def parameters(self, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti") -> pd.DataFrame:
        """Tabulate home advantage, covariates' coefficients, the noise and the other scales."""
        rows = {name: draws for name, draws in self.posterior.draws.items() if draws.ndim == 1}
        if "coefficient" in self.posterior:
            labels = (f"coefficient[{name}]" for name in self.options.covariates)
            rows |= dict(zip(labels, self.posterior["coefficient"], strict=True))
        draws = np.reshape(list(rows.values()), (len(rows), self.posterior.count))
        names = pd.Index(rows, name="parameter")
        table = self._interval(ci_prob, ci_kind).summarize(draws, names)
        # Least squares gives sigma no standard error.
        table.loc[np.ptp(draws, axis=1) == 0, ["sd", "lower", "upper"]] = np.nan
        return table

    def effects(self, of: str, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti") -> pd.DataFrame:
        """Tabulate pooled effects, largest first.

        Parameters
        ----------
        of : str
            A role given in ``players=``, or "home" for each team's own home advantage.
        ci_prob, ci_kind
            As in `ratings`.
        """
        known = {role: effect_name(role) for role in self.options.players}
        if "team_home_advantage" in self.posterior:
            known["home"] = "team_home_advantage"
        if of not in known:
            raise unknown_name("effect", of, known, "Fit with players= or home_advantage='team'.")
        draws = self.posterior[known[of]]
        if known[of] == "team_home_advantage":
            draws = draws + self.posterior["home_advantage"]
        table = Interval(ci_prob, ci_kind).summarize(draws, self.posterior.labels[known[of]])
        return table.sort_values("mean", ascending=False)

    def ranks(self, top: int = 4, *, ci_prob: float = 0.9, ci_kind: CiKind = "eti") -> pd.DataFrame:
        """Tabulate each team's rank, with its interval, ``p_best`` and ``p_top_<top>``."""
        ratings, teams = self._contenders()
        return ranks.rank_table(
            ratings, teams, require_count("top", top), Interval(ci_prob, ci_kind)
        )

    def rank_probabilities(self, top: int | None = None) -> pd.DataFrame:
        """Tabulate each team's probability of each rank, or of each of the `top` ranks."""
        ratings, teams = self._contenders()
        places = len(teams) if top is None else min(require_count("top", top), len(teams))
        return ranks.rank_probabilities(ratings, teams, places)

    def p_better(self, team: str, other: str) -> float:
        """Return the probability that `team` has a higher rating than `other`."""
        first, second = (team_position(self.teams, name) for name in (team, other))
        gap = self.posterior["rating"][first] - self.posterior["rating"][second]
        return float(np.mean(1 + np.sign(gap)) / 2)

    def head_to_head(self, teams: Iterable[str] | None = None, kind: str = "win") -> pd.DataFrame:
        """Tabulate every team (rows) against every other (columns).

        Parameters
        ----------
        teams : list of str, optional
            By default all, best first.
        kind : {"win", "better"}
            The probability of winning one game at a neutral site, with a tie as half a win and
            ratings alone deciding; or the probability of having the higher rating.
        """
        require_choice("kind", kind, ("win", "better"))
        if teams is None:
            ratings, names = self._contenders()
            teams = names[np.argsort(-ratings.mean(axis=1), kind="stable")]
        chosen = [team_position(self.teams, name) for name in teams]
        link = Link.of(self.posterior) if kind == "win" else None
        return ranks.head_to_head(self.posterior["rating"][chosen], self.teams[chosen], link)

    def predict(
        self,
        fixtures: Any = None,
        away: str | None = None,
        *,
        spread: float | str | None = None,
        unknown: Unknown = "error",
        seed: int | None = None,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
        **matchup: Any,
    ) -> pd.DataFrame:
        """Predict one match-up, a table of them, or by default the fit's unplayed games.

        Parameters
        ----------
        fixtures : DataFrame or path, optional
            Columns ``home`` and ``away``, and optionally ``neutral``, ``date`` and those of the
            fit's covariates and players. ``predict("KC", "BUF")`` names the two sides instead.
        away : str, optional
            The away side of a single match-up.
        spread : float or str, optional
            A point spread, or the column that holds one. Positive favours the home team.
        unknown : {"error", "prior"}
            Refuse a team that the fit does not know, or treat it as a typical team of the league.
        seed : int, optional
            By default the fit's own, so that the same question gets the same answer.
        ci_prob, ci_kind
            As in `ratings`.
        **matchup
            A single match-up's columns: ``home``, ``neutral``, ``date``, ``home_rest`` and so on.

        Returns
        -------
        DataFrame
            ``p_home, p_tie, p_away`` and the expected ``margin`` (NaN for a win model). The
            interval of ``p_home`` shows doubt about the ratings; that of ``margin`` also includes
            game-to-game noise. With a spread, also ``p_cover`` and ``p_push``.
        """
        interval = Interval(ci_prob, ci_kind)
        table = asked_fixtures(fixtures, away, matchup, self._games, self.options)
        matchups = self.encode(table, unknown)
        spreads = asked_spreads(table, spread, self.options)
        also = [matchups.date.view(np.int64)] if self.is_dynamic else []
        examples, kinds = matchups.distinct(*also, *([] if spreads is None else [spreads]))
        predicted = self.predictor(matchups, seed).table(
            matchups.take(examples), None if spreads is None else spreads[examples], interval
        )
        predicted = predicted.take(kinds).set_axis(table.index)
        predicted.insert(0, "home", matchups.teams[matchups.home])
        predicted.insert(1, "away", matchups.teams[matchups.away])
        predicted.attrs["ci_prob"] = ci_prob  # So that `pregame=` can read the bounds.
        return predicted

    def predict_draws(
        self,
        fixtures: Any = None,
        away: str | None = None,
        *,
        unknown: Unknown = "error",
        seed: int | None = None,
        **matchup: Any,
    ) -> "xr.Dataset":
        """Return the draws behind `predict`, which describes the arguments.

        Returns
        -------
        xarray.Dataset
            ``p_home, p_tie, p_away`` by chain, draw and game. A margin model adds
            ``expected_margin``, and ``margin``, which includes game-to-game noise.
        """
        import xarray as xr

        table = asked_fixtures(fixtures, away, matchup, self._games, self.options)
        require_memory("These draws", 5 * len(table) * self.posterior.count, "Use predict().")
        matchups = self.encode(table, unknown)
        predictor = self.predictor(matchups, seed)
        edge, link = predictor.edges(matchups), predictor.link
        odds = link.probabilities(edge, matchups.at_home)
        draws = dict(zip(("p_home", "p_tie", "p_away"), odds, strict=True))
        if self.options.outcome == "margin":
            noise = link.noise(edge.shape, generator(self._seed(seed), "margins"))
            draws |= {"expected_margin": edge, "margin": edge + noise}
        game = {"game": table.index.to_flat_index().to_numpy()}
        return xr.Dataset(
            {name: label_draws(each, game, self.posterior.chains) for name, each in draws.items()},
            {side: ("game", table[side].to_numpy()) for side in ("home", "away")},
        )

    def diagnostics(self) -> Diagnostics:
        """Return ArviZ's R-hat and ESS for every parameter, divergences, and a verdict."""
        return diagnose(self.posterior)

    @cached_property
    def doubt(self) -> str:
        """Why the draws should not be trusted, or an empty string if they can be."""
        return convergence_problem(self.posterior)

    def encode(self, fixtures: pd.DataFrame, unknown: Unknown = "error") -> Matchups:
        """Encode a tidy table of fixtures with this fit's codes for teams and players."""
        require_choice("unknown", unknown, ("error", "prior"))
        return encode_fixtures(fixtures, self.schedule, self._games, unknown)

    def edges(self, matchups: Matchups, seed: int) -> Edges:
        """Return the function that gives draws of the edge for any selection of `matchups`."""
        raise NotImplementedError

    def joint_edges(self, matchups: Matchups, seed: int) -> JointEdges:
        """Return the function that draws the edges of all `matchups` together, to simulate."""
        raise NotImplementedError

    def to_saved(self) -> "tuple[xr.DataTree, dict[str, Any]]":
        """Return the draws, the games and the options."""
        import xarray as xr

        tree = self.posterior.to_tree()
        tree["observed_data"] = self.idata["observed_data"].copy()
        tree["games"] = xr.DataTree(pack_table(self._games))
        return tree, {"options": self.options.to_settings()}

    def _contenders(self) -> tuple[np.ndarray, pd.Index]:
        """Return the rating draws and names of the teams that compete for ranks."""
        return self.posterior["rating"], self.teams

    def _interval(self, ci_prob: float, ci_kind: CiKind) -> Interval:
        if self.posterior.route != "mle":
            return Interval(ci_prob, ci_kind)
        return ConfidenceInterval(ci_prob, ci_kind, self.posterior.facts["degrees_of_freedom"])

    def _seed(self, seed: int | None) -> int:
        return self.options.seed if seed is None else seed

    def predictor(self, matchups: Matchups, seed: int | None) -> Predictor:
        """Gather what it takes to predict `matchups`."""
        link = Link.of(self.posterior)
        noise = even_noise(link, self.posterior.count, generator(self._seed(seed), "noise"))
        return Predictor(
            self.edges(matchups, self._seed(seed)), link, noise, self.schedule.whole_margins
        )

    def summary(self) -> list[str]:
        """Describe the model and its health in a few plain sentences."""
        unit = "points of margin" if self.options.outcome == "margin" else "log-odds of winning"
        zero = "an average team" if self.options.reference is None else self.options.reference
        sentences = [f"Ratings are in {unit}, against {zero}. {self._time_sentence()}"]
        if "home_advantage" in self.posterior:
            mean, _, lower, upper = self.parameters().loc["home_advantage"]
            sentences.append(
                f"Home advantage is {mean:.2f} (90% interval {lower:.2f} to {upper:.2f})."
            )
        return [*sentences, self.doubt or how_made(self.posterior)]

    def _time_sentence(self) -> str:
        """Say which moment, or span of time, the ratings stand for."""
        raise NotImplementedError

    def _describe(self) -> tuple[str, list[str], pd.DataFrame]:
        title = f"Ratings of {len(self.teams):,} teams from {len(self.schedule):,} games"
        return title, self.summary(), self.ratings()
