"""`fit_ratings`: from games to a fit."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from bayessport.core.errors import ConvergenceWarning, InputError, name_some, require_choice
from bayessport.core.notes import note
from bayessport.core.seeds import resolve_seed
from bayessport.ratings.encoding import encode_games, margins
from bayessport.ratings.fit import RatingsFit
from bayessport.ratings.identifiability import check_identifiable
from bayessport.ratings.options import Likelihood, Method, Options, Outcome
from bayessport.ratings.priors import Priors
from bayessport.ratings.schedule import Schedule
from bayessport.ratings.static import ONE_SEASON_DAYS, fit_static
from bayessport.readers.games import read_games


def fit_ratings(
    games: Any,
    *,
    outcome: Outcome | None = None,
    reference: str | None = None,
    home_advantage: bool | Literal["team"] = True,
    prior: Literal["pooled", "wide"] | Priors = "pooled",
    method: Method = "auto",
    dynamic: bool | None = None,
    likelihood: Likelihood = "normal",
    covariates: str | Sequence[str] = (),
    players: str | Sequence[str] = (),
    weights: str | None = None,
    half_life: float | None = None,
    draws: int = 1000,
    chains: int = 4,
    seed: int | None = None,
    **reading: Any,
) -> RatingsFit:
    """Rate teams from their games, with a Bayesian Bradley-Terry model.

    A game's edge is ``home_advantage + rating[home] - rating[away]``. It is the mean of the
    margin, or the log-odds of a home win.

    Parameters
    ----------
    games : DataFrame, path, URL or a list of them
        Whatever `read_games` takes.
    outcome : {"margin", "win"}, optional
        What to model. By default the margin where there are scores.
    reference : str, optional
        The team whose rating is zero. By default ratings sum to zero. Differences, ranks and
        predictions are the same either way.
    home_advantage : bool or "team", default True
        "team" gives each team its own, pooled toward the league's.
    prior : {"pooled", "wide"} or Priors
        "pooled" learns the spread of ratings; "wide" approaches the classical fit.
    method : {"auto", "nuts", "mle"}
        "auto" takes the quickest route to the posterior that "nuts" samples with nutpie.
        "mle" is least squares or logistic regression.
    dynamic : bool, optional
        Whether ratings vary over time. By default they do when games span over 400 days.
    likelihood : {"normal", "student_t"}
        The noise of a margin. Blowouts count for less under "student_t".
    covariates : str or list of str
        Numeric columns that add to the edge. "rest" means ``home_rest - away_rest`` where those
        two exist, and otherwise the column ``rest``.
    players : str or list of str
        Roles with a pooled effect for each player: "qb_name" reads ``home_qb_name`` and
        ``away_qb_name``.
    weights : str, optional
        A column of weights. A weight of 2 counts as the same game played twice.
    half_life : float, optional
        Days after which a game's weight halves, counted back from the last game.
    draws, chains : int
        Draws in each chain, and the number of chains.
    seed : int, optional
        The same seed gives the same fit.
    **reading
        Options of `read_games`, such as ``season`` or ``as_of``.

    Returns
    -------
    RatingsFit
        Ratings, ranks, predictions, diagnostics and the PyMC model.

    Warns
    -----
    ConvergenceWarning
        If the draws should not be trusted.

    Examples
    --------
    >>> import pandas as pd
    >>> games = pd.DataFrame(
    ...     [("Ayr", "Bath", 3, 1), ("Bath", "Cork", 2, 1), ("Cork", "Ayr", 0, 4)],
    ...     columns=["home", "away", "home_score", "away_score"],
    ... )
    >>> list(fit_ratings(games, seed=1).ratings().index)
    ['Ayr', 'Bath', 'Cork']
    """
    require_choice("dynamic", dynamic, (None, True, False))
    games = read_games(games, **reading)
    options = Options(
        outcome=outcome or default_outcome(games),
        reference=None if reference is None else str(reference),
        home_advantage=home_advantage,
        prior=prior,
        method=method,
        likelihood=likelihood,
        covariates=_names(covariates),
        players=_names(players),
        weights=weights,
        half_life=half_life,
        draws=draws,
        chains=chains,
        seed=resolve_seed(seed),
    )
    if method == "mle":
        games = _without_idle_teams(games)
    schedule = encode_games(games, options)
    check_identifiable(schedule.matchups)
    if _varies_over_time(schedule, options, dynamic):
        from bayessport.ratings.dynamic.fit import fit_dynamic

        fit: RatingsFit = fit_dynamic(games, schedule, options)
    else:
        fit = fit_static(games, schedule, options)
    _note_gaps(schedule)
    if fit.doubt:
        warnings.warn(fit.doubt, ConvergenceWarning, stacklevel=2)
    return fit


def _names(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names or ()))


def default_outcome(games: pd.DataFrame) -> Outcome:
    """Model margins if every played game has one, and otherwise results."""
    unscored = np.isnan(margins(games))[games["result"].notna()]
    if unscored.any() and not unscored.all():
        note(f"{unscored.sum():,} games have a result but no score, so only results are modelled.")
    return "win" if unscored.any() else "margin"


def _without_idle_teams(games: pd.DataFrame) -> pd.DataFrame:
    if games["result"].count() in (0, len(games)):
        return games
    played = games[games["result"].notna()]
    known = games[["home", "away"]].isin({*played["home"].unique(), *played["away"].unique()})
    if idle := sorted({*games["home"][~known["home"]], *games["away"][~known["away"]]}):
        note(f"method='mle' cannot rate {name_some(idle)}: left out, having played no game.")
    return games[known.all(axis=1)]


def _varies_over_time(schedule: Schedule, options: Options, dynamic: bool | None) -> bool:
    if dynamic and options.method == "mle":
        raise InputError("method='mle' gives one rating per team: leave out dynamic=True.")
    if dynamic or schedule.days <= ONE_SEASON_DAYS:
        return bool(dynamic)
    cause = "dynamic=False" if dynamic is not None else pooling_option(vars(options))
    span = f"The games span {schedule.days / 365.25:.1f} years"
    if cause:
        note(f"{span}. With {cause}, they are pooled into one rating per team.")
    else:
        note(f"{span}, so ratings vary over time. dynamic=False would pool them.")
    return cause is None


def pooling_option(options: Mapping[str, Any]) -> str | None:
    """Name the option of `fit_ratings`, if any, that implies one rating per team."""
    implied_by = {
        "method='mle'": options.get("method") == "mle",
        "prior='wide'": options.get("prior") == "wide",
        "half_life": options.get("half_life") is not None,
    }
    return next((name for name, used in implied_by.items() if used), None)


def _note_gaps(schedule: Schedule) -> None:
    if schedule.group_count > 1:
        note(
            f"The teams fall into {schedule.group_count:,} groups that never met, so comparisons "
            "across groups rest on the prior."
        )
    if len(idle := schedule.teams[schedule.games_played == 0]):
        note(f"No results yet for {name_some(idle)}: rated from the prior alone.")
