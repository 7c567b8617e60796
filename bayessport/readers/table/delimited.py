"""CSV and its relatives, to a frame of text whose index is each row's number in the file."""

import contextlib
import csv
import io
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from bayessport.core.errors import InputError
from bayessport.readers.table.columns import map_columns
from bayessport.readers.table.grid import Table
from bayessport.readers.table.headers import ROWS_SEARCHED, Header, Wanted

_SEPARATORS = ",;\t|"
_END = "\x00end"
_BATCH_ROWS = 20_000
_BLOCK_BYTES = 2**20


def read_delimited(name: str, content: bytes, wanted: Wanted) -> Table:
    """Split UTF-8 text into cells, by the separator that does so best."""
    readings = {}
    present = [each for each in _SEPARATORS if each.encode() in content[:_BLOCK_BYTES]]
    for separator in present or ",":
        try:
            top = list(islice(csv.reader(_lines(content), **_dialect(separator)), ROWS_SEARCHED))
        except csv.Error:
            top = [line.rstrip("\r\n").split(separator) for line in islice(_lines(content), 9)]
        if header := wanted.find_header(top):
            readings[separator] = header
        else:
            raise InputError(f"{name} is empty.")
    separator = max(readings, key=lambda each: readings[each].merit)
    header = readings[separator]
    frame = _read_lines(name, content, separator, header, wanted)
    if frame is None:
        rows = islice(_numbered_rows(name, content, separator), header.rows_before_data, None)
        frame = frame_of_rows(name, rows, header, wanted)
    return Table(name, frame, separator=separator, left_out=header.left_out)


def _dialect(separator: str) -> dict:
    return {"delimiter": separator, "skipinitialspace": True}


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(content), encoding="utf-8", newline="")


def _count(content: bytes, text: str) -> int:
    """Count a few ASCII characters in a row, in blocks that stay in the processor's cache."""
    codes = np.frombuffer(content, dtype=np.uint8)

    def in_block(start: int) -> int:
        block = codes[start : start + _BLOCK_BYTES + len(text) - 1]
        places = max(0, len(block) - len(text) + 1)
        matches = (block[at : at + places] == code for at, code in enumerate(text.encode()))
        return int(np.count_nonzero(reduce(np.logical_and, matches)))

    return sum(map_columns(in_block, range(0, len(codes), _BLOCK_BYTES), len(codes) // 100))


def _read_lines(
    name: str, content: bytes, separator: str, header: Header, wanted: Wanted
) -> pd.DataFrame | None:
    """Read with Arrow, many times faster than the csv module, if every line is one row."""
    quoted = b'"' in content
    if quoted and _count(content, f'{separator} "'):
        return None  # Arrow does not see a quote that follows a space.
    kept = [header.labels[at] for at in wanted.positions(header.labels)]
    skipped = header.rows_before_data
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    # Arrow numbers the ragged rows only on one thread, so first hope that there are none.
    for handler in (None, set_aside):
        with contextlib.suppress(pa.ArrowInvalid):
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    column_names=header.labels, skip_rows=skipped, use_threads=handler is None
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator, ignore_empty_lines=False, invalid_row_handler=handler
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(kept, pa.large_string()),
                    include_columns=kept,
                    check_utf8=False,
                ),
            )
            break
    else:
        return None
    numbers = pd.RangeIndex(skipped + 1, skipped + len(cells) + len(ragged) + 1)
    if quoted and numbers.stop - 1 != _count(content, "\n") + (content[-1:] != b"\n"):
        return None  # A quoted cell spans lines.
    if not ragged:
        return cells.to_pandas().set_axis(numbers)
    if any(text.count('"') % 2 or len(text) > csv.field_size_limit() for text in ragged.values()):
        return None
    rows = zip(ragged, csv.reader(ragged.values(), **_dialect(separator)), strict=True)
    regular = cells.to_pandas().set_axis(numbers.drop(list(ragged)))
    return pd.concat([regular, frame_of_rows(name, rows, header, wanted)]).sort_index()


def _numbered_rows(name: str, content: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(chain(_lines(content), [_END]), **_dialect(separator))
    line = 1
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        pass
    raise InputError(
        f"{name}, row {line}: a quotation mark is never closed, or a cell is longer than "
        f"{csv.field_size_limit():,} characters."
    )


def frame_of_rows(
    name: str, rows: Iterable[tuple[int, list[str]]], header: Header, wanted: Wanted
) -> pd.DataFrame:
    """Gather numbered rows of data, of any width, under `header`."""
    width, kept = len(header.labels), wanted.positions(header.labels)
    remaining = iter(rows)
    batches: list[pd.DataFrame] = []
    while (batch := list(islice(remaining, _BATCH_ROWS))) or not batches:
        for number, row in batch:
            if len(row) < width:
                row += [""] * (width - len(row))
            elif len(row) > width and any(map(str.strip, row[width:])):
                raise InputError(
                    f"{name}, row {number}: {len(row)} cells under a header of {width}. "
                    "Put quotation marks around a cell that holds the separator."
                )
        cells = {header.labels[at]: [row[at] for _, row in batch] for at in kept}
        batches.append(pd.DataFrame(cells, [number for number, _ in batch], dtype="str"))
    return pd.concat(batches)
