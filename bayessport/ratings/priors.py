"""The priors of the rating models, stated once for PyMC and for the fast routes.

Every scale is in the unit of a rating: points for a margin model, log-odds for a win model.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Self

from bayessport.core.errors import InputError

# sigma ~ InverseGamma(shape, (shape - 1) * mean). It vanishes at zero, so a league whose
# results fit perfectly still has a proper posterior.
SIGMA_SHAPE = 3.0
# Degrees of freedom of a Student-t margin: nu ~ 2 + Gamma(shape, rate), so that it has a variance.
NU_FLOOR, NU_SHAPE, NU_RATE = 2.0, 2.0, 0.1
# The win model's tie_width ~ HalfNormal(this), in log-odds.
TIE_WIDTH_SCALE = 1.5
# The margin model's home_offset ~ Normal(0, this * sigma).
HOME_OFFSET_SHARE = 0.06
# Over time, the logarithm of each scale of movement, and the log-odds of carryover, have Normal
# priors with these standard deviations.
LOG_SCALE_SD, CARRYOVER_LOGIT_SD = 0.8, 1.2

# Default scales, as multiples of the root mean square margin, and in log-odds.
_DEFAULTS = {
    "rating_spread": {"margin": 1.0, "win": 1.5},
    "home_advantage": {"margin": 0.5, "win": 0.75},
    "sigma": {"margin": 1.0, "win": 1.0},
    "covariate": {"margin": 0.5, "win": 0.75},
    "player_spread": {"margin": 0.25, "win": 0.4},
    "team_home_spread": {"margin": 0.1, "win": 0.2},
}
_DEFAULTS_OVER_TIME = {
    "drift": {"margin": 0.15, "win": 0.3},
    "season_shift": {"margin": 0.18, "win": 0.3},
    "home_drift": {"margin": 0.01, "win": 0.02},
    "player_drift": {"margin": 0.08, "win": 0.15},
    "newcomer_mean": {"margin": 0.5, "win": 1.0},
    "newcomer_spread": {"margin": 0.4, "win": 0.7},
    "experience": {"margin": 0.1, "win": 0.3},
}
_DEFAULT_CARRYOVER = 0.75
_WIDENED = ("rating_spread", "home_advantage", "covariate")
_WIDENING = {"margin": 50.0, "win": 6.0}


@dataclass(frozen=True, kw_only=True, repr=False)
class Priors:
    """Your own prior scales. Any that you leave out follows the data's scale.

    Parameters
    ----------
    rating_spread : float, optional
        Scale of the half-Normal prior on the standard deviation of ratings.
    home_advantage : float, optional
        Standard deviation of the Normal prior on home advantage, which is centred on zero.
    sigma : float, optional
        Prior mean of the game-to-game noise in a margin.
    covariate : float, optional
        Prior standard deviation of the effect of a typical (root mean square) value of a
        covariate.
    player_spread : float, optional
        Scale of the half-Normal prior on the standard deviation of players' effects.
    team_home_spread : float, optional
        Scale of the half-Normal prior on how much home advantage differs between teams.
    preseason : mapping, optional
        The expected rating of each team before any game, against 0 for an average team.
        Ratings are pooled around these values; teams left out are expected to be average.
    pooled : bool, default True
        If false, `rating_spread` is the standard deviation itself and is not learned.
    drift, home_drift, player_drift : float, optional
        For ratings over time, as are all below: the prior median of the standard deviation of
        a year's drift in a rating, in home advantage, and in a player's effect.
    carryover : float, default 0.75
        Prior median of the share of a rating that lasts into the next season.
    season_shift : float, optional
        Prior median of the standard deviation of the change over an off-season.
    newcomer_mean : float, optional
        Prior standard deviation of the mean rating of teams that join after the first season.
    newcomer_spread : float, optional
        Prior median of the standard deviation of those teams' ratings.
    experience : float, optional
        Prior standard deviation of the gain per unit of ``log(1 + games played)``.

    Examples
    --------
    >>> Priors(rating_spread=5, preseason={"KC": 6.0})
    Priors(rating_spread=5, preseason={'KC': 6.0})
    """

    rating_spread: float | None = None
    home_advantage: float | None = None
    sigma: float | None = None
    covariate: float | None = None
    player_spread: float | None = None
    team_home_spread: float | None = None
    preseason: Mapping[str, float] = field(default_factory=dict)
    pooled: bool = True
    drift: float | None = None
    home_drift: float | None = None
    player_drift: float | None = None
    carryover: float | None = None
    season_shift: float | None = None
    newcomer_mean: float | None = None
    newcomer_spread: float | None = None
    experience: float | None = None

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self) if each.default is None):
            if (value := getattr(self, name)) is not None:
                scale = _number(name, value)
                if scale <= 0:
                    raise InputError(f"Priors: {name} must be above zero, not {value!r}.")
                object.__setattr__(self, name, scale)
        if self.carryover is not None and self.carryover >= 1:
            raise InputError(f"Priors: carryover must be between 0 and 1, not {self.carryover}.")
        expected = {
            str(team): _number(f"preseason[{team!r}]", value)
            for team, value in dict(self.preseason).items()
        }
        object.__setattr__(self, "preseason", expected)

    def completed(self, outcome: str, unit: float, wide: bool = False) -> Self:
        """Fill the scales that were left out, as multiples of `unit`."""
        scales: dict[str, Any] = {
            name: unit
            * by_outcome[outcome]
            * (_WIDENING[outcome] if wide and name in _WIDENED else 1)
            for name, by_outcome in _DEFAULTS.items()
            if getattr(self, name) is None
        }
        return replace(self, pooled=self.pooled and not wide, **scales)

    def over_time(self, outcome: str, unit: float) -> Self:
        """Also fill the scales that only ratings over time have."""
        scales: dict[str, Any] = {
            name: getattr(self, name) or unit * by_outcome[outcome]
            for name, by_outcome in _DEFAULTS_OVER_TIME.items()
        }
        return replace(self, carryover=self.carryover or _DEFAULT_CARRYOVER, **scales)

    def __repr__(self) -> str:
        shown = [
            f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in vars(self).items()
            if value is not None and value is not True and value != {}
        ]
        return f"Priors({', '.join(shown)})"

    def scale(self, name: str) -> float:
        """Return one scale of completed priors."""
        return float(getattr(self, name))


def _number(name: str, value: object) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"Priors: {name} must be a finite number, not {value!r}.")
    return float(value)
