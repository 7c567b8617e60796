"""Choosing the quickest route to a static model's posterior, and finishing its draws."""

import numpy as np

from bayessport.core.seeds import generator
from bayessport.ratings.classical import fit_classical
from bayessport.ratings.design import Design
from bayessport.ratings.encoding import team_position
from bayessport.ratings.exact import sample_exact
from bayessport.ratings.gaussian import is_tractable
from bayessport.ratings.importance import sample_importance
from bayessport.ratings.link import Link, learn_result_link
from bayessport.ratings.nuts import sample_nuts
from bayessport.ratings.pilot import fit_pilot
from bayessport.ratings.posterior import Posterior

# How many games show how unsure the ratings leave a typical edge.
_SAMPLED_GAMES = 64


def sample_posterior(design: Design) -> Posterior:
    """Draw from the posterior of a static model, under the constraint that was asked for."""
    options, schedule = design.options, design.schedule
    rng = generator(options.seed, "ratings")
    reference = options.reference
    origin = None if reference is None else team_position(schedule.teams, reference)
    posterior = _sample(design, rng)
    if posterior.route != "nuts":
        # In place, because the ratings are by far the largest array. NUTS's model does both.
        ratings = posterior["rating"]
        if schedule.group_count > 1:
            ratings += _group_offsets(posterior, design, rng)
        ratings -= ratings.mean(axis=0) if origin is None else ratings[origin].copy()
    return with_result_link(posterior, design)


def _sample(design: Design, rng: np.random.Generator) -> Posterior:
    options = design.options
    if options.method == "mle":
        return fit_classical(design, rng)
    fast = options.method == "auto" and is_tractable(design)
    if fast and (options.outcome, options.likelihood) == ("margin", "normal"):
        return sample_exact(design, rng)
    merged = design.merged()
    pilot = fit_pilot(merged)
    if fast and (posterior := sample_importance(merged, pilot, rng)) is not None:
        return posterior

    from bayessport.ratings.model import build_model, reported_variables

    model, variables = build_model(merged, pilot), reported_variables(design)
    return sample_nuts(model, variables, options, structure="static")


def _group_offsets(posterior: Posterior, design: Design, rng: np.random.Generator) -> np.ndarray:
    """Give each group of teams that never met the others an offset, which no game can reveal."""
    schedule = design.schedule
    spread = posterior.draws.get("rating_spread", design.priors.scale("rating_spread"))
    offsets = np.zeros((schedule.group_count + 1, posterior.count))
    offsets[:-1] = spread * rng.standard_normal(offsets[:-1].shape)
    return offsets[schedule.offset_groups]


def with_result_link(posterior: Posterior, design: Design) -> Posterior:
    """Add what a margin model needs to predict results: its tie width and home offset."""
    if design.options.outcome == "win":
        return posterior
    schedule, rng = design.schedule, generator(design.options.seed, "result link")
    effects = {effect.name: posterior[effect.name] for effect in design.effects}
    means = {name: draws.mean(axis=-1, keepdims=True) for name, draws in effects.items()}
    some = schedule.matchups.take(slice(None, None, max(1, len(schedule) // _SAMPLED_GAMES)))
    sigma = np.sqrt(np.mean(posterior["sigma"] ** 2) + some.edge(effects).var(axis=1).mean())
    link = Link(sigma, float(np.median(posterior["nu"])) if "nu" in posterior else None)
    games = schedule.matchups.at_home, schedule.result, schedule.weight
    edge = schedule.matchups.edge(means)[:, 0]
    return posterior.with_draws(**learn_result_link(link, edge, *games, posterior.count, rng))
