"""Adding our columns to a user's table without losing any of theirs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def attach_columns(table: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Return `table` with `columns` added by position. A clashing column gets ``_source``.

    Examples
    --------
    >>> attach_columns(pd.DataFrame({"wp": [0.1], "wp_source": [0.2]}), {"wp": [0.3]})
       wp_source_source  wp_source   wp
    0               0.1        0.2  0.3
    """
    taken, renamed = {*table.columns, *columns}, {}
    for name in table.columns.intersection(list(columns)):
        free = name
        while free in taken:
            free += "_source"
        taken.add(free)
        renamed[name] = free
    arrays = {name: getattr(values, "array", values) for name, values in columns.items()}
    added = pd.DataFrame(arrays, index=table.index, copy=False)
    return pd.concat([table.rename(columns=renamed), added], axis=1)
