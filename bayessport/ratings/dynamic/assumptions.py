"""What a model of ratings over time assumes: its effects, how they move, and its priors.

    eta = rating[home] - rating[away] + the other terms of `bayessport.ratings.matchups`
    rating = form + experience * log(1 + games played before the day)

Form drifts as a random walk. At a break between seasons it becomes
``carryover * form + Normal(0, season_shift)``. Players' effects are built in the same way.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from bayessport.ratings.dynamic.scales import Scale
from bayessport.ratings.dynamic.seasons import YEAR, Calendar
from bayessport.ratings.matchups import Matchups, effect_name, spread_name
from bayessport.ratings.options import Options
from bayessport.ratings.priors import NU_RATE, TIE_WIDTH_SCALE, Priors
from bayessport.ratings.schedule import Schedule

# Each scale by name: a number, its draws, or a PyMC variable.
type Values = Mapping[str, Any]


@dataclass(frozen=True)
class Block:
    """Effects of one kind, such as the teams' ratings, and their place among all effects."""

    name: str
    labels: pd.Index | None
    first: int
    # The prior standard deviation, a column of them, or the name of the scale that holds it.
    spread: str | float | np.ndarray
    # What the names of its scales of movement start with. None if it never moves.
    stem: str | None = None

    @property
    def size(self) -> int:
        """The number of effects."""
        return 1 if self.labels is None else len(self.labels)

    @property
    def span(self) -> slice:
        """Their positions among all effects."""
        return slice(self.first, self.first + self.size)

    def start(self, values: Values, newcomer: Any = 1.0) -> tuple[Any, Any]:
        """Return the mean and standard deviation of an effect on the day of its first game."""
        spread = self.founding_spread(values)
        if self.name != "rating":
            return 0.0, spread
        spread = newcomer * values["newcomer_spread"] + (1 - newcomer) * spread
        return newcomer * values["newcomer_mean"], spread

    def founding_spread(self, values: Values) -> Any:
        """Return the standard deviation at the start, for those who were there from the first."""
        return values[self.spread] if isinstance(self.spread, str) else self.spread

    def motion(self, values: Values) -> tuple[Any, Any, Any]:
        """Return the variance of a day's drift, the carryover, and the variance of a break."""
        if self.stem is None:
            return 0.0, 1.0, 0.0
        return (
            values[f"{self.stem}drift"] ** 2 / YEAR,
            values.get(f"{self.stem}carryover", 1.0),
            values.get(f"{self.stem}season_shift", 0.0) ** 2,
        )

    def motion_draws(self, draws: Values) -> np.ndarray:
        """Return `motion` as a (3, draws) array."""
        return np.array(np.broadcast_arrays(*self.motion(draws), draws["drift"])[:3])


def experience_name(effect: str) -> str:
    """Name the variable that holds the gain from experience, for teams or for a role."""
    return "experience" if effect == "rating" else effect.removesuffix("effect") + "experience"


@dataclass(frozen=True)
class Assumptions:
    """All that the model takes from the games it is first fitted to. Later games change none."""

    options: Options
    priors: Priors
    calendar: Calendar
    coefficient_sds: tuple[float, ...]
    has_home: bool
    has_ties: bool

    @classmethod
    def of(cls, games: pd.DataFrame, schedule: Schedule, options: Options) -> Self:
        """Settle the priors and the calendar for these games."""
        unit = schedule.unit(options.outcome)
        priors = options.priors(unit).over_time(options.outcome, unit)
        typical = np.sqrt(np.mean(schedule.matchups.covariates**2, axis=0))
        sds = tuple(priors.scale("covariate") / (float(size) or 1.0) for size in typical)
        has_ties = bool(schedule.tie_weight)
        return cls(options, priors, Calendar.of(games), sds, schedule.has_home, has_ties)

    def to_settings(self) -> dict[str, Any]:
        """Return plain JSON values, without the options."""
        return {name: value for name, value in asdict(self).items() if name != "options"}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], options: Options) -> Self:
        """Undo `to_settings`."""
        calendar = settings["calendar"] | {"starts": tuple(settings["calendar"]["starts"])}
        restored: dict[str, Any] = {
            "priors": Priors(**settings["priors"]),
            "calendar": Calendar(**calendar),
            "coefficient_sds": tuple(settings["coefficient_sds"]),
        }
        return cls(options, **(settings | restored))

    @cached_property
    def scales(self) -> list[Scale]:
        """The scales to learn."""
        size, options = self.priors.scale, self.options
        margin = options.outcome == "margin"
        wanted = {
            Scale("sigma", "InverseGamma", size("sigma")): margin,
            Scale("nu", "Gamma", 1 / NU_RATE): options.likelihood == "student_t",
            Scale("tie_width", "HalfNormal", TIE_WIDTH_SCALE): self.has_ties and not margin,
            Scale("rating_spread", "HalfNormal", size("rating_spread")): self.priors.pooled,
            Scale("drift", "LogNormal", size("drift")): True,
            Scale("carryover", "LogitNormal", size("carryover")): True,
            Scale("season_shift", "LogNormal", size("season_shift")): self.calendar.has_off_season,
            Scale("newcomer_mean", "Normal", size("newcomer_mean")): True,
            Scale("newcomer_spread", "LogNormal", size("newcomer_spread")): True,
            Scale("home_drift", "LogNormal", size("home_drift")): self.has_home,
            Scale("team_home_spread", "HalfNormal", size("team_home_spread")): self._team_homes,
        }
        scales = [scale for scale, used in wanted.items() if used]
        for effect in map(effect_name, options.players):
            stem = effect.removesuffix("effect")
            scales += [
                Scale(spread_name(effect), "HalfNormal", size("player_spread")),
                Scale(f"{stem}drift", "LogNormal", size("player_drift")),
                Scale(f"{stem}carryover", "LogitNormal", size("carryover")),
            ]
        return scales

    def values(self, free: np.ndarray) -> dict[str, Any]:
        """Name the scales, given their free values along the first axis."""
        return {scale.name: scale.value(at) for scale, at in zip(self.scales, free, strict=True)}

    def free(self, values: Values) -> np.ndarray:
        """Undo `values`."""
        return np.array([scale.free(values[scale.name]) for scale in self.scales])

    def centre(self, draws: Values) -> np.ndarray:
        """Return the free values of the scales' means."""
        return self.free({scale.name: draws[scale.name].mean() for scale in self.scales})

    def blocks(self, matchups: Matchups) -> dict[str, Block]:
        """Lay out the effects of the teams, players and covariates that `matchups` knows."""
        size, teams = self.priors.scale, matchups.teams
        blocks: dict[str, Block] = {}

        def add(name: str, labels: pd.Index | None, spread: Any, stem: str | None = None) -> None:
            first = sum(block.size for block in blocks.values())
            blocks[name] = Block(name, labels, first, spread, stem)

        add("rating", teams, "rating_spread" if self.priors.pooled else size("rating_spread"), "")
        add("experience", None, size("experience"))
        if self.has_home:
            add("home_advantage", None, size("home_advantage"), "home_")
        if self._team_homes:
            add("team_home_advantage", teams, "team_home_spread")
        if self.coefficient_sds:
            add("coefficient", matchups.covariate_names, np.c_[list(self.coefficient_sds)])
        for role, lineup in matchups.lineups.items():
            effect = effect_name(role)
            stem = effect.removesuffix("effect")
            add(effect, lineup.names.rename(stem[:-1]), spread_name(effect), stem)
            add(experience_name(effect), None, size("experience"))
        return blocks

    @property
    def _team_homes(self) -> bool:
        return self.has_home and self.options.home_advantage == "team"
