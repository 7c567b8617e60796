"""Who had played how often, and how lately, as of any day."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayessport.ratings.dynamic.seasons import to_days
from bayessport.ratings.matchups import NOBODY, Matchups, effect_name

# More days than lie between any two dates, so that one number can sort by name, then by day.
_SPAN = 2.0**24


def sides(matchups: Matchups) -> dict[str, np.ndarray]:
    """Return the (2, games) codes of the teams and of each role, by the name of their effect."""
    players = {
        effect_name(role): np.array([lineup.home, lineup.away])
        for role, lineup in matchups.lineups.items()
    }
    return {"rating": np.array([matchups.home, matchups.away]), **players}


@dataclass(frozen=True)
class Careers:
    """The days on which teams, or the players in one role, appeared.

    Examples
    --------
    >>> careers = Careers.of(np.array([0, 1, 0]), np.array([10.0, 10.0, 17.0]))
    >>> careers.games_before(np.array([0, 1]), 18.0), careers.last_day(np.array([0, 2]), 17.0)
    (array([2, 1]), array([ 10., -inf]))
    """

    keys: np.ndarray
    # Where each appearance stands in the codes that these were made from.
    positions: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, days: np.ndarray) -> Self:
        """Index appearances. `codes` and `days` broadcast against each other."""
        keys = (codes * _SPAN + days).ravel()
        named = np.flatnonzero(codes.ravel() != NOBODY)
        order = named[np.argsort(keys[named], kind="stable")]
        return cls(keys[order], order)

    @classmethod
    def by_effect(cls, games: Matchups) -> dict[str, Self]:
        """Index the teams and each role."""
        days = to_days(games.date)
        return {name: cls.of(codes, days) for name, codes in sides(games).items()}

    def games_before(self, codes: np.ndarray, day: np.ndarray | float) -> np.ndarray:
        """Count the appearances on earlier days."""
        debuts = np.searchsorted(self.keys, (np.arange(-1, codes.max(initial=0) + 1) - 0.5) * _SPAN)
        return np.searchsorted(self.keys, codes * _SPAN + day) - debuts[codes + 1]

    def experience(self, codes: np.ndarray, day: np.ndarray | float) -> np.ndarray:
        """Return ``log(1 + games before the day)``."""
        return np.log1p(self.games_before(codes, day))

    def latest(self, codes: np.ndarray, day: np.ndarray | float) -> np.ndarray:
        """Return where in `keys` the last appearance on an earlier day is, or -1."""
        found = np.searchsorted(self.keys, codes * _SPAN + day) - 1
        return np.where(self.games_before(codes, day) > 0, found, -1)

    def last_day(self, codes: np.ndarray, day: np.ndarray | float) -> np.ndarray:
        """Return the last earlier day with an appearance, or minus infinity."""
        found = self.latest(codes, day)
        return np.where(found < 0, -np.inf, self.keys[found] - codes * _SPAN)
