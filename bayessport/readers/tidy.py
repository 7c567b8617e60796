"""Moved."""

from bayessport.readers.table import omissions  # noqa: F401
