"""Matching a table to a layout."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bayessport.core.errors import InputError, name_some, unknown_name
from bayessport.readers.games import layouts
from bayessport.readers.games.layouts import Layout
from bayessport.readers.table import Table
from bayessport.readers.table.headers import column_key, is_unnamed

_COUNTS = {"home_wins", "away_wins", "ties"}
_OUTCOMES = {"score", "away_home_score", "result", "margin", "winner", *_COUNTS}
_SCORES = {f"{side}_score" for sides in layouts.SIDES for side in sides}


@dataclass(frozen=True)
class Roles:
    """The layout of one table, and the label of the column that plays each role."""

    layout: Layout
    labels: Mapping[str, str]
    # The roles that the user named, whose columns are never second-guessed.
    given: frozenset[str]

    def get(self, role: str) -> str | None:
        """Return the label of a role's column, if there is one."""
        return self.labels.get(role)

    def pair(self, suffix: str = "") -> tuple[str, str] | None:
        """Return the labels of both sides' columns, such as their ``_score``, if both exist."""
        first, second = (self.get(side + suffix) for side in self.layout.sides)
        return (first, second) if first and second else None

    @property
    def sides(self) -> tuple[str, str]:
        """The labels of the columns that name the two sides."""
        first, second = self.layout.sides
        return self.labels[first], self.labels[second]


def check_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    """Return the user's ``{role: column}``, which may have been typed the other way round."""
    if not isinstance(columns, Mapping | None):
        raise InputError("columns must map roles to columns, as in columns={'home': 'Host'}.")
    pairs = [(str(role), str(column)) for role, column in (columns or {}).items()]
    role_of_key = {column_key(role): role for role in layouts.SPELLINGS}
    for attempt in (pairs, [pair[::-1] for pair in pairs]):
        if all(column_key(role) in role_of_key for role, _ in attempt):
            return {role_of_key[column_key(role)]: column for role, column in attempt}
    unknown = next(role for role, _ in pairs if column_key(role) not in role_of_key)
    raise unknown_name("column role", unknown, layouts.SPELLINGS, "Write the role first.")


def find_roles(table: Table, columns: Mapping[str, str]) -> Roles:
    """Pick the first layout that fits the table and the user's `columns`."""
    given = {role: table.require(column) for role, column in columns.items()}
    # `winner` alone may be a column that says which of two other sides won.
    named = [sides for sides in layouts.SIDES if (set(sides) - {"winner"}) & set(given)]
    for layout in layouts.LAYOUTS:
        if (named and layout.sides != named[0]) or (given and layout is layouts.TIDY):
            continue
        if not all(map(table.find, layout.marks.split())):
            continue
        spellings = {**layouts.SPELLINGS, **layout.columns}
        if all(side in given or table.find(*spellings[side].split()) for side in layout.sides):
            labels = _labels(table, layout, spellings, given)
            if set(layout.sides) <= set(labels):
                return Roles(_renamed(layout, given), labels, frozenset(given))
    raise InputError(advice(table, "the two sides", ["home", "away", "home_score", "away_score"]))


def _renamed(layout: Layout, given: Mapping[str, str]) -> Layout:
    return replace(layout, name=f"{layout.name}, columns as given") if given else layout


def _labels(
    table: Table, layout: Layout, spellings: Mapping[str, str], given: Mapping[str, str]
) -> dict[str, str]:
    others = {side for sides in layouts.SIDES for side in sides} - set(layout.sides)
    off = {f"{side}_score" for side in others} | (others - {"winner"})
    if misplaced := off & set(given):
        raise InputError(
            f"The column role {min(misplaced)!r} does not go with "
            f"{layout.sides[0]!r} and {layout.sides[1]!r}."
        )
    outcomes = (_OUTCOMES | _SCORES) - set(layout.sides)
    if outcomes & set(given):  # The user has said where the results are.
        off |= outcomes.difference(*(each for each in (_SCORES, _COUNTS) if each & set(given)))
    labels = dict(given)
    for role in layout.sides:
        _claim(labels, role, table.find(*spellings[role].split()))
    if set(layout.sides) <= set(labels) and not off >= _SCORES:
        for role, label in _twin_scores(table, layout, labels).items():
            _claim(labels, role, label)
    scores = [f"{side}_score" for side in layout.sides]
    if not all(role in labels or table.find(*spellings[role].split()) for role in scores):
        off |= set(scores)  # A lone "score" holds both.
    for role in spellings:
        if role not in off:
            _claim(labels, role, table.find(*spellings[role].split()))
    if layout.postseason:  # Its column may have another role too.
        labels.setdefault("postseason", table.find(*spellings["postseason"].split()) or "")
    if layout.sides != layouts.HOME and (marker := _venue_marker(table, layout, labels)):
        labels.setdefault("location", marker)
    return {role: label for role, label in labels.items() if label}


def _claim(labels: dict[str, str], role: str, label: str | None) -> None:
    if label and role not in labels and label not in labels.values():
        labels[role] = label


def _twin_scores(table: Table, layout: Layout, labels: Mapping[str, str]) -> dict[str, str]:
    """Pair two columns of one name with the sides, in the order that the sides are listed."""
    sides = sorted(layout.sides, key=lambda side: table.labels.index(labels[side]))
    lowered = {label.casefold(): label for label in table.labels}
    for word in layouts.TWIN_SCORES:
        if (label := lowered.get(word)) and layout is not layouts.TIDY:
            twin = lowered.get(f"{word}.1") or lowered.get(f"{word}_duplicated_0")
            if twin := twin or _under_one_heading(table, label):
                return {f"{sides[0]}_score": label, f"{sides[1]}_score": twin}
    return {}


def _under_one_heading(table: Table, label: str) -> str | None:
    """Find the second of two columns of numbers whose header cells were merged."""
    after = table.labels[table.labels.index(label) + 1 :]
    if not (after and is_unnamed(after[0])):
        return None
    first, second = (table.holds(each, str.isdigit) for each in (label, after[0]))
    return after[0] if first.any() and (first == second).all() else None


def _venue_marker(table: Table, layout: Layout, labels: Mapping[str, str]) -> str | None:
    """Find a column of ``@`` and ``N``, as Sports Reference has, whatever its name."""
    short = [label for label in table.labels if len(label) <= 4 or is_unnamed(label)]
    beside = table.labels[table.labels.index(labels.get(layout.sides[1], table.labels[0])) - 1]
    blank = None
    for label in dict.fromkeys([beside, *short]):
        if label in labels.values():
            continue
        marks = {text.casefold() for text in table.distinct(label)}
        if marks & {"@", "at"}:
            return label
        if label == beside and layout.lists_unplayed and marks <= {"", "n"}:
            blank = label  # Every winner was at home.
    return blank


def naming(columns: dict[str, str]) -> str:
    """Show how to give columns their roles, on the command line and in Python.

    Examples
    --------
    >>> print(naming({"home": "Team A"}))
    --column 'home=Team A', or columns={'home': 'Team A'}
    """
    options = (f"--column {shlex.quote(f'{role}={label}')}" for role, label in columns.items())
    return f"{' '.join(options)}, or columns={columns}"


def advice(table: Table, what: str, roles: list[str]) -> str:
    """Write the message that lists a table's columns and shows the option to type."""
    return (
        f"{table.name}: cannot tell which columns hold {what}. "
        f"Its columns are {name_some(table.labels, 40)}.\n"
        f"Name them with {naming(dict.fromkeys(roles, 'COLUMN'))}.\n"
        "Other roles are date, neutral, winner and loser, score (as in 2-1), result and margin."
    )
