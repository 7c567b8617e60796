"""The several ways of asking for a prediction, as one table of fixtures."""

from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, unknown_name
from bayessport.ratings.encoding import find_column, numbers
from bayessport.ratings.options import Options
from bayessport.readers.games import read_fixtures


def asked_fixtures(
    fixtures: Any, away: str | None, matchup: dict[str, Any], games: pd.DataFrame, options: Options
) -> pd.DataFrame:
    """Return the table that was given, one row for a named match-up, or the unplayed games."""
    if away is not None and fixtures is not None:
        fixtures, matchup = None, {"home": fixtures, **matchup}
    if away is None and not matchup:
        if fixtures is not None:
            return read_fixtures(fixtures)
        if (unplayed := games[games["result"].isna()]).empty:
            raise InputError("No game is unplayed: give home and away, or a table of fixtures.")
        return unplayed
    if fixtures is not None:
        raise InputError(f"With a table of fixtures, make {next(iter(matchup))} a column of it.")
    if away is None or "home" not in matchup:
        raise InputError("Name both sides of the match-up: home and away.")
    extras = (*options.covariates, *options.players)
    allowed = ["home", "neutral", "date", *options.covariates]
    allowed += [f"{side}_{name}" for name in extras for side in ("home", "away")]
    for name in matchup.keys() - allowed:
        raise unknown_name("argument", name, allowed)
    return read_fixtures(pd.DataFrame({"away": away, **matchup}, index=[0]))


def asked_spreads(
    fixtures: pd.DataFrame, spread: float | str | None, options: Options
) -> np.ndarray | None:
    """Return each fixture's point spread, from one number or from a column."""
    if spread is None:
        return None
    if options.outcome != "margin":
        raise InputError("A spread needs a model of margins: fit with outcome='margin'.")
    if not isinstance(spread, str):
        return numbers(pd.Series(spread, index=fixtures.index, name="spread"))
    if (column := find_column(fixtures, spread)) is None:
        raise unknown_name("column of spreads", spread, fixtures.columns)
    return numbers(column)
