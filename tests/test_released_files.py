"""Fits saved in each released format still open, and give the answers that they gave then."""

from pathlib import Path

import pytest

import bayessport as bs

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize(
    ("kind", "best", "p_home"), [("ratings", 5.00049, 0.5502), ("dynamic", 5.36801, 0.5679)]
)
def test_ratings_version_1(kind, best, p_home):
    fit = bs.load(SAVED / f"{kind}_v1.nc")
    assert fit.ratings()["mean"].iloc[0] == pytest.approx(best, abs=1e-5)
    assert fit.predict("0", "1")["p_home"].item() == pytest.approx(p_home, abs=0.01)
    assert (len(fit.games), len(fit.effects("qb"))) == (48, 5)
    assert "sigma" in fit.model.named_vars


def test_chain_version_1():
    chain = bs.load(SAVED / "chain_v1.nc")
    assert chain.values().loc["S", "mean"] == pytest.approx(0.742122, abs=1e-6)
    assert list(chain.transitions("S")["count"]) == [10, 30, 60]


def test_baseball_version_1():
    chance = bs.load(SAVED / "baseball_v1.nc").win_probability(
        inning=9, half="bottom", away_score=1
    )
    assert chance["mean"].item() == pytest.approx(0.1918, abs=0.002)


def test_football_version_1():
    points = bs.load(SAVED / "football_v1.nc").expected_points()
    assert points["mean"].item() == pytest.approx(1.146, abs=0.05)
