"""Checking and comparing static models: predictive draws and pointwise log-likelihood."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bayessport.core.errors import InputError, require_choice, require_count
from bayessport.core.limits import MAX_DRAWS, require_memory
from bayessport.core.seeds import generator
from bayessport.core.summary import blocks, label_draws
from bayessport.core.threads import in_threads
from bayessport.ratings import psis
from bayessport.ratings.design import Design
from bayessport.ratings.fit import RatingsFit
from bayessport.ratings.link import Link
from bayessport.ratings.pilot import fit_pilot
from bayessport.ratings.posterior import Posterior
from bayessport.ratings.schedule import Schedule

if TYPE_CHECKING:
    import xarray as xr

# Named arrays whose first axis is the games.
type PerGame = dict[str, np.ndarray]


def with_log_likelihood(fit: RatingsFit) -> "xr.DataTree":
    """Add the group ``log_likelihood``."""
    name, link = _fitted_outcome(fit), Link.of(fit.posterior)
    values = _for_each_game(fit, lambda games, edge: {name: _scores(name, link, games, edge)})
    return _with_group(fit, "log_likelihood", values, fit.posterior.chains)


def loo(fit: RatingsFit, of: str) -> Any:
    """Score each game as if it had been left out of the fit."""
    fitted, link, draws = _fitted_outcome(fit), Link.of(fit.posterior), fit.posterior.count
    require_choice("of", of, list(dict.fromkeys(["result", fitted])))
    if fit.posterior.route == "mle":
        raise InputError("Leaving a game out needs a posterior: fit with method='auto'.")
    if draws < psis.LEAST_DRAWS:
        raise InputError(f"Leaving a game out needs at least {psis.LEAST_DRAWS} draws.")

    def leave_out(games: Schedule, edge: np.ndarray) -> PerGame:
        # The weights take out all that a game gave the fit, even if only its result is scored.
        given = _scores(fitted, link, games, edge)
        log_weights, pareto_k = psis.smooth(given * -games.weight[:, None])
        scored = given if of == fitted else _scores(of, link, games, edge)
        return {
            "log_weights": log_weights,
            "pareto_k": pareto_k,
            "left_out": _log_sum(scored + log_weights),
            "left_in": _log_sum(scored) - np.log(draws),
        }

    return _as_elpd(fit, of, **_for_each_game(fit, leave_out))


def with_posterior_predictive(fit: RatingsFit, seed: int) -> "xr.DataTree":
    """Add the group ``posterior_predictive``."""
    link = Link.of(fit.posterior)

    def replay(games: Schedule, edge: np.ndarray) -> PerGame:
        return _play(link, games, edge, generator(seed, "posterior predictive", games.rows[0]))

    played = _for_each_game(fit, replay)
    return _with_group(fit, "posterior_predictive", played, fit.posterior.chains)


def with_prior_predictive(fit: RatingsFit, design: Design, draws: int, seed: int) -> "xr.DataTree":
    """Add the groups ``prior``, drawn from the PyMC model, and ``prior_predictive``."""
    draws, games = require_count("draws", draws, 1, MAX_DRAWS), design.schedule
    require_memory("A value for each game and draw", len(games) * draws)

    import pymc as pm

    from bayessport.ratings.model import build_model, reported_variables

    rng, names = generator(seed, "prior predictive"), reported_variables(design)
    model = build_model(design, fit_pilot(design))
    # So few operations run sooner in Python than they compile.
    drawn = pm.draw([model[name] for name in names], draws, rng, mode="FAST_COMPILE")
    arrays = (np.reshape(each, (draws, *np.shape(each)[draws > 1 :])).T for each in drawn)
    prior = replace(
        fit.posterior, draws=dict(zip(names, arrays, strict=True)), chains=1, sample_stats={}
    )
    edge = games.matchups.edge({each.name: prior[each.name] for each in design.effects})
    played = _play(Link.of(prior), games, edge, rng)
    if "margin" in played and games.whole_margins and games.tie_weight:
        played["result"] = (1 + np.sign(played["margin"].round())) / 2
    tree = _with_group(fit, "prior_predictive", played, chains=1)
    tree["prior"] = Posterior.to_tree(prior)["posterior"].copy()
    return tree


def _for_each_game(fit: RatingsFit, work: Callable[[Schedule, np.ndarray], PerGame]) -> PerGame:
    """Give `work` a few games at a time, with their (games, draws) edges, and join its results."""
    schedule, draws = fit.schedule, fit.posterior.count
    require_memory("A value for each game and draw", len(schedule) * draws)
    edges, slices = fit.edges(schedule.matchups, fit.options.seed), [*blocks(len(schedule), draws)]

    def task(rows: slice) -> PerGame:
        games = schedule.take(rows)
        return work(games, edges(games.matchups))

    whole: PerGame = {}
    for part, rows in zip(in_threads(task, slices, "Checking"), slices, strict=True):
        whole = whole or {name: np.empty((len(schedule), *part[name].shape[1:])) for name in part}
        for name, values in part.items():
            whole[name][rows] = values
    return whole


def _fitted_outcome(fit: RatingsFit) -> str:
    return "margin" if fit.options.outcome == "margin" else "result"


def _scores(of: str, link: Link, games: Schedule, edge: np.ndarray) -> np.ndarray:
    """Return the log-likelihood of each game's margin or result, for each draw."""
    if of == "margin":
        return link.log_density(games.margin[:, None] - edge)
    home, tie, away = link.probabilities(edge, games.matchups.at_home)
    result = games.result[:, None]
    happened = np.select([result == 1, result == 0], [home, away], tie)
    return np.log(happened.clip(np.finfo(float).tiny))


def _log_sum(logs: np.ndarray) -> np.ndarray:
    # SciPy's logsumexp takes several times as long.
    largest = logs.max(axis=1)
    return largest + np.log(np.exp(logs - largest[:, None]).sum(axis=1))


def _as_elpd(
    fit: RatingsFit,
    of: str,
    log_weights: np.ndarray,
    pareto_k: np.ndarray,
    left_out: np.ndarray,
    left_in: np.ndarray,
) -> Any:
    import xarray as xr
    from arviz_stats.base import array_stats
    from arviz_stats.utils import ELPDDataLOO

    games, draws = {"game": fit.schedule.rows}, fit.posterior.count
    good_k = min(1 - 1 / np.log10(draws), psis.MAX_PARETO_K)
    if poor := int(np.sum(pareto_k > good_k)):
        warnings.warn(
            f"{poor:,} games sway the fit too much for their scores to be trusted: their Pareto k "
            f"is above {good_k:.2f}. A backtest has no such limit.",
            stacklevel=4,
        )
    elpd, se, parameters, _ = array_stats.loo_summary(left_out, left_in - left_out)
    return ELPDDataLOO(
        elpd=float(elpd),
        se=float(se),
        p=float(parameters),
        n_samples=draws,
        n_data_points=len(left_out),
        scale="log",
        warning=bool(poor),
        good_k=good_k,
        elpd_i=xr.DataArray(left_out, games, name=of),
        pareto_k=xr.DataArray(pareto_k, games, name=of),
        log_weights=label_draws(log_weights, games, fit.posterior.chains).rename(of),
    )


def _play(link: Link, games: Schedule, edge: np.ndarray, rng: np.random.Generator) -> PerGame:
    margin = edge + link.noise(edge.shape, rng)
    results = {"result": link.results(margin, games.matchups.at_home)}
    return results if link.sigma is None else {"margin": margin, **results}


def _with_group(fit: RatingsFit, group: str, values: PerGame, chains: int) -> "xr.DataTree":
    import xarray as xr

    games = {"game": fit.schedule.rows}
    variables = {name: label_draws(draws, games, chains) for name, draws in values.items()}
    tree = fit.idata.copy()
    tree[group] = xr.DataTree(xr.Dataset(variables))
    return tree
