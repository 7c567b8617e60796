"""Printing a table of results to standard output."""

import sys
from typing import TYPE_CHECKING

from bayessport.core.notes import printable

if TYPE_CHECKING:
    import pandas as pd


def print_table(table: "pd.DataFrame", format: str, title: str | None = None) -> None:
    """Print `table` as aligned text, CSV or JSON. A named index becomes the first columns."""
    table = table.reset_index(drop=all(name is None for name in table.index.names))
    if format == "csv":
        table.to_csv(sys.stdout, index=False)
    elif format == "json":
        print(table.to_json(orient="records", date_format="iso"))
    else:
        if title:
            print(printable(title))
        print(table.to_string(index=False, float_format="%.3f"))
    sys.stdout.flush()
