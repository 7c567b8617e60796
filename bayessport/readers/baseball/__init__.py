"""Baseball play-by-play, from `cwevent` or `statcast`, in the one form of `plays`."""

from bayessport.readers.baseball.plays import MOST_INNINGS_PLAYED, MOST_SCORE, UNKNOWN, Plays
from bayessport.readers.baseball.reading import iter_plays

__all__ = ["MOST_INNINGS_PLAYED", "MOST_SCORE", "UNKNOWN", "Plays", "iter_plays"]
