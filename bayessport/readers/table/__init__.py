"""The one table reader, for games, fixtures, chain transitions and play-by-play.

`sources` fetches bytes, `decoding`, `formats` and `delimited` split them into cells under the row
that `headers` picks, and a `grid.Table` reads those cells as text, numbers, flags or dates.
"""

from bayessport.readers.table.grid import Table
from bayessport.readers.table.headers import column_key
from bayessport.readers.table.reading import iter_tables, read_table
from bayessport.readers.table.sources import Source, Sources
from bayessport.readers.table.tally import counted, note_omissions, omissions

__all__ = [
    "Source",
    "Sources",
    "Table",
    "column_key",
    "counted",
    "iter_tables",
    "note_omissions",
    "omissions",
    "read_table",
]
