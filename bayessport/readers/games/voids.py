"""Rows that look like games and are not: postponements, walkovers, byes."""

import re

import numpy as np

from bayessport.readers.cells import matching
from bayessport.readers.games import layouts
from bayessport.readers.games.roles import Roles
from bayessport.readers.table import Table
from bayessport.readers.table.columns import is_measured

# Patterns for a whole cell, as `_words` gives it. A 0 stands for a score.
_VOID = {
    "postponed game": r"postponed|postp|ppd|pst|p p|rained out",
    "cancelled game": r"cancell?ed|canc|void|not played|no contest|no result",
    "abandoned game": r"(0 )?((played and )?(abandoned|unfinished)|abd|abn|aband)|a a",
    "walkover": r"(0 )?(w o|wo|walk ?over)",
    "bye": r"bye( week)?",
}
_LETTER = re.compile("[A-Za-z]")
_NOT_STARTED = r"scheduled|not started|ns|upcoming|preview|pre|timed|fixture|unplayed|tb[adc]"
_UNDER_WAY = r"in ?progress|in play|live|half ?time|ht|paused|suspended|interrupted"


def drop_void_games(table: Table, roles: Roles) -> Table:
    """Leave out the rows whose score, result or status says that there was no game."""
    spellings = roles.layout.columns.get("status", layouts.SPELLINGS["status"]).split()
    scores = [*(roles.pair("_score") or ()), roles.get("score"), roles.get("away_home_score")]
    statuses = [roles.get("result"), roles.get("status"), *map(table.find, spellings)]
    for label in dict.fromkeys(filter(None, scores + statuses)):
        if is_measured(table.frame[label]):
            continue
        words = list(map(_words, table.distinct(label)))
        if label in scores:  # Elsewhere, P may stand for penalties or play-off.
            words = ["ppd" if word in ("p", "pp") else word for word in words]
        kinds = {kind: matching(pattern, words) for kind, pattern in _VOID.items()}
        if any(void.any() for void in kinds.values()):
            codes = table.coded(label)[0]
            for kind, void in kinds.items():
                table, codes = table.drop(void[codes], kind), codes[~void[codes]]
    return table if roles.layout is layouts.TIDY else _drop_placeholders(table, roles)


def _drop_placeholders(table: Table, roles: Roles) -> Table:
    """Leave out byes, and games between two sides yet to be known. TBD alone may be a team."""
    firsts, seconds = map(table.distinct, roles.sides)
    byes, unknown = (
        [matching(pattern, [text.casefold() for text in texts]) for texts in (firsts, seconds)]
        for pattern in (_VOID["bye"], "tb[adc]")
    )
    if not any(each.any() for each in (*byes, *unknown)):
        return table
    first, second = (table.coded(label)[0] for label in roles.sides)
    bye, undecided = byes[0][first] | byes[1][second], unknown[0][first] & unknown[1][second]
    for label in filter(None, roles.pair("_score") or [roles.get("score")]) if bye.any() else ():
        bye &= ~table.text(label).str.contains(r"\d").to_numpy()  # Bye is a surname too.
    return table.drop(bye, "bye").drop(undecided[~bye], "game of unknown teams")


def unfinished(table: Table, label: str, scoreless: np.ndarray) -> np.ndarray:
    """Mark the games whose status says that their score is not final."""

    def says(pattern: str) -> np.ndarray:
        return table.holds(label, lambda text: bool(re.fullmatch(pattern, _words(text))))

    # Feeds show a game that has not begun as 0-0. A typist may leave "scheduled" beside a score.
    return says(_UNDER_WAY) | (says(_NOT_STARTED) & scoreless)


def _words(text: str) -> str:
    """Reduce a status to its words, without the reason that may follow them.

    Examples
    --------
    >>> _words("Match Postponed (rain)"), _words("6-4 2-1 W/O")
    ('postponed', '0 w o')
    """
    if not _LETTER.search(text):
        return ""
    said = re.split(r" \(\D| - \D{2}|[,;:] \D| due to | because ", text.casefold())[0]
    said = re.sub(r"\d[\d\W]*", " 0 ", re.sub(r"^(match|game|status)", "", said))
    return " ".join(re.findall(r"[^\W_]+", said))
