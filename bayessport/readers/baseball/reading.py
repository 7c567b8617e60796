"""Reading baseball play-by-play, file by file, in whichever layout each file has."""

from collections.abc import Iterator

from bayessport.core.errors import InputError, name_some
from bayessport.readers.baseball import cwevent, statcast
from bayessport.readers.baseball.plays import Plays
from bayessport.readers.table import Sources, Table, iter_tables, note_omissions

_COLUMNS = (*cwevent.COLUMNS, *statcast.COLUMNS)


def iter_plays(sources: Sources, *, whole_rows: bool = False) -> Iterator[Plays]:
    """Yield the plays of each file or frame of ``cwevent`` output or Statcast pitches.

    Parameters
    ----------
    sources : path, DataFrame, or a list of them
    whole_rows : bool
        Whether to keep the columns that the model does not read.
    """
    columns = None if whole_rows else _COLUMNS
    for table in iter_tables(
        sources, columns=columns, expect=_COLUMNS, headerless=cwevent.field_names
    ):
        plays = _read(table)
        note_omissions(plays.table)
        yield plays


def _read(table: Table) -> Plays:
    if table.find("INN_CT", "OUTS_CT"):
        read, marks = cwevent.read_cwevent, ("GAME_ID", "INN_CT")
    elif table.find("game_pk", "inning_topbot"):
        read, marks = statcast.read_statcast, ("game_pk", "inning")
    else:
        raise InputError(
            f"{table.name} is neither cwevent output nor a Statcast export: it has no column "
            f"INN_CT or game_pk. Its columns are {name_some(table.labels, 12)}."
        )
    table = table.without_captions(*marks)
    if not len(table):
        raise InputError(f"{table.name} has no plays.")
    return read(table)
