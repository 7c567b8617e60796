"""From any source to a `Table`, without its empty rows and repeated headers."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.readers import cells
from bayessport.readers.table.formats import read_content
from bayessport.readers.table.grid import Table
from bayessport.readers.table.headers import (
    Headerless,
    Wanted,
    column_key,
    is_unnamed,
    unique_labels,
)
from bayessport.readers.table.sources import Source, Sources, open_sources
from bayessport.readers.table.tally import note_omissions


def iter_tables(
    sources: Sources,
    *,
    columns: Iterable[str] | None = None,
    expect: Iterable[str] = (),
    headerless: Headerless | None = None,
    encoding: str | None = None,
) -> Iterator[Table]:
    """Read files one at a time. Empty rows, titles and repeated headers are left out.

    Parameters
    ----------
    sources : path, URL, "-", open file, DataFrame, or a list of them
        CSV and its relatives, Parquet, Excel or JSON Lines, compressed or not.
    columns : iterable of str, optional
        Read only these columns, where they exist.
    expect : iterable of str
        Names that mark the header row, besides `columns`.
    headerless : callable, optional
        Given the first row, returns the columns' names if that row is data, and None if not.
    encoding : str, optional
        Needed for text that is not UTF-8, UTF-16 or Windows-1252.

    Yields
    ------
    Table
    """
    only = None if columns is None else frozenset(map(column_key, columns))
    wanted = Wanted(only, frozenset(map(column_key, expect)).union(only or ()) - {""}, headerless)
    for name, content in open_sources(sources):
        if isinstance(content, pd.DataFrame):
            tables = [Table(name, content, from_frame=True)]
        else:
            with content:  # Closing it frees as much memory as the file takes.
                tables = read_content(name, content.getvalue(), wanted, encoding)
        for table in tables:
            yield _without_filler(replace(table, frame=_labelled(table.frame, wanted)), wanted)


def read_table(
    source: Source,
    *,
    columns: Iterable[str] | None = None,
    expect: Iterable[str] = (),
    encoding: str | None = None,
) -> Table:
    r"""Read one file or frame as `iter_tables` does, and say what was left out of it.

    Examples
    --------
    >>> import io
    >>> table = read_table(io.StringIO("My league\n\nTeam;Goal Diff\nNA;2,5\n007;many\n"))
    >>> table.text("team").tolist()
    ['NA', '007']
    >>> table.numbers("goal_diff")
    Traceback (most recent call last):
    bayessport.core.errors.InputError: the stream, row 5, column 'Goal Diff': 'many' is not a ...
    """
    table, *others = iter_tables(source, columns=columns, expect=expect, encoding=encoding)
    if others:
        names = name_some(each.name for each in [table, *others])
        raise InputError(f"Expected one table, but found {names}.")
    note_omissions(table)
    return table


def _labelled(frame: pd.DataFrame, wanted: Wanted) -> pd.DataFrame:
    """Give a frame unique text labels, and keep its wanted columns."""
    found = frame.columns.tolist()
    if wanted.headerless and len(frame) and found == list(range(len(found))):
        names = wanted.headerless(list(map(cells.cell_text, frame.iloc[0]))) or []
        frame = frame.set_axis([*names, *found[len(names) :]][: len(found)], axis=1)
    for level in frame.index.names:
        if level is not None and level not in found and column_key(level) in wanted.expected:
            frame = frame.assign(**{str(level): frame.index.get_level_values(level)})
    labels = unique_labels(found := frame.columns.tolist())
    if labels != found:
        frame = frame.set_axis(labels, axis=1)
    kept = wanted.positions(labels)
    return frame if len(kept) == len(labels) else frame.iloc[:, kept]


def _without_filler(table: Table, wanted: Wanted) -> Table:
    """Drop empty rows and repeats of the header."""
    if not table.labels:
        raise InputError(f"{table.name} is empty.")
    # Most rows fail either test in one column, so the one with the least text goes first.
    labels = list(table.labels)
    labels[:9] = sorted(labels[:9], key=lambda label: table.frame[label].array.nbytes)
    table.prepare(label for label in labels[:2] if column_key(label) in wanted.expected)
    table = table.drop(_in_every_column(table, labels, _is_empty), "empty row")
    named = [label for label in labels if not is_unnamed(label)]
    if not named:
        return table
    return table.drop(_in_every_column(table, named, _is_own_label), "repeated header")


def _in_every_column(
    table: Table, labels: list[str], test: Callable[[Table, str], np.ndarray]
) -> np.ndarray:
    """Mark the rows whose cells all pass `test`. A clean table costs one column's worth."""
    marked = test(table, labels[0]).copy()
    for label in labels[1:]:
        if not marked.any():
            break
        marked[marked] = test(Table(table.name, table.frame[label][marked].to_frame()), label)
    return marked


def _is_empty(table: Table, label: str) -> np.ndarray:
    values = table.frame[label]
    if values.dtype == "str":
        return table.holds(label, lambda text: not text)
    return (values.isna() | (values == "") if values.dtype == object else values.isna()).to_numpy()


def _is_own_label(table: Table, label: str) -> np.ndarray:
    if table.frame[label].dtype != "str":
        return np.zeros(len(table), dtype=bool)
    names = {cells.cell_text(name).lower() for name in (label, re.sub(r"\.\d+$", "", label))}
    # After a byte-order mark, which a joined file may bring along, quotes stay in the cell.
    return table.holds(label, lambda text: text.strip('"').lower() in names)
