"""Whether a fit suits a simulation: it may have seen too much of the season, or too little."""

import warnings

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.core.notes import note, quiet
from bayessport.forecast.fixtures import SeasonGames
from bayessport.ratings.encoding import find_column
from bayessport.ratings.fit import RatingsFit
from bayessport.readers.calendar import When
from bayessport.readers.cells import name_key
from bayessport.readers.games import read_games


def require_ratings(fit: object) -> None:
    """Refuse anything but a rating fit, such as the games themselves."""
    if not isinstance(fit, RatingsFit):
        raise InputError(
            f"The first argument must be what fit_ratings returns, not a {type(fit).__name__}."
        )


def as_it_stood(fit: RatingsFit, as_of: When | None) -> RatingsFit:
    """Return the fit, made again with the same options if it has results from after `as_of`."""
    if as_of is None or pd.isna(fit.last_date):
        return fit
    earlier = read_games(fit.games, as_of=as_of)
    if not (later := fit.games["result"].count() - earlier["result"].count()):
        return fit

    from bayessport.ratings.fitting import fit_ratings

    note(f"The ratings contain results from after as_of ({later:,}), so are fitted without them.")
    with quiet():
        return fit_ratings(earlier, dynamic=fit.is_dynamic, **vars(fit.options))


def known_starters(fixtures: pd.DataFrame, fit: RatingsFit, as_of: When | None) -> pd.DataFrame:
    """Blank the starters of games after `as_of`, which would give away injuries and benchings."""
    wanted = (f"{side}_{role}" for role in fit.options.players for side in ("home", "away"))
    found = (find_column(fixtures, name) for name in wanted)
    named = [column.name for column in found if column is not None and column.notna().any()]
    if not named:
        return fixtures
    if as_of is not None:
        note("The starters of later games were not known at as_of, and are left out.")
        return fixtures.drop(columns=named)
    note(
        "The starters named in the fixtures are taken as known. To hide them, simulate with as_of."
    )
    return fixtures


def check_against_fit(season: SeasonGames, fit: RatingsFit) -> None:
    """Warn if the ratings know the future, and note results or teams that they do not know."""
    played, fixtures = season.played, season.fixtures
    if foreseen := _foreseen(season, fit):
        warnings.warn(
            f"The ratings already contain {foreseen:,} results from the time being simulated, so "
            "these odds are not a forecast. Give simulate_season as_of= to refit without them.",
            stacklevel=3,
        )
    if unseen := int((played["date"] > fit.last_date).sum()):
        note(
            f"The ratings end on {fit.last_date.date()}. Later results ({unseen:,}) count in the "
            "table, but have not moved the ratings."
        )
    if overdue := int((fixtures["date"] < played["date"].max().floor("D")).sum()):
        note(f"Unplayed games dated before the last result ({overdue:,}) are taken as postponed.")
    if fit.is_dynamic and (undated := int(fixtures["date"].isna().sum())):
        note(f"Fixtures with no date ({undated:,}) take the latest ratings, without drift.")
    if played.empty:
        note(f"No game of {season.name} has a result in these games, so every team starts level.")
    rated = {name_key(team) for team in fit.teams[fit.schedule.games_played > 0].tolist()}
    playing = sorted({*fixtures["home"].tolist(), *fixtures["away"].tolist()})
    if new := [team for team in playing if name_key(team) not in rated]:
        note(f"The ratings have no result for {name_some(new)}: taken as typical newcomers.")


def _foreseen(season: SeasonGames, fit: RatingsFit) -> int:
    """Count the fit's results that are of the season's fixtures, or later than all its results."""
    if fit.last_date < season.fixtures["date"].min():
        return 0
    known, keys = fit.games.iloc[fit.schedule.rows], ["home", "away"]
    if pd.isna(fit.last_date) or season.games["date"].isna().all():
        # Without dates, only the very same list of games can be told from another season's.
        same = fit.games.value_counts(keys).sub(season.games.value_counts(keys), fill_value=0)
        return 0 if same.any() else max(0, len(known) - len(season.played))
    keys.append("date")
    extra = known.value_counts(keys).sub(season.played.value_counts(keys), fill_value=0)
    replayed = np.minimum(*extra.clip(0).align(season.fixtures.value_counts(keys), join="inner"))
    later = known["date"] >= season.fixtures["date"].min()
    later &= ~(known["date"] <= season.played["date"].max())
    return int(max(replayed.sum(), later.sum()))
