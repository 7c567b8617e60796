"""Games that are listed more than once. A doubleheader is two games, and stays two."""

from collections import Counter

import numpy as np
import pandas as pd

from bayessport.readers.games import layouts
from bayessport.readers.games.listing import Listing

_GAME = ["date", "home", "away", "neutral", "home_score", "away_score", "result"]
# With no dates to go by, two rows are one game only where that is the table's habit.
_LEAST_SHARE_MIRRORED = 0.8


def find_repeats(
    games: pd.DataFrame, listings: list[Listing], swapped: np.ndarray, left_out: Counter[str]
) -> np.ndarray:
    """Mark the rows that repeat a game, among the joined `listings`, and count them."""
    repeats = np.zeros(len(games), dtype=bool)
    numbers = np.arange(len(listings), dtype=np.min_scalar_type(len(listings)))
    source = numbers.repeat([len(each.games) for each in listings])

    def mark(kind: str, rows: np.ndarray, lister: np.ndarray, key: list[str] = _GAME) -> None:
        repeats[rows] = found = _seen_before(games[key].iloc[rows], lister[rows])
        left_out[kind] += int(found.sum())

    def rows_of(chosen: list[bool], fit: np.ndarray | bool = True) -> np.ndarray:
        return np.flatnonzero(np.array(chosen)[source] & ~repeats & fit)

    per_team = [each.roles.layout.sides == layouts.TEAM for each in listings]
    if any(per_team):
        rows = rows_of(per_team)
        rows = rows[np.argsort(swapped[rows], kind="stable")]  # The home side's row is kept.
        if _lists_both_sides(games[_GAME].iloc[rows], swapped[rows]):
            mark("second listing of a game", rows, swapped)
            _require_agreement(games, listings, source, rows, swapped)
    # Our own output, and frames, may repeat games on purpose.
    raw = [not each.from_frame and each.roles.layout is not layouts.TIDY for each in listings]
    if sum(raw) > 1:
        telling = games["date"].notna() & games["home_score"].notna()
        mark("game that an earlier file has", rows_of(raw, telling.to_numpy()), source)
    for label in {each.roles.labels.get("game_id", "") for each in listings} - {""}:
        rows = rows_of(raw, (games[label].notna() & games["home_score"].notna()).to_numpy())
        if games[label].iloc[rows].duplicated().any():
            mark("repeat of a game id", rows, np.arange(len(games)), [*_GAME, label])
    return repeats


def _seen_before(games: pd.DataFrame, lister: np.ndarray) -> np.ndarray:
    """Match one lister's first, second, ... copy of a game with each other lister's."""
    game = games.groupby(list(games), dropna=False, sort=False).ngroup().to_numpy()
    copy = pd.Series(game).groupby([game, lister], sort=False).cumcount().to_numpy()
    return pd.DataFrame({"game": game, "copy": copy}).duplicated().to_numpy()


def _lists_both_sides(games: pd.DataFrame, swapped: np.ndarray) -> bool:
    if games["date"].notna().any():
        return True
    return 2 * _seen_before(games, swapped).sum() >= _LEAST_SHARE_MIRRORED * len(games)


def _require_agreement(
    games: pd.DataFrame,
    listings: list[Listing],
    source: np.ndarray,
    rows: np.ndarray,
    swapped: np.ndarray,
) -> None:
    """Refuse two teams' rows for one day that differ on the score or the venue."""
    listed = games[_GAME].iloc[rows]
    first, second = listed["home"].to_numpy(), listed["away"].to_numpy()
    meeting = pd.DataFrame(
        {
            "date": listed["date"],
            "low": np.minimum(first, second),
            "high": np.maximum(first, second),
        }
    )
    same_day = _seen_before(meeting, (first < second) ^ swapped[rows])
    same_day = same_day & listed["date"].notna().to_numpy()
    same_game = _seen_before(listed, swapped[rows])
    balance = meeting.assign(extra=same_day.astype(int) - same_game)
    unmatched = balance.groupby(list(meeting), sort=False)["extra"].transform("sum") > 0
    if (disputed := rows[unmatched.to_numpy() & same_day]).size:
        row = int(disputed[0])
        raise listings[source[row]].error(
            row - int(np.searchsorted(source, source[row])),
            "the opponent's row for this day has another score or venue.",
        )
