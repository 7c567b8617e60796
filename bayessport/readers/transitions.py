"""Reading a user's own chain: a log of moves from state to state, or counts of them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.core.notes import note
from bayessport.readers.cells import cell_text, spelling_key
from bayessport.readers.table import Sources, Table, iter_tables, note_omissions

_SPELLINGS = {
    "state": ("state", "from", "from_state", "current_state"),
    "next_state": ("next_state", "to", "to_state", "next"),
    "reward": ("reward", "rewards"),
    "count": ("count", "counts", "n", "freq", "frequency"),
    "group": ("group",),
    "outcome": ("outcome",),
}
_KNOWN = [spelling for spellings in _SPELLINGS.values() for spelling in spellings]
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_WORD = re.compile(r"[^\W\d_]{3}")
_LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class Transitions:
    """Moves between states, one entry for each row that was read.

    Attributes
    ----------
    states : list
        The states' labels, sorted: text, whole numbers or tuples.
    state, next_state : ndarray
        Positions in `states`.
    reward : ndarray or None
        None if there was no such column.
    count : ndarray
    group, outcome : Categorical or None
        Empty text where a state shares no row, and None if none does.
    """

    states: list[Any]
    state: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray | None
    count: np.ndarray
    group: pd.Categorical | None
    outcome: pd.Categorical | None


def read_transitions(sources: Sources) -> Transitions:
    """Read the columns ``state`` and ``next_state``, and any of ``reward, count, group, outcome``.

    Examples
    --------
    >>> read_transitions(pd.DataFrame({"From": [10, 9], "To": [9, "end"]})).states
    [9, 10, 'end']
    """
    if isinstance(sources, pd.Series):  # As value_counts() and groupby().size() return them.
        sources = sources.rename("count").reset_index()
    tables = [_tidy(table) for table in iter_tables(sources, expect=_KNOWN)]
    if not sum(map(len, tables)):
        raise InputError(f"{tables[0].name if tables else 'The input'} has no transitions.")
    rewarded = [bool(_find(table, "reward")) for table in tables]
    if any(rewarded) and not all(rewarded):
        lacking = tables[rewarded.index(False)].name
        raise InputError(f"{lacking} has no reward column, though other tables have.")

    states, state, next_state = _states(tables)
    reward = np.concatenate([_amounts(each, "reward") for each in tables]) if rewarded[0] else None
    count = np.concatenate([_counts(table) for table in tables])
    group = outcome = None
    if any(_find(table, "group") for table in tables):
        shared = pd.concat([_sharing(table) for table in tables])
        group, outcome = pd.Categorical(shared["group"]), pd.Categorical(shared["outcome"])
    return Transitions(states, state, next_state, reward, count, group, outcome)


def state_name(label: object) -> str:
    """Return the text by which a state is recognised, so that 7, 7.0 and "7" are one state."""
    return cell_text(plain_label(label))


def plain_label(label: object) -> Any:
    """Turn NumPy's scalars into Python's, and lists into tuples."""
    if isinstance(label, tuple | list | np.ndarray):
        return tuple(map(plain_label, label))
    if isinstance(label, np.number | np.bool_ | np.str_):
        label = label.item()
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _find(table: Table, column: str) -> str | None:
    return table.find(*_SPELLINGS[column])


def _ends(table: Table) -> list[str]:
    return [table.require(*_SPELLINGS[column]) for column in ("state", "next_state")]


def _tidy(table: Table) -> Table:
    for column in _ends(table):
        if table.frame[column].dtype == object:
            plain = pd.Series(list(map(plain_label, table.frame[column])), dtype=object).to_numpy()
            table = replace(table, frame=table.frame.assign(**{column: plain}))
    table = table.without_captions(*_ends(table))
    note_omissions(table)
    return table


def _states(tables: list[Table]) -> tuple[list[Any], np.ndarray, np.ndarray]:
    labels: dict[str, Any] = {}
    columns = []
    for table in tables:
        for column in _ends(table):
            codes, names = table.coded(column, required=True)
            columns.append((codes, names))
            labels |= zip(names, _labels(table, column, codes, names), strict=True)
    if not any(table.from_frame for table in tables) and all(map(_INTEGER.fullmatch, labels)):
        labels = {name: int(name) for name in labels}
    respelled = _respelled(columns)
    ordered = sorted(labels.keys() - respelled, key=lambda name: (_sorting_key(labels[name]), name))
    position = {name: at for at, name in enumerate(ordered)}
    position |= {name: position[usual] for name, usual in respelled.items()}
    coded = [np.array([position[name] for name in names], int)[codes] for codes, names in columns]
    states = [labels[name] for name in ordered]
    return states, np.concatenate(coded[::2]), np.concatenate(coded[1::2])


def _respelled(columns: list[tuple[np.ndarray, list[str]]]) -> dict[str, str]:
    """Map the spellings of a word to the commonest. Codes such as Bb and BB stay apart."""
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for codes, names in columns:
        for name, uses in zip(names, np.bincount(codes).tolist(), strict=True):
            cases = (name.lower(), name.upper(), name.title(), name.capitalize())
            if name in cases and _WORD.search(name):
                forms[spelling_key(name)][name] += uses
    respelled = {
        name: usual
        for uses in forms.values()
        for name in uses
        if name != (usual := max(uses, key=uses.__getitem__))
    }
    if respelled:
        note(f"Merged with another spelling of the state: {name_some(respelled)}.")
    return respelled


def _labels(table: Table, column: str, codes: np.ndarray, names: list[str]) -> list[Any]:
    """Keep a frame's numbers and tuples as they are, so that results are indexed by them."""
    values = table.frame[column]
    if not table.from_frame or values.dtype == "str":
        return names
    example = np.empty(len(names), dtype=int)
    example[codes] = np.arange(len(codes))
    if values.dtype.kind in "iu":
        return values.iloc[example].tolist()
    originals = map(plain_label, values.iloc[example].tolist())
    return [
        label if _is_plain(label) and not isinstance(label, str) else name
        for label, name in zip(originals, names, strict=True)
    ]


def _is_plain(label: object) -> bool:
    if type(label) is tuple:
        return all(map(_is_plain, label))
    return label is None or type(label) in (str, int, float, bool)


def _sorting_key(label: Any) -> tuple[int, Any]:
    if isinstance(label, tuple):
        return 1, tuple(map(_sorting_key, label))
    if isinstance(label, str) and _INTEGER.fullmatch(label):
        return 0, int(label)
    return (0, label) if isinstance(label, int | float) else (2, str(label))


def _amounts(table: Table, name: str) -> np.ndarray:
    column = table.require(*_SPELLINGS[name])
    amounts = table.numbers(column, required=True)
    table.refuse(np.abs(amounts) > _LARGEST, column, "is too large")
    return amounts


def _counts(table: Table) -> np.ndarray:
    if not (column := _find(table, "count")):
        if found := table.find("probability", "prob"):
            raise InputError(
                f"{table.name} has the column {found!r} but no 'count'. A posterior needs to know "
                "how often each move was seen. For known probabilities, use value_iteration."
            )
        return np.ones(len(table))
    counts = _amounts(table, "count")
    if (counts < 0).any():
        state = table.text(_ends(table)[0]).iloc[int((counts < 0).argmax())]
        table.refuse(counts < 0, column, f"is a negative count, for the state {state!r}")
    return counts


def _sharing(table: Table) -> pd.DataFrame:
    group = table.text("group") if _find(table, "group") else pd.Series("", table.frame.index)
    shares = (group != "").to_numpy()
    if not shares.any():
        return pd.DataFrame({"group": group, "outcome": group})
    if not _find(table, "outcome"):
        raise InputError(
            f"{table.name} has a group column, so it needs an outcome column too, to say which "
            "moves of a group's states are the same event."
        )
    outcome = table.text("outcome")
    table.refuse(
        shares & (outcome == "").to_numpy(), "outcome", "needs a name: the row has a group"
    )
    return pd.DataFrame({"group": group, "outcome": outcome.where(shares, "")})
