"""One name for each team, however its files spell it."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError
from bayessport.readers.cells import cell_text, name_key, spelling_key
from bayessport.readers.table import Source, Table, column_key, read_table

type Aliases = Mapping[Any, Any] | pd.Series | Source

# "(5) Duke", "#5 Duke" and "No. 5 Duke", but not "1. FC Koln" or "1860 Munich".
_POLL_RANK = re.compile(r"^(\(\d{1,2}\) ?|\[\d{1,2}\] ?|#\d{1,2} |No\. ?\d{1,2} )(?=\S)")
# football.csv counts each club's games after its name.
_GAME_COUNT = re.compile(r" \(\d{1,2}\)$")
_ALIAS_HEADER = re.compile(r"(old|new|team|player)?(id|name|code|abbr)?|from|to|alias")
_OLD_NAMES = re.compile(r"old(id|name|code|abbr)?|from")


class Roster:
    """Numbers teams as tables are read, and names them once all have been."""

    def __init__(self) -> None:
        # A team is its id where the layout has ids, and else its name however it is typed.
        self._number_of: dict[tuple[str, str], int] = {}
        self._spellings: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def enrol(self, table: Table, label: str, id_label: str | None, counted: bool) -> np.ndarray:
        """Return the number of the team in each row of a column."""
        codes, texts = table.coded(label, required=True)
        names = [bare_name(_GAME_COUNT.sub("", text) if counted else text) for text in texts]
        keys = [("", spelling_key(name)) for name in names]
        if id_label is not None:
            id_codes, ids = table.coded(id_label)
            codes, pairs = pd.factorize(codes * len(ids) + id_codes)
            names = [names[pair // len(ids)] for pair in pairs]
            own_ids = [ids[pair % len(ids)] for pair in pairs]
            keys = [
                (id_, "" if id_ else spelling_key(name))
                for id_, name in zip(own_ids, names, strict=True)
            ]
        numbers = [self._number_of.setdefault(key, len(self._number_of)) for key in keys]
        for number, name, count in zip(numbers, names, np.bincount(codes).tolist(), strict=True):
            self._spellings[number][name] += count
        return np.array(numbers, dtype=np.int32).take(codes)

    def names(self) -> list[str]:
        """Return each team's commonest spelling. Namesakes are told apart by their ids."""
        names = [_best_spelling(self._spellings[number]) for number in self._number_of.values()]
        uses = Counter(name_key(name) for name in names)
        return [
            f"{name} ({id_})" if id_ and uses[name_key(name)] > 1 else name
            for name, (id_, _) in zip(names, self._number_of, strict=True)
        ]

    def respelled(self) -> list[str]:
        """Return the spellings that gave way to another."""
        return [
            spelling
            for spellings in self._spellings.values()
            if len(spellings) > 1
            for spelling in spellings
            if spelling != _best_spelling(spellings)
        ]


def bare_name(text: str) -> str:
    """Take a poll rank off the front of a name.

    Examples
    --------
    >>> bare_name("(5) Duke"), bare_name("1860 Munich")
    ('Duke', '1860 Munich')
    """
    return _POLL_RANK.sub("", text)


def _best_spelling(spellings: Counter[str]) -> str:
    return max(spellings, key=lambda name: (spellings[name], not name.islower(), name))


def read_aliases(aliases: Aliases | None, encoding: str | None = None) -> dict[str, str]:
    """Return ``{name_key(old name): new name}``, with chains of renamings followed."""
    if aliases is None:
        return {}
    if isinstance(aliases, Mapping | pd.Series):
        pairs = [(cell_text(old), cell_text(new)) for old, new in aliases.items()]
    elif isinstance(aliases, str | os.PathLike | pd.DataFrame):
        pairs = _listed_aliases(read_table(aliases, encoding=encoding))
    else:
        raise InputError("aliases must map old names to new, as in aliases={'OAK': 'LV'}.")
    if blank := [old for old, new in pairs if not new]:
        raise InputError(f"The alias of {blank[0]!r} is empty.")
    renamed = {name_key(old): new for old, new in pairs}
    return {old: _last_name(old, renamed) for old in renamed}


def _listed_aliases(table: Table) -> list[tuple[str, str]]:
    if len(table.labels) < 2:
        raise InputError(f"{table.name} needs two columns: old names or ids, then new names.")
    labels = table.labels[:2]
    first, second = map(column_key, labels)
    has_header = table.from_frame or _ALIAS_HEADER.fullmatch(first)
    says_old = [bool(_OLD_NAMES.fullmatch(key)) for key in (first, second)]
    if has_header and says_old == [False, True]:
        labels.reverse()
    old, new = (table.text(label, required=True) for label in labels)
    pairs = list(zip(old, new, strict=True))
    return pairs if has_header else [(labels[0], labels[1]), *pairs]


def _last_name(old: str, renamed: dict[str, str]) -> str:
    seen, name = {old}, renamed[old]
    while (key := name_key(name)) in renamed and renamed[key] != name:
        if key in seen:
            return renamed[old]  # Teams that trade names.
        seen.add(key)
        name = renamed[key]
    return name


def apply_aliases(names: list[str], aliases: Mapping[str, str]) -> tuple[np.ndarray, list[str]]:
    """Return each team's number after renaming and merging, and the names that remain."""
    renamed = [aliases.get(name_key(name), name) for name in names]
    spelling = {name_key(name): name for name in [*renamed, *aliases.values()]}
    numbers, remaining = pd.factorize(np.array([name_key(name) for name in renamed], dtype=object))
    return numbers.astype(np.int32), [spelling[key] for key in remaining]
