"""Checking and comparing static models: predictive draws and pointwise log-likelihood."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bayessport.core.errors import InputError, require_choice, require_count
from bayessport.core.limits import MAX_DRAWS, require_memory
from bayessport.core.seeds import generator
from bayessport.core.summary import label_draws
from bayessport.ratings.design import Design
from bayessport.ratings.fit import RatingsFit
from bayessport.ratings.link import Link
from bayessport.ratings.pilot import fit_pilot
from bayessport.ratings.posterior import Posterior

if TYPE_CHECKING:
    import xarray as xr


def with_log_likelihood(fit: RatingsFit, edge: np.ndarray) -> "xr.DataTree":
    """Add the group ``log_likelihood``, given the (games, draws) edges of the played games."""
    if fit.options.outcome == "margin":
        misses = fit.schedule.margin[:, None] - edge
        values = {"margin": Link.of(fit.posterior).log_density(misses)}
    else:
        values = {"result": _result_log_likelihood(fit, edge)}
    return _with_group(fit, fit.idata, "log_likelihood", values, fit.posterior.chains)


def loo(fit: RatingsFit, edge: np.ndarray, of: str) -> Any:
    """Score each game as if it had been left out of the fit."""
    import arviz_stats
    from arviz_stats.base import array_stats

    require_choice(
        "of", of, ("result", "margin") if fit.options.outcome == "margin" else ["result"]
    )
    if fit.posterior.route == "mle":
        raise InputError("Leaving a game out needs a posterior: fit with method='auto'.")
    tree = with_log_likelihood(fit, edge)
    (fitted,) = tree["log_likelihood"].data_vars.values()
    # The weights take out all that a game gave the fit, even if only its result is scored.
    given = fitted * fit.schedule.weight
    log_weights, pareto_k = array_stats.psislw(given.to_numpy(), axis=(0, 1))
    if of != fitted.name:
        values = {of: _result_log_likelihood(fit, edge)}
        tree = _with_group(fit, tree, "log_likelihood", values, fit.posterior.chains)
    return arviz_stats.loo(
        tree,
        pointwise=True,
        log_weights=given.transpose("game", ...).copy(data=log_weights).rename(of),
        pareto_k=given.isel(chain=0, draw=0, drop=True).copy(data=pareto_k).rename(of),
    )


def with_posterior_predictive(
    fit: RatingsFit, edge: np.ndarray, rng: np.random.Generator
) -> "xr.DataTree":
    """Add the group ``posterior_predictive``."""
    played = _play(fit, Link.of(fit.posterior), edge, rng)
    return _with_group(fit, fit.idata, "posterior_predictive", played, fit.posterior.chains)


def with_prior_predictive(fit: RatingsFit, design: Design, draws: int, seed: int) -> "xr.DataTree":
    """Add the groups ``prior``, drawn from the PyMC model, and ``prior_predictive``."""
    import pymc as pm

    from bayessport.ratings.model import build_model, reported_variables

    draws = require_count("draws", draws, 1, MAX_DRAWS)
    require_memory("A value for each game and draw", len(design.schedule) * draws)
    rng, names = generator(seed, "prior predictive"), reported_variables(design)
    model = build_model(design, fit_pilot(design))
    # So few operations run sooner in Python than they compile.
    drawn = pm.draw([model[name] for name in names], draws, rng, mode="FAST_COMPILE")
    arrays = (np.reshape(each, (draws, *np.shape(each)[draws > 1 :])).T for each in drawn)
    prior = replace(
        fit.posterior, draws=dict(zip(names, arrays, strict=True)), chains=1, sample_stats={}
    )
    edge = design.schedule.matchups.edge({each.name: prior[each.name] for each in design.effects})
    played = _play(fit, Link.of(prior), edge, rng)
    if "margin" in played and design.schedule.whole_margins and design.schedule.tie_weight:
        played["result"] = (1 + np.sign(played["margin"].round())) / 2
    tree = _with_group(fit, fit.idata, "prior_predictive", played, chains=1)
    tree["prior"] = Posterior.to_tree(prior)["posterior"].copy()
    return tree


def _result_log_likelihood(fit: RatingsFit, edge: np.ndarray) -> np.ndarray:
    home, tie, away = Link.of(fit.posterior).probabilities(edge, fit.schedule.matchups.at_home)
    result = fit.schedule.result[:, None]
    happened = np.select([result == 1, result == 0], [home, away], tie)
    return np.log(happened.clip(np.finfo(float).tiny))


def _play(
    fit: RatingsFit, link: Link, edge: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    margin = edge + link.noise(edge.shape, rng)
    results = {"result": link.results(margin, fit.schedule.matchups.at_home)}
    return {"margin": margin, **results} if fit.options.outcome == "margin" else results


def _with_group(
    fit: RatingsFit, tree: "xr.DataTree", group: str, values: dict[str, np.ndarray], chains: int
) -> "xr.DataTree":
    import xarray as xr

    games = {"game": fit.schedule.rows}
    variables = {name: label_draws(draws, games, chains) for name, draws in values.items()}
    tree = tree.copy()
    tree[group] = xr.DataTree(xr.Dataset(variables))
    return tree
