"""Playing a season's fixtures many times. Arrays are (games or teams, seasons).

A path is one posterior draw and, for ratings over time, one course of future drift. It fixes
every game's edge. Finding edges costs far more than playing games, so each path serves several
seasons. Every posterior draw is used equally often.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from bayessport.core.errors import InputError
from bayessport.core.seeds import generator
from bayessport.core.summary import blocks
from bayessport.core.threads import in_threads
from bayessport.forecast.noise import MOST_STEPS, STEPS, Noise, Pool, in_steps
from bayessport.ratings.fit import JointEdges, RatingsFit
from bayessport.ratings.link import Link
from bayessport.ratings.matchups import Matchups

_SEASONS_PER_PATH = 25
_FEWEST_PATHS = 4_000
# One task has this many paths, or fewer if its arrays would have more numbers than this.
_TASK_PATHS, _TASK_NUMBERS = 500, 2**20
# A batch of (teams, seasons) arrays this small stays in the cache, and its memory is reused.
_BATCH_NUMBERS = 2**16


def require_ratings(fit: object) -> None:
    """Refuse anything but a rating fit, such as the games themselves."""
    if not isinstance(fit, RatingsFit):
        raise InputError(
            f"The first argument must be what fit_ratings returns, not a {type(fit).__name__}."
        )


@dataclass(frozen=True)
class Played:
    """What each team got from the fixtures. `margin` is None if margins were not played."""

    wins: np.ndarray
    ties: np.ndarray | int
    margin: np.ndarray | None


@dataclass(frozen=True)
class Lines:
    """`Link.results` for (games, paths) edges, in the noise's steps.

    The home side wins when the noise is above `win`, and avoids defeat when it is above `loss`,
    which is None in a league with no ties.
    """

    win: np.ndarray
    loss: np.ndarray | None
    edge: np.ndarray
    # One step in units of the score, and the fewest steps in a winning margin.
    step: np.ndarray
    narrowest: np.ndarray

    @classmethod
    def of(
        cls,
        link: Link,
        edge: np.ndarray,
        at_home: np.ndarray,
        whole: bool,
        rng: np.random.Generator,
    ) -> Self:
        """Convert edges. `whole` says that margins are whole numbers."""
        paths = edge.shape[1]
        step = np.full(paths, (1.0 if link.sigma is None else link.sigma) / STEPS, np.float32)
        edge = np.divide(edge, step, dtype=np.float32)
        # Rounding up or down at random leaves no bias, however narrow the band of ties.
        centre = rng.random(paths, np.float32) - 1 - edge
        centre[at_home] -= np.float32(link.home_offset) / step
        width = np.float32(link.tie_width) / step
        loss = in_steps(centre - width) if width.any() else None
        narrowest = in_steps(np.maximum(whole / step, 1))
        return cls(in_steps(centre + width), loss, in_steps(edge), step, narrowest)

    def signs(self, noise: np.ndarray) -> np.ndarray:
        """Return 1 for a home win, 0 for a tie and -1 for an away win."""
        won = (noise > self.win).view(np.int8)
        sign = won + (won if self.loss is None else (noise > self.loss).view(np.int8))
        sign -= 1
        return sign.astype(np.int16)

    def sizes(self, noise: np.ndarray, sign: np.ndarray) -> np.ndarray:
        """Return the winners' margins, overwriting `noise`."""
        noise += self.edge
        noise *= sign
        return np.maximum(noise, self.narrowest, out=noise)

    def has_small_totals(self, sides: sparse.csr_array) -> bool:
        """Whether each team's total margin fits in 16 bits, with room for any run of luck."""
        games = np.diff(sides.indptr)
        expected = abs(sides) @ np.abs(self.edge).max(axis=1) + games * int(self.narrowest.max())
        return bool((expected + 10 * STEPS * np.sqrt(games) + 2 * MOST_STEPS < 2**15).all())


@dataclass(frozen=True)
class Player:
    """Plays one list of fixtures from one fit."""

    fit: RatingsFit
    edges: JointEdges
    at_home: np.ndarray
    # (teams, games): 1 for the home side and -1 for the away side.
    sides: sparse.csr_array
    noise: Noise
    with_margins: bool
    whole: bool
    # A win model has no margins of its own, so it borrows past ones: their sizes, and their step.
    past: tuple[Pool, float] | None
    seed: int

    @classmethod
    def of(
        cls, fit: RatingsFit, matchups: Matchups, sides: sparse.csr_array, margins: bool, seed: int
    ) -> Self:
        """Get ready to play `matchups`, with `margins` if the fit's games have any."""
        link, rng = Link.of(fit.posterior), generator(seed, "season", "pools")
        noise = Noise.of(link, rng)
        past = _past_margins(fit, rng) if margins and link.sigma is None else None
        margins = margins and (link.sigma is not None or past is not None)
        edges = fit.joint_edges(matchups, seed)
        whole = not np.any(fit.schedule.margin % 1 > 0)
        return cls(fit, edges, matchups.at_home, sides, noise, margins, whole, past, seed)

    def run[T](
        self, seasons: int, use: Callable[[Iterator[Played], np.random.Generator], T]
    ) -> Iterator[T]:
        """Play `seasons` in tasks on all cores, and yield what `use` makes of their batches."""
        draws = self.fit.posterior.count
        wanted = max(_FEWEST_PATHS, -(-seasons // _SEASONS_PER_PATH))
        paths = min(seasons, -(-wanted // draws) * draws)
        picks = np.resize(generator(self.seed, "season", "draws").permutation(draws), paths)
        shares = seasons // paths + (np.arange(paths) < seasons % paths)
        width = max(self.sides.shape[1], _TASK_NUMBERS // _TASK_PATHS)

        def task(some: slice) -> T:
            rng = generator(self.seed, "season", some.start)
            return use(self._batches(picks[some], int(shares[some].sum()), rng), rng)

        return in_threads(task, list(blocks(paths, width, _TASK_NUMBERS)), "Simulating seasons")

    def _batches(
        self, picks: np.ndarray, seasons: int, rng: np.random.Generator
    ) -> Iterator[Played]:
        """Play one season on each path in turn, until there are enough."""
        link = Link.of(self.fit.posterior, picks)
        lines = Lines.of(link, self.edges(picks, rng), self.at_home, self.whole, rng)
        games = np.diff(self.sides.indptr).astype(np.int32)[:, None]
        signed = self.sides.astype(np.int16 if lines.has_small_totals(self.sides) else np.int32)
        unsigned = abs(signed)

        def totals() -> list[np.ndarray]:
            noise = self.noise.draw(link, lines.edge.shape, rng)
            sign = lines.signs(noise)
            sums = [signed @ sign]
            if lines.loss is not None:
                sums.append(unsigned @ (sign & 1))
            if self.with_margins:
                size = self.past[0].draw(sign.shape, rng) if self.past else lines.sizes(noise, sign)
                size *= sign
                sums.append(signed @ size)
            return sums

        batch = len(picks) * max(1, _BATCH_NUMBERS // (len(games) * len(picks)))
        for start in range(0, seasons, batch):
            count = min(batch, seasons - start)
            turns = [totals() for _ in range(0, count, len(picks))]
            net, *others = (np.hstack(each)[:, :count] for each in zip(*turns, strict=True))
            ties = 0 if lines.loss is None else games - others[0]
            margin = None
            if self.with_margins:
                step = np.resize(np.float32(self.past[1]) if self.past else lines.step, count)
                margin = np.rint(others[-1] * step) if self.whole else others[-1] * step
            yield Played((games - ties + net) >> 1, ties, margin)


def _past_margins(fit: RatingsFit, rng: np.random.Generator) -> tuple[Pool, float] | None:
    sizes = np.abs(fit.schedule.margin)
    sizes = np.sort(sizes[sizes > 0])
    if not len(sizes):
        return None
    step = sizes.mean() / STEPS
    steps = in_steps(np.maximum(sizes / step, 1))
    return Pool(lambda level: steps[(level * len(steps)).astype(int)], rng), step
