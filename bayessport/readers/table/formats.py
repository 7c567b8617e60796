"""Telling file formats apart by their first bytes, and reading each to a frame."""

import io
import json
import re
import warnings

import pandas as pd
import pyarrow as pa

from bayessport.core.errors import InputError, name_some
from bayessport.core.limits import require_memory
from bayessport.core.notes import note
from bayessport.readers.cells import cell_text
from bayessport.readers.table.decoding import as_utf8
from bayessport.readers.table.delimited import frame_of_rows, read_delimited
from bayessport.readers.table.grid import Table
from bayessport.readers.table.headers import ROWS_SEARCHED, Wanted, column_key

_REFUSED = {
    b"\xd0\xcf\x11\xe0": "an old or protected Excel file. Save it as .xlsx or CSV",
    b"\x89HDF": "a netCDF file, such as a saved fit, and not a table",
}


def read_content(name: str, content: bytes, wanted: Wanted, encoding: str | None) -> list[Table]:
    """Return a file's cells, indexed by row number: one table, or a workbook's several."""
    magic = content[:4]
    if magic == b"PAR1":
        return [Table(name, _read_parquet(name, content, wanted))]
    if magic == b"PK\x03\x04":
        return _read_workbook(name, content, wanted)
    if magic in _REFUSED:
        raise InputError(f"{name} is {_REFUSED[magic]}.")
    content = as_utf8(name, content, encoding)
    if re.match(rb'\s*(\{\s*"|\[\s*[{\]])', content):
        return [Table(name, _read_json(name, content))]
    _refuse_other_text(name, content[:4096])
    return [read_delimited(name, content, wanted)]


def _refuse_other_text(name: str, start: bytes) -> None:
    """Say what to do with the files that are most often taken for tables."""
    if re.match(rb"\s*<(!doctype|html|\?xml)", start, re.IGNORECASE):
        raise InputError(f"{name} is a web page, not a table. Use the link to the raw CSV file.")
    if found := re.search(rb"^id,[A-Z0-9]{3}(\d{4})\d{5}\s*$", start, re.MULTILINE):
        year = found[1].decode()
        raise InputError(
            f"{name} is one of Retrosheet's raw event files. Convert them with Chadwick, in "
            f"their folder: cwevent -n -f 0-96 -y {year} {year}*.EV? > plays{year}.csv"
        )


def _read_parquet(name: str, content: bytes, wanted: Wanted) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        labels = file.schema_arrow.names
        kept = [labels[at] for at in wanted.positions(labels)]
        require_memory(f"The cells of {name}", file.metadata.num_rows * len(kept), "Split it.")
        cells = file.read(kept)
        frame = cells.to_pandas(ignore_metadata=True, date_as_object=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file: {error}") from None
    frame = frame.drop(columns="__index_level_0__", errors="ignore")
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _read_workbook(name: str, content: bytes, wanted: Wanted) -> list[Table]:
    """Read the sheet that fits best, and those under the same header, as for other seasons."""
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            book = pd.read_excel(
                io.BytesIO(content), None, header=None, dtype=object, na_filter=False
            )
    except Exception as error:  # The parsers underneath share no class of error.
        raise InputError(f"{name} cannot be read as an .xlsx workbook: {error}") from None
    sheets = {
        title: [list(map(cell_text, row)) for row in sheet.to_numpy()]
        for title, sheet in book.items()
    }
    headers = {
        title: header
        for title, rows in sheets.items()
        if (header := wanted.find_header(rows[:ROWS_SEARCHED]))
    }
    if not headers:
        raise InputError(f"{name} is empty.")
    best = max(headers.values(), key=lambda header: header.merit[0])
    columns = {title: set(map(column_key, each.labels)) for title, each in headers.items()}
    marks = wanted.expected.intersection(map(column_key, best.labels))
    alike = [t for t in headers if headers[t] is best or (len(marks) > 1 and marks <= columns[t])]
    if len(headers) > 1:
        others = [title for title in headers if title not in alike]
        rest = f", and not {name_some(others)}" if others else ""
        note(f"{name}: read the sheet{'s' * (len(alike) > 1)} {name_some(alike)}{rest}.")
    tables = []
    for title in alike:
        header, where = headers[title], f"{name}/{title}" if len(alike) > 1 else name
        rows = list(enumerate(sheets[title], start=1))[header.rows_before_data :]
        frame = frame_of_rows(where, rows, header, wanted)
        tables.append(Table(where, frame, separator="", left_out=header.left_out))
    return tables


def _read_json(name: str, content: bytes) -> pd.DataFrame:
    """Read JSON Lines, or one array of records."""
    is_array = content.lstrip().startswith(b"[")
    records = {}
    for number, line in enumerate([content] if is_array else content.splitlines(), start=1):
        try:
            if line.strip():
                records[number] = json.loads(line)
        except (ValueError, RecursionError) as error:
            row = getattr(error, "lineno", 1) if is_array else number
            raise InputError(
                f"{name}, row {row}: not JSON Lines or a JSON array of records "
                f"({getattr(error, 'msg', error)})."
            ) from None
    if is_array:
        records = dict(enumerate(records[1], start=1))
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"{name}, row {number}: expected a JSON object.")
    if not records:
        raise InputError(f"{name} is empty.")
    return pd.DataFrame(list(records.values()), index=list(records))
