"""The cells of one file or frame, read as text, numbers, flags or dates."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from bayessport.core.errors import InputError, name_some
from bayessport.readers import cells
from bayessport.readers.dates import DATE_TYPE, parse_dates
from bayessport.readers.table import columns as whole
from bayessport.readers.table.headers import column_key

_LONGEST_QUOTE = 60
_FEW_VALUES = 1000
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum|average", re.IGNORECASE)
# A heading that spans the table is saved once in each of its cells.
_LEAST_COPIES = 4


@dataclass(frozen=True, eq=False)
class Table:
    """The cells of one file or frame, with accessors whose errors say where the fault is.

    Accessors take a column's name in any case or spacing. With ``required=True`` they refuse
    an empty cell.

    Attributes
    ----------
    name : str
        What messages call the source.
    frame : pandas.DataFrame
        The cells as found. The index is each row's number in the file, or a frame's own index.
    from_frame : bool
        Whether the source was a frame rather than a file.
    separator : str or None
        The separator of a delimited file; empty for a workbook; None where cells have types.
    left_out : collections.Counter
        How many rows of each kind were dropped.
    """

    name: str
    frame: pd.DataFrame
    from_frame: bool = False
    separator: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    _encodings: dict[str, tuple[np.ndarray, list[str]]] = field(
        default_factory=dict, init=False, repr=False
    )

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def labels(self) -> list[str]:
        """The names of the columns."""
        return self.frame.columns.tolist()

    @cached_property
    def _label_of_key(self) -> dict[str, str]:
        return {column_key(label): label for label in reversed(self.labels)}

    def find(self, *spellings: str) -> str | None:
        """Return the label of the first of these columns that the table has."""
        for spelling in spellings:
            if spelling in self.labels:
                return spelling
            if (key := column_key(spelling)) and key in self._label_of_key:
                return self._label_of_key[key]
        return None

    def require(self, *spellings: str) -> str:
        """Like `find`, but refuse a table that has none of them."""
        label = self.find(*spellings)
        if label is None:
            raise InputError(
                f"{self.name} has no column {spellings[0]!r}. "
                f"Its columns are {name_some(self.labels, 30)}."
            )
        return label

    def take(self, rows: np.ndarray) -> "Table":
        """Keep the rows picked by a mask or by positions."""
        return replace(self, frame=self.frame.iloc[np.asarray(rows)])

    def drop(self, mask: np.ndarray, kind: str) -> "Table":
        """Leave out some rows, and count them under `kind`, a singular noun."""
        if not (count := int(mask.sum())):
            return self
        return replace(self.take(~mask), left_out=self.left_out + Counter({kind: count}))

    def error(self, position: int, column: str | None, problem: str) -> InputError:
        """Build the error for the row at `position`."""
        where = "" if column is None else f", column {self.find(column) or column!r}"
        return InputError(f"{self.name}, row {self.frame.index[position]}{where}: {problem}")

    def refuse(self, bad: np.ndarray, column: str, problem: str) -> None:
        """Raise for the first row where `bad` holds: its cell, then `problem` ("is too big")."""
        if np.any(bad):
            position = int(np.argmax(bad))
            text = cells.cell_text(self.frame[self.require(column)].iloc[position])
            shown = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
            subject = repr(shown) if text else "the empty cell"
            raise self.error(position, column, f"{subject} {problem.removesuffix('.')}.")

    def coded(self, column: str, *, required: bool = False) -> tuple[np.ndarray, list[str]]:
        """Return each row's position among a column's distinct texts (do not edit), and those."""
        codes, texts = self._encoded(column)
        if required and "" in texts:
            self._require_filled(codes == texts.index(""), column)
        return codes, list(texts)

    def distinct(self, column: str) -> list[str]:
        """Return the distinct texts of a column."""
        return list(self._encoded(column)[1])

    def holds(self, column: str, test: Callable[[str], bool]) -> np.ndarray:
        """Mark the rows whose text passes `test`."""
        codes, texts = self._encoded(column)
        passed = np.array(list(map(test, texts)), dtype=bool)
        return passed.take(codes) if passed.any() else np.zeros(len(self), dtype=bool)

    def prepare(self, columns: Iterable[str]) -> None:
        """Find the distinct texts of several columns at once, for the accessors to use."""
        labels = [label for label in columns if not whole.is_measured(self.frame[label])]
        whole.map_columns(self._encoded, labels, len(self))

    def _encoded(self, column: str) -> tuple[np.ndarray, list[str]]:
        if (label := self.require(column)) not in self._encodings:
            self._encodings[label] = whole.encode(self.frame[label], bool(self.separator))
        return self._encodings[label]

    def text(self, column: str, *, required: bool = False) -> pd.Series:
        """Return a column as text with single spaces, and "" in empty cells."""
        codes, texts = self.coded(column, required=required)
        return pd.Series(pd.array(texts, dtype="str").take(codes), self.frame.index)

    def parse(self, column: str, parser: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """Apply `parser`, which may raise `BadCell`, to the distinct texts of a column."""
        codes, texts = self._encoded(column)
        try:
            return parser(list(texts)).take(codes, axis=0)
        except cells.BadCell as bad:
            try:
                self.refuse(codes == bad.index, column, str(bad))
            except InputError as error:
                raise error from bad  # Callers tell faults apart by their cause.
            raise

    def numbers(self, column: str, *, required: bool = False) -> np.ndarray:
        """Return a column as finite floats, with NaN in empty cells."""
        values = self.frame[label := self.require(column)]
        numbers = None
        if values.dtype.kind in "biuf":
            numbers = values.to_numpy(dtype=float, na_value=np.nan, copy=True)
        elif label not in self._encodings or len(self._encodings[label][1]) > _FEW_VALUES:
            numbers = whole.plain_values(values, pa.float64(), self.separator)
        if numbers is None:
            numbers = self.parse(column, lambda texts: cells.parse_numbers(texts, self.separator))
        self.refuse(np.isinf(numbers), column, "is not a finite number")
        if required:
            self._require_filled(np.isnan(numbers), column)
        return numbers

    def integers(self, column: str, *, default: int | None = None) -> np.ndarray:
        """Return a column as whole numbers. An empty cell is `default`, or else refused."""
        numbers = self.numbers(column, required=default is None)
        if default is not None:
            numbers = np.where(np.isnan(numbers), default, numbers)
        self.refuse(numbers != np.rint(numbers), column, "is not a whole number")
        self.refuse(np.abs(numbers) > 2**53, column, "is too large")
        return numbers.astype(np.int64)

    def flags(self, column: str, *, required: bool = False) -> np.ndarray:
        """Return a column of yes and no as booleans. An empty cell is no."""
        values = self.frame[self.require(column)]
        if values.dtype == bool:
            return values.to_numpy(copy=True)
        if required:
            self.coded(column, required=True)
        return self.parse(column, cells.parse_flags)

    def dates(
        self,
        column: str,
        *,
        day_first: bool | None = None,
        usually_day_first: bool | None = None,
        required: bool = False,
    ) -> np.ndarray:
        """Return a column as local times, with NaT in empty cells. See `parse_dates`."""
        values = self.frame[self.require(column)]
        if isinstance(values.dtype, pd.DatetimeTZDtype):
            values = values.dt.tz_localize(None)
        if isinstance(values.dtype, np.dtype) and values.dtype.kind == "M":
            dates = values.to_numpy().astype(DATE_TYPE)
        elif (plain := whole.plain_values(values, pa.timestamp("us"), None)) is not None:
            dates = plain
        else:
            dates = self.parse(column, lambda all: parse_dates(all, day_first, usually_day_first))
        if required:
            self._require_filled(np.isnat(dates), column)
        return dates

    def typed(self, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """Return the cells, with a file's columns of numbers or of true and false as such."""
        frame = self.frame if columns is None else self.frame[list(columns)]
        if self.separator is None:
            return frame
        typed = whole.map_columns(self._typed, frame.columns, len(self))
        return pd.DataFrame(dict(zip(frame, typed, strict=True)), index=frame.index, copy=False)

    def without_captions(self, *columns: str) -> "Table":
        """Drop headings and footers: totals, and lone texts that are no value of `columns`."""
        labels = [self.require(column) for column in columns]
        (first, firsts), (last, lasts) = self._encoded(labels[0]), self._encoded(labels[-1])
        suspects = np.zeros(len(self), dtype=bool)
        for codes, texts in ((first, firsts), (last, lasts)):
            if "" in texts:
                suspects |= codes == texts.index("")
        if len(self.labels) >= _LEAST_COPIES:
            suspects |= pd.Index(lasts).get_indexer(firsts).take(first) == last
        if not suspects.any():
            return self
        known: set[str] = set()
        for codes, texts in map(self._encoded, labels):
            known.update(texts[at].casefold() for at in pd.unique(codes[~suspects]))
        captions = np.zeros(len(self), dtype=bool)
        captions[suspects] = [
            _is_caption(list(map(cells.cell_text, row)), known)
            for row in self.frame[suspects].to_numpy(dtype=object)
        ]
        return self.drop(captions, "heading")

    def _require_filled(self, empty: np.ndarray, column: str) -> None:
        if empty.any():
            raise self.error(int(empty.argmax()), column, "the value is missing.")

    def _typed(self, label: str) -> np.ndarray | pd.Series:
        values = self.frame[label]
        if values.dtype != "str":
            return values
        numbers = self._as_numbers(label)
        if numbers is not None:
            fractional = numbers.dtype == float and (np.abs(numbers - np.rint(numbers)) > 0).any()
            if fractional or not whole.has_padded_codes(values):
                return numbers
        if whole.is_true_and_false(values):
            return self.flags(label)
        if self.separator and values.str.startswith("'").any():
            values = values.map(cells.unguarded)
        empty = (values == "").to_numpy()
        return values.mask(empty) if empty.any() else values

    def _as_numbers(self, label: str) -> np.ndarray | None:
        values = self.frame[label]
        try:
            first = list(map(cells.cell_text, values.iloc[: whole.FIRST_ROWS].tolist()))
            cells.parse_numbers(first, ",")
            for kind in (pa.int64(), pa.float64()):
                if (numbers := whole.plain_values(values, kind, self.separator)) is not None:
                    return numbers
            numbers = self.numbers(label)
        except (cells.BadCell, InputError):
            return None
        exact = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2**53)
        return numbers.astype(np.int64) if exact.all() else numbers


def _is_caption(row: list[str], known: set[str]) -> bool:
    filled = [text for text in row if text]
    if filled and _TOTAL.fullmatch(filled[0]) and filled[0].casefold() not in known:
        return True
    if len(set(filled)) != 1 or filled[0].casefold() in known or len(row) < 3:
        return False
    # A lone code, such as KC, is more likely the start of a row than a heading.
    return len(filled[0]) > 2 and (len(filled) == 1 or len(filled) >= _LEAST_COPIES)
