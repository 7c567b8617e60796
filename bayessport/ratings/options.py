"""The choices that define a rating fit, checked once and saved with it."""

import math
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, Literal, Self

from bayessport.core.errors import InputError, require_choice, require_count
from bayessport.core.limits import MAX_CHAINS, MAX_DRAWS, require_within
from bayessport.ratings.priors import Priors

type Outcome = Literal["margin", "win"]
type Method = Literal["auto", "nuts", "mle"]
type Likelihood = Literal["normal", "student_t"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The arguments of `bayessport.fit_ratings`, which documents them."""

    outcome: Outcome
    seed: int
    reference: str | None = None
    home_advantage: bool | Literal["team"] = True
    prior: Literal["pooled", "wide"] | Priors = "pooled"
    method: Method = "auto"
    likelihood: Likelihood = "normal"
    covariates: tuple[str, ...] = ()
    players: tuple[str, ...] = ()
    weights: str | None = None
    half_life: float | None = None
    draws: int = 1000
    chains: int = 4

    def __post_init__(self) -> None:
        require_choice("outcome", self.outcome, ("margin", "win"))
        require_choice("home_advantage", self.home_advantage, (True, False, "team"))
        require_choice("method", self.method, ("auto", "nuts", "mle"))
        require_choice("likelihood", self.likelihood, ("normal", "student_t"))
        if not isinstance(self.prior, Priors):
            require_choice("prior", self.prior, ("pooled", "wide"))
        object.__setattr__(self, "draws", require_count("draws", self.draws, 4))
        object.__setattr__(self, "chains", require_count("chains", self.chains, 1, MAX_CHAINS))
        require_within("draws, over all chains,", self.total_draws, MAX_DRAWS)
        if self.half_life is not None:
            if not isinstance(self.half_life, Real) or not 0 < self.half_life < math.inf:
                raise InputError(f"half_life must be days above zero, not {self.half_life!r}.")
            object.__setattr__(self, "half_life", float(self.half_life))
        if self.likelihood == "student_t" and self.outcome == "win":
            raise InputError("likelihood='student_t' describes margins: use outcome='margin'.")
        if self.method == "mle" and (needs_prior := self._needs_prior()):
            raise InputError(f"method='mle' cannot be used with {needs_prior}: use method='auto'.")

    def _needs_prior(self) -> str:
        asked = {
            "players": bool(self.players),
            "home_advantage='team'": self.home_advantage == "team",
            "likelihood='student_t'": self.likelihood == "student_t",
            "Priors": isinstance(self.prior, Priors),
        }
        return " or ".join(name for name, used in asked.items() if used)

    @property
    def total_draws(self) -> int:
        """Draws over all chains."""
        return self.draws * self.chains

    def priors(self, unit: float) -> Priors:
        """Return the priors with every scale filled in, for data whose scale is `unit`."""
        given = self.prior if isinstance(self.prior, Priors) else Priors()
        return given.completed(self.outcome, unit, wide=self.prior == "wide")

    def to_settings(self) -> dict[str, Any]:
        """Return the options as plain JSON values."""
        return asdict(self)

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        """Undo `to_settings`."""
        prior = settings["prior"]
        restored: dict[str, Any] = {
            "prior": Priors(**prior) if isinstance(prior, dict) else prior,
            "covariates": tuple(settings["covariates"]),
            "players": tuple(settings["players"]),
        }
        return cls(**(settings | restored))
