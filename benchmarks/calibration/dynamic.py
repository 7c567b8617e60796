"""Calibration of ratings over time, and the filter's error against NUTS on the PyMC model.

Leagues are simulated from the model as docs/ratings-over-time.md states it, with none of the
library's code.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import bayessport as bs
from bayessport.ratings.dynamic.history import History
from benchmarks.ranks import Trial, calibrate

DATA_SETS = 2000
# In log-odds. For margins, in units of `POINTS`.
SCALES = {
    "rating_spread": 0.8,
    "home_advantage": 0.3,
    "covariate": 0.2,
    "player_spread": 0.4,
    "drift": 0.4,
    "home_drift": 0.05,
    "player_drift": 0.15,
    "season_shift": 0.3,
    "newcomer_mean": 0.5,
    "newcomer_spread": 0.5,
    "experience": 0.1,
    "sigma": 1.5,
    "team_home_spread": 0.1,
}
POINTS = 8.0
FIRST_DAY = np.datetime64("2020-01-10")
CHECKED = ["home_advantage", "coefficient", "sigma", "nu", "tie_width", "rating_spread"]
CHECKED += ["drift", "carryover", "season_shift", "captain_spread"]


@dataclass(frozen=True)
class Setting:
    teams: int = 8
    seasons: int = 3
    rounds: int = 10
    outcome: str = "margin"
    ties: bool = False
    student: bool = False
    # A covariate, and two players for each team.
    extras: bool = False
    # Teams meet only within one of this many regions, but for one round in `rounds`.
    regions: int = 1
    # Every data set has the same games and only other results, so that NUTS compiles once.
    one_schedule: bool = False

    @cached_property
    def priors(self) -> bs.Priors:
        unit = POINTS if self.outcome == "margin" else 1.0
        return bs.Priors(carryover=0.75, **{name: unit * scale for name, scale in SCALES.items()})

    def fit(self, games: pd.DataFrame, **options: Any) -> Any:
        usual = {"outcome": self.outcome, "prior": self.priors, "dynamic": True, "seed": 0}
        usual |= {"likelihood": "student_t"} if self.student else {}
        usual |= {"covariates": "wind", "players": "captain"} if self.extras else {}
        return bs.fit_ratings(games, **(usual | options))


def simulate(setting: Setting, rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return games with one unplayed round a year after the rest, and the truth behind them."""
    prior, n = setting.priors, setting.teams
    true = _draw_scales(setting, rng)
    lots = np.random.default_rng(0) if setting.one_schedule else rng
    # The last two teams join in the second season.
    form = rng.normal(0, true["rating_spread"], n)
    player = rng.normal(0, true["captain_spread"], 2 * n) * setting.extras
    home, played, starts = rng.normal(0, prior.home_advantage), np.zeros(n), np.zeros(2 * n)
    days = [365 * s + 21 * r for s in range(setting.seasons) for r in range(setting.rounds)]
    days, rounds, true["midway"] = [*days, days[-1] + 365], [], None
    for at, day in enumerate(days):
        years = (day - days[max(at - 1, 0)]) / 365.2425
        form += rng.normal(0, true["drift"] * years**0.5, n)
        player += rng.normal(0, true["captain_drift"] * years**0.5, 2 * n) * (starts > 0)
        home += rng.normal(0, true["home_drift"] * years**0.5)
        if at and at % setting.rounds == 0:
            form = rng.normal(true["carryover"] * form, true["season_shift"])
            player *= np.where(starts > 0, true["captain_carryover"], 1)
        if at == setting.rounds and setting.seasons > 1:
            form[-2:] = rng.normal(true["newcomer_mean"], true["newcomer_spread"], 2)
        present = n - 2 * (at < setting.rounds and setting.seasons > 1)
        region = np.arange(present) // 2 % setting.regions * (at % setting.rounds != 1)
        pairs = np.argsort(region + lots.uniform(size=present)).reshape(-1, 2).T
        captains = 2 * pairs + (rng.uniform(size=pairs.shape) < 0.3)
        if day == days[-1]:
            captains = 2 * pairs + (starts[2 * pairs] == 0)
        wind = rng.choice([-1.0, 1.0], present // 2)
        strength = form[pairs] + true["experience"] * np.log1p(played[pairs])
        edge = home + strength[0] - strength[1]
        if setting.extras:
            skill = player[captains] + true["captain_experience"] * np.log1p(starts[captains])
            edge += skill[0] - skill[1] + true["coefficient"] * wind
        season = min(at // setting.rounds, setting.seasons)
        rounds.append([0 * wind + day, 0 * wind + season, *pairs, *captains, wind, edge])
        if day < days[-1]:
            played[pairs] += 1
            starts[captains] += setting.extras
            rating = (form + true["experience"] * np.log1p(played))[:present]
            true |= {"rating": rating - rating.mean(), "home_advantage": home}
            if at == len(days) // 2:
                true["midway"] = FIRST_DAY.astype(float) + day, true["rating"]
    return _play(setting, np.concatenate(rounds, axis=1), true, rng), true


def _draw_scales(setting: Setting, rng: np.random.Generator) -> dict[str, Any]:
    prior = setting.priors
    medians = {name: name for name in ("drift", "home_drift", "season_shift", "newcomer_spread")}
    medians["captain_drift"] = "player_drift"
    true = {name: prior.scale(of) * rng.lognormal(0, 0.8) for name, of in medians.items()}
    for name in ("carryover", "captain_carryover"):
        true[name] = special.expit(rng.normal(special.logit(prior.carryover), 1.2))
    return true | {
        "rating_spread": abs(rng.normal(0, prior.rating_spread)),
        "captain_spread": abs(rng.normal(0, prior.player_spread)),
        "newcomer_mean": rng.normal(0, prior.newcomer_mean),
        "experience": rng.normal(0, prior.experience),
        "captain_experience": rng.normal(0, prior.experience),
        "coefficient": rng.normal(0, prior.covariate),
        "sigma": 2 * prior.sigma / rng.gamma(3),
        "nu": 2 + rng.gamma(2, 10),
        "tie_width": abs(rng.normal(0, 1.5)) * setting.ties,
    }


def _play(
    setting: Setting, columns: np.ndarray, true: dict[str, Any], rng: np.random.Generator
) -> pd.DataFrame:
    day, season, *codes, wind, edge = columns
    games = {"date": pd.Timestamp(FIRST_DAY) + pd.to_timedelta(day, "D"), "season": season}
    for name, code in zip(("home", "away", "home_captain", "away_captain"), codes, strict=True):
        games[name] = [f"{name[5:] or 'team'} {each:04.0f}" for each in code]
    unplayed = np.where(day == day[-1], np.nan, 0)
    if setting.outcome == "margin":
        noise = (
            rng.standard_t(true["nu"], len(day)) if setting.student else rng.normal(size=len(day))
        )
        games |= {"home_score": edge + true["sigma"] * noise + unplayed, "away_score": unplayed}
        games["result"] = (1 + np.sign(games["home_score"])) / 2
    else:
        luck = edge + rng.logistic(size=len(day))
        games |= {"home_score": np.nan, "away_score": np.nan}
        games["result"] = (1 + np.sign(luck) * (abs(luck) > true["tie_width"])) / 2 + unplayed
    return pd.DataFrame(games | {"neutral": False, "wind": wind, "edge": edge})


def trial(setting: Setting, rng: np.random.Generator, **options: Any) -> dict[str, Any]:
    games, true = simulate(setting, rng)
    fit = setting.fit(games, **({"draws": 100, "seed": int(rng.integers(2**32))} | options))
    draws, rating = fit.posterior.draws, fit.posterior["rating"]
    found = {
        "a founder's rating": (true["rating"][0], rating[0]),
        "a newcomer's rating": (true["rating"][-1], rating[-1]),
    }
    if setting.regions > 1:
        own = np.arange(setting.teams) // 2 % setting.regions == 0
        found["a region's mean rating"] = true["rating"][own].mean(), rating[own].mean(axis=0)
    day, midway = true["midway"]
    past = History.of(fit._league, fit.posterior, fit.teams[:1], np.array([day]))
    found["a past rating"] = midway[0], past.draws(slice(1))[0]
    fixture = fit.encode(games.tail(1))
    found["an edge a year ahead"] = games["edge"].iloc[-1], fit.edges(fixture, 0)(fixture)[0]
    return found | {name: (true[name], draws[name].ravel()) for name in CHECKED if name in draws}


def overconfident(setting: Setting, rng: np.random.Generator) -> dict[str, Any]:
    """Run a trial of a wrong sampler, whose intervals are 20% short."""
    found = trial(setting, rng).items()
    return {name: (truth, 0.8 * draws + 0.2 * draws.mean()) for name, (truth, draws) in found}


def error_against_nuts(setting: Setting, draws: int = 1000, chains: int = 4) -> dict[str, Any]:
    """Return the filter's worst errors, with means in units of NUTS's standard deviations."""
    games = simulate(setting, np.random.default_rng(0))[0]
    with bs.quiet():
        fits = [setting.fit(games), setting.fit(games, method="nuts", draws=draws, chains=chains)]
        p_home = [fit.predict()["p_home"] for fit in fits]
    errors = {}
    for name, table in (("rating", "ratings"), ("parameter", "parameters")):
        ours, exact = (getattr(fit, table)() for fit in fits)
        if name == "parameter":
            exact = exact.drop(["home_offset"], errors="ignore")
        errors[f"{name}_mean"] = ((ours["mean"] - exact["mean"]) / exact["sd"]).abs().max()
        widths = (ours["upper"] - ours["lower"]) / (exact["upper"] - exact["lower"])
        errors[f"{name}_width"] = (widths - 1).abs().max()
    errors["p_home"] = (p_home[0] - p_home[1]).abs().max()
    health = fits[1].diagnostics()
    return errors | {"nuts_ess": health.table["ess_bulk"].min(), "converged": health.converged}


SMALL = {
    "margin": Setting(),
    "margin, thin data": Setting(teams=6, seasons=2, rounds=3),
    "margin, covariate and players": Setting(extras=True),
    "Student-t margin": Setting(student=True),
    "win": Setting(outcome="win"),
    "win with ties": Setting(outcome="win", ties=True),
}
MEDIUM = Setting(teams=32, seasons=6, rounds=16)
LARGE = Setting(teams=240, seasons=4, rounds=12, regions=4)
TINY = Setting(teams=6, seasons=2, rounds=4, one_schedule=True)
# Each check's trial, and its number of data sets.
CHECKS: dict[str, tuple[Trial, int]] = {
    **{name: (partial(trial, setting), DATA_SETS) for name, setting in SMALL.items()},
    "margin, by NUTS": (partial(trial, TINY, method="nuts", chains=1, draws=300), 200),
    "margin, by a wrong sampler": (partial(overconfident, Setting()), DATA_SETS),
    "margin, default priors": (partial(trial, Setting(), prior="pooled"), 1000),
    "win, default priors": (partial(trial, SMALL["win"], prior="pooled"), 1000),
    "margin, 32 teams": (partial(trial, MEDIUM), DATA_SETS),
    "margin, 240 teams in 4 regions": (partial(trial, LARGE), DATA_SETS),
    "win, 240 teams in 4 regions": (partial(trial, replace(LARGE, outcome="win")), DATA_SETS),
}


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    for name, (check, data_sets) in CHECKS.items():
        with warnings.catch_warnings():
            # Every fit counts, and one chain of NUTS always draws a warning.
            warnings.simplefilter("ignore", bs.ConvergenceWarning)
            table = calibrate(check, data_sets)
        # Default priors did not make these leagues, so their ranks need not be uniform.
        yield f"Over time: {name}", table[["data_sets", "coverage"]] if "default" in name else table
    yield "Over time: the filter's largest errors against NUTS", errors_against_nuts()


def errors_against_nuts() -> pd.DataFrame:
    # On larger leagues NUTS itself does not converge at these lengths, so it is no reference.
    errors = {
        name: error_against_nuts(SMALL[name]) for name in ("Student-t margin", "win with ties")
    }
    return pd.DataFrame.from_dict(errors, orient="index").rename_axis("league")
