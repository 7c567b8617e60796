"""From a game's edge to its result and its margin.

A game is decided by ``edge + noise``. The home side wins when that is above `tie_width`, loses
when it is below ``-tie_width``, and ties in between. The noise is logistic in the win model,
which makes this an ordered logit, and is the margin's own noise in the margin model. There
`home_offset` is added at home: a walk-off cuts a margin short without making the win less
likely.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy import special

from bayessport.ratings.posterior import Posterior
from bayessport.ratings.priors import HOME_OFFSET_SHARE

type PerDraw = np.ndarray | float

# The tie rate is averaged over this many quantiles of the edge, for these widths over sigma.
_TYPICAL_GAMES = 256
_TRIAL_WIDTHS = np.r_[0, np.geomspace(0.02, 8, 48)]


@dataclass(frozen=True)
class Link:
    """The link's parameters for each draw. Edges are (games, draws); `at_home` is (games,)."""

    sigma: PerDraw | None = None
    nu: PerDraw | None = None
    tie_width: PerDraw = 0.0
    home_offset: PerDraw = 0.0

    @classmethod
    def of(cls, posterior: Posterior, picks: slice | np.ndarray = slice(None)) -> Self:
        """Read the parameters from a posterior, for all its draws or some."""
        names = (each.name for each in fields(cls) if each.name in posterior)
        return cls(**{name: posterior[name][picks] for name in names})

    def cdf(self, value: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Return the probability that a game's noise is below `value`."""
        if self.sigma is None:
            return special.expit(value, out)
        scaled = np.divide(value, self.sigma, out)
        return special.ndtr(scaled, out) if self.nu is None else special.stdtr(self.nu, scaled, out)

    def quantile(self, level: np.ndarray) -> np.ndarray:
        """Invert `cdf`."""
        if self.sigma is None:
            return special.logit(level)
        scaled = special.ndtri(level) if self.nu is None else special.stdtrit(self.nu, level)
        return self.sigma * scaled

    def noise(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """Draw game-to-game noise."""
        if self.sigma is None:
            return rng.logistic(size=shape)
        scaled = rng.standard_normal(shape) if self.nu is None else rng.standard_t(self.nu, shape)
        return self.sigma * scaled

    def log_density(self, noise: np.ndarray) -> np.ndarray:
        """Return the log density of a margin that is `noise` away from its edge."""
        if self.sigma is None:
            raise TypeError("A win model has no margins.")
        squared = (noise / self.sigma) ** 2
        if self.nu is None:
            return -squared / 2 - np.log(np.sqrt(2 * np.pi) * self.sigma)
        constant = special.betaln(0.5, self.nu / 2) + np.log(np.sqrt(self.nu) * self.sigma)
        return -(self.nu + 1) / 2 * np.log1p(squared / self.nu) - constant

    def decisive(self, edge: np.ndarray, at_home: np.ndarray) -> np.ndarray:
        """Return the edge as it counts for the result: with the home offset."""
        return edge + at_home[:, None] * self.home_offset if np.any(self.home_offset) else edge

    def probabilities(
        self, edge: np.ndarray, at_home: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the probabilities of a home win, a tie and an away win."""
        edge = self.decisive(edge, at_home)
        home = self.cdf(edge - self.tie_width)
        if not np.any(self.tie_width):
            return home, np.zeros_like(home), 1 - home
        away = self.cdf(-edge - self.tie_width)
        return home, (1 - home - away).clip(0), away

    def results(self, margin: np.ndarray, at_home: np.ndarray) -> np.ndarray:
        """Return the result (1, 0.5 or 0) of games whose edge plus noise is `margin`."""
        margin = self.decisive(margin, at_home)
        return 0.5 + 0.5 * (margin > self.tie_width) - 0.5 * (margin < -self.tie_width)

    def cover(
        self, edge: np.ndarray, at_home: np.ndarray, spread: np.ndarray, whole: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the probabilities that the margin is above `spread`, and that it equals it.

        `whole` says that margins are whole numbers. A spread that only asks who wins gets the
        result's own probability.
        """
        home, _, away = self.probabilities(edge, at_home)
        spread = spread[:, None]
        above = self._above(edge, spread, home, 1 - away, whole)
        below = self._above(-edge, -spread, away, 1 - home, whole)
        can_push = (spread == 0) | (whole & (spread % 1 == 0))
        return above, np.where(can_push, (1 - above - below).clip(0), 0 * spread)

    def _above(
        self,
        edge: np.ndarray,
        spread: np.ndarray,
        win: np.ndarray,
        no_loss: np.ndarray,
        whole: bool,
    ) -> np.ndarray:
        line = np.floor(spread) + 0.5 if whole else spread
        bare = self.cdf(edge - line)
        return np.select(
            [line == (0.5 if whole else 0), whole & (line == -0.5), line > 0],
            [win, no_loss, np.minimum(bare, win)],
            np.maximum(bare, no_loss),
        )


def learn_result_link(
    link: Link,
    edge: np.ndarray,
    at_home: np.ndarray,
    result: np.ndarray,
    weight: np.ndarray,
    draws: int,
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """Draw a margin model's `tie_width` and `home_offset`, where the games call for them.

    Results follow from margins, so they cannot enter the likelihood a second time. These two are
    learned afterwards: the width matches the league's tie rate, and the offset its home win rate.

    Parameters
    ----------
    link : Link
        With a single `sigma`: the scale of the margins around `edge`.
    edge, at_home, result, weight : ndarray
        One value for each game.
    draws : int
        How many draws to return.
    rng : Generator
        The random stream.
    """
    learned = {}
    if ties := weight[result == 0.5].sum():
        rates = rng.beta(ties, weight.sum() - ties + 0.5, draws)
        learned["tie_width"] = _tie_widths(link, edge, weight, rates)
        link = replace(link, tie_width=learned["tie_width"].mean())
    if at_home.any():
        mean, sd = _home_offset(link, edge[at_home], result[at_home], weight[at_home])
        learned["home_offset"] = rng.normal(mean, sd, draws)
    return learned


def _tie_widths(link: Link, edge: np.ndarray, weight: np.ndarray, rates: np.ndarray) -> np.ndarray:
    levels = (np.arange(_TYPICAL_GAMES) + 0.5) / _TYPICAL_GAMES
    typical = np.quantile(np.abs(edge), levels, weights=weight, method="inverted_cdf")[:, None]
    widths = _TRIAL_WIDTHS * link.sigma
    tie_rates = (link.cdf(widths - typical) - link.cdf(-widths - typical)).mean(axis=0)
    return np.interp(rates, tie_rates, widths)


def _home_offset(
    link: Link, edge: np.ndarray, result: np.ndarray, weight: np.ndarray
) -> tuple[float, float]:
    """Return the mean and sd of the offset, linearising the home side's share of the points."""
    lines = (edge - link.tie_width, edge + link.tie_width)
    expected = sum(link.cdf(line) for line in lines) / 2
    slope = weight @ sum(np.exp(link.log_density(line)) for line in lines) / 2
    sigma = float(np.mean(link.sigma or 0))
    # Part of the noise in results is the margins' noise, which home advantage already carries.
    observed = weight @ (result - expected) ** 2
    noise = max(observed - (sigma * slope) ** 2 / weight.sum(), 0.2 * observed, 1e-12)
    precision = slope**2 / noise + (HOME_OFFSET_SHARE * sigma) ** -2
    return slope * (weight @ (result - expected)) / noise / precision, precision**-0.5
