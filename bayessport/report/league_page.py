"""The page of a league: ratings, any match-up, coming games, season odds and diagnostics."""

import inspect
import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, unknown_name
from bayessport.core.files import PathLike
from bayessport.core.limits import MAX_REPORT_TEAMS, require_within
from bayessport.core.notes import note
from bayessport.core.summary import CiKind, Interval
from bayessport.forecast.season import simulate_season
from bayessport.plots.sources import histories
from bayessport.plots.wording import interval_name, rating_unit
from bayessport.ratings.diagnostics import how_made
from bayessport.ratings.fit import RatingsFit
from bayessport.ratings.fitting import fit_ratings
from bayessport.report import charts, league_tables
from bayessport.report.page import write_page
from bayessport.report.picker import picker_data

_MOST_FIXTURES = 1_000
_HISTORY_TEAMS, _HISTORY_COLOURS = 40, 4
_HISTORY_YEARS, _HISTORY_DAYS = 10, 250


def league(
    fit: Any,
    path: PathLike,
    *,
    title: str | None = None,
    season_odds: bool = True,
    top: int | None = None,
    bottom: int | None = None,
    seed: int | None = None,
    ci_prob: float = 0.9,
    ci_kind: CiKind = "eti",
    **simulation: Any,
) -> Path:
    """Write a league's page: ratings, any match-up, coming games, season odds and diagnostics.

    Parameters
    ----------
    fit : rating fit, or games
        A fit, or whatever `bayessport.fit_ratings` takes, to be fitted with its defaults.
    path : str or path
        The HTML file to write. An earlier file there is replaced only once the new one is whole.
    title : str, optional
        The page's heading.
    season_odds : bool, default True
        Whether to play out the season, if it has unplayed games.
    top, bottom : int, optional
        Give the odds of finishing in so many places at the top, and at the bottom.
    seed : int, optional
        By default the fit's own.
    ci_prob : float, default 0.9
        The probability inside each interval.
    ci_kind : {"eti", "hdi"}
        Equal-tailed or highest-density intervals.
    **simulation
        Options of `bayessport.simulate_season`, such as ``points`` or ``groups``.

    Returns
    -------
    Path
        The file that was written.

    Examples
    --------
    >>> import tempfile
    >>> import bayessport as bs
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     bs.report.league(bs.examples.al_east_1987(), f"{folder}/1987.html", seed=1).name
    '1987.html'
    """
    interval = Interval(ci_prob, ci_kind)
    asked: dict[str, Any] = {"ci_prob": ci_prob, "ci_kind": ci_kind}
    allowed = list(inspect.signature(simulate_season).parameters)[1:]
    for name in simulation.keys() - allowed:
        raise unknown_name("argument", name, allowed, "The model's options go to fit_ratings.")
    if not isinstance(fit, RatingsFit):
        fit = fit_ratings(fit, seed=seed)
    ratings = fit.ratings(**asked)
    require_within("teams in a report", len(ratings), MAX_REPORT_TEAMS)

    level, digits, unit = f"{100 * ci_prob:g}%", _digits(ratings), rating_unit(fit)
    style = f"+z.{digits}f"
    columns = league_tables.ratings(ratings, style, level)
    details = [
        f"{mean} ({span})" for mean, span in zip(*(c.cells for c in columns[2:4]), strict=True)
    ]
    drawn = {"ladder": charts.ladder(ratings, unit, details)}
    if followed := _history(fit, ratings.index[:_HISTORY_TEAMS], ci_prob):
        drawn["history"] = charts.history(followed, unit, _HISTORY_COLOURS)
    places = {"top": top, "bottom": bottom, **asked}
    return write_page(
        "league.html",
        path,
        drawn,
        title=title or "Team ratings",
        subtitle=_subtitle(fit, len(ratings)),
        # The readers of a page have no Python at hand.
        summary=[re.sub(r"; \S+=True\S* lists them", "", each) for each in fit.summary()],
        intervals=interval_name(fit, ci_prob),
        level=level,
        digits=digits,
        ratings=columns,
        groups=ratings["group"].nunique() if "group" in ratings else 1,
        picker=picker_data(fit, ratings.index, interval, seed),
        all_draws=fit.posterior.count,
        extras=[*fit.options.covariates, *fit.options.players],
        fixtures=_fixtures(fit, style, {"seed": seed, **asked}),
        season=_season(fit, seed, simulation, places) if season_odds else None,
        history=list(followed),
        coloured=_HISTORY_COLOURS,
        doubt=fit.doubt,
        verdict=_verdict(fit),
    )


def _subtitle(fit: RatingsFit, listed: int) -> str:
    teams = f"{listed:,} teams" if listed == len(fit.teams) else f"{listed:,} active teams"
    counts, last = f"{teams}, from {len(fit.schedule):,} games", fit.last_date
    return counts if pd.isna(last) else f"{counts} through {last.day} {last:%B %Y}"


def _digits(ratings: pd.DataFrame) -> int:
    """Return the decimals that show two figures of the narrower intervals' half-widths."""
    half_width = (ratings["upper"] - ratings["lower"]).quantile(0.1) / 2 or 1
    return min(8, max(0, 1 - math.floor(math.log10(half_width))))


def _verdict(fit: RatingsFit) -> str:
    if fit.posterior.route == "nuts":
        return f"{fit.diagnostics().verdict} R-hat is near 1 when separate runs agree."
    # Without Markov chains, R-hat has nothing to find.
    return fit.doubt or f"{how_made(fit.posterior)} The fit has {fit.posterior.count:,} draws."


def _history(fit: Any, teams: pd.Index, ci_prob: float) -> dict[str, pd.DataFrame]:
    if not fit.is_dynamic:
        return {}
    days = fit.games.loc[fit.games["result"].notna(), "date"].dt.normalize()
    days = days[days > days.max() - pd.DateOffset(years=_HISTORY_YEARS)].drop_duplicates()
    step = math.ceil(len(days) / _HISTORY_DAYS)
    dates = days.sort_values(ascending=False).iloc[::step]
    by_team = histories(fit.history(teams, dates=dates, ci_prob=ci_prob))
    return {team: by_team[team] for team in teams if team in by_team}


def _fixtures(fit: RatingsFit, style: str, options: dict[str, Any]) -> dict[str, Any] | None:
    unplayed = fit.games[fit.games["result"].isna()]
    if unplayed.empty:
        return None
    # A postponed game still has its old date, and is not the next to be played.
    overdue = (unplayed["date"] < fit.last_date).to_numpy()
    coming = unplayed.iloc[np.lexsort([unplayed["date"], overdue])[:_MOST_FIXTURES]]
    columns = league_tables.fixtures(coming, fit.predict(coming, **options), style)
    return {
        "columns": columns,
        "shown": len(coming),
        "all": len(unplayed),
        "overdue": overdue.any(),
    }


def _season(
    fit: RatingsFit, seed: int | None, simulation: dict[str, Any], places: dict[str, Any]
) -> dict[str, Any] | None:
    if not simulation and fit.games["result"].notna().all():
        return None
    try:
        season = simulate_season(fit, seed=seed, **simulation)
    except InputError as error:
        if simulation:
            raise
        # Nobody asked for these odds in particular, and the rest of the page stands without them.
        note(f"The page has no season odds. {error}")
        return None
    played = f"From {season.simulations:,} simulations of {season.season}."
    columns = league_tables.standings(season.standings(**places))
    return {"summary": [played, *season.summary()], "columns": columns}
