"""Telling file formats apart by their first bytes, and reading each to a frame."""

import io
import json
import re
import warnings

import pandas as pd
import pyarrow as pa

from bayessport.core.errors import InputError, name_some
from bayessport.core.notes import note
from bayessport.readers.cells import cell_text
from bayessport.readers.table.delimited import as_utf8, frame_of_rows, read_delimited
from bayessport.readers.table.headers import ROWS_SEARCHED, Wanted

_REFUSED = {
    b"\xd0\xcf\x11\xe0": "an old or protected Excel file. Save it as .xlsx or CSV",
    b"\x89HDF": "a netCDF file, such as a saved fit, and not a table",
}


def read_content(
    name: str, content: memoryview, wanted: Wanted, encoding: str | None
) -> tuple[pd.DataFrame, str | None]:
    """Return a file's cells, indexed by row number, and `Table.separator`."""
    magic = bytes(content[:4])
    if magic == b"PAR1":
        return _read_parquet(name, content, wanted), None
    if magic == b"PK\x03\x04":
        return _read_workbook(name, content, wanted), ""
    if magic in _REFUSED:
        raise InputError(f"{name} is {_REFUSED[magic]}.")
    content = as_utf8(name, content, encoding)
    if re.match(rb'\s*(\{\s*"|\[\s*[{\]])', content):
        return _read_json(name, bytes(content)), None
    if re.match(rb"\s*<(!doctype|html|\?xml)", content, re.IGNORECASE):
        raise InputError(f"{name} is a web page, not a table. Use the link to the raw CSV file.")
    return read_delimited(name, content, wanted)


def _read_parquet(name: str, content: memoryview, wanted: Wanted) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        labels = file.schema_arrow.names
        cells = file.read([labels[at] for at in wanted.positions(labels)])
        frame = cells.to_pandas(ignore_metadata=True, date_as_object=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file: {error}") from None
    frame = frame.drop(columns="__index_level_0__", errors="ignore")
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _read_workbook(name: str, content: memoryview, wanted: Wanted) -> pd.DataFrame:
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
    title = max(headers, key=lambda each: headers[each].merit[0])
    if others := [each for each in headers if each != title]:
        note(f"{name}: read the sheet {title!r}, and not {name_some(others)}.")
    rows = list(enumerate(sheets[title], start=1))[headers[title].rows_before_data :]
    return frame_of_rows(name, rows, headers[title], wanted)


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
