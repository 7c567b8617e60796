"""The two scores of each game, from two columns or from one cell."""

import re

import numpy as np

from bayessport.core.errors import InputError
from bayessport.readers import cells
from bayessport.readers.games import layouts
from bayessport.readers.games.roles import Roles, naming
from bayessport.readers.table import Table
from bayessport.readers.table.headers import column_key

NO_RESULT = cells.MISSING | {"tbd", "tba", "tbc", "v", "vs", "vs.", "?", "*", "-:-", "preview"}
_SCORE = re.compile(
    r"(?:(?P<letter>[wldt]),? ?)?(?:\(\d+\) ?)?(?P<first>\d+(?:[.,]\d+)?) ?(?P<mark>--?|:|to|x) ?"
    r"(?P<second>\d+(?:[.,]\d+)?)(?: ?\([^()]*\))*(?: ?(?:\d?ot|so|a\.?e\.?t\.?|\*))?"
)
_SHOOT_OUT = re.compile(r"(?<=\d) ?\(\d+\)$")
_CLOCK = re.compile(r"([01]?\d|2[0-3]):[0-5]\d")
# What a spreadsheet makes of a typed 2-1 or 2:1.
_DATE_OR_TIME = re.compile(r"\d+-[a-z]{3}|[a-z]{3}-\d+|\d+([-/.:])\d+\1\d+")
_LARGEST_SCORE = 1e100


def read_scores(table: Table, roles: Roles) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return the first and second sides' scores, NaN if unknown, and the columns that held them."""
    if labels := roles.pair("_score"):
        if "home_score" not in roles.given and column_key(labels[1]).endswith("2"):
            one, two = labels
            ways = {"home_score": one, "away_score": two}, {"home_score": two, "away_score": one}
            _require_home_first(table, roles, *ways)
        first, second = (_score_column(table, label) for label in labels)
        lone = np.isnan(first) != np.isnan(second)
        for label, own in zip(labels, (first, second), strict=True):
            large = (own > _LARGEST_SCORE) | (own < -_LARGEST_SCORE)
            table.refuse(large, label, "is too large for a score")
            table.refuse(lone & np.isnan(own), label, "leaves a game with one score")
        return first, second, list(labels)
    if cell := roles.get("away_home_score"):
        second, first = table.parse(cell, parse_scores).T
        return first, second, [cell]
    cell = roles.get("score") or roles.get("result")
    if cell and _holds_scores(table, roles, cell):
        first, second = table.parse(cell, parse_scores).T
        if "score" not in roles.given and not np.isnan(first).all():
            _require_home_first(table, roles, {"score": cell}, {"away_home_score": cell})
        if roles.layout.sides == layouts.WINNER:
            first, second = np.maximum(first, second), np.minimum(first, second)
        return first, second, [cell]
    first, second = np.full((2, len(table)), np.nan)
    return first, second, []


def _require_home_first(table: Table, roles: Roles, *ways: dict[str, str]) -> None:
    """Refuse scores that are known only by their order, where the away side is listed first."""
    home, away = roles.sides
    # Team 1 and White come first in a score wherever their columns stand.
    ordered = roles.layout.marks or re.search("1|white", column_key(home))
    if roles.layout.sides != layouts.HOME or ordered:
        return
    if table.labels.index(away) < table.labels.index(home):
        one, other = map(naming, ways)
        raise InputError(
            f"{table.name}: {away!r} is listed before {home!r}, so either side's score could come "
            f"first. If the home side's does, say {one}. If the away side's does, say {other}."
        )


def _score_column(table: Table, label: str) -> np.ndarray:
    def leniently(texts: list[str]) -> np.ndarray:
        bare = ["" if text.casefold() in NO_RESULT else _SHOOT_OUT.sub("", text) for text in texts]
        return cells.parse_numbers(bare, table.separator)

    try:
        return table.numbers(label)
    except InputError:
        return table.parse(label, leniently)


def _holds_scores(table: Table, roles: Roles, label: str) -> bool:
    texts = [text for text in map(cells.name_key, table.distinct(label)) if text not in NO_RESULT]
    readable = [bool(_SCORE.fullmatch(text)) for text in texts]
    if label != roles.get("score"):
        chess = set(texts) <= {"1-0", "0-1", "1/2-1/2", "1\u20442-1\u20442", "0.5-0.5"}
        return any(readable) and not chess
    if "score" not in roles.given and (roles.get("winner") or roles.get("result")):
        return all(readable)  # Sets, as in 6-4 6-3, say less than the winner does.
    return True


def parse_scores(texts: list[str]) -> np.ndarray:
    """Read cells that hold both scores. Shoot-outs and half-time scores, in brackets, do not count.

    Examples
    --------
    >>> parse_scores(["2 : 1", "(4) 1-1 (3)", "L 24-17", "-"]).tolist()
    [[2.0, 1.0], [1.0, 1.0], [17.0, 24.0], [nan, nan]]
    """
    scores = np.full((len(texts), 2), np.nan)
    for index, text in enumerate(_without_starting_times(list(map(cells.name_key, texts)))):
        if match := _SCORE.fullmatch(text):
            pair = [float(match[side].replace(",", ".")) for side in ("first", "second")]
            decided = match["letter"] in ("w", "l")
            scores[index] = sorted(pair, reverse=match["letter"] == "w") if decided else pair
        elif _DATE_OR_TIME.match(text):
            raise cells.BadCell(
                index, "is a date or time. Type scores such as 2-1 in cells formatted as text"
            )
        elif text not in NO_RESULT:
            raise cells.BadCell(index, "is not a score such as 2-1")
    return scores


def _without_starting_times(texts: list[str]) -> list[str]:
    """Blank the times, such as 19:45, that a fixture list shows until there is a score."""
    others = [text for text in texts if not _CLOCK.fullmatch(text)]
    marks = {match["mark"] for match in map(_SCORE.fullmatch, others) if match}
    if marks and ":" not in marks:
        return ["" if _CLOCK.fullmatch(text) else text for text in texts]
    for index, text in enumerate(texts):
        # Beside 2:1, 19:45 may be a score, but nobody writes a score as 15:00.
        if marks and _CLOCK.fullmatch(text) and text[-2] == "0":
            raise cells.BadCell(index, "is a time among scores. Leave an unplayed game's empty")
    return texts
