"""Moved."""

from bayessport.readers.baseball import MOST_INNINGS_PLAYED, MOST_SCORE, UNKNOWN, Plays  # noqa: F401
