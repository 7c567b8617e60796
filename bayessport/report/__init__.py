"""Pages to share: one HTML file each, which works offline."""

from bayessport.report.game_page import game
from bayessport.report.league_page import league

__all__ = ["game", "league"]
