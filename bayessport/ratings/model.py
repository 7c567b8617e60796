"""The PyMC model that defines static ratings. Every fast route is tested against it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from bayessport.ratings import priors
from bayessport.ratings.design import Design, Effect
from bayessport.ratings.encoding import team_position
from bayessport.ratings.matchups import NOBODY, effect_name
from bayessport.ratings.pilot import Pilot


def build_model(design: Design, pilot: Pilot, term: Callable[[], Any] | None = None) -> pm.Model:
    """Build the model. `term` is called inside it, and returns something to add to the edge.

    Every number that depends on the games is ``pm.Data``, so that one compilation serves other
    games too.
    """
    coords = {str(labels.name): list(labels) for labels in design.labels.values()}
    with pm.Model(coords=coords, check_bounds=False) as model:
        effects = {each.name: _prior(each, design, pilot) for each in design.effects}
        _constrain(effects["rating"], design, model)
        edge = _edge(effects, design)
        if term is not None:
            edge = edge + term()
        add_likelihood(edge, design)
    return model


def add_likelihood(edge: Any, design: Design) -> None:
    """Add the games' outcomes, and the scales of their noise, to the current model."""
    (_margin_likelihood if design.options.outcome == "margin" else _win_likelihood)(edge, design)


def reported_variables(design: Design) -> list[str]:
    """Name the model's variables that a fit keeps."""
    names = [effect.name for effect in design.effects]
    names += [effect.spread for effect in design.effects if effect.pooled]
    if design.options.outcome == "win":
        return [*names, "tie_width"] if design.schedule.tie_weight else names
    return (
        [*names, "sigma", "nu"] if design.options.likelihood == "student_t" else [*names, "sigma"]
    )


def _prior(effect: Effect, design: Design, pilot: Pilot) -> Any:
    dims = None if effect.labels is None else str(effect.labels.name)
    name = "strength" if effect.name == "rating" else effect.name
    scale = pm.Data(f"{effect.name}_scale", effect.scale)
    if effect.pooled:
        spread, at = pm.HalfNormal(effect.spread, scale), design.slices[effect.name]
        value = _pooled_normal(name, spread, pilot, at, dims)
    else:
        value = pm.Normal(name, 0, scale, dims=dims)
    return value + pm.Data("preseason", effect.mean) if np.any(effect.mean) else value


def _pooled_normal(name: str, spread: Any, pilot: Pilot, at: slice, dims: str | None) -> Any:
    """Add ``name ~ Normal(0, spread)``, in coordinates that NUTS finds easy.

    A centred prior mixes badly where data is thin and a non-centred one where it is rich, and a
    league has teams of both kinds. So each level is measured from its rough posterior mean, in
    its rough posterior sd, given the spread. The prior is the same whatever the pilot says.
    """
    evidence = pilot.vector * (pilot.information + pilot.prior_sd**-2)
    guide = pm.Data(f"{name}_pilot", np.stack([pilot.information[at], evidence[at]]))
    sd = (guide[0] + spread**-2) ** -0.5
    mean = guide[1] * sd**2
    standardised = pm.Normal(f"{name}_standardised", -mean / sd, spread / sd, dims=dims)
    return pm.Deterministic(name, mean + sd * standardised, dims=dims)


def _constrain(strength: Any, design: Design, model: pm.Model) -> None:
    """Shift one exchangeable prior, so that the constraint is only a relabelling."""
    schedule, reference = design.schedule, design.options.reference
    if schedule.group_count > 1:
        model.add_coord("group", range(1, schedule.group_count + 1))
        spread = model["rating_spread" if design.priors.pooled else "rating_scale"]
        offsets = pt.concatenate([pm.Normal("group_offset", dims="group") * spread, [0]])
        strength = strength + offsets[pm.Data("team_group", schedule.offset_groups)]
    if reference is None:
        origin = strength.mean()
    else:
        origin = strength[pm.Data("reference", np.int32(team_position(schedule.teams, reference)))]
    pm.Deterministic("rating", strength - origin, dims="team")


def _edge(effects: dict[str, Any], design: Design) -> Any:
    matchups = design.schedule.matchups
    pm.modelcontext(None).add_coord("game", design.schedule.rows)
    home = pm.Data("home", matchups.home, dims="game")
    away = pm.Data("away", matchups.away, dims="game")
    edge = effects["rating"][home] - effects["rating"][away]
    if "home_advantage" in effects:
        advantage = effects["home_advantage"]
        if "team_home_advantage" in effects:
            advantage = advantage + effects["team_home_advantage"][home]
        edge += advantage * pm.Data("at_home", matchups.at_home.astype(float), dims="game")
    if "coefficient" in effects:
        values = pm.Data("covariates", matchups.covariates, dims=("game", "covariate"))
        edge += (values * effects["coefficient"]).sum(axis=1)
    for role, lineup in matchups.lineups.items():
        name = effect_name(role)
        for side, sign, players in (("home", 1, lineup.home), ("away", -1, lineup.away)):
            who = pm.Data(f"{side}_{name}", players, dims="game")
            edge += sign * effects[name][who] * pt.neq(who, NOBODY)
    return edge


def _margin_likelihood(edge: Any, design: Design) -> None:
    mean = pm.Data("sigma_scale", design.priors.scale("sigma"))
    sigma = pm.InverseGamma("sigma", priors.SIGMA_SHAPE, (priors.SIGMA_SHAPE - 1) * mean)
    margin = pm.Data("observed_margin", design.schedule.margin, dims="game")
    if design.options.likelihood == "normal":
        _observe("margin", pm.Normal, margin, design, mu=edge, sigma=sigma)
    else:
        excess = pm.Gamma("nu_excess", priors.NU_SHAPE, priors.NU_RATE)
        nu = pm.Deterministic("nu", priors.NU_FLOOR + excess)
        _observe("margin", pm.StudentT, margin, design, nu=nu, mu=edge, sigma=sigma)


def _win_likelihood(edge: Any, design: Design) -> None:
    result = design.schedule.result
    if not design.schedule.tie_weight:
        won = pm.Data("observed_result", result.astype(int), dims="game")
        _observe("result", pm.Bernoulli, won, design, logit_p=edge)
        return
    width = pm.HalfNormal("tie_width", priors.TIE_WIDTH_SCALE)
    points = pm.Data("observed_points", (2 * result).astype(int), dims="game")
    cutpoints = pt.stack([-width, width])
    _observe("home_points", pm.OrderedLogistic, points, design, eta=edge, cutpoints=cutpoints)


def _observe(name: str, family: Any, observed: Any, design: Design, **parameters: Any) -> None:
    weight = design.schedule.weight
    if (weight == 1).all():
        family(name, observed=observed, dims="game", **parameters)
    else:
        log_likelihood = pm.logp(family.dist(**parameters), observed)
        pm.Potential(f"weighted_{name}", pm.Data("weight", weight, dims="game") * log_likelihood)
