"""The PyMC model that defines ratings over time. The filter is tested against it."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from bayessport.ratings.design import Design
from bayessport.ratings.dynamic.assumptions import Block, Values, experience_name
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.model import add_likelihood
from bayessport.ratings.nuts import sample_nuts
from bayessport.ratings.posterior import Posterior

_LIKELIHOOD_SCALES = ("sigma", "nu", "tie_width")


def build_model(league: League) -> pm.Model:
    """Build the model. Its named effects are as of the last day; ``edge`` is each game's."""
    assumptions, schedule = league.assumptions, league.schedule
    labels = [block.labels for block in league.blocks.values() if block.labels is not None]
    coords = {str(each.name): list(each) for each in labels} | {"game": list(schedule.rows)}
    with pm.Model(coords=coords) as model:
        values = {
            scale.name: scale.variable()
            for scale in assumptions.scales
            if scale.name not in _LIKELIHOOD_SCALES
        }
        edge, today = 0, {}
        for name, block in league.blocks.items():
            term, today[name] = _effects(league, block, values)
            edge += term
        _report(league, today, values)
        edge = pm.Deterministic("edge", edge, dims="game")
        add_likelihood(edge, Design(schedule, assumptions.options, assumptions.priors))
    return model


def sample_model(league: League) -> Posterior:
    """Sample the model's named effects and its scales with NUTS."""
    kept = [*league.blocks, "newcomer_rating", *(each.name for each in league.assumptions.scales)]
    model, options = build_model(league), league.assumptions.options
    return sample_nuts(model, kept, options, structure=_structure(league), target_accept=0.98)


def _structure(league: League) -> Hashable:
    """Return all that the model holds as constants: everything but the outcomes."""
    design, assumptions = league.game_design, league.assumptions
    arrays = (design.indptr, design.indices, design.data, league.days, league.preseason)
    settings = assumptions.to_settings(), replace(assumptions.options, seed=0)
    teams = tuple(league.schedule.teams)
    return repr(settings), teams, *(each.tobytes() for each in arrays)


def _effects(league: League, block: Block, values: Values) -> tuple[Any, Any]:
    """Return one block's part of each game's edge, and its effects on the last day."""
    entries = league.game_design[:, block.span].tocoo()
    mean, sd = block.start(values, league.newcomer)
    if block.name == "rating":
        mean = mean + league.preseason
    if block.stem is None:
        today = pt.flatten(sd) * pm.Normal(f"{block.name}_steps", shape=block.size)
        used = today[entries.col]
    else:
        days, place = _path_days(league, block, entries.col, league.days[entries.row])
        path = _paths(block, values, mean, sd, days, league.breaks)
        today, used = path[:, -1], path[entries.col, place]
    return pt.zeros(len(league.days))[entries.row].inc(entries.data * used), today


def _path_days(
    league: League, block: Block, level: np.ndarray, day: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """List each effect's game days and later breaks, padded with the last day.

    Also returns where each of the given appearances stands in its effect's list.
    """
    lists, place = [], np.empty(len(level), dtype=int)
    for effect, debut in enumerate(league.debut[block.span]):
        own, breaks = level == effect, league.breaks[:-1]
        lists.append(np.unique(np.r_[day[own], breaks[breaks > debut], league.today]))
        place[own] = np.searchsorted(lists[-1], day[own])
    longest = max(map(len, lists))
    return np.array([np.pad(each, (0, longest - len(each)), "edge") for each in lists]), place


def _paths(
    block: Block, values: Values, mean: Any, sd: Any, days: np.ndarray, breaks: np.ndarray
) -> Any:
    """Return each effect on each of its `days`, from one standard Normal for each step."""
    daily_variance, carryover, break_variance = block.motion(values)
    elapsed = np.diff(days)
    is_break = 1.0 * (np.isin(days[:, 1:], breaks) & (elapsed > 0))
    effect, step = np.nonzero(elapsed)
    crossing = is_break[effect, step]
    variance = carryover ** (2 * crossing) * daily_variance * elapsed[effect, step]
    steps = pm.Normal(f"{block.name}_steps", shape=block.size + len(step))
    changes = pt.zeros(days.shape)[:, 0].set(mean + sd * steps[: block.size])
    later = pt.sqrt(variance + crossing * break_variance) * steps[block.size :]
    changes = changes[effect, step + 1].set(later)
    kept = carryover ** np.pad(is_break.cumsum(axis=1), ((0, 0), (1, 0)))
    return kept * pt.cumsum(changes / kept, axis=1)


def _report(league: League, today: dict[str, Any], values: Values) -> None:
    for name in league.careers:
        today[name] += league.experience_today(name) * today[experience_name(name)]
    if (offsets := league.offsets()).shape[1]:
        spread = league.blocks["rating"].founding_spread(values)
        steps = pm.Normal("group_offset", shape=offsets.shape[1])
        today["rating"] += spread * pt.dot(offsets.toarray(), steps)
    origin = pt.dot(league.baseline(league.today), today["rating"])
    today["rating"] -= origin
    pm.Deterministic("newcomer_rating", values["newcomer_mean"] - origin)
    for name, block in league.blocks.items():
        if block.labels is None:
            pm.Deterministic(name, today[name][0])
        else:
            pm.Deterministic(name, today[name], dims=str(block.labels.name))
