"""From a league to its posterior: how much of the exact answer is affordable, and computing it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayessport.core.limits import require_memory
from bayessport.core.progress import progress
from bayessport.core.seeds import generator
from bayessport.ratings.dynamic.assumptions import experience_name
from bayessport.ratings.dynamic.ensemble import Ensemble
from bayessport.ratings.dynamic.kalman import Trace
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.dynamic.learning import ENOUGH_SETS, Target, corrected, find_peak, resample
from bayessport.ratings.dynamic.passes import Bookmark, Plan
from bayessport.ratings.dynamic.seasons import YEAR
from bayessport.ratings.dynamic.surrogate import sample_surrogate
from bayessport.ratings.link import Link, learn_result_link
from bayessport.ratings.posterior import Posterior

# The most that one pass may cost, in rough seconds: to be repeated for each draw of the scales,
# in the search for their mode, and once for each scale; and to be made at all.
_MIXTURE_SECONDS, _SEARCH_SECONDS, _SLOPE_SECONDS, _FULL_SECONDS = 5e-4, 0.015, 0.5, 20.0
_MOST_SLOTS = 3000
# How many sets of scales a mixture's draws share.
_LEAST_SETS, _MOST_SETS = 200, 2000
# Tie rates change with the rules, so the link is learned from the latest games.
_LINK_YEARS, _LINK_GAMES = 10, 1000


def sample_posterior(league: League) -> tuple[Posterior, list[Bookmark]]:
    """Return the posterior, and where the passes of its ensemble ended."""
    options = league.assumptions.options
    require_memory("The draws of this fit", len(league.kind) * options.total_draws)
    rows = league.rows()[0]
    needed, kept = (Plan.of(league, rows, memory) for memory in ("needed", "kept"))
    facts: dict[str, Any] = {
        "full_pass": "kept"
        if kept.seconds < _FULL_SECONDS and kept.slots < _MOST_SLOTS
        else "none",
        "quick_pass": "needed" if needed.seconds < _SEARCH_SECONDS else "none",
    }
    if options.method == "nuts":
        from bayessport.ratings.dynamic.model import sample_model

        posterior = replace(sample_model(league), facts=facts)
        bookmarks, trace = filter_games(league, posterior)
    else:
        posterior = _learn_scales(needed, kept.seconds < _MIXTURE_SECONDS, facts)
        bookmarks, trace = filter_games(league, posterior)
        posterior = with_effects(league, posterior, bookmarks)
    return posterior.with_draws(**_result_link(league, posterior, trace)), bookmarks


def _learn_scales(plan: Plan, mixture: bool, facts: dict[str, Any]) -> Posterior:
    assumptions = plan.league.assumptions
    count, rng = assumptions.options.total_draws, generator(assumptions.options.seed, "scales")
    independent = facts["quick_pass"] == "none"
    target = Target(Plan.of(plan.league, plan.rows, "none") if independent else plan)
    with progress("Learning the scales", 1) as report:
        peak = find_peak(target, np.zeros(len(assumptions.scales)), report)
        if independent and plan.seconds < _SLOPE_SECONDS:
            target, peak = corrected(target, peak, plan, report)
    if mixture:
        sets = min(count, int(np.clip(count // 8, _LEAST_SETS, _MOST_SETS)))
        free, effective = resample(target, peak, sets, rng)
        free = free[:, np.arange(count) % sets]
        facts = facts | {"effective_scales": min(effective, sets)}
    else:
        free, settled = sample_surrogate(target, peak, count, rng)
        facts = facts | {"reached_mode": int(settled)}
    facts = facts | {"made_by": _made_by(plan.league, facts)}
    route = "kalman_mixture" if mixture else "kalman"
    return Posterior(assumptions.values(free), {}, assumptions.options.chains, route, facts=facts)


def _made_by(league: League, facts: dict[str, Any]) -> str:
    options, shortcuts = league.assumptions.options, []
    if options.outcome == "win" or options.likelihood == "student_t":
        shortcuts.append("each game is taken in by matching moments")
    if "effective_scales" not in facts:
        source = "" if facts["quick_pass"] == "needed" else ", with teams kept independent"
        shortcuts.append(f"the likelihood of the scales is interpolated{source}")
    if facts["full_pass"] == "none":
        shortcuts.append("the league is too large to keep covariances, so intervals can be short")
    made = "The draws come from a Kalman filter"
    if "effective_scales" in facts:
        made += f", over about {facts['effective_scales']:,.0f} sets of scales"
    if not shortcuts:
        return f"{made}. It is exact, up to Monte Carlo error."
    return f"{made}. It is approximate: {'; '.join(shortcuts)}."


def doubt_about_scales(posterior: Posterior) -> str:
    """Say if learning the scales failed, which R-hat and ESS cannot see."""
    effective = posterior.facts.get("effective_scales", np.inf)
    if effective < min(ENOUGH_SETS, posterior.count):
        problem = f"The scales have only {effective:.0f} effective draws"
    elif not posterior.facts.get("reached_mode", True):
        problem = "The search for the scales did not settle"
    else:
        return ""
    return f"Not converged: do not rely on this fit. {problem}: try method='nuts', or other Priors."


def ensemble_of(league: League, posterior: Posterior) -> Ensemble:
    """Return the passes that stand for the posterior's draws of the scales."""
    if posterior.route == "kalman_mixture":
        return Ensemble.mixture(league.assumptions.free(posterior.draws))
    memories = posterior.facts["full_pass"], posterior.facts["quick_pass"]
    return Ensemble.linear(league.assumptions, posterior.draws, *memories)


def filter_games(
    league: League, posterior: Posterior, after: Sequence[Bookmark] | None = None
) -> tuple[list[Bookmark], Trace]:
    """Filter all games, or those since `after`. The trace is that of the commonest pass."""
    ensemble = ensemble_of(league, posterior)
    rows = league.rows(-np.inf if after is None else after[0].league.today)[0]
    commonest, bookmarks = np.bincount(ensemble.source).argmax(), []
    for position, (state, trace) in enumerate(ensemble.run(league, rows, after)):
        bookmarks.append(Bookmark(league, state))
        if position == commonest:
            typical = trace
    return bookmarks, typical


def with_effects(league: League, posterior: Posterior, bookmarks: Sequence[Bookmark]) -> Posterior:
    """Add or replace the draws of every effect, as of the last day."""
    scales, rng = posterior.draws, generator(league.assumptions.options.seed, "effects")
    states = [bookmark.state for bookmark in bookmarks]
    effects = ensemble_of(league, posterior).effects(league, states, scales, rng)
    draws = {
        name: effects[block.first if block.labels is None else block.span]
        for name, block in league.blocks.items()
    }
    for name in league.careers:
        draws[name] += np.outer(league.experience_today(name), draws[experience_name(name)])
    if (offsets := league.offsets()).shape[1]:
        spread = league.blocks["rating"].founding_spread(scales)
        draws["rating"] += offsets @ rng.normal(0, spread, (offsets.shape[1], effects.shape[1]))
    origin = league.baseline(league.today) @ draws["rating"]
    draws["rating"] -= origin
    draws["newcomer_rating"] = scales["newcomer_mean"] - origin
    labels = {name: each.labels for name, each in league.blocks.items() if each.labels is not None}
    others = {name: each for name, each in scales.items() if name not in draws}
    return replace(posterior, draws=draws | others, labels=labels)


def _result_link(league: League, posterior: Posterior, trace: Trace) -> dict[str, np.ndarray]:
    """Learn a margin model's link from the forecasts that the filter made along the way."""
    if "sigma" not in posterior:
        return {}
    days = league.days[league.order]
    start = min(league.today - _LINK_YEARS * YEAR, days[-_LINK_GAMES:][0])
    games = league.schedule.take(league.order[days >= start])
    sigma = np.sqrt(posterior["sigma"].mean() ** 2 + np.median(trace.eta_variance[days >= start]))
    link = Link(sigma, np.median(posterior["nu"]) if "nu" in posterior else None)
    return learn_result_link(
        link,
        trace.eta_mean[days >= start],
        games.matchups.at_home,
        games.result,
        games.weight,
        posterior.count,
        generator(league.assumptions.options.seed, "link"),
    )
