"""Reading baseball play-by-play, file by file, in whichever layout each file has."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from bayessport.core.errors import InputError, name_some
from bayessport.core.notes import note
from bayessport.readers.baseball import cwevent, statcast
from bayessport.readers.baseball.plays import Plays
from bayessport.readers.table import Sources, Table, read_table
from bayessport.readers.table.sources import view_sources

_COLUMNS = (*cwevent.COLUMNS, *statcast.COLUMNS)


def iter_plays(sources: Sources, *, whole_rows: bool = False) -> Iterator[Plays]:
    """Yield the plays of each file or frame of ``cwevent`` output or Statcast pitches.

    Parameters
    ----------
    sources : path, DataFrame, or a list of them
    whole_rows : bool
        Whether to keep the columns that the model does not read.
    """
    for name, content in view_sources(sources):
        if isinstance(content, memoryview):
            _refuse_event_file(name, bytes(content[:4096]))
            content = io.BytesIO(content)
            content.name = name
        table = read_table(
            content,
            columns=None if whole_rows else _COLUMNS,
            expect=_COLUMNS,
            headerless=cwevent.field_names,
        )
        plays = _read(replace(table, name=name))
        for kind, count in plays.table.left_out.items():
            note(f"{name}: left out {count:,} {kind}{'s' * (count > 1)}.")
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


def _refuse_event_file(name: str, start: bytes) -> None:
    """Say how to convert one of Retrosheet's raw event files, if that is what this is."""
    if found := re.search(rb"^id,[A-Z0-9]{3}(\d{4})\d{5}\s*$", start, re.MULTILINE):
        year = found[1].decode()
        raise InputError(
            f"{name} is one of Retrosheet's raw event files. Convert them with Chadwick, in "
            f"their folder: cwevent -n -f 0-96 -y {year} {year}*.EV? > plays{year}.csv"
        )
