"""Wins and Student-t margins with no compiling: a Gaussian corrected by importance sampling.

The log-likelihood is replaced by a quadratic, as in Laplace's method, but with the slope and
curvature averaged over the posterior. That stand-in is solved exactly, spreads included, and its
draws are weighted by the true likelihood over the quadratic. The Pareto k says whether the
weights can be trusted.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from bayessport.core.progress import progress
from bayessport.ratings.design import Design, gram
from bayessport.ratings.gaussian import GaussianPosterior, Quadratic
from bayessport.ratings.pilot import Pilot
from bayessport.ratings.posterior import Posterior
from bayessport.ratings.priors import TIE_WIDTH_SCALE
from bayessport.ratings.psis import MAX_PARETO_K, smooth

_BATCH = 2000
# Proposals go on until resampling keeps this share of the draws distinct.
_DISTINCT = 0.9
_MOST_PROPOSALS_PER_DRAW = 16
_MOST_NUMBERS = 2**26
# Past this, no affordable number of proposals is enough.
_MOST_LOG_WEIGHT_SD = 2.0
# With few games the true likelihood has much longer tails than a quadratic, so proposals also
# come from flattened copies of the stand-in (Hesterberg, 1995). A mixture gives each copy's power
# and share; power 0 is the prior. Below each number of games, these are tried in turn.
_DEFENSIVE: dict[float, float] = {1: 0.75, 0.5: 0.15, 0.15: 0.1}
_MIXTURES: dict[float, list[dict[float, float]]] = {
    8: [{0: 1}, {0.4: 1}],
    25: [{0.5: 1}, {0.75: 1}, _DEFENSIVE],
    1000: [_DEFENSIVE, {0.75: 1}],
    np.inf: [{1: 1}],
}


@dataclass(frozen=True)
class _Batch:
    vectors: np.ndarray
    scales: dict[str, np.ndarray]
    log_weights: np.ndarray


class _Proposal:
    """A mixture of the stand-in's posterior and those of its flattened copies."""

    def __init__(self, design: Design, pilot: Pilot, mixture: dict[float, float]) -> None:
        # A little less curvature than the average costs few draws, and tames the weights' tail.
        # The cost grows with how much of each effect the games, and not the prior, determine.
        determined = pilot.information / (pilot.information + pilot.prior_sd**-2)
        softening = 1 - min(0.35, 0.4 / np.linalg.norm(determined))
        precision = softening * gram(pilot.rows.matrix, pilot.curvature) + np.diag(
            pilot.extra_curvature
        )
        self._shift = pilot.gradient + precision @ pilot.vector
        is_sparse = np.count_nonzero(precision) < precision.size / 20
        self._precision = sparse.csr_array(precision) if is_sparse else precision
        self._rows, self._tie_width = pilot.rows, pilot.vector[-1]

        self._powers, self._shares = np.array(list(mixture.items()), dtype=float).T
        tie_sd = (TIE_WIDTH_SCALE,) if pilot.rows.ties else ()
        self._parts = [
            GaussianPosterior(Quadratic(power * precision, power * self._shift), design, tie_sd)
            for power in self._powers
        ]

    def draw(self, rng: np.random.Generator) -> _Batch:
        counts = rng.multinomial(_BATCH, self._shares)
        drawn = [part.draw(count, rng) for part, count in zip(self._parts, counts, strict=True)]
        order = rng.permutation(_BATCH)
        vectors = np.hstack([each for each, _ in drawn]).take(order, axis=1)
        scales = {name: np.hstack([each[name] for _, each in drawn])[order] for name in drawn[0][1]}

        stand_in = (
            self._shift @ vectors - np.einsum("id,id->d", vectors, self._precision @ vectors) / 2
        )
        constants = np.log(self._shares) - [part.log_evidence for part in self._parts]
        proposed = logsumexp(np.outer(self._powers, stand_in) + constants[:, None], axis=0)
        if self._rows.ties:
            vectors[-1], change = self._to_tie_width(vectors[-1])
            proposed -= change
        log_likelihood, more_scales = self._rows.weigh(vectors, rng)
        return _Batch(vectors, scales | more_scales, log_likelihood - proposed)

    def _to_tie_width(self, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return tie widths, and what that change of variable adds to the log weights.

        With few ties the width is skewed like a Gamma variable, whose cube root is near Normal.
        """
        root = np.clip(1 + (normal - self._tie_width) / (3 * self._tie_width), 1e-3, None)
        width = self._tie_width * root**3
        return width, (normal**2 - width**2) / (2 * TIE_WIDTH_SCALE**2) + 2 * np.log(root)


def sample_importance(design: Design, pilot: Pilot, rng: np.random.Generator) -> Posterior | None:
    """Draw from the posterior, before any constraint. Return None if the weights are poor."""
    games = design.schedule.weight.sum()
    mixtures = next(each for few, each in _MIXTURES.items() if games < few)
    attempts = (_resample(design, _Proposal(design, pilot, each), rng) for each in mixtures)
    return next(filter(None, attempts), None)


def _resample(design: Design, proposal: _Proposal, rng: np.random.Generator) -> Posterior | None:
    wanted = design.options.total_draws
    enough = max(wanted, _BATCH)
    most = max(min(_MOST_PROPOSALS_PER_DRAW * enough, _MOST_NUMBERS // design.size), 2 * enough)
    batches: list[_Batch] = []
    with progress("Sampling", _DISTINCT * enough) as report:
        while len(batches) * _BATCH < most:
            batches.append(proposal.draw(rng))
            log_weights = np.concatenate([batch.log_weights for batch in batches])
            middle, high = np.quantile(log_weights, [0.5, 0.84], method="nearest")
            if not high - middle < _MOST_LOG_WEIGHT_SD:
                return None
            (smoothed,), (pareto_k,) = smooth(log_weights[None])
            weights = np.exp(smoothed)
            report(distinct := np.minimum(1, enough * weights).sum())
            if distinct >= _DISTINCT * enough and pareto_k < MAX_PARETO_K:
                break
    if not (pareto_k < MAX_PARETO_K and distinct >= enough / 2):
        return None

    # Systematic resampling leaves repeats side by side, where ArviZ's ESS sees them.
    picks = np.searchsorted(np.cumsum(weights), (np.arange(wanted) + rng.random()) / wanted)
    batch_of, place = np.divmod(picks.clip(max=len(weights) - 1), _BATCH)
    chosen = [(batch, place[batch_of == number]) for number, batch in enumerate(batches)]
    vectors = np.hstack([batch.vectors.take(at, axis=1) for batch, at in chosen])
    draws = design.split(vectors)
    for name in batches[0].scales:
        draws[name] = np.concatenate([batch.scales[name][at] for batch, at in chosen])
    facts = {"pareto_k": float(pareto_k)}
    return Posterior(draws, design.labels, design.options.chains, "importance", facts=facts)
