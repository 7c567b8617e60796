"""The filter and smoother against the closed form: a Gaussian process with one big covariance."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

from bayessport.core.summary import Interval
from bayessport.ratings.dynamic import moments
from bayessport.ratings.dynamic.history import History
from bayessport.ratings.dynamic.passes import Bookmark, Plan
from bayessport.ratings.posterior import Posterior
from benchmarks.calibration.dynamic import Setting, simulate


@pytest.fixture(scope="module")
def league():
    """A league in which every captain retires after one season, so that slots are handed on."""
    setting = Setting(extras=True)
    games = simulate(setting, np.random.default_rng(5))[0]
    for side in ("home_captain", "away_captain"):
        games[side] += " of " + games["season"].astype(str)
    return setting.fit(games, draws=100)._league


@pytest.fixture(scope="module")
def free(league):
    return np.random.default_rng(0).normal(0, 0.5, (len(league.assumptions.scales), 1))


class ClosedForm:
    def __init__(self, league, free):
        self.league, self.settings = league, league.settings(free)
        self.games = league.game_design.toarray(), league.days
        mean, covariance = self.prior(self.games, self.games)
        noise = self.settings.sigma[0] ** 2 * np.eye(len(mean))
        self.residual, self.total = league.observed - mean, covariance + noise

    def prior(self, first, second):
        """The mean of the first (design, days), and its covariance with the second."""
        mean, covariance, breaks = 0, 0, self.league.breaks
        for effect, kind in enumerate(self.league.kind):
            daily, carryover, shift = self.settings.motion[0, :, kind]
            debut = self.league.debut[effect]
            days = np.arange(debut, self.league.today + 1)
            variance = [self.settings.variance[0, effect]]
            for day in days[1:]:
                drifted = variance[-1] + daily
                variance.append(carryover**2 * drifted + shift if day in breaks else drifted)
            seasons = np.searchsorted(breaks, days, "right")
            a, b = ((each[1] - debut).clip(0).astype(int) for each in (first, second))
            between = np.array(variance)[np.minimum.outer(a, b)]
            between *= carryover ** np.abs(np.subtract.outer(seasons[a], seasons[b]))
            covariance += np.outer(first[0][:, effect], second[0][:, effect]) * between
            kept = carryover ** (seasons[a] - seasons[0])
            mean += first[0][:, effect] * kept * self.settings.mean[0, effect]
        return mean, covariance

    def posterior(self, asked, known):
        mean, cross = self.prior(asked, self.games)
        gain = np.linalg.solve(self.total[known][:, known], cross[:, known].T).T
        covariance = self.prior(asked, asked)[1] - gain @ cross[:, known].T
        return mean + gain @ self.residual[known], covariance


@pytest.fixture(scope="module")
def exact(league, free):
    return ClosedForm(league, free)


def test_likelihood_is_exact_with_and_without_handing_on_slots(league, free, exact):
    needed, kept = (Plan.of(league, league.rows()[0], memory) for memory in ("needed", "kept"))
    assert needed.slots < kept.slots
    expected = stats.multivariate_normal(cov=exact.total).logpdf(exact.residual)
    assert needed.log_likelihoods(free) == pytest.approx(expected, abs=1e-8)
    assert kept.log_likelihoods(free) == pytest.approx(expected, abs=1e-8)


def test_final_state_is_exact(league, free, exact):
    state, _ = Plan.of(league, league.rows()[0], "kept").run(league.settings(free), 0)
    asked = np.eye(len(league.kind))[state.occupant], state.day[state.occupant]
    mean, covariance = exact.posterior(asked, np.ones(len(league.days), bool))
    np.testing.assert_allclose(state.mean[state.occupant], mean, atol=1e-8)
    np.testing.assert_allclose(state.covariance, covariance, atol=1e-8)


def test_resuming_equals_one_pass(league, free):
    early = replace(league, schedule=league.schedule.take(league.days < league.breaks[1] + 30))
    start = Plan.of(early, early.rows()[0], "kept").run(early.settings(free), 0)[0]
    after, settings = Bookmark(early, start), league.settings(free)
    resumed = Plan.of(league, league.rows(early.today)[0], "kept", after).run(settings, 0, after)[0]
    whole = Plan.of(league, league.rows()[0], "kept").run(settings, 0)[0]
    np.testing.assert_allclose(resumed.mean, whole.mean, atol=1e-9)
    np.testing.assert_allclose(resumed.variance, whole.variance, atol=1e-9)


@pytest.mark.parametrize("hindsight", [True, False])
def test_history_is_exact(league, free, exact, hindsight):
    days = np.array([league.days.min() + 30, league.breaks[0] + 5, league.breaks[1] - 100])
    means, sds = [], []
    for day in days:
        teams = np.flatnonzero(league.active(day))
        design = np.eye(len(league.kind))[teams]
        experience = league.careers["rating"].experience(teams, day + 1)
        design[:, league.blocks["experience"].first] = experience
        asked = design - design.mean(axis=0), np.full(len(design), day)
        mean, covariance = exact.posterior(asked, hindsight | (league.days <= day))
        means += list(mean)
        sds += list(np.sqrt(np.diag(covariance)))

    def look_back(memory):
        scales = league.assumptions.values(free)
        posterior = Posterior(scales, {}, 1, "kalman", facts={"full_pass": memory})
        found = History.of(league, posterior, days=days, hindsight=hindsight)
        return found.means[:, 0], np.sqrt(found.variances[:, 0])

    np.testing.assert_allclose(look_back("kept"), [means, sds], atol=1e-4)
    rough_means, rough_sds = look_back("none")
    assert np.abs((rough_means - means) / sds).max() < 1
    np.testing.assert_allclose(rough_sds, sds, rtol=0.35)


@pytest.mark.parametrize("weight", [1.0, 2.5])
@pytest.mark.parametrize(
    ("likelihood", "shape", "y", "density"),
    [
        (moments.NORMAL, 0.0, 2.0, lambda eta: stats.norm.pdf(2, eta, 1.5)),
        (moments.STUDENT, 4.0, 6.0, lambda eta: stats.t.pdf(6, 4, eta, 1.5)),
        (moments.LOGIT, 0.0, 1.0, special.expit),
        (moments.LOGIT, 0.6, 0.0, lambda eta: special.expit(-eta - 0.6)),
        (moments.LOGIT, 0.6, 0.5, lambda eta: special.expit(eta + 0.6) - special.expit(eta - 0.6)),
    ],
)
def test_one_result_matches_moments(likelihood, shape, y, density, weight):
    """The reference is SciPy's adaptive quadrature."""
    prior = stats.norm(0.4, 0.8)
    mass, first, second = (
        integrate.quad(lambda x, k=k: x**k * density(x) ** weight * prior.pdf(x), -9, 9)[0]
        for k in range(3)
    )
    log_mass, slope, curvature = moments.predictive(likelihood, 1.5, shape, y, weight, 0.4, 0.64)
    assert log_mass == pytest.approx(np.log(mass), abs=1e-3)
    assert 0.4 + 0.64 * slope == pytest.approx(first / mass, abs=1e-3)
    variance = second / mass - (first / mass) ** 2
    assert 0.64 - 0.64**2 * curvature == pytest.approx(variance, abs=2e-3)


@pytest.mark.parametrize("sd", [5.0, 30.0])
def test_a_student_margin_can_say_far_more_than_was_known(sd):
    edge = np.linspace(-6 * sd, 6 * sd, 20_001)
    weight = special.softmax(stats.norm.logpdf(edge, 0, sd) + stats.t.logpdf(sd, 6, edge))
    mean = weight @ edge
    _, slope, curvature = moments.predictive(moments.STUDENT, 1.0, 6.0, sd, 1.0, 0.0, sd**2)
    assert sd**2 * slope == pytest.approx(mean, abs=0.03)
    assert sd**2 - sd**4 * curvature == pytest.approx(weight @ (edge - mean) ** 2, rel=0.05)


def test_bands_are_quantiles_of_the_mixture_over_scales():
    """A Normal 50% band with the same sd would hold 66%."""
    sds = np.array([0.5, 2.0])
    history = History(pd.Index(["A"]), np.zeros(1), np.zeros((1, 2)), sds[None] ** 2)
    for prob in (0.5, 0.9):
        band = history.table(Interval(prob)).iloc[0]
        inside = stats.norm.cdf(band["upper"], 0, sds) - stats.norm.cdf(band["lower"], 0, sds)
        assert inside.mean() == pytest.approx(prob, abs=0.02)
