"""Moved."""

from bayessport.readers.table import column_key  # noqa: F401
