"""The classical baseline: least squares and logistic regression, with standard errors."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtrit

from bayessport.core.errors import InputError, name_some
from bayessport.core.limits import MAX_CLASSICAL_TEAMS, require_within
from bayessport.core.summary import Interval
from bayessport.ratings.design import Design, gram
from bayessport.ratings.exact import margin_likelihood
from bayessport.ratings.logistic import Successes, tie_derivatives
from bayessport.ratings.posterior import Posterior
from bayessport.ratings.schedule import Schedule

_USE_PRIOR = "The Bayesian fit (method='auto') handles this."
_MOST_STEPS = 100


@dataclass(frozen=True)
class ConfidenceInterval(Interval):
    """An estimate, give or take a multiple of its standard error from Student's t."""

    degrees_of_freedom: float = math.inf

    def bounds(self, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the bounds for draws that have the estimate's mean and standard error."""
        multiple = stdtrit(self.degrees_of_freedom, (1 + self.prob) / 2)
        estimate, reach = draws.mean(axis=-1), multiple * draws.std(axis=-1, ddof=1)
        return estimate - reach, estimate + reach


def fit_classical(design: Design, rng: np.random.Generator) -> Posterior:
    """Return draws whose means and covariance are exactly the estimates' own.

    The first team is held at zero until the constraint is applied.
    """
    require_within("teams, for method='mle',", len(design.schedule.teams), MAX_CLASSICAL_TEAMS)
    _require_finite(design.schedule, design.options.outcome)
    chains = design.options.chains
    count = chains * max(design.options.draws, math.ceil((design.size + 2) / chains))
    if design.options.outcome == "margin":
        spare_games = float(design.schedule.weight.sum() - (design.size - 1))
        estimate, precision, sigma = _least_squares(design, spare_games)
    else:
        spare_games = math.inf
        estimate, precision = _logistic_regression(Successes.of(design.merged()))
    vectors = np.zeros((len(estimate), count))
    vectors[1:] = estimate[1:, None] + _deviations(precision[1:, 1:], count, rng)
    draws = design.split(vectors)
    if design.options.outcome == "margin":
        draws["sigma"] = np.full(count, sigma)
    elif design.schedule.tie_weight:
        draws["tie_width"] = vectors[-1].clip(0)
    return Posterior(draws, design.labels, chains, "mle", facts={"degrees_of_freedom": spare_games})


def _deviations(precision: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    from scipy.linalg import solve_triangular

    noise = rng.standard_normal((len(precision), count))
    noise -= noise.mean(axis=1, keepdims=True)
    sampled = np.linalg.cholesky(noise @ noise.T / (count - 1))
    whitening = solve_triangular(sampled, np.eye(len(sampled)), lower=True)
    return solve_triangular(np.linalg.cholesky(precision).T, whitening) @ noise


def _solve(precision: np.ndarray, right: np.ndarray) -> np.ndarray:
    values = np.linalg.eigvalsh(_correlation(precision[1:, 1:]))
    if not values[0] > 1e-11 * values[-1]:
        raise InputError(
            "method='mle' has no single finite answer: the games cannot tell home advantage or a "
            f"covariate from the ratings, or it predicts results perfectly. {_USE_PRIOR}"
        )
    return np.r_[0, np.linalg.solve(precision[1:, 1:], right[1:])]


def _correlation(precision: np.ndarray) -> np.ndarray:
    scale = np.sqrt(np.diag(precision)).clip(1e-150)
    return precision / np.outer(scale, scale)


def _least_squares(design: Design, spare_games: float) -> tuple[np.ndarray, np.ndarray, float]:
    likelihood = margin_likelihood(design)
    estimate = _solve(likelihood.precision, likelihood.shift)
    residual = likelihood.squares - estimate @ likelihood.shift
    if spare_games <= 0 or residual <= 1e-12 * likelihood.squares:
        raise InputError(
            "method='mle' fits these games perfectly, which leaves nothing to estimate standard "
            f"errors from. {_USE_PRIOR}"
        )
    variance = residual / spare_games
    return estimate, likelihood.precision / variance, math.sqrt(variance)


def _logistic_regression(wins: Successes) -> tuple[np.ndarray, np.ndarray]:
    estimate = wins.start()
    for _ in range(_MOST_STEPS):
        slope, curvature = wins.derivatives(wins.matrix @ estimate, variance=np.zeros(1))
        gradient, precision = wins.matrix.T @ slope, gram(wins.matrix, curvature)
        if wins.ties:
            tie_slope, tie_curvature = tie_derivatives(wins.ties, estimate[-1])
            gradient[-1] += tie_slope
            precision[-1, -1] += tie_curvature
        step = _solve(precision, gradient)
        estimate = wins.stepped(estimate, step)
        if np.abs(wins.matrix @ step).max() < 1e-8:
            return estimate, precision
    raise InputError(
        "method='mle' has no finite answer: the ratings, with home advantage, ties or a "
        f"covariate, predict some results perfectly. {_USE_PRIOR}"
    )


def _require_finite(schedule: Schedule, outcome: str) -> None:
    teams = schedule.teams
    if schedule.groups.any():
        raise InputError(
            f"method='mle' cannot compare {name_some(teams[schedule.groups > 0])} with the other "
            f"teams: no chain of games links them. {_USE_PRIOR}"
        )
    if outcome == "margin":
        return
    # Estimates are finite when a chain of wins leads from every team to every other (Ford, 1957).
    graph = schedule.graph()
    count, labels = connected_components(graph, connection="strong")
    if count == 1:
        return
    winners, losers = (labels[side] for side in graph.nonzero())
    across, largest = winners != losers, np.bincount(labels).argmax()
    outside = (labels != largest) | (np.sum(labels == largest) == 1)
    culprits = {
        "never lost to": outside & ~np.isin(labels, losers[across]),
        "never beat": outside & ~np.isin(labels, winners[across]),
    }
    causes = [
        f"{name_some(teams[who])} {how} the rest" for how, who in culprits.items() if who.any()
    ]
    raise InputError(f"method='mle' has no finite answer: {'; '.join(causes)}. {_USE_PRIOR}")
