import numpy as np
import pytest
from scipy import stats

from bayessport.markov.dirichlet import draw_rows, learn_strength, log_evidence
from bayessport.markov.rows import Rows


def test_ragged_rows_have_beta_marginals():
    weights, rows = np.array([2.0, 5.0, 0.3, 0.0, 0.05, 40.0, 9.0]), Rows([2, 4, 1])
    p = draw_rows(weights, rows, 5000, np.random.default_rng(0))
    np.testing.assert_allclose(rows.sum(p), 1)
    assert stats.kstest(p[0], stats.beta(2, 5).cdf).pvalue > 0.001
    assert stats.kstest(p[2], stats.beta(0.3, 40.05).cdf).pvalue > 0.001
    assert (p[3] == 0).all()


@pytest.mark.parametrize("scale", [1e-2, 1e-6, 1e-200])
def test_tiny_weights_keep_their_means_and_every_outcome_possible(scale):
    p = draw_rows(scale * np.array([1.0, 3.0]), Rows([2]), 20_000, np.random.default_rng(1))
    assert p.mean(axis=1) == pytest.approx([0.25, 0.75], abs=0.012)
    assert p.min() > 0


def test_evidence_is_scipys_dirichlet_multinomial_without_the_orderings():
    counts, weights = np.array([3, 0, 1]), np.array([0.5, 2.0, 1.0])
    expected = stats.dirichlet_multinomial(weights, 4).logpmf(counts) - np.log(4)
    assert log_evidence(counts, weights, Rows([3])) == pytest.approx(expected)


@pytest.mark.parametrize("strength", [3, 80])
def test_the_strength_that_made_the_rows_is_recovered(strength):
    rng, mean = np.random.default_rng(2), np.array([0.6, 0.3, 0.1])
    counts = rng.multinomial(100, rng.dirichlet(strength * mean, 1000)).ravel()
    learned = learn_strength(counts, np.tile(mean, 1000), Rows(np.full(1000, 3)))
    assert learned == pytest.approx(strength, rel=0.15)
