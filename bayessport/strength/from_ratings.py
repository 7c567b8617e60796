"""Pre-game probabilities from a rating fit."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.core.notes import note
from bayessport.core.summary import blocks, stack_draws
from bayessport.strength.schedule import days, has, locate
from bayessport.strength.teams import Franchises

# Ratings this old have missed a whole season.
_STALE = pd.Timedelta(days=400)
_GAMES_AT_ONCE = 2500
_PACKAGE = (str(Path(__file__).parents[1]),)


def rated_draws(
    games: pd.DataFrame, fit: Any, franchises: Franchises, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Return draws of ``p_home + p_tie / 2``, (games, draws). One draw rates all games."""
    if not hasattr(fit, "predict_draws"):
        raise InputError(
            f"ratings must be a fit from fit_ratings, not a {type(fit).__name__}. A probability "
            "or a backtest goes in pregame."
        )
    if not has(games, "home", "away"):
        raise InputError("Ratings need to know who is playing: give home and away.")
    fixtures = _fixtures(games, fit, franchises)
    _say_what_the_ratings_know(fixtures["date"], fit)
    if fixtures["date"].isna().all():
        fixtures = fixtures.drop(columns="date")

    which = fixtures.groupby(list(fixtures), dropna=False, sort=False).ngroup().to_numpy()
    distinct = fixtures.drop_duplicates(ignore_index=True)
    result, chosen = np.empty((len(distinct), draws)), None
    for block in blocks(len(distinct), 1, _GAMES_AT_ONCE):
        predicted = fit.predict_draws(distinct[block])
        chances = stack_draws(predicted["p_home"] + predicted["p_tie"] / 2)
        if chosen is None:
            chosen = np.resize(rng.permutation(chances.shape[-1]), draws)
        result[block] = chances[:, chosen]
    return result[which]


def _fixtures(games: pd.DataFrame, fit: Any, franchises: Franchises) -> pd.DataFrame:
    """Restate the games in the fit's own team names."""
    when = days(games).to_numpy()
    fixtures = pd.DataFrame(
        {side: _rated_names(games[side], when, fit, franchises) for side in ("home", "away")}
    )
    same = fixtures["home"] == fixtures["away"]
    if same.any():
        raise InputError(f"{str(fixtures['home'][same].iloc[0])!r} cannot play itself.")
    if "neutral" in games:
        neutral = games["neutral"].fillna(False).to_numpy(bool)
    elif pd.notna(when).all() and days(fit.games).notna().any():
        # Play-by-play seldom says that a site was neutral, but the fit's schedule may.
        rows, _ = locate(games, fit.games, franchises)
        neutral = fit.games["neutral"].to_numpy(bool)[rows] & (rows >= 0)
    else:
        neutral = np.zeros(len(games), dtype=bool)
    return fixtures.assign(neutral=neutral, date=when)


def _rated_names(
    names: pd.Series, when: np.ndarray, fit: Any, franchises: Franchises
) -> np.ndarray:
    rated = np.empty(len(names), dtype=object)
    for name, rows in names.groupby(names.to_numpy()).indices.items():
        teams = franchises.among(name, fit.teams)
        rated[rows] = name if name in teams else teams[-1]
        if len(teams) > 1:
            # A franchise rated under two names is whichever it went by at the time.
            rows = rows[pd.notna(when[rows])] if name in teams else rows
            gaps = np.array([_days_from_playing(team, when[rows], fit.games) for team in teams])
            rated[rows] = np.array(teams, dtype=object)[gaps.argmin(axis=0)]
    return rated


def _days_from_playing(team: object, when: np.ndarray, games: pd.DataFrame) -> np.ndarray:
    played = days(games[(games["home"] == team) | (games["away"] == team)]).dropna()
    if played.empty:
        return np.full(len(when), np.inf)
    asked = pd.Series(when).fillna(days(games).max())
    return (asked - asked.clip(played.min(), played.max())).abs().dt.days.to_numpy()


def _say_what_the_ratings_know(when: pd.Series, fit: Any) -> None:
    if pd.isna(fit.last_date):
        if when.notna().any():
            note("The ratings have no dates, so they may already contain these games' results.")
        return
    last = pd.Timestamp(fit.last_date).tz_localize(None).normalize()
    if when.isna().any():
        note(f"Team strength is as it stood after {last:%Y-%m-%d}, the ratings' last game.")
    if not fit.is_dynamic and (known := int((when <= last).sum())):
        _warn(
            f"The ratings use results up to {last:%Y-%m-%d}, so for {known:,} of {len(when):,} "
            "games they know that day's results or later ones. For strength as it stood before "
            "each game, fit them with dynamic=True, or give a backtest as pregame."
        )
    if stale := int((when - last > _STALE).sum()):
        years = (when.max() - last).days / 365.25
        _warn(
            f"The ratings end on {last:%Y-%m-%d}, up to {years:.1f} years before {stale:,} of "
            f"{len(when):,} games. Fit them on more recent results."
        )


def _warn(message: str) -> None:
    warnings.warn(message, skip_file_prefixes=_PACKAGE, stacklevel=2)
