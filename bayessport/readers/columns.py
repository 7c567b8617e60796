"""Work on whole columns of cells, kept inside Arrow where they are text."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayessport.readers.cells import cell_text, unguarded

_PLAIN_MISSING = pa.array(["", "NA"], pa.large_string())
_TRUE_AND_FALSE = pa.array(["true", "false"])
# Most columns that fail a test fail it here, which spares reading the rest.
FIRST_ROWS = 20


def encode(values: pd.Series, guarded: bool) -> tuple[np.ndarray, list[str]]:
    """Return each row's position among the column's distinct texts, and those texts."""
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        values = values.map(cell_text)  # Cells may be lists, which have no hash.
    if values.dtype == "str" and len(values):
        chunks = pa.chunked_array(pa.array(values)).dictionary_encode("encode").chunks
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks])
        distinct = chunks[-1].dictionary.to_pylist()
    else:
        codes, uniques = pd.factorize(values, use_na_sentinel=False)
        distinct = uniques.tolist()
    texts = list(map(cell_text, distinct))
    if guarded:
        texts = list(map(unguarded, texts))
    position_of = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    if len(position_of) < len(texts):
        codes = np.array([position_of[text] for text in texts], dtype=np.int32)[codes]
    return codes, list(position_of)


def plain_values(values: pd.Series, kind: pa.DataType, separator: str | None) -> np.ndarray | None:
    """Convert a column whose text is all as programs write numbers, or dates."""
    if values.dtype != "str":
        return None
    text = pa.array(values)
    if separator == ";" and pc.any(pc.match_substring(text, ".")).as_py():
        return None  # The dot may mark thousands.
    for part in (text[:FIRST_ROWS], text):
        missing = pc.is_in(part, _PLAIN_MISSING)
        filled = pc.if_else(missing, None, part) if pc.any(missing).as_py() else part
        try:
            numbers = filled.cast(kind)
        except pa.ArrowInvalid:
            return None
    return numbers.to_numpy(zero_copy_only=False)


def is_measured(values: pd.Series) -> bool:
    """Whether a column is numbers already, or decimals, with too many values to list."""
    if values.dtype != "str":
        return values.dtype.kind in "biuf"
    decimals = values.iloc[:FIRST_ROWS].str.contains(".", regex=False).any()
    return bool(decimals) and plain_values(values, pa.float64(), None) is not None


def has_padded_codes(values: pd.Series) -> bool:
    """Whether text holds codes such as 007, which as numbers would lose their zeros."""
    text = pa.array(values)
    padded = pc.unique(text.filter(pc.starts_with(text, "0")))
    return bool(pc.any(pc.match_substring_regex(padded, r"^0[\dxX]")).as_py())


def is_true_and_false(values: pd.Series) -> bool:
    """Whether text holds those two words and nothing else."""
    text = pa.array(values)
    return all(
        pc.all(pc.is_in(pc.ascii_lower(part), _TRUE_AND_FALSE)).as_py()
        for part in (text[:FIRST_ROWS], text)
    )


def is_empty(values: pd.Series) -> np.ndarray:
    """Mark the cells that hold nothing, or only spaces."""
    empty = values.isna().to_numpy()
    if values.dtype == "str":
        return empty | (values == "").to_numpy() | values.str.isspace().to_numpy()
    return empty | (values == "").to_numpy() if values.dtype == object else empty


def is_own_label(values: pd.Series) -> np.ndarray:
    """Mark the cells that repeat their column's name."""
    if values.dtype != "str":
        return np.zeros(len(values), dtype=bool)
    label = str(values.name).lower()
    name = re.sub(r"\.\d+$", "", label)
    long_enough = pc.greater_equal(pc.binary_length(pa.array(values)), len(name))
    same = long_enough.fill_null(False).to_numpy(zero_copy_only=False).copy()
    # A file joined on to another may bring its byte-order mark along.
    same[same] = values[same].str.strip(' \ufeff"').str.lower().isin([name, label]).to_numpy()
    return same


def in_every_column(
    frame: pd.DataFrame, labels: list[str], test: Callable[[pd.Series], np.ndarray]
) -> np.ndarray:
    """Mark the rows whose cells all pass `test`. A clean table costs one column's worth."""
    rows = np.flatnonzero(test(frame[labels[0]])) if labels else np.arange(0)
    for label in labels[1:]:
        if not len(rows):
            break
        rows = rows[test(frame[label].iloc[rows])]
    marked = np.zeros(len(frame), dtype=bool)
    marked[rows] = True
    return marked
