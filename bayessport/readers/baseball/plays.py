"""Baseball plays in the one form that every layout is read into."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayessport.readers.table import Table

UNKNOWN = -1
# Far past any real game, and small enough that no arithmetic on them overflows.
MOST_INNINGS_PLAYED = 999
MOST_SCORE = 9_999

# How spreadsheets, R and databases write an empty base.
_NOBODY = {"", "0", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n"}


@dataclass(frozen=True, eq=False)
class Plays:
    """The plays of one file.

    Attributes
    ----------
    table : Table
        The user's rows, one for each play.
    games : DataFrame
        ``game_id, date, home, away, home_bats_first``, and where the layout tells,
        ``game_number`` (0, or 1 and 2 in a doubleheader), ``postseason`` and ``finished``.
    events : DataFrame
        Game by game, in playing order. ``row`` and ``game`` are positions in `table` and `games`.
        Before the play: ``inning, home_bats, outs, bases, home_score, away_score``. Its result:
        ``runs, bases_after``, and ``outs_after``, which is `UNKNOWN` if the file does not show it.
        Then ``event, batter, pitcher``; a steal or a wild pitch has no batter.
        Some layouts add ``text``, the scorer's sentence about the play.
    last_game : int
        The game that stops on the file's last row, and so may be cut off; or `UNKNOWN`.
    """

    table: Table
    games: pd.DataFrame
    events: pd.DataFrame
    last_game: int


def occupied_bases(table: Table, columns: tuple[str, ...]) -> np.ndarray:
    """Code the bases, from the columns that name the runners on first, second and third."""
    return np.sum([_filled(table, column) << base for base, column in enumerate(columns)], axis=0)


def _filled(table: Table, column: str) -> np.ndarray:
    codes, texts = table.coded(column)
    return np.array([text.lower() not in _NOBODY for text in texts], dtype=int)[codes]


def names(table: Table, *columns: str) -> pd.Categorical:
    """Read the first of these columns that the table has. Empty cells are missing."""
    column = table.find(*columns)
    codes, texts = table.coded(column) if column else (np.zeros(len(table), dtype=int), [""])
    found = pd.Categorical.from_codes(codes, pd.Index(texts, dtype="str"))
    return found.set_categories(sorted(set(texts) - {""}))


def sort_games(games: pd.DataFrame, codes: np.ndarray, *by: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Sort the games, and renumber the plays' `codes` for them to match."""
    games = games.sort_values(list(by))
    return games.reset_index(drop=True), np.argsort(games.index.to_numpy())[codes]


def one_row_each(codes: np.ndarray) -> np.ndarray:
    """Return the position of one row with each of the codes 0, 1, 2 and so on."""
    rows = np.empty(codes.max() + 1, dtype=int)
    rows[codes] = np.arange(len(codes))
    return rows
