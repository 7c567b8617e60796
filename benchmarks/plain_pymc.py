"""The rating models as an analyst would write them in PyMC, sampled by nutpie at its defaults.

As a script, it rates one NFL season: ``python -m benchmarks.plain_pymc FILE SEASON``.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm


def fit(games: pd.DataFrame, outcome: str = "margin", student_t: bool = False) -> Any:
    """Sample the model that `fit_ratings` defines, for games with no ties."""
    codes, teams = pd.factorize(pd.concat([games["home"], games["away"]]), sort=True)
    home, away = codes[: len(games)], codes[len(games) :]
    margin = (games["home_score"] - games["away_score"]).to_numpy()
    unit = np.sqrt(np.mean(margin**2)) if outcome == "margin" else 1.5
    with pm.Model(coords={"team": teams}):
        spread = pm.HalfNormal("rating_spread", unit)
        rating = pm.ZeroSumNormal("rating", spread, dims="team")
        edge = rating[home] - rating[away]
        if not games["neutral"].all():
            edge += pm.Normal("home_advantage", 0, unit / 2) * ~games["neutral"].to_numpy()
        if outcome == "win":
            pm.Bernoulli("result", logit_p=edge, observed=games["result"].to_numpy())
        elif student_t:
            sigma, nu = pm.InverseGamma("sigma", 3, 2 * unit), 2 + pm.Gamma("nu", 2, 0.1)
            pm.StudentT("margin", nu, mu=edge, sigma=sigma, observed=margin)
        else:
            pm.Normal("margin", edge, pm.InverseGamma("sigma", 3, 2 * unit), observed=margin)
        return pm.sample(
            nuts_sampler="nutpie",
            chains=4,
            random_seed=1,
            progressbar=False,
            compute_convergence_checks=False,
            quiet=True,
        )


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1]).query(f"season == {sys.argv[2]}")
    table = table.assign(
        home=table["home_team"], away=table["away_team"], neutral=table["location"] == "Neutral"
    )
    draws = fit(table).posterior["rating"].stack(sample=("chain", "draw")).to_pandas()
    print(draws.T.describe(percentiles=[0.05, 0.95]).T)
