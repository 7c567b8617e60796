"""Tilts by context that vary from season to season, and their posterior for a new season.

In season s and context c the common rows are tilted by

    theta[s, c] = level[s] + usual[c] + departure[s, c]

with level[s] ~ Normal(0, tau), usual ~ Normal(0, K) and departure[s] ~ Normal(0, omega^2 K).
The sport supplies K, which says which contexts are alike. tau and omega are learned on a grid.
The likelihood of a tilt is taken as Gaussian about its estimate (Laplace's approximation).
"""

from dataclasses import dataclass

import numpy as np

from bayessport.markov.rows import Rows

# Scales are integrated over this many prior standard deviations of their logarithm.
_GRID = np.linspace(-3, 3, 13)
_NEWTON_STEPS = 3
# Keeps the level of a season with a handful of plays finite.
_LEVEL_PRECISION = 100.0


@dataclass(frozen=True)
class TiltPrior:
    """The contexts' covariance K, and the medians of the log-normal priors on tau and omega."""

    covariance: np.ndarray
    level_sd: float
    departure: float
    log_sd: float = 0.5


def draw_tilts(
    counts: np.ndarray,
    probabilities: np.ndarray,
    rows: Rows,
    value: np.ndarray,
    prior: TiltPrior,
    draws: int,
    rng: np.random.Generator,
    new_season: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Draw a season's level, (draws,), and each context's tilt on top of it, (contexts, draws).

    Parameters
    ----------
    counts : ndarray
        (seasons, contexts, outcomes).
    probabilities, rows, value
        The common rows, fitted on all the counts, and what each outcome is worth.
    prior : TiltPrior
    draws : int
    rng : Generator
    new_season : bool
        Whether to draw another season like those seen, or their average.
    """
    root = np.linalg.cholesky(prior.covariance)
    level, usual = np.zeros((len(counts), 1)), np.zeros(len(root))
    for _ in range(_NEWTON_STEPS):
        evidence, precision = _linearize(counts, probabilities, rows, value, level + usual)
        by_season = precision.sum(axis=1, keepdims=True)
        for_level = (evidence - precision * usual).sum(axis=1, keepdims=True)
        level = for_level / (by_season + _LEVEL_PRECISION)
        contexts = _Seasons.of(evidence - precision * level, precision, root)
        usual = root @ contexts.given(prior.departure)[1]

    spread = np.exp(prior.log_sd * _GRID)
    omega, standard = contexts.draw(prior.departure * spread, draws, rng)
    tilts = root @ (standard + new_season * omega * rng.standard_normal(standard.shape))
    # The common rows already carry the doubt about the average tilt.
    share = precision / precision.sum()
    tilts += np.sum(share * (level + usual)) - share.sum(axis=0) @ tilts

    tau, _ = _Seasons.of(for_level, by_season, np.eye(1)).draw(prior.level_sd * spread, draws, rng)
    # The seasons seen are themselves a sample, so their average is off by a share of tau.
    inflation = np.sqrt(1 + np.sum(share.sum(axis=1) ** 2))
    return new_season * inflation * tau * rng.standard_normal(draws), tilts


def _linearize(
    counts: np.ndarray, probabilities: np.ndarray, rows: Rows, value: np.ndarray, theta: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each tilt's estimate times its precision, and the precision, expanding at `theta`."""
    evidence, precision = np.empty((2, *theta.shape))
    for season, seen in enumerate(counts):
        weighted = rows.tilt(probabilities[:, None], value, theta[season]) * value[:, None]
        visits, mean = rows.sum(seen.T), rows.sum(weighted)
        variance = rows.sum(weighted * value[:, None]) - mean**2
        precision[season] = np.sum(visits * variance, axis=0)
        evidence[season] = seen @ value - np.sum(visits * mean, axis=0)
    return evidence + precision * theta, precision


@dataclass(frozen=True)
class _Seasons:
    """Noisy views of ``root @ (u + scale * w[s])``, where u and each w[s] are standard Normal.

    Each season is held in the eigenvectors of its precision, where any scale is a division.
    """

    axes: np.ndarray
    precision: np.ndarray
    evidence: np.ndarray

    @classmethod
    def of(cls, evidence: np.ndarray, precision: np.ndarray, root: np.ndarray) -> "_Seasons":
        eigenvalues, axes = np.linalg.eigh((root.T * precision[:, None, :]) @ root)
        return cls(axes, eigenvalues, np.einsum("si,sij->sj", evidence @ root, axes))

    def given(self, scale: float) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the log marginal likelihood of `scale`, and u's mean and Cholesky precision."""
        kept = 1 / (1 + scale**2 * self.precision)
        weighted = self.axes * (kept * self.precision)[:, None, :]
        precision = (weighted @ self.axes.mT).sum(axis=0) + np.eye(kept.shape[1])
        pull = np.einsum("sij,sj->i", self.axes, kept * self.evidence)
        mean, factor = np.linalg.solve(precision, pull), np.linalg.cholesky(precision)
        within = np.sum(np.log(kept) + kept * (scale * self.evidence) ** 2)
        return (within + pull @ mean) / 2 - np.log(factor.diagonal()).sum(), mean, factor

    def draw(
        self, scales: np.ndarray, draws: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw the scale, (draws,), and u, (contexts, draws)."""
        likelihood, means, factors = zip(*map(self.given, scales), strict=True)
        log_weight = np.array(likelihood) - _GRID**2 / 2
        weight = np.exp(log_weight - log_weight.max())
        picked = rng.choice(len(scales), draws, p=weight / weight.sum())
        u = rng.standard_normal((len(means[0]), draws))
        for at in np.unique(picked):
            noise = np.linalg.solve(factors[at].T, u[:, picked == at])
            u[:, picked == at] = means[at][:, None] + noise
        return scales[picked], u
