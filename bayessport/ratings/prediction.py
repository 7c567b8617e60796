"""Predictions for match-ups, averaged over posterior draws a block of games at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayessport.core.summary import Interval, blocks
from bayessport.core.threads import in_threads
from bayessport.ratings.link import Link
from bayessport.ratings.matchups import Matchups

# Gives the (games, draws) edge of any selection of one set of match-ups. Threads share it.
type Edges = Callable[[Matchups], np.ndarray]

COLUMNS = ["p_home", "p_home_lower", "p_home_upper", "p_tie", "p_away"]
COLUMNS += ["margin", "margin_lower", "margin_upper"]


@dataclass(frozen=True)
class Predictor:
    """Everything that a prediction needs from a fit."""

    edges: Edges
    link: Link
    # One game's noise for each draw, shared by all games so that a row never depends on others.
    noise: np.ndarray
    whole_margins: bool

    def table(
        self, matchups: Matchups, spread: np.ndarray | None, interval: Interval
    ) -> pd.DataFrame:
        """Tabulate `COLUMNS`, and the odds of covering `spread`, for each match-up."""

        def summarize(rows: slice) -> dict[str, np.ndarray]:
            return self._summary(
                matchups.take(rows), None if spread is None else spread[rows], interval
            )

        slices = list(blocks(len(matchups), len(self.noise))) or [slice(0)]
        parts = list(in_threads(summarize, slices, "Predicting"))
        table = pd.DataFrame({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
        return table.reindex(columns=list(dict.fromkeys([*COLUMNS, *table])))

    def _summary(
        self, matchups: Matchups, spread: np.ndarray | None, interval: Interval
    ) -> dict[str, np.ndarray]:
        edge = self.edges(matchups)
        home, tie, away = self.link.probabilities(edge, matchups.at_home)
        columns = interval.columns("p_home", home)
        columns |= {"p_tie": tie.mean(axis=1), "p_away": away.mean(axis=1)}
        if self.link.sigma is not None:
            columns["margin"] = edge.mean(axis=1)
            # Turning the noise toward the favourite makes swapped sides an exact mirror.
            toward = np.where(columns["margin"] < 0, -1.0, 1.0)[:, None]
            bounds = interval.bounds(edge + toward * self.noise)
            columns["margin_lower"], columns["margin_upper"] = bounds
        if spread is not None:
            cover, push = self.link.cover(edge, matchups.at_home, spread, self.whole_margins)
            columns |= {"spread": spread, **interval.columns("p_cover", cover)}
            columns["p_push"] = push.mean(axis=1)
        return columns


def even_noise(link: Link, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Return evenly spaced quantiles of the noise in random order: steadier than plain draws."""
    return link.quantile((rng.permutation(draws) + 0.5) / draws)
