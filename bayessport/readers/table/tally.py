"""Saying what was left out of a table."""

import re
from collections import Counter

from bayessport.core.notes import note
from bayessport.readers.table.grid import Table


def note_omissions(table: Table) -> None:
    """Tell the user what was left out of a table, if anything was."""
    for sentence in omissions(table.left_out):
        note(f"Read {table.name}. {sentence}")


def omissions(left_out: Counter[str]) -> list[str]:
    """Return the sentence that counts each kind of row left out, if any was.

    Examples
    --------
    >>> omissions(Counter({"walkover": 1, "game of another season": 2}))
    ['Left out: 1 walkover, 2 games of another season.']
    """
    kinds = ", ".join(counted(count, kind) for kind, count in (+left_out).items())
    return [f"Left out: {kinds}."] if kinds else []


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, in the plural where that is needed."""
    plural = re.sub(r"(?= of | that | outside )|$", "s", noun, count=1)
    return f"{count:,} {noun if count == 1 else plural}"
