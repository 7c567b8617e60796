"""Expected points and win probability in American football, with credible intervals."""

from bayessport.football.fitting import fit, pretrained
from bayessport.football.model import FootballModel

__all__ = ["FootballModel", "fit", "pretrained"]
