"""Printing a table of results to standard output."""

import io
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def print_table(table: "pd.DataFrame", format: str, title: str | None = None) -> None:
    """Print `table` as aligned text, CSV or JSON. A named index becomes the first columns."""
    from bayessport.cli import writers

    keys = sum(name is not None for name in table.index.names)
    table = table.reset_index(drop=not keys, allow_duplicates=True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file must hold every name whatever the locale; a terminal shows what it can.
        for_file = format == "csv" and not sys.stdout.isatty()
        sys.stdout.reconfigure(encoding="utf-8" if for_file else None, errors="backslashreplace")
    if format == "csv":
        writers.write_csv(table, sys.stdout)
    elif format == "json":
        writers.write_json(table, sys.stdout)
    else:
        writers.write_text(table, sys.stdout, title, keys)
    sys.stdout.flush()
