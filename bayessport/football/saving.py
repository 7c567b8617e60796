"""The counts of a model in a saved file, with every axis labelled."""

from typing import TYPE_CHECKING, Any

import numpy as np

from bayessport.core.errors import InputError
from bayessport.football.counts import DIMENSIONS, LABELS, Counts, shape_of

if TYPE_CHECKING:
    import xarray as xr


def label_counts(counts: Counts) -> "xr.Dataset":
    """Return the counts as a dataset that netCDF will compress."""
    import xarray as xr

    tables = {
        name: xr.Variable(DIMENSIONS[name], table, encoding={"zlib": True})
        for name, table in counts.items()
    }
    return xr.Dataset(tables, coords={name: list(labels) for name, labels in LABELS.items()})


def checked_counts(tables: Any) -> Counts:
    """Return read-only counts from a mapping of arrays, refusing any that make no sense."""
    counts = {}
    for name in DIMENSIONS:
        # Rounded, so that the order in which fractions were added leaves no trace.
        table = np.asarray(tables[name], dtype=float).round(6) + 0.0
        negative = (table < 0).any() and name != "offence_spreads"
        if table.shape != shape_of(name) or negative or not np.isfinite(table).all():
            raise InputError(f"The model is damaged: its counts of {name!r} cannot be right.")
        table.flags.writeable = False
        counts[name] = table
    return counts
