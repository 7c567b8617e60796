"""Finding a table's header among its first rows, and naming its columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

type Headerless = Callable[[list[str]], Sequence[str] | None]

ROWS_SEARCHED = 60


@lru_cache(maxsize=4096)
def column_key(name: object) -> str:
    """Reduce a column's name to what does not vary with case, spacing or punctuation.

    Examples
    --------
    >>> column_key(" Home Team"), column_key("home.team")
    ('hometeam', 'hometeam')
    """
    return re.sub(r"[\W_]+", "", str(name).casefold())


def is_unnamed(label: str) -> bool:
    """Whether a label stands for an empty header cell."""
    return label.startswith("Unnamed: ")


def unique_labels(cells: Iterable[object]) -> list[str]:
    """Name empty and repeated header cells as pandas does, so its frames read like the file.

    Examples
    --------
    >>> unique_labels(["PTS", "", " PTS"])
    ['PTS', 'Unnamed: 1', 'PTS.1']
    """
    labels: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(cells):
        label = name = str(cell).strip() or f"Unnamed: {position}"
        while label in labels:
            repeats[name] += 1
            label = f"{name}.{repeats[name]}"
        labels[label] = None
    return list(labels)


@dataclass(frozen=True)
class Header:
    """Where a table's data begin, and what its columns are called."""

    labels: list[str]
    rows_before_data: int
    # How many rows above the header have anything in them.
    titles: int
    # Higher for a reading of the file that is more likely right.
    merit: tuple[int, int]

    @property
    def left_out(self) -> Counter[str]:
        """The titles, as `Table.left_out` counts them."""
        return +Counter({"title row": self.titles})


@dataclass(frozen=True)
class Wanted:
    """What a caller knows of the columns. Names are held as `column_key` gives them."""

    only: frozenset[str] | None
    expected: frozenset[str]
    headerless: Headerless | None

    def positions(self, labels: Sequence[str]) -> list[int]:
        """Return the columns to read; all, if none is wanted, so that a message can list them."""
        every = list(range(len(labels)))
        if self.only is None:
            return every
        return [at for at in every if column_key(labels[at]) in self.only] or every

    def find_header(self, rows: Sequence[list[str]]) -> Header | None:
        """Pick the row with the most expected names, or else the first that is no title."""
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        if not any(filled):
            return None
        widths = sorted(count for count in filled if count)
        usual = widths[len(widths) // 2]
        known = [len(self.expected.intersection(map(column_key, row))) for row in rows]
        least = max(max(filled) / 2, min(2, max(filled)))
        first = next(at for at, count in enumerate(filled) if count >= least)
        if self.headerless and (names := self.headerless([cell.strip() for cell in rows[first]])):
            spare = [""] * (len(rows[first]) - len(names))
            labels = unique_labels([*names, *spare])[: len(rows[first])]
            return Header(labels, first, sum(map(bool, filled[:first])), (len(labels), usual))
        best = known.index(max(known))
        # A row of data may hold a few of the words too, such as "home" and "winner".
        at = best if known[best] >= 2 and (best < first or known[best] > known[first]) else first
        titles = sum(map(bool, filled[:at]))
        return Header(unique_labels(rows[at]), at + 1, titles, (known[at], min(usual, filled[at])))
