"""Whether a fit suits a simulation: it may have seen too much of the season, or too little."""

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.core.notes import note, quiet
from bayessport.forecast.fixtures import SeasonGames
from bayessport.ratings.encoding import find_column
from bayessport.ratings.fit import RatingsFit
from bayessport.ratings.fitting import fit_ratings
from bayessport.readers.calendar import When, forget_results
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
    with quiet():
        known = read_games(fit.games, as_of=as_of)["result"].notna().to_numpy()
    return _without(fit, fit.games["result"].notna().to_numpy() & ~known)


def blind_to(season: SeasonGames, fit: RatingsFit) -> RatingsFit:
    """Return the fit, made again if it has results of the season's fixtures, or of later games."""
    if fit.last_date < season.fixtures["date"].min():
        return fit
    games, keys = fit.games, ["home", "away"]
    if pd.isna(fit.last_date) or season.games["date"].isna().all():
        # Without dates, only the very same list of games can be told from another season's.
        if games.value_counts(keys).sub(season.games.value_counts(keys), fill_value=0).any():
            return fit
    else:
        keys.append("date")
    # Half a doubleheader may be played, and the other half a fixture.
    is_past = _numbered(games, [*keys, "result"]).isin(_numbered(season.games, [*keys, "result"]))
    is_fixture = pd.MultiIndex.from_frame(games[keys]).isin(
        pd.MultiIndex.from_frame(season.fixtures[keys])
    )
    due, last_played = season.fixtures["date"], season.played["date"].max()
    is_later = (games["date"] >= due[~(due < last_played)].min()) & ~(games["date"] <= last_played)
    foreseen = games["result"].notna() & ((is_fixture & ~is_past) | is_later)
    return _without(fit, foreseen.to_numpy())


def _numbered(games: pd.DataFrame, keys: list[str]) -> pd.MultiIndex:
    repeat = games.groupby(keys, dropna=False).cumcount()
    return pd.MultiIndex.from_frame(games[keys].assign(repeat=repeat))


def _without(fit: RatingsFit, foreseen: np.ndarray) -> RatingsFit:
    """Fit again with the same options, as if the `foreseen` games were still to be played."""
    if not foreseen.any():
        return fit
    earlier = forget_results(fit.games, foreseen)
    if earlier["result"].isna().all():
        raise InputError(
            "Every result in the ratings is from the time being simulated, or later, so they can "
            "give no forecast. Fit earlier games, or replay with these ratings: hindsight=True."
        )
    note(
        f"The ratings contain results from the time being simulated ({foreseen.sum():,}), so are "
        "fitted without them. hindsight=True would keep them."
    )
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


def note_mismatches(season: SeasonGames, fit: RatingsFit) -> None:
    """Note the results and teams that the ratings do not know."""
    played, fixtures = season.played, season.fixtures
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
