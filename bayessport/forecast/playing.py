"""Playing a season's fixtures many times.

A path is one posterior draw and, for ratings over time, one course of future drift. It fixes
every game's edge. Finding edges costs far more than playing games, so each path serves several
seasons. Every posterior draw is used equally often.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bayessport.core.seeds import generator
from bayessport.core.summary import blocks
from bayessport.core.threads import in_threads
from bayessport.forecast.kernels import Paths, Played, play
from bayessport.forecast.noise import LONGEST_RUN, POOL_SIZE, Pools
from bayessport.ratings.encoding import Unknown
from bayessport.ratings.fit import JointEdges, RatingsFit
from bayessport.ratings.link import Link

_SEASONS_PER_PATH = 25
_FEWEST_PATHS = 4_000
# The most edges in one task, and the most cells in one batch of its (teams, seasons) tables.
_TASK_NUMBERS, _BATCH_NUMBERS = 2**21, 2**16


@dataclass(frozen=True)
class Player:
    """Plays one list of fixtures from one fit."""

    fit: RatingsFit
    edges: JointEdges
    teams: int
    # For each fixture: the positions of the home and away teams, and whether it has a home side.
    games: np.ndarray
    pools: Pools
    seed: int

    @classmethod
    def of(
        cls, fit: RatingsFit, fixtures: pd.DataFrame, teams: pd.Index, unknown: Unknown, seed: int
    ) -> Self:
        """Get ready to play `fixtures` between `teams`."""
        matchups = fit.encode(fixtures, unknown)
        sides = [teams.get_indexer(fixtures[side]) for side in ("home", "away")]
        games = np.column_stack([*sides, matchups.at_home])
        rng = generator(seed, "season", "pools")
        pools = Pools.of(Link.of(fit.posterior), fit.schedule.margin, rng)
        return cls(fit, fit.joint_edges(matchups, seed), len(teams), games, pools, seed)

    @property
    def borrows_margins(self) -> bool:
        """Whether margins are drawn from past games."""
        return len(self.pools.size) > 0

    @property
    def has_margins(self) -> bool:
        """Whether the simulated margins are in units of the score."""
        return self.fit.options.outcome == "margin" or self.borrows_margins

    def run[T](
        self, seasons: int, use: Callable[[Iterator[Played], np.random.Generator], T]
    ) -> Iterator[T]:
        """Play `seasons` in tasks on all cores, and yield what `use` makes of their batches."""
        draws = self.fit.posterior.count
        wanted = max(_FEWEST_PATHS, -(-seasons // _SEASONS_PER_PATH))
        paths = min(seasons, -(-wanted // draws) * draws)
        picks = np.resize(generator(self.seed, "season", "draws").permutation(draws), paths)
        shares = seasons // paths + (np.arange(paths) < seasons % paths)
        width = min(LONGEST_RUN, max(1, _TASK_NUMBERS // len(self.games)))

        def task(some: slice) -> T:
            rng = generator(self.seed, "season", some.start)
            return use(self._batches(self._paths(picks[some], rng), shares[some].sum(), rng), rng)

        return in_threads(task, list(blocks(paths, 1, width)), "Simulating seasons")

    def _paths(self, picks: np.ndarray, rng: np.random.Generator) -> Paths:
        link = Link.of(self.fit.posterior, picks)
        parameters = (link.sigma, link.nu, link.tie_width, link.home_offset)
        return Paths(
            np.ascontiguousarray(self.edges(picks, rng), np.float32),
            *(np.full(len(picks), 1 if each is None else each, np.float32) for each in parameters),
        )

    def _batches(self, paths: Paths, seasons: int, rng: np.random.Generator) -> Iterator[Played]:
        """Play one season on each path in turn, until there are enough."""
        width, whole = len(paths.sigma), self.fit.schedule.whole_margins
        batch = width * max(1, _BATCH_NUMBERS // (self.teams * width))
        for start in range(0, seasons, batch):
            count = min(batch, seasons - start)
            starts = rng.integers(POOL_SIZE, size=(-(-count // width), len(self.games), 2))
            played = Played(*np.zeros((3, self.teams, count), np.float32))
            play(self.games, paths, self.pools, starts, whole, played)
            yield played
