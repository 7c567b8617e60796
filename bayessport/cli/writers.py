"""Tables as aligned text, CSV and JSON. Users' text stays text in all three."""

import json
import math
import re
from collections.abc import Callable, Iterator
from itertools import chain
from json.encoder import encode_basestring_ascii
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from bayessport.core.notes import printable
from bayessport.core.threads import in_threads
from bayessport.readers.cells import guarded

_GAP = "  "
_BATCH_CELLS = 100_000
# A spreadsheet may split at a semicolon or a tab too, and find a formula in what follows.
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')


def write_csv(table: pd.DataFrame, file: TextIO) -> None:
    """Write CSV with full precision, in which a spreadsheet finds no formula."""
    in_terminal = file.isatty()

    def cell(value: Any) -> str:
        text = guarded(printable(_text(value)) if in_terminal else _text(value))
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

    def column(values: pd.Series) -> pa.Array:
        if values.dtype.kind in "iuf":
            return pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
        return _each_distinct(values, cell)

    file.write(",".join(cell(_label(label)) for label in table.columns))
    file.writelines(_rows(table, column, ["\n", *"," * (table.shape[1] - 1)], ""))
    file.write("\n")


def write_json(table: pd.DataFrame, file: TextIO) -> None:
    """Write an array of records with full precision. What is not a finite number is null."""
    keys = [f", {json.dumps(_label(label))}: " for label in table.columns]
    batches = _rows(table, _json_column, [",\n{" + keys[0].removeprefix(", "), *keys[1:]], "}")
    file.write("[" + next(batches, "").removeprefix(","))
    file.writelines(batches)
    file.write("\n]\n")


def _rows(
    table: pd.DataFrame, column: Callable[[pd.Series], pa.Array], before: list[str], end: str
) -> Iterator[str]:
    """Yield batches of rows as text: each cell after its text from `before`, and then `end`."""
    step = max(1, _BATCH_CELLS // table.shape[1])

    def batch(start: int) -> str:
        cells = (column(values) for _, values in table.iloc[start : start + step].items())
        rows = pc.binary_join_element_wise(*chain(*zip(before, cells, strict=True)), end, "")
        return "".join(rows.to_pylist())

    return in_threads(batch, range(0, len(table), step), None)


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
    cells = [
        label,
        *_each_distinct(values, lambda value: printable(_text(value, "z.3f"))).to_pylist(),
    ]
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


def _each_distinct(values: pd.Series, convert: Callable[[Any], str]) -> pa.Array:
    if values.dtype == object:  # Its cells may have no hash, and 1 would be taken for True.
        return pa.array(map(convert, values), pa.string())
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return pa.array(map(convert, distinct.tolist()), pa.string()).take(codes)


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)


def _text(value: Any, style: str = "") -> str:
    if isinstance(value, str):
        return value
    if _is_missing(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return value.isoformat().removesuffix("T00:00:00")
    return format(value, style) if isinstance(value, float) else str(value)


def _label(label: Any) -> str:
    return " ".join(map(_text, label)).strip() if isinstance(label, tuple) else _text(label)


def _json_column(values: pd.Series) -> pa.Array:
    if values.dtype.kind in "iu":
        return pa.array(values).cast(pa.string()).fill_null("null")
    if values.dtype.kind != "f":
        return _each_distinct(values, _json_cell)
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    texts = pa.array(numbers, mask=~np.isfinite(numbers)).cast(pa.string())
    if (numbers == np.rint(numbers)).any():  # Arrow writes 1.0 as 1, which reads as an integer.
        texts = pc.replace_substring_regex(texts, r"^-?\d+$", r"\0.0")
    return texts.fill_null("null")


def _json_cell(value: Any) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if _is_missing(value) or (isinstance(value, float) and math.isinf(value)):
        return "null"
    return json.dumps(value if isinstance(value, int | float) else _text(value))
