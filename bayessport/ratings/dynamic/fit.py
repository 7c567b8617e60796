"""A fit whose ratings change over time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.core.notes import note, quiet
from bayessport.core.storage import unpack_table
from bayessport.core.summary import CiKind, Interval
from bayessport.ratings.diagnostics import Diagnostics, convergence_problem
from bayessport.ratings.dynamic import routes
from bayessport.ratings.dynamic.assumptions import Assumptions
from bayessport.ratings.dynamic.forecasts import Forecaster
from bayessport.ratings.dynamic.history import History
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.dynamic.passes import Bookmark
from bayessport.ratings.dynamic.seasons import read_days, spelled, to_dates, to_days
from bayessport.ratings.dynamic.starters import with_earlier_starters
from bayessport.ratings.dynamic.updating import join_games
from bayessport.ratings.encoding import Unknown, encode_games, team_position
from bayessport.ratings.fit import JointEdges, RatingsFit
from bayessport.ratings.matchups import Matchups, effect_name
from bayessport.ratings.options import Options
from bayessport.ratings.posterior import Posterior
from bayessport.ratings.prediction import Edges
from bayessport.ratings.priors import Priors
from bayessport.ratings.schedule import Schedule
from bayessport.readers.games import read_games

if TYPE_CHECKING:
    import pymc as pm
    import xarray as xr


@dataclass(frozen=True, repr=False, eq=False)
class DynamicFit(RatingsFit):
    """Ratings that drift with time and regress between seasons. See docs/ratings-over-time.md.

    Tables and `idata` are as of the last game. `predict` goes by each fixture's date: one inside
    the fitted span is predicted from earlier days' games only, and a later one allows for drift.
    """

    KIND: ClassVar[str] = "dynamic ratings"
    is_dynamic: ClassVar[bool] = True

    _league: League
    # Where the filter ended, and where it stood before the last update. Both only save time.
    _bookmarks: Sequence[Bookmark] | None = field(default=None)
    _earlier: Sequence[Bookmark] | None = field(default=None)

    @cached_property
    def priors(self) -> Priors:
        """The priors, with the scales that followed the data filled in."""
        return self._league.assumptions.priors

    @cached_property
    def doubt(self) -> str:
        """Why the draws should not be trusted, or an empty string if they can be."""
        return routes.doubt_about_scales(self.posterior) or convergence_problem(self.posterior)

    @property
    def season_starts(self) -> pd.DatetimeIndex:
        """The days within the fitted span on which ratings regressed toward the mean."""
        return pd.DatetimeIndex(to_dates(self._league.breaks[:-1]))

    def ratings(
        self,
        at: Any = None,
        *,
        hindsight: bool = True,
        inactive: bool = False,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
    ) -> pd.DataFrame:
        """Tabulate the ratings, best first, as of the last game or of any other day.

        Parameters
        ----------
        at : date, optional
            The ratings at the end of this day. After the last game, they are a forecast.
        hindsight : bool, default True
            Whether later games inform the ratings on a past day. If not, the table shows what
            was known then.
        inactive : bool, default False
            Also list the teams that had long stopped playing.
        ci_prob : float, default 0.9
            The probability inside each credible interval.
        ci_kind : {"eti", "hdi"}
            Equal-tailed or highest-density intervals.

        Returns
        -------
        DataFrame
            By team: ``mean, sd, lower, upper, rank``, its record in the latest season, its
            ``last_game``, and ``group`` if some teams never met, even through others.
        """
        interval, league = Interval(ci_prob, ci_kind), self._league
        day = league.today if at is None else self._read_day(at, "at")
        if day < league.today:
            past = History.of(league, self.posterior, None, np.array([day]), hindsight, inactive)
            table = past.table(interval).drop(columns="date").set_index("team").reindex(self.teams)
            listed = table["mean"].notna()
        else:
            forecaster = self._forecaster(self.schedule.matchups.take(slice(0)), self.options.seed)
            draws = self.posterior["rating"] if day == league.today else forecaster.ratings(day)
            table, listed = interval.summarize(draws, self.teams), self._active | inactive
        records = self._records(day, table["mean"].to_numpy())
        table = table[listed].sort_values("mean", ascending=False, kind="stable")
        table["rank"] = table["mean"].rank(ascending=False, method="min").astype(int)
        return table.join(records)

    def history(
        self,
        teams: str | Iterable[str] | None = None,
        *,
        dates: Iterable[Any] | None = None,
        hindsight: bool = True,
        ci_prob: float = 0.9,
        ci_kind: CiKind = "eti",
    ) -> pd.DataFrame:
        """Tabulate ratings through time, with credible bands.

        Parameters
        ----------
        teams : str or list of str, optional
            By default all. A team has rows only while it was active.
        dates : list of dates, optional
            By default the league's game days, evenly thinned to at most 1,000.
        hindsight : bool, default True
            Whether later games inform each rating. If not, each is what was known that day.
        ci_prob, ci_kind
            As in `ratings`.

        Returns
        -------
        DataFrame
            ``team, date, mean, sd, lower, upper``, by team and then by date. Each rating is as
            of the end of its day, against the average team then active or the reference team.
        """
        league, days = self._league, None
        if dates is not None:
            listed = dates if pd.api.types.is_list_like(dates) else [dates]
            days = np.array([self._read_day(date, "dates") for date in listed])
            if (days > league.today).any():
                raise InputError(
                    f"History ends on {spelled(league.today)}. For later days, use ratings(at=)."
                )
        chosen = [str(teams)] if pd.api.types.is_scalar(teams) and teams is not None else teams
        interval = Interval(ci_prob, ci_kind)
        return History.of(league, self.posterior, chosen, days, hindsight).table(interval)

    def effects(
        self, of: str, *, inactive: bool = False, ci_prob: float = 0.9, ci_kind: CiKind = "eti"
    ) -> pd.DataFrame:
        """Tabulate pooled effects as of the last game, largest first.

        Parameters
        ----------
        of : str
            A role given in ``players=``, or "home" for each team's own home advantage.
        inactive, ci_prob, ci_kind
            As in `ratings`.
        """
        table = super().effects(of, ci_prob=ci_prob, ci_kind=ci_kind)
        effect = effect_name(of) if of in self.options.players else "rating"
        listed = self._league.active(self._league.today, effect) | inactive
        return table[table.index.isin(self.posterior.labels[effect][listed])]

    def update(self, games: Any, **reading: Any) -> Self:
        """Return a fit that also has these games, far more quickly than fitting again.

        The scales (`parameters`) keep their posterior, so fit again every season or so.

        Parameters
        ----------
        games : DataFrame, path, URL or a list of them
            The new games, or a whole refreshed file: games that the fit has count once,
            results take the place of their fixtures, and corrected scores of the old ones.
        **reading
            Options of `bayessport.read_games`, such as ``aliases``.
        """
        joined, first_new = join_games(self._games, read_games(games, **reading))
        old, earlier = self._league, self._bookmarks
        calendar = old.assumptions.calendar.extended(joined)
        league = _league(joined, replace(old.assumptions, calendar=calendar))
        same_seasons = np.array_equal(calendar.breaks(old.days.min(), old.today), old.breaks)
        if first_new <= self.last_date or not same_seasons:
            earlier = None  # The past has changed, so the filter starts again.
        if len(newcomers := league.schedule.teams.difference(self.teams)):
            note(f"New to the fit: {name_some(newcomers)}.")
        if self.posterior.route == "nuts":
            note("The updated ratings come from the Kalman filter, with the scales from NUTS.")
        bookmarks = routes.filter_games(league, self.posterior, earlier)[0]
        posterior = routes.with_effects(league, self.posterior, bookmarks)
        return type(self)(
            joined, self.options, league.schedule, posterior, league, bookmarks, earlier
        )

    def diagnostics(self) -> Diagnostics:
        """Return ArviZ's R-hat and ESS for every parameter, divergences, and a verdict."""
        found = super().diagnostics()
        return replace(found, converged=False, verdict=self.doubt) if self.doubt else found

    def _static_only(self, *arguments: Any, **options: Any) -> NoReturn:
        """Refuse a check that treats games as exchangeable, which games over time are not."""
        raise InputError(
            "This check is for one rating per team: fit one season, or use dynamic=False. "
            "To check and compare ratings over time, use backtest."
        )

    log_likelihood = loo = posterior_predictive = prior_predictive = _static_only

    def build_model(self) -> "pm.Model":
        """Build a fresh copy of the PyMC model, with a variable for each team and game day."""
        from bayessport.ratings.dynamic.model import build_model

        return build_model(self._league)

    def encode(self, fixtures: pd.DataFrame, unknown: Unknown = "error") -> Matchups:
        """Encode a tidy table of fixtures with this fit's codes for teams and players."""
        return with_earlier_starters(super().encode(fixtures, unknown), fixtures, self._league)

    def edges(self, matchups: Matchups, seed: int) -> Edges:
        """Return the function that gives draws of the edge for any selection of `matchups`."""
        ensemble = routes.ensemble_of(self._league, self.posterior)
        return self._forecaster(matchups, seed).edges(ensemble, self._earlier)

    def joint_edges(self, matchups: Matchups, seed: int) -> JointEdges:
        """Return the function that draws all edges together, each time along a path of drift."""
        return self._forecaster(matchups, seed).paths()

    def to_saved(self) -> "tuple[xr.DataTree, dict[str, Any]]":
        """Return the draws, the games, the options and the assumptions."""
        tree, settings = super().to_saved()
        return tree, settings | {"assumptions": self._league.assumptions.to_settings()}

    @classmethod
    def from_saved(cls, tree: "xr.DataTree", settings: dict[str, Any]) -> Self:
        """Rebuild a fit from its draws, games, options and assumptions."""
        games, options = unpack_table(tree["games"]), Options.from_settings(settings["options"])
        league = _league(games, Assumptions.from_settings(settings["assumptions"], options))
        return cls(games, options, league.schedule, Posterior.from_tree(tree), league)

    @cached_property
    def _active(self) -> np.ndarray:
        """Mark the teams that played lately or have a fixture to come."""
        games = self._games
        coming = games[games["result"].isna() & ~(to_days(games["date"]) < self._league.today)]
        expected = self.teams.isin(coming["home"]) | self.teams.isin(coming["away"])
        return self._league.active(self._league.today) | expected

    def _contenders(self) -> tuple[np.ndarray, pd.Index]:
        return self.posterior["rating"][self._active], self.teams[self._active]

    def _forecaster(self, fixtures: Matchups, seed: int) -> Forecaster:
        return Forecaster(self._league.knowing(fixtures), self.posterior, fixtures, seed)

    def _read_day(self, when: Any, option: str) -> float:
        """Read a day, or the last of a month or year, refusing one before the first game."""
        if (day := read_days(when, option)[1]) < (first := self._league.days.min()):
            raise InputError(f"{spelled(day)} is before the first game, {spelled(first)}.")
        return day

    def _records(self, day: float, ratings: np.ndarray) -> pd.DataFrame:
        """Tabulate each team's last game up to `day`, and its record in that season."""
        league = self._league
        last = league.careers["rating"].last_day(np.arange(len(self.teams)), day + 1)
        season = league.breaks.searchsorted(league.days, "right")
        recent = (league.days <= day) & (season == season[league.days <= day].max())
        records = self.schedule.take(recent).records(ratings).drop(columns="group", errors="ignore")
        records["last_game"] = pd.to_datetime(np.where(last > -np.inf, last, np.nan), unit="D")
        if self.schedule.group_count > 1:
            records["group"] = self.schedule.groups + 1
        return records

    def _time_sentence(self) -> str:
        sentence = f"They vary over time, and the latest are as of {spelled(self._league.today)}."
        if self.options.players:
            sentence += f" They leave out the effects of {', '.join(self.options.players)}."
        if idle := int(np.sum(~self._active)):
            sentence += f" Tables leave out {idle:,} inactive; inactive=True lists them."
        return sentence


def fit_dynamic(games: pd.DataFrame, schedule: Schedule, options: Options) -> DynamicFit:
    """Fit ratings that vary over time."""
    if options.prior == "wide" or options.half_life is not None:
        option = "prior='wide'" if options.prior == "wide" else "half_life"
        raise InputError(f"{option} is for one rating per team: leave it out, or dynamic=True.")
    _require_dates(games, schedule)
    assumptions = Assumptions.of(games, schedule, options)
    teams, expected = schedule.teams, assumptions.priors.preseason
    preseason = {teams[team_position(teams, name)]: value for name, value in expected.items()}
    assumptions = replace(assumptions, priors=replace(assumptions.priors, preseason=preseason))
    league = League.of(assumptions, schedule, games)
    league.baseline(league.today)  # Refuse an unknown reference team before the work.
    posterior, bookmarks = routes.sample_posterior(league)
    return DynamicFit(games, options, schedule, posterior, league, bookmarks)


def _league(games: pd.DataFrame, assumptions: Assumptions) -> League:
    """Encode games under assumptions that were settled earlier."""
    with quiet():
        schedule = encode_games(games, assumptions.options)
    _require_dates(games, schedule)
    at_home = ~games["neutral"].to_numpy(bool)[schedule.rows] & assumptions.has_home
    matchups = replace(schedule.matchups, at_home=at_home)
    return League.of(assumptions, replace(schedule, matchups=matchups), games)


def _require_dates(games: pd.DataFrame, schedule: Schedule) -> None:
    if (undated := np.isnat(schedule.matchups.date)).any():
        row = int(schedule.rows[undated.argmax()])
        raise InputError(
            f"Ratings over time need dates, and game {row + 1:,} ({games['home'].iloc[row]} v "
            f"{games['away'].iloc[row]}) has none. Give it one, or use dynamic=False."
        )
