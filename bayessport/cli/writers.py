"""Tables as aligned text, CSV and JSON. Users' text stays text in all three."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from bayessport.core.notes import printable
from bayessport.readers.cells import guarded

_GAP = "  "
_BATCH_ROWS = 20_000


def write_csv(table: pd.DataFrame, file: TextIO) -> None:
    """Write CSV with full precision, in which a spreadsheet finds no formula."""

    def safe(text: str) -> str:
        # The csv module would leave a lone carriage return unquoted.
        return guarded(printable(text) if file.isatty() else re.sub("\r\n?", "\n", text))

    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(safe(_label(label)) for label in table.columns)
    for batch in _batches(table):
        columns = [
            pa.array(values, from_pandas=True).cast(pa.string()).to_pylist()
            if values.dtype.kind in "iuf"
            else _each_distinct(values, lambda value: safe(_text(value)))
            for _, values in batch.items()
        ]
        writer.writerows(zip(*columns, strict=True))


def write_json(table: pd.DataFrame, file: TextIO) -> None:
    """Write an array of records with full precision. What is not a finite number is null."""
    labels = list(map(_label, table.columns))
    encode = json.JSONEncoder(allow_nan=False).encode
    separator = "\n"
    file.write("[")
    for batch in _batches(table):
        columns = [_json_values(values) for _, values in batch.items()]
        for row in zip(*columns, strict=True):
            file.write(separator + encode(dict(zip(labels, row, strict=True))))
            separator = ",\n"
    file.write("\n]\n")


def write_text(table: pd.DataFrame, file: TextIO, title: str | None, keys: int) -> None:
    """Write aligned columns. A Rich table would crop or wrap cells; here, columns go in blocks."""
    console = Console(file=file, soft_wrap=True)
    columns = [_aligned(_label(label), values) for label, values in table.items()]
    widths = [cell_len(column[0]) for column in columns]
    room = console.width if file.isatty() else math.inf
    rule = "\u2500" if console.encoding.startswith("utf") else "-"
    if title:
        console.print(Text(printable(title), style="italic"))
    for number, block in enumerate(_blocks(widths, keys or _leading_names(table), room)):
        lines = (
            _GAP.join(row).rstrip() for row in zip(*(columns[at] for at in block), strict=True)
        )
        console.print(Text("\n" * bool(number) + next(lines, ""), style="bold"))
        console.print(Text(_GAP.join(rule * widths[at] for at in block), style="dim"))
        file.writelines(f"{line}\n" for line in lines)


def _leading_names(table: pd.DataFrame) -> int:
    """Count the columns, such as date, home and away, that say which row is which."""
    numeric = [dtype.kind in "biuf" for dtype in table.dtypes[:3]]
    return max(1, [*numeric, True].index(True))


def _blocks(widths: list[int], keys: int, room: float) -> Iterator[list[int]]:
    """Group columns to fit `room`, with the first `keys` of them in every group."""
    repeated = block = list(range(min(keys, len(widths))))
    for at in range(keys, len(widths)):
        if (
            block != repeated
            and sum(widths[each] + len(_GAP) for each in block) + widths[at] > room
        ):
            yield block
            block = repeated
        block = [*block, at]
    yield block


def _aligned(label: str, values: pd.Series) -> list[str]:
    """Return a column's heading and cells at one width, numbers to the right."""
    label, values = printable(label), values.infer_objects()
    if values.dtype.kind in "iuf":
        cells = _numbers(values)
        width = max([cell_len(label), *map(len, cells)])
        return [" " * (width - cell_len(label)) + label, *(cell.rjust(width) for cell in cells)]
    cells = [label, *_each_distinct(values, lambda value: printable(_text(value, "z.3f")))]
    widths = {cell: cell_len(cell) for cell in set(cells)}
    width = max(widths.values())
    padded = {cell: cell + " " * (width - own) for cell, own in widths.items()}
    return [padded[cell] for cell in cells]


def _numbers(values: pd.Series) -> list[str]:
    """Give a column one number of decimals, to suit its size."""
    if values.dtype.kind != "f":
        return list(map(_text, values.tolist()))
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    sizes = np.abs(numbers[np.isfinite(numbers)])
    largest = sizes.max(initial=0)
    if 0 < largest < 1e-4 or largest >= 1e12:
        style = "z.2e"
    elif (sizes == np.rint(sizes)).all():
        style = "z.0f"
    else:
        style = "z.1f" if np.median(sizes) >= 1000 else "z.3f" if largest >= 0.01 else "z.5f"
    return ["" if math.isnan(number) else format(number, style) for number in numbers.tolist()]


def _batches(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for start in range(0, len(table), _BATCH_ROWS):
        yield table.iloc[start : start + _BATCH_ROWS]


def _each_distinct(values: pd.Series, convert: Callable[[Any], Any]) -> list[Any]:
    if values.dtype == object:  # Its cells may have no hash, and 1 would be taken for True.
        return list(map(convert, values))
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    converted = list(map(convert, distinct.tolist()))
    return [converted[code] for code in codes.tolist()]


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)


def _text(value: Any, style: str = "") -> str:
    if _is_missing(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return value.isoformat().removesuffix("T00:00:00")
    return format(value, style) if isinstance(value, float) else str(value)


def _label(label: Any) -> str:
    return " ".join(map(_text, label)).strip() if isinstance(label, tuple) else _text(label)


def _json_values(values: pd.Series) -> list[Any]:
    if values.dtype.kind == "f":
        numbers = values.to_numpy(dtype=float, na_value=np.nan).tolist()
        return [number if math.isfinite(number) else None for number in numbers]
    return _each_distinct(values, _json_value)


def _json_value(value: Any) -> Any:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if _is_missing(value) or (isinstance(value, float) and math.isinf(value)):
        return None
    return value if isinstance(value, int | float) else _text(value)
