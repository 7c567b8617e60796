"""A static rating model as a regression: its effects, their priors and its design matrix."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from bayessport.core.errors import unknown_name
from bayessport.ratings.matchups import effect_name, spread_name
from bayessport.ratings.options import Options
from bayessport.ratings.priors import Priors
from bayessport.ratings.schedule import Schedule

# With up to this many cells, a sparse product is nearly all overhead.
_SMALL = 2**15


@dataclass(frozen=True)
class Effect:
    """One variable of the edge, with a Normal prior around `mean`.

    If `pooled`, the prior's standard deviation is learned, and `scale` is that of its
    half-Normal prior. Otherwise `scale` is the standard deviation itself.
    """

    name: str
    labels: pd.Index | None
    scale: float | np.ndarray
    pooled: bool = False
    mean: float | np.ndarray = 0.0

    @property
    def size(self) -> int:
        """The number of levels."""
        return 1 if self.labels is None else len(self.labels)

    @property
    def spread(self) -> str:
        """The name of the learned standard deviation."""
        return spread_name(self.name)


@dataclass(frozen=True)
class Design:
    """The effects of a model. Their departures from the prior means form one vector."""

    schedule: Schedule
    options: Options
    priors: Priors

    @classmethod
    def of(cls, schedule: Schedule, options: Options) -> Self:
        """Design the model that `options` ask for."""
        return cls(schedule, options, options.priors(schedule.unit(options.outcome)))

    def merged(self) -> Self:
        """Return the same model with identical games merged into weighted rows."""
        return replace(self, schedule=self.schedule.merged(self.options.outcome))

    @cached_property
    def effects(self) -> list[Effect]:
        """Ratings first, then the other pooled effects, then the few fixed ones."""
        matchups, priors, scale = self.schedule.matchups, self.priors, self.priors.scale
        teams, has_home = matchups.teams, self.schedule.has_home
        effects = [Effect("rating", teams, scale("rating_spread"), priors.pooled, self._preseason)]
        if has_home and self.options.home_advantage == "team":
            effects.append(Effect("team_home_advantage", teams, scale("team_home_spread"), True))
        for role, lineup in matchups.lineups.items():
            names = lineup.names.rename(effect_name(role).removesuffix("effect") + "player")
            effects.append(Effect(effect_name(role), names, scale("player_spread"), True))
        if has_home:
            effects.append(Effect("home_advantage", None, scale("home_advantage")))
        if len(matchups.covariate_names):
            squares = np.average(matchups.covariates**2, axis=0, weights=self.schedule.weight)
            per_unit = scale("covariate") / np.sqrt(squares)
            effects.append(Effect("coefficient", matchups.covariate_names, per_unit))
        return effects

    @property
    def _preseason(self) -> np.ndarray:
        teams, expected = self.schedule.teams, self.priors.preseason
        for team in expected:
            if team not in teams:
                raise unknown_name("team in Priors.preseason", team, teams)
        return np.array([expected.get(team, 0.0) for team in teams])

    @cached_property
    def slices(self) -> dict[str, slice]:
        """Where each effect lies in the vector."""
        ends = np.cumsum([effect.size for effect in self.effects])
        return {
            effect.name: slice(int(end) - effect.size, int(end))
            for effect, end in zip(self.effects, ends, strict=True)
        }

    @property
    def size(self) -> int:
        """The length of the vector."""
        return sum(effect.size for effect in self.effects)

    @property
    def labels(self) -> dict[str, pd.Index]:
        """The names of each effect's levels."""
        return {each.name: each.labels for each in self.effects if each.labels is not None}

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The (games, size) matrix: ``edge = matrix @ vector + offset``."""
        columns = [self.schedule.matchups.columns(effect.name) for effect in self.effects]
        return sparse.hstack(columns, format="csr")

    @cached_property
    def offset(self) -> np.ndarray:
        """Each game's edge at the prior means."""
        return self.matrix @ self.per_level("mean")

    def per_level(self, attribute: str) -> np.ndarray:
        """Return the effects' ``mean`` or ``scale`` for each element of the vector."""
        parts = [np.broadcast_to(getattr(each, attribute), each.size) for each in self.effects]
        return np.concatenate(parts)

    def split(self, vectors: np.ndarray) -> dict[str, np.ndarray]:
        """Name the parts of (size, draws) vectors, and add their prior means."""
        named = {}
        for effect in self.effects:
            draws = vectors[self.slices[effect.name]]
            if np.any(effect.mean):
                draws = draws + np.reshape(effect.mean, (-1, 1))
            named[effect.name] = draws[0].copy() if effect.labels is None else draws
        return named


def gram(matrix: sparse.csr_array, weight: np.ndarray) -> np.ndarray:
    """Return ``matrix.T @ diag(weight) @ matrix`` as a dense array."""
    if matrix.shape[0] * matrix.shape[1] <= _SMALL:
        dense = matrix.toarray()
        return dense.T * weight @ dense
    weighted = matrix.data * np.repeat(weight, np.diff(matrix.indptr))
    scaled = sparse.csr_array((weighted, matrix.indices, matrix.indptr), shape=matrix.shape)
    return (matrix.T @ scaled).toarray()
