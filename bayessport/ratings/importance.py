"""The win model with no compiling: a Gaussian approximation corrected by importance sampling.

The log-likelihood is replaced by a quadratic, as in Laplace's method, but with the slope and
curvature averaged over the posterior. That stand-in is solved exactly, spreads included, and its
draws are weighted by the true likelihood over the quadratic. ArviZ's Pareto k says whether the
weights can be trusted.
"""

import numpy as np

from bayessport.core.progress import progress
from bayessport.ratings.design import Design, gram
from bayessport.ratings.gaussian import GaussianPosterior, Quadratic
from bayessport.ratings.logistic import Successes
from bayessport.ratings.pilot import Pilot
from bayessport.ratings.posterior import Posterior
from bayessport.ratings.priors import TIE_WIDTH_SCALE

MAX_PARETO_K = 0.7
_BATCH = 2000
# Proposals go on until resampling keeps this share of the draws distinct.
_DISTINCT = 0.9
_MOST_PROPOSALS_PER_DRAW = 16
_MOST_NUMBERS = 2**26
# Each rating is skewed by about one over its number of games. Past this total, weights collapse.
_MOST_SKEW = 40
_MOST_LOG_WEIGHT_SD = 2.0

type Proposals = tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]


def is_promising(design: Design) -> bool:
    """Whether teams have played enough games for importance sampling to be worth a try."""
    played = design.schedule.games_played
    return bool(np.sum(1 / (played[played > 0] + 3)) <= _MOST_SKEW)


def sample_importance(
    design: Design, wins: Successes, pilot: Pilot, rng: np.random.Generator
) -> Posterior | None:
    """Draw from the posterior, before any constraint. Return None if the weights are poor."""
    precision = gram(pilot.matrix, pilot.curvature) + np.diag(pilot.extra_curvature)
    stand_in = Quadratic(precision, pilot.gradient + precision @ pilot.vector)
    gaussian = GaussianPosterior(stand_in, design, (TIE_WIDTH_SCALE,) if wins.ties else ())

    wanted = design.options.total_draws
    enough = max(wanted, _BATCH)
    most = max(min(_MOST_PROPOSALS_PER_DRAW * enough, _MOST_NUMBERS // design.size), 2 * enough)
    batches: list[Proposals] = []
    with progress("Sampling", _DISTINCT * enough) as report:
        while len(batches) * _BATCH < most:
            vectors, scales = gaussian.draw(_BATCH, rng)
            batches.append((vectors, scales, _log_weights(vectors, wins, stand_in, pilot)))
            log_weights = np.concatenate([batch[2] for batch in batches])
            if not np.std(log_weights[np.isfinite(log_weights)]) < _MOST_LOG_WEIGHT_SD:
                return None
            weights, pareto_k = _smooth(log_weights)
            report(distinct := np.minimum(1, enough * weights).sum())
            if distinct >= _DISTINCT * enough and pareto_k < MAX_PARETO_K:
                break
    if not (pareto_k < MAX_PARETO_K and distinct >= enough / 2):
        return None

    # Systematic resampling leaves repeats side by side, where ArviZ's ESS sees them.
    picks = np.searchsorted(np.cumsum(weights), (np.arange(wanted) + rng.random()) / wanted)
    picks = picks.clip(max=len(weights) - 1)
    vectors = np.hstack([batch[0] for batch in batches]).take(picks, axis=1)
    draws = design.split(vectors)
    draws |= {name: np.concatenate([batch[1][name] for batch in batches])[picks] for name in scales}
    if wins.ties:
        draws["tie_width"] = vectors[-1].copy()
    facts = {"pareto_k": pareto_k}
    return Posterior(draws, design.labels, design.options.chains, "importance", facts=facts)


def _log_weights(
    vectors: np.ndarray, wins: Successes, stand_in: Quadratic, pilot: Pilot
) -> np.ndarray:
    """Weigh proposals, after turning their last element into a tie width in place."""
    proposed = stand_in.shift @ vectors - np.sum(vectors * (stand_in.precision @ vectors), 0) / 2
    if not wins.ties:
        return wins.log_likelihood(vectors) - proposed
    # With few ties the width is skewed like a Gamma variable, whose cube root is near Normal.
    centre, normal = pilot.vector[-1], vectors[-1].copy()
    root = np.clip(1 + (normal - centre) / (3 * centre), 1e-3, None)
    vectors[-1] = centre * root**3
    prior_ratio = (normal**2 - vectors[-1] ** 2) / (2 * TIE_WIDTH_SCALE**2)
    return wins.log_likelihood(vectors) + prior_ratio + 2 * np.log(root) - proposed


def _smooth(log_weights: np.ndarray) -> tuple[np.ndarray, float]:
    from arviz_stats.base import array_stats

    # ArviZ expects a log-likelihood to leave out, so it changes the sign.
    smoothed, pareto_k = array_stats.psislw(-log_weights)
    weights = np.exp(smoothed)
    return weights / weights.sum(), float(pareto_k)
