"""Work on whole columns of cells, kept inside Arrow where they are text."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayessport.core.threads import in_threads
from bayessport.readers.cells import cell_text, unguarded

_PLAIN_MISSING = pa.array(["", "NA"], pa.large_string())
_TRUE_AND_FALSE = pa.array(["true", "false"])
# Most columns that fail a test fail it here, which spares reading the rest.
FIRST_ROWS = 20
_OPERATIONS_PER_CELL = 10


def map_columns[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], rows: int
) -> list[Result]:
    """Do `work` on each of some columns, or parts of one, on all cores if they are long."""
    return list(in_threads(work, list(items), None, _OPERATIONS_PER_CELL * rows))


def encode(values: pd.Series, guarded: bool) -> tuple[np.ndarray, list[str]]:
    """Return each row's position among the column's distinct texts, and those texts."""
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        values = values.map(cell_text)  # Cells may be lists, which have no hash.
    if values.dtype == "str" and len(values):
        chunks = pa.chunked_array(pa.array(values)).dictionary_encode("encode").chunks
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks], dtype=np.intp)
        distinct = chunks[-1].dictionary.to_pylist()
    else:
        codes, uniques = pd.factorize(values, use_na_sentinel=False)
        distinct = uniques.tolist()
    texts = list(map(cell_text, distinct))
    if guarded:
        texts = list(map(unguarded, texts))
    position_of = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    if len(position_of) < len(texts):
        codes = np.array([position_of[text] for text in texts], dtype=np.intp)[codes]
    return codes, list(position_of)


def plain_values(values: pd.Series, kind: pa.DataType, separator: str | None) -> np.ndarray | None:
    """Convert a column whose text is all as programs write numbers, or dates."""
    if values.dtype != "str" or values.empty:
        return None

    def convert(text: pa.Array) -> np.ndarray:
        if separator == ";" and pc.any(pc.match_substring(text, ".")).as_py():
            raise pa.ArrowInvalid("The dot may mark thousands.")
        missing = pc.is_in(text, _PLAIN_MISSING)
        filled = pc.if_else(missing, None, text) if missing.true_count else text
        return filled.cast(kind).to_numpy(zero_copy_only=False)

    chunks = pa.chunked_array(pa.array(values)).chunks
    try:
        convert(chunks[0][:FIRST_ROWS])
        return np.concatenate(map_columns(convert, chunks, len(values)))
    except pa.ArrowInvalid:
        return None


def is_measured(values: pd.Series) -> bool:
    """Whether a column is numbers already, or decimals, with too many values to list."""
    if values.dtype != "str":
        return values.dtype.kind in "biuf"
    decimals = any("." in str(cell) for cell in values.array[:FIRST_ROWS].tolist())
    return decimals and plain_values(values, pa.float64(), None) is not None


def has_padded_codes(values: pd.Series) -> bool:
    """Whether text holds codes such as 007, which as numbers would lose their zeros."""
    text = pa.array(values)
    padded = text.filter(pc.and_(pc.starts_with(text, "0"), pc.not_equal(text, "0")))
    return bool(pc.any(pc.match_substring_regex(padded, r"^0[\dxX]")).as_py())


def is_true_and_false(values: pd.Series) -> bool:
    """Whether text holds those two words and nothing else."""
    text = pa.array(values)
    return all(
        pc.all(pc.is_in(pc.ascii_lower(part), _TRUE_AND_FALSE)).as_py()
        for part in (text[:FIRST_ROWS], text)
    )


def with_columns(frame: pd.DataFrame, /, **columns: Any) -> pd.DataFrame:
    """Like `DataFrame.assign`, without its copy of each array."""
    return frame.assign(
        **{label: pd.Series(values, frame.index, copy=False) for label, values in columns.items()}
    )
