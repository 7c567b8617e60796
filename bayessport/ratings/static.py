"""A fit with one rating for each team."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import ConvergenceWarning, InputError
from bayessport.core.limits import require_memory
from bayessport.core.notes import quiet
from bayessport.core.seeds import generator
from bayessport.core.storage import unpack_table
from bayessport.ratings import checks
from bayessport.ratings.design import Design, Effect
from bayessport.ratings.encoding import encode_games
from bayessport.ratings.fit import JointEdges, RatingsFit
from bayessport.ratings.matchups import Matchups, effect_name
from bayessport.ratings.options import Options
from bayessport.ratings.pilot import fit_pilot
from bayessport.ratings.posterior import Posterior
from bayessport.ratings.prediction import Edges
from bayessport.ratings.routes import sample_posterior, with_result_link
from bayessport.ratings.schedule import Schedule

if TYPE_CHECKING:
    import pymc as pm
    import xarray as xr

# Games that span more days than this are more than one season.
ONE_SEASON_DAYS = 400


@dataclass(frozen=True, repr=False, eq=False)
class StaticFit(RatingsFit):
    """Ratings that stay the same over all the games, with checks of the model."""

    KIND: ClassVar[str] = "ratings"
    is_dynamic: ClassVar[bool] = False

    @cached_property
    def _design(self) -> Design:
        return Design(self.schedule, self.options, self.priors)

    def build_model(self, term: Callable[[pd.DataFrame], Any] | None = None) -> "pm.Model":
        """Build a fresh copy of the PyMC model, with a term of your own if you like.

        Parameters
        ----------
        term : callable, optional
            Called inside the model with the played games. It may create variables, and returns
            one value for each game, which is added to the home side's edge.

        Returns
        -------
        pymc.Model
            Sample it, then pass the result to `with_posterior`.
        """
        from bayessport.ratings.model import build_model

        played = self._games.iloc[self.schedule.rows]
        return build_model(self._design, fit_pilot(self._design), term and partial(term, played))

    def with_posterior(self, idata: "xr.DataTree") -> Self:
        """Return this fit with the draws from your own sampling of its model.

        Parameters
        ----------
        idata : DataTree
            What ``pm.sample`` or nutpie returned. Your own variables stay in ``idata`` and
            `parameters`, but predictions take your added terms as zero.
        """
        from bayessport.ratings.model import reported_variables

        posterior = Posterior.from_tree(idata)
        for name in reported_variables(self._design):
            labels = self._design.labels.get(name)
            if name not in posterior:
                raise InputError(f"These draws have no {name!r}: sample this fit's own model.")
            if labels is not None and list(labels) != list(posterior.labels.get(name, [])):
                raise InputError(f"These draws label {name!r} differently from this fit.")
        fit = replace(self, posterior=with_result_link(posterior, self._design))
        if fit.doubt:
            warnings.warn(fit.doubt, ConvergenceWarning, stacklevel=2)
        return fit

    def log_likelihood(self) -> "xr.DataTree":
        """Return `idata` with each game's log-likelihood, for ``az.loo`` and ``az.compare``.

        It is that of the margin in a margin model, and of the result in a win model. To compare
        one kind with the other, use `loo`.
        """
        return checks.with_log_likelihood(self)

    def loo(self, of: str = "result") -> Any:
        """Estimate how well left-out games are predicted, by PSIS-LOO.

        Parameters
        ----------
        of : {"result", "margin"}
            What is scored. Margin and win models can be compared only on the result.

        Returns
        -------
        arviz.ELPDData
            Pass several, in a dict, to ``az.compare``.
        """
        return checks.loo(self, of)

    def posterior_predictive(self, seed: int | None = None) -> "xr.DataTree":
        """Return `idata` with the games replayed from each draw, for ArviZ's predictive checks."""
        return checks.with_posterior_predictive(self, self._seed(seed))

    def prior_predictive(self, draws: int = 500, seed: int | None = None) -> "xr.DataTree":
        """Return `idata` with draws from the priors alone, and the games played from those."""
        return checks.with_prior_predictive(self, self._design, draws, self._seed(seed))

    def edges(self, matchups: Matchups, seed: int) -> Edges:
        """Return the function that gives draws of the edge for any selection of `matchups`."""
        return partial(Matchups.edge, effects=self._effects(matchups, seed))

    def joint_edges(self, matchups: Matchups, seed: int) -> JointEdges:
        """Return the function that draws the edges of all `matchups` together, to simulate."""
        effects = self._effects(matchups, seed)
        return lambda picks, rng: matchups.edge(
            {name: draws.take(picks, axis=-1) for name, draws in effects.items()}
        )

    def _effects(self, matchups: Matchups, seed: int) -> dict[str, np.ndarray]:
        """Return each effect's draws, followed by draws for the names that are new."""
        names = {effect_name(role): lineup.names for role, lineup in matchups.lineups.items()}
        names |= {"rating": matchups.teams, "team_home_advantage": matchups.teams}
        effects = {}
        for effect in self._design.effects:
            new = names.get(effect.name, ())[effect.size :]
            draws = [self._newcomer(effect, generator(seed, effect.name, name)) for name in new]
            known = self.posterior[effect.name]
            effects[effect.name] = np.vstack([known, *draws]) if draws else known
        return effects

    def _newcomer(self, effect: Effect, rng: np.random.Generator) -> np.ndarray:
        known = self.posterior[effect.name]
        centre = known.mean(axis=0) if effect.name == "rating" else 0.0
        # Around preseason expectations, the spread is only the part that they leave unexplained.
        spread = self.posterior.draws.get(effect.spread)
        sd = known.std(axis=0, ddof=1) if spread is None else np.hypot(spread, np.std(effect.mean))
        return rng.normal(centre, sd)

    def _time_sentence(self) -> str:
        if self.options.half_life is not None:
            return f"A game's weight halves for every {self.options.half_life:g} days of age."
        if self.schedule.days > ONE_SEASON_DAYS:
            return f"Each team has one rating, pooled over {self.schedule.days / 365.25:.1f} years."
        return "Each team has one rating for all its games."

    @classmethod
    def from_saved(cls, tree: "xr.DataTree", settings: dict[str, Any]) -> Self:
        """Rebuild a fit from its draws, games and options."""
        games, options = unpack_table(tree["games"]), Options.from_settings(settings["options"])
        with quiet():
            schedule = encode_games(games, options)
        return cls(games, options, schedule, Posterior.from_tree(tree))


def fit_static(games: pd.DataFrame, schedule: Schedule, options: Options) -> StaticFit:
    """Fit one rating for each team."""
    design = Design.of(schedule, options)
    require_memory("The draws of this fit", design.size * options.total_draws)
    return StaticFit(games, options, schedule, sample_posterior(design))
