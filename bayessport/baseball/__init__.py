"""Run expectancy and win probability in baseball, with credible intervals."""

from bayessport.baseball.decisions import Gamble
from bayessport.baseball.fitting import fit, pretrained
from bayessport.baseball.model import BaseballModel

__all__ = ["BaseballModel", "Gamble", "fit", "pretrained"]
