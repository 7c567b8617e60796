"""American football play-by-play, from nflfastR or nflscrapR."""

from bayessport.readers.football.reading import PLAYER_ROLES, PlayByPlay, iter_play_by_play

__all__ = ["PLAYER_ROLES", "PlayByPlay", "iter_play_by_play"]
