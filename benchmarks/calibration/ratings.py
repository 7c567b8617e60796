"""Static ratings. The leagues are simulated here from the documented priors, not by the fit."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import bayessport as bs
from benchmarks.leagues import random_schedule
from benchmarks.ranks import calibrate

MARGIN = bs.Priors(
    rating_spread=5, home_advantage=3, sigma=10, covariate=2, player_spread=3, team_home_spread=2
)
WIN = bs.Priors(rating_spread=1, home_advantage=0.4, covariate=0.4, player_spread=0.5)
_PLAYERS_PER_TEAM = 2


@dataclass(frozen=True)
class League:
    """One kind of league. Calling it simulates, fits, and pairs the truth with the draws."""

    options: Mapping[str, Any] = field(default_factory=dict)
    teams: int = 8
    games: int = 60
    ties: bool = False
    fixed_priors: bool = True

    def __call__(self, rng: np.random.Generator) -> dict[str, tuple[float, np.ndarray]]:
        priors = WIN if self.options.get("outcome") == "win" else MARGIN
        # Choosing data sets by what they show leaves their posteriors, and so the ranks, valid.
        while True:
            games, truth = self._simulate(priors, rng)
            if {0, 1} <= set(games["result"]) and games["result"].eq(0.5).any() == self.ties:
                break
        options = {"prior": priors if self.fixed_priors else "pooled", "draws": 250, **self.options}
        with warnings.catch_warnings(action="ignore", category=bs.ConvergenceWarning):
            fit = bs.fit_ratings(games, seed=int(rng.integers(2**31)), **options)
        # Where a variable has levels, the truth is that of the first.
        draws = fit.posterior.draws
        return {name: (value, np.atleast_2d(draws[name])[0]) for name, value in truth.items()}

    def _simulate(self, priors: bs.Priors, rng: np.random.Generator) -> tuple[pd.DataFrame, dict]:
        games = random_schedule(self.teams, self.games, rng)
        home, away = games["home"].to_numpy(), games["away"].to_numpy()
        truth = {}

        def pooled(name: str, spread: str, scale: float, size: int) -> np.ndarray:
            truth[spread] = abs(rng.normal(0, scale))
            values = rng.normal(0, truth[spread], size)
            truth[name] = values[0] - (values.mean() if name == "rating" else 0)
            return values

        rating = pooled("rating", "rating_spread", priors.rating_spread, self.teams)
        truth["home_advantage"] = rng.normal(0, priors.home_advantage)
        edge = truth["home_advantage"] + rating[home] - rating[away]
        if self.options.get("home_advantage") == "team":
            scale = priors.team_home_spread
            edge += pooled("team_home_advantage", "team_home_spread", scale, self.teams)[home]
        if "covariates" in self.options:
            games["rest"] = rng.choice([-1.0, 1.0], self.games)
            truth["coefficient"] = rng.normal(0, priors.covariate)
            edge += truth["coefficient"] * games["rest"].to_numpy()
        if "players" in self.options:
            starters = [
                side * _PLAYERS_PER_TEAM + rng.integers(_PLAYERS_PER_TEAM, size=self.games)
                for side in (home, away)
            ]
            starters[0][0] = 0  # The player whose effect is checked must play.
            games["home_qb"], games["away_qb"] = starters
            size = self.teams * _PLAYERS_PER_TEAM
            effect = pooled("qb_effect", "qb_spread", priors.player_spread, size)
            edge += effect[starters[0]] - effect[starters[1]]
        return games.assign(**self._play(edge, priors, truth, rng)), truth

    def _play(
        self, edge: np.ndarray, priors: bs.Priors, truth: dict, rng: np.random.Generator
    ) -> dict:
        if priors is WIN:
            if self.ties:
                truth["tie_width"] = abs(rng.normal(0, 1.5))
            latent = edge + rng.logistic(size=self.games)
            tied = np.abs(latent) < truth.get("tie_width", 0)
            return {"result": np.where(tied, 0.5, latent > 0)}
        truth["sigma"] = 2 * priors.sigma / rng.gamma(3)
        noise = rng.standard_normal(self.games)
        if self.options.get("likelihood") == "student_t":
            truth["nu"] = 2 + rng.gamma(2, 10)
            noise = rng.standard_t(truth["nu"], self.games)
        margin = edge + truth["sigma"] * noise
        scores = {"home_score": margin.clip(0), "away_score": (-margin).clip(0)}
        return {**scores, "result": (margin > 0).astype(float)}


@dataclass(frozen=True)
class Overconfident:
    """A deliberately wrong sampler: the right draws, pulled 20% of the way to their mean."""

    league: League

    def __call__(self, rng: np.random.Generator) -> dict[str, tuple[float, np.ndarray]]:
        return {
            name: (truth, draws.mean() + 0.8 * (draws - draws.mean()))
            for name, (truth, draws) in self.league(rng).items()
        }


_WIN, _NUTS = {"outcome": "win"}, {"method": "nuts", "chains": 2}
FAST = {
    "margin": League(),
    "margin, thin (10 games)": League(games=10),
    "margin, covariate and players": League({"covariates": "rest", "players": "qb"}),
    "margin, home advantage by team": League({"home_advantage": "team"}),
    "Student-t margin": League({"likelihood": "student_t"}),
    "win": League(_WIN),
    "win, thin (10 games)": League(_WIN, games=10),
    "win, ties": League(_WIN, ties=True),
    "win, covariate": League({**_WIN, "covariates": "rest"}),
}
NUTS = {
    "margin": League(_NUTS),
    "Student-t margin, covariate": League(
        {**_NUTS, "likelihood": "student_t", "covariates": "rest"}
    ),
    "win": League(_WIN | _NUTS),
    "win, ties": League(_WIN | _NUTS, ties=True),
}
DEFAULT_PRIORS = {
    "margin": League(fixed_priors=False),
    "margin, thin (10 games)": League(games=10, fixed_priors=False),
    "margin, covariate and players": League(
        {"covariates": "rest", "players": "qb"}, fixed_priors=False
    ),
    "Student-t margin": League({"likelihood": "student_t"}, fixed_priors=False),
    "win": League(_WIN, fixed_priors=False),
    "win, ties": League(_WIN, ties=True, fixed_priors=False),
}


def _table(trials: Mapping[str, Any], data_sets: int) -> pd.DataFrame:
    found = {name: calibrate(trial, data_sets) for name, trial in trials.items()}
    return pd.concat(found, names=["model"])


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    yield "Fast routes, fixed priors", _table(FAST, 2000)
    yield "NUTS, fixed priors", _table(NUTS, 200)
    coverage = _table(DEFAULT_PRIORS, 1000)[["data_sets", "coverage"]]
    yield "Default priors, which are not those that made the leagues", coverage
    yield "A wrong sampler, which must fail", _table({"margin": Overconfident(League())}, 2000)
