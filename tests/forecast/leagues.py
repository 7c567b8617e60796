"""Made-up leagues for the tests of simulation."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

import bayessport as bs


def league(teams=6, rounds=1, unplayed=10, sigma=10.0, start="2024-08-01", seed=0):
    """Each team hosts each other one `rounds` times, a game a day. A small `sigma` gives ties."""
    rng = np.random.default_rng(seed)
    home, away = rng.permutation(list(permutations(range(teams), 2)) * rounds).T
    rating = np.linspace(0.5, -0.5, teams)
    margin = np.round(sigma * (rating[home] - rating[away] + 0.2 + rng.normal(size=len(home))))
    if sigma > 5:
        margin[margin == 0] = 1
    margin[len(home) - unplayed :] = np.nan
    names = np.array([chr(ord("A") + number) for number in range(teams)])
    table = {
        "date": pd.date_range(start, periods=len(home)),
        "home": names[home],
        "away": names[away],
        "home_score": margin.clip(0),
        "away_score": (-margin).clip(0),
    }
    with bs.quiet():
        return bs.read_games(pd.DataFrame(table))


def fitted(games, **options):
    with bs.quiet():
        return bs.fit_ratings(games, seed=1, **options)


def with_draws(fit, **draws):
    """The fit with some of its posterior set by hand."""
    count = fit.posterior.count
    full = {
        name: np.broadcast_to(
            values, (*fit.posterior.draws.get(name, np.empty(count)).shape,)
        ).astype(float)
        for name, values in draws.items()
    }
    return replace(fit, posterior=fit.posterior.with_draws(**full))


def fixtures(*pairs, **columns):
    return pd.DataFrame([tuple(pair) for pair in pairs], columns=["home", "away"]).assign(**columns)
