"""How each row's game came out, from the side that the row lists first."""

import re
from dataclasses import dataclass, field

import numpy as np

from bayessport.core.errors import InputError
from bayessport.readers import cells
from bayessport.readers.games import layouts
from bayessport.readers.games.roles import Roles, naming
from bayessport.readers.games.scores import NO_RESULT, read_scores
from bayessport.readers.games.teams import bare_name
from bayessport.readers.games.voids import unfinished
from bayessport.readers.table import Table
from bayessport.readers.table.headers import column_key

_TIE_WORDS = r"d|t|x|draw|drawn|tie|tied|tie \(.*\)|both.?bad|0[.,]5|(1/2|1\u20442)-(1/2|1\u20442)"
_WIN_WORDS = r"1|1[.,]0|w|win|won|true|yes|y|1-0"
_LOSS_WORDS = r"0|0[.,]0|-1|l|loss|lost|lose|false|no|n|0-1"
# Past this share of games, a stated result and the scores cannot mean the same thing.
_MOST_OVERRULED = 0.2


@dataclass
class Results:
    """Scores, margins and results (1, 0.5 or 0), with NaN where unknown."""

    first_score: np.ndarray
    second_score: np.ndarray
    result: np.ndarray
    margin: np.ndarray | None = None
    # The columns that these replace.
    used: list[str] = field(default_factory=list)
    # Rows whose stated result was not the one that their scores give.
    overruled: int = 0
    # Rows whose level scores only stood for a game to come.
    placeholders: int = 0
    # Rows of a tidy table with scores and no result: just played, or meant to be hidden.
    filled_in: int = 0


def result_of(margin: np.ndarray) -> np.ndarray:
    """Turn margins into 1, 0.5 and 0."""
    result = np.sign(margin)
    result += 1
    result *= 0.5
    return result


def has_results(roles: Roles) -> bool:
    """Whether any column says how games came out."""
    counted = roles.get("home_wins") and roles.get("away_wins")
    outcomes = map(roles.get, ("score", "away_home_score", "result", "margin", "winner"))
    return any([roles.pair("_score"), counted, *outcomes])


def read_results(table: Table, roles: Roles, dates: np.ndarray) -> Results:
    """Read scores where there are any, and else a margin, a result or a winner."""
    found = _read_scores(table, roles)
    if roles.get("margin") and (np.isnan(found.result).all() or _is_tidy(roles)):
        _add_margins(table, roles, found)
    if roles.layout.sides == layouts.WINNER:
        _credit_winners(table, roles, found)
    else:
        _add_stated_results(table, roles, found)
    if label := roles.get("status"):
        waiting = unfinished(table, label, (found.first_score == 0) & (found.second_score == 0))
        _clear(found, waiting)
    if not _is_tidy(roles) and len(rows := _placeholders(found, dates)):
        _clear(found, np.isin(np.arange(len(dates)), rows))
        found.placeholders = len(rows)
    return found


def _clear(found: Results, unplayed: np.ndarray) -> None:
    if found.margin is not None:
        found.margin = np.where(unplayed, np.nan, found.margin)
    found.first_score, found.second_score, found.result = (
        np.where(unplayed, np.nan, each)
        for each in (found.first_score, found.second_score, found.result)
    )


def _placeholders(found: Results, dates: np.ndarray) -> np.ndarray:
    """Find the ties that stand for no score: -1 all round, or 0-0 in every game to come."""
    first, second = found.first_score, found.second_score
    kinds = [(np.flatnonzero(dates > np.datetime64("today") + np.timedelta64(2, "D")), 0)]
    if np.fmin.reduce(first, initial=0) < 0:
        kinds.append((np.flatnonzero((first < 0) | (second < 0)), -1))
    matched = [np.arange(0)]
    for rows, score in kinds:
        scored = rows[~np.isnan(first[rows])]
        if (first[scored] == score).all() and (second[scored] == score).all():
            matched.append(scored)
    return np.unique(np.concatenate(matched))


def _is_tidy(roles: Roles) -> bool:
    return roles.layout is layouts.TIDY


def _add_margins(table: Table, roles: Roles, found: Results) -> None:
    label, scored = roles.labels["margin"], found.first_score - found.second_score
    stating = next((role for role in ("winner", "result") if roles.get(role)), None)
    beside_winner = stating and roles.layout.sides != layouts.WINNER and not _is_tidy(roles)
    try:
        margin = table.numbers(label)
    except InputError:
        if stating and "margin" not in roles.given:
            return  # Such as "5 wickets".
        raise
    if stating and beside_winner and not (margin < 0).any():
        # It is the winner's margin, whichever side that was.
        margin = np.where(_stated_results(table, roles, stating) == 0, -margin, margin)
    found.overruled = int((np.abs(margin - scored) > 1e-9).sum())
    found.margin = np.where(np.isnan(scored), margin, scored)
    found.result = result_of(found.margin)
    found.used.append(label)


def _read_scores(table: Table, roles: Roles) -> Results:
    first, second, used = read_scores(table, roles)
    if (
        len(used) == 1
        and roles.layout.sides == layouts.TEAM
        and roles.get("result") not in (None, *used)
    ):
        # Beside an L, 3-1 is a loss: schedules often put the winner's score first.
        stated = table.parse(roles.labels["result"], _wins_and_losses)
        turn = stated * (first - second) < 0
        first, second = np.where(turn, second, first), np.where(turn, first, second)
    return Results(first, second, result_of(first - second), used=used)


def _wins_and_losses(texts: list[str]) -> np.ndarray:
    return cells.matching("(?i)w|win|won", texts).astype(int) - cells.matching(
        "(?i)l|loss|lost", texts
    )


def _credit_winners(table: Table, roles: Roles, found: Results) -> None:
    if found.used:
        table.refuse(found.result == 0, found.used[0], "says that the winner scored less")
    if not roles.layout.lists_unplayed:
        found.result = np.where(np.isnan(found.result), 1.0, found.result)
    if label := table.find("tie", "draw", "is_tie", "is_draw", "tied"):
        found.result = np.where(table.flags(label), 0.5, found.result)
    elif (label := roles.get("result")) and label not in found.used:
        ties = table.parse(
            label, lambda texts: cells.matching(_TIE_WORDS, [*map(cells.name_key, texts)])
        )
        found.result = np.where(ties, 0.5, found.result)


def _add_stated_results(table: Table, roles: Roles, found: Results) -> None:
    """Fill in the games that have no score. Where there is one, it decides."""
    for role in ("result", "winner"):
        label = roles.get(role)
        if label is None or label in found.used:
            continue
        scored = ~np.isnan(found.result)
        try:
            stated = _stated_results(table, roles, role)
        except InputError:
            if scored.any() or (role == "result" and roles.get("winner")):
                continue  # Some publishers give the name to a margin or a remark.
            raise
        overruled = int((scored & (np.abs(stated - found.result) > 0)).sum())
        reversed_ = np.abs(stated - found.result) == 1
        if not _is_tidy(roles) and reversed_.sum() > _MOST_OVERRULED * scored.sum():
            table.refuse(
                reversed_,
                label,
                "contradicts the score. Name the columns to believe with --column or columns=",
            )
        if _is_tidy(roles):
            found.filled_in = int((scored & np.isnan(stated)).sum())
        found.overruled = max(found.overruled, overruled)
        if not scored.any() or _is_tidy(roles) or (column_key(label) == role and not overruled):
            found.used.append(label)
        found.result = np.where(scored, found.result, stated)


def _stated_results(table: Table, roles: Roles, role: str) -> np.ndarray:
    label = roles.labels[role]
    codes, texts = table.coded(label)
    plain = list(map(cells.name_key, texts))
    named = None if _is_tidy(roles) else _named_winners(table, roles, role)
    # In 1, X, 2 the numbers are sides; in 1, 0.5, 0 they are the first side's points.
    numbered = "0" not in plain and (role == "winner" or set(plain) - NO_RESULT <= {*"12xd"})
    results = np.array([_result_of_word(text, roles, role, numbered) for text in plain])[codes]
    if {"1", "0", "-1"} <= set(plain) or {"0", "-1"} <= set(plain) <= {"0", "-1", ""}:
        results = np.where(np.array(plain)[codes] == "0", 0.5, results)  # The margin's sign.
    if named is not None:
        # Where teams are called A or 1, the column holds names only if it does throughout.
        by_name = np.where(np.isnan(named), results, named)
        if (results == -1).any() or not np.isin(by_name[np.isnan(named)], (0, 1)).any():
            results = by_name
    table.refuse(
        results == -1,
        label,
        "names neither side, and is not a tie"
        if role == "winner"
        else "is not a result such as 1, 0.5, 0 or H, D, A. If the column holds margins, say "
        + naming({"margin": label}),
    )
    return results


def _named_winners(table: Table, roles: Roles, role: str) -> np.ndarray | None:
    """Return 1 or 0 where the cell names the first or second side. Numbers may be points."""
    codes, texts = table.coded(roles.labels[role])
    if role == "result" and all(re.fullmatch(r"[-\d.,]*", text) for text in texts):
        return None
    keys = [cells.name_key(bare_name(text)) for text in texts]
    number_of = {key: number for number, key in enumerate(keys)}
    said = np.array([number_of[key] for key in keys], dtype=int)[codes]
    results = np.full(len(table), np.nan)
    for label, result in zip(roles.sides, (1.0, 0.0), strict=True):
        side, names = table.coded(label)
        numbers = [number_of.get(cells.name_key(bare_name(name)), -1) for name in names]
        results[np.array(numbers, dtype=int)[side] == said] = result
    return results


def _result_of_word(text: str, roles: Roles, role: str, numbered: bool) -> float:
    """Return 1, 0.5 or 0; NaN for no result yet; and -1 for a word that means none of them."""
    if text in NO_RESULT:
        return np.nan
    if re.fullmatch(_TIE_WORDS + "|0.5-0.5", text) and not _is_flag_true(text, roles, role):
        return 0.5
    first, second = ({column_key(label)} for label in roles.sides)
    if roles.layout.sides == layouts.HOME:
        first |= {"h", "home", "homewin", "hometeam"}
        second |= {"a", "v", "away", "awaywin", "awayteam", "visitor"}
    elif roles.layout.sides == layouts.FIRST:
        first, second = first | {"a", "first"}, second | {"b", "second"}
    if numbered:
        first, second = first | {"1"}, second | {"2"}
    key = column_key(text) if not text.startswith("-") else text
    if key in first or key in second:
        return float(key in first)
    if role == "result" and re.fullmatch(_WIN_WORDS + "|t|x", text):
        return 1.0
    return 0.0 if role == "result" and re.fullmatch(_LOSS_WORDS + "|f", text) else -1.0


def _is_flag_true(text: str, roles: Roles, role: str) -> bool:
    """Whether T or X means yes, as under a heading such as ``home_win``."""
    return text in ("t", "x") and column_key(roles.labels[role]).endswith(("win", "wins", "won"))
