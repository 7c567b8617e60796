"""Peers for ratings over time: a tuned Elo, and kickscore. Both return (games, 3) probabilities.

Both are tuned on the games before `start`, and predict each later game from earlier days.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import pandas as pd
from scipy import optimize


def _arrays(games: pd.DataFrame) -> tuple[np.ndarray, ...]:
    home, away = pd.factorize(games[["home", "away"]].to_numpy().ravel())[0].reshape(-1, 2).T
    years = (games["date"].dt.normalize() - games["date"].min()).dt.days.to_numpy() / 365.25
    margin = (games["home_score"] - games["away_score"]).abs().fillna(0).to_numpy()
    return home, away, years, 1.0 - games["neutral"].to_numpy(), games["result"].to_numpy(), margin


def _tune(forecast: Callable[..., np.ndarray], games: pd.DataFrame, first: list[float]) -> Any:
    """Minimise the three-way log loss over the later half of `games`."""
    arrays, scored = _arrays(games), np.arange(len(games) // 2, len(games))
    happened = (2 - 2 * arrays[4][scored]).astype(int)

    def loss(settings: np.ndarray) -> float:
        return -np.log(forecast(settings, *arrays)[scored, happened].clip(1e-12)).mean()

    return optimize.minimize(loss, first, method="BFGS").x


def elo(games: pd.DataFrame, start: str) -> np.ndarray:
    """Elo with home advantage, ties, a newcomer's rating, and K set by experience and margin."""
    settings = _tune(_elo, games[games["date"] < start], [-1, 0.3, 0.5, 0.3, 0.5, 0, 0])
    return _elo(settings, *_arrays(games))[games["date"] >= start]


@numba.njit
def _elo(
    settings: Any, home: Any, away: Any, years: Any, at_home: Any, result: Any, margin: Any
) -> Any:
    log_k, slowing, blowouts, advantage, width, newcomer, log_slope = settings
    width = abs(width) * (result == 0.5).any()
    size = max(home.max(), away.max()) + 1
    rating, played, odds = np.zeros(size), np.zeros(size), np.empty((len(home), 3))
    day_start = 0
    for game in range(len(home)):
        if years[game] > years[day_start]:
            for done in range(day_start, game):
                edge = rating[home[done]] - rating[away[done]] + advantage * at_home[done]
                surprise = result[done] - 1 / (1 + math.exp(-edge))
                surprise *= math.exp(log_k) * (1 + margin[done]) ** blowouts
                for team, sign in ((home[done], 1), (away[done], -1)):
                    rating[team] += sign * surprise / (played[team] + 5) ** slowing
                    played[team] += 1
            day_start = game
        for team in (home[game], away[game]):
            if played[team] == 0 and years[game] > 1:
                rating[team] = newcomer
        edge = rating[home[game]] - rating[away[game]] + advantage * at_home[game]
        edge *= math.exp(log_slope)
        win, loss = 1 / (1 + math.exp(width - edge)), 1 / (1 + math.exp(width + edge))
        odds[game] = win, max(1 - win - loss, 0), loss
    return odds


def tune_kickscore(games: pd.DataFrame) -> np.ndarray:
    """Tune a constant plus exponential kernel, with a quick filter for kickscore's own model."""
    return _tune(_probit_filter, games, [-1, -1, 2, 0.3, 0.3])


@numba.njit
def _probit_filter(
    settings: Any, home: Any, away: Any, years: Any, at_home: Any, result: Any, _: Any
) -> Any:
    lasting, passing, scale = np.exp(settings[:3])
    advantage, width = settings[3], abs(settings[4]) * (result == 0.5).any()
    # Each team: the means of its two parts, their variances and covariance, and when it played.
    state, odds = np.zeros((max(home.max(), away.max()) + 1, 6)), np.empty((len(home), 3))
    state[:, 2], state[:, 3] = lasting, passing
    for game in range(len(home)):
        edge, variance = advantage * at_home[game], 1.0
        for team, sign in ((state[home[game]], 1), (state[away[game]], -1)):
            kept, team[5] = math.exp((team[5] - years[game]) / scale), years[game]
            team[1] *= kept
            team[3], team[4] = passing + kept**2 * (team[3] - passing), kept * team[4]
            edge += sign * (team[0] + team[1])
            variance += team[2] + team[3] + 2 * team[4]
        sd = math.sqrt(variance)
        cuts = (99.0, (width - edge) / sd, (-width - edge) / sd, -99.0)
        for at in range(3):
            odds[game, at] = (math.erf(cuts[at] / 2**0.5) - math.erf(cuts[at + 1] / 2**0.5)) / 2
        at = int(2 - 2 * result[game])
        top, low, mass = cuts[at], cuts[at + 1], max(odds[game, at], 1e-12) * (2 * math.pi) ** 0.5
        shift = (math.exp(-(low**2) / 2) - math.exp(-(top**2) / 2)) / mass
        gain = shift**2 + (top * math.exp(-(top**2) / 2) - low * math.exp(-(low**2) / 2)) / mass
        for team, sign in ((state[home[game]], 1), (state[away[game]], -1)):
            first, second = (team[2] + team[4]) / sd, (team[3] + team[4]) / sd
            team[0] += sign * first * shift
            team[1] += sign * second * shift
            team[2] -= gain * first**2
            team[3] -= gain * second**2
            team[4] -= gain * first * second
    return odds


class Kickscore:
    """kickscore's probit model of a table of games, which is in order of date."""

    def __init__(self, games: pd.DataFrame, settings: np.ndarray) -> None:
        import kickscore as ks

        self.home, self.away, self.years, self.at_home, self.result, _ = _arrays(games)
        self.ties = bool((self.result == 0.5).any())
        self.model = ks.TernaryModel(abs(settings[4])) if self.ties else ks.BinaryModel()
        lasting, passing, scale = np.exp(settings[:3])
        kernel = ks.kernel.Constant(lasting) + ks.kernel.Exponential(passing, scale)
        for team in np.union1d(self.home, self.away):
            self.model.add_item(team, kernel)
        if self.at_home.any():
            self.model.add_item("home", ks.kernel.Constant(1.0))

    def sides(self, game: int) -> tuple[list[Any], list[Any]]:
        return [self.home[game], *["home"] * int(self.at_home[game])], [self.away[game]]

    def observe(self, games: np.ndarray) -> None:
        for game in games:
            sides = self.sides(game)[:: 1 if self.result[game] else -1]
            tie = {"tie": self.result[game] == 0.5} if self.ties else {}
            self.model.observe(*sides, t=self.years[game], **tie)

    def play_day(self, year: float) -> np.ndarray:
        """Predict one day's games, then take them in.

        A fit to convergence for each day would take hours. So a day's games are settled against
        the fit before them, and each month all games get another update.
        """
        if int(12 * year) > int(12 * self.model.last_t):
            self.model.fit(max_iter=1)
        games = np.flatnonzero(self.years == year)
        odds = [self.model.probabilities(*self.sides(game), t=year) for game in games]
        self.observe(games)
        names = [name for game in games for side in self.sides(game) for name in side]
        fitters = [self.model.item[name].fitter for name in set(names)]
        for fitter in fitters:
            fitter.allocate()
        # In tennis, all of a player's games in a tournament have one date.
        for _ in range(1 if self.ties else 3):
            for observation in self.model.observations[-len(games) :]:
                observation.ep_update()
            for fitter in fitters:
                fitter.fit()
        return np.array(odds) if self.ties else np.insert(odds, 1, 0, axis=1)


def kickscore(games: pd.DataFrame, start: str) -> np.ndarray:
    earlier = games[games["date"] < start]
    peer = Kickscore(games, tune_kickscore(earlier))
    peer.observe(np.arange(len(earlier)))
    peer.model.fit()
    return np.concatenate([peer.play_day(year) for year in np.unique(peer.years[len(earlier) :])])
