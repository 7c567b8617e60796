"""The exact route for Normal margins."""

import numpy as np

from bayessport.ratings.design import Design, gram
from bayessport.ratings.gaussian import GaussianPosterior, Quadratic
from bayessport.ratings.posterior import Posterior


def margin_likelihood(design: Design) -> Quadratic:
    """Reduce the games to the sums that a Normal likelihood depends on."""
    weight, margin = design.schedule.weight, design.schedule.margin - design.offset
    return Quadratic(
        precision=gram(design.matrix, weight),
        shift=design.matrix.T @ (weight * margin),
        squares=weight @ margin**2,
        count=weight.sum(),
    )


def sample_exact(design: Design, rng: np.random.Generator) -> Posterior:
    """Draw independently from the posterior, before any constraint or group offsets."""
    gaussian = GaussianPosterior(margin_likelihood(design), design)
    vectors, scales = gaussian.draw(design.options.total_draws, rng)
    return Posterior(design.split(vectors) | scales, design.labels, design.options.chains, "exact")
