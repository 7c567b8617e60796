"""Draws of the edge in fixtures: on the eve of a past day, on a later day, or along a path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from bayessport.core.seeds import generator
from bayessport.ratings.dynamic.assumptions import Block, experience_name
from bayessport.ratings.dynamic.careers import sides
from bayessport.ratings.dynamic.ensemble import Ensemble
from bayessport.ratings.dynamic.kalman import moves
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.dynamic.passes import Bookmark
from bayessport.ratings.dynamic.seasons import to_days
from bayessport.ratings.matchups import Matchups
from bayessport.ratings.posterior import Posterior


@dataclass(frozen=True)
class Forecaster:
    """Edges for one set of fixtures. `league` knows their teams and players."""

    league: League
    posterior: Posterior
    fixtures: Matchups
    seed: int

    def edges(
        self, ensemble: Ensemble, after: Sequence[Bookmark] | None
    ) -> Callable[[Matchups], np.ndarray]:
        """Return the function that gives each fixture's (draws,) edge, as of its own date."""
        past = self.fixtures.take(self._is_past(self.fixtures))
        known, means, variances = self._replay(past, ensemble, after)
        noise = self._team_noise()

        def draw(some: Matchups) -> np.ndarray:
            # Built from each team's own noise, so that a row depends on no other row, swapped
            # sides give its mirror, and a team's games move together.
            edge = (noise[some.home] - noise[some.away]) / np.sqrt(2)
            if (is_past := self._is_past(some)).any():
                found = known.get_indexer(_keys(some.take(is_past)))
                variance = variances[found][:, ensemble.source]
                edge[is_past] *= np.sqrt(variance + self._offset_variance(some.take(is_past)))
                edge[is_past] += ensemble.means(means[found])
            if not is_past.all():
                mean, variance = self._ahead(some.take(~is_past))
                edge[~is_past] = mean + np.sqrt(variance) * edge[~is_past]
            return edge

        return draw

    def paths(self) -> Callable[[np.ndarray, np.random.Generator], np.ndarray]:
        """Return the function that draws all edges together, along one path of drift each."""
        days = self._days_ahead(self.fixtures)
        design = self._design_ahead(self.fixtures)
        used = np.unique(design.indices)
        design, kind = design[:, used].astype(np.float32), self.league.kind[used]
        today = self._effects[used].astype(np.float32)
        motion = np.array([self._motion(block) for block in self.league.blocks.values()])
        motion[:, [0, 2]] **= 0.5
        motion = motion.astype(np.float32)
        moving = motion[kind, 0].any(axis=1)
        breaks = self._breaks(days)

        # A day's games need their own effects to be up to date. A break needs all of them.
        steps, since = [], np.full(len(used), self.league.today)
        for day in np.union1d(days, breaks[:-1]):
            games = np.flatnonzero(days == day)
            some = np.arange(len(used)) if day in breaks else np.unique(design[games].indices)
            some = some[moving[some]]
            elapsed = np.sqrt(day - since[some], dtype=np.float32)[:, None]
            steps.append((some, elapsed, day in breaks, games, design[games]))
            since[some] = day

        def draw(picks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
            state = today[:, picks]
            daily, carryover, shift = motion[:, :, picks].swapaxes(0, 1)
            edges = np.empty((len(days), len(picks)), dtype=np.float32)
            for some, elapsed, is_break, games, columns in steps:
                shape, kinds = (len(some), len(picks)), kind[some]
                state[some] += elapsed * daily[kinds] * rng.standard_normal(shape, np.float32)
                if is_break:
                    state[some] *= carryover[kinds]
                    state[some] += shift[kinds] * rng.standard_normal(shape, np.float32)
                edges[games] = columns @ state
            return edges

        return draw

    def ratings(self, day: float) -> np.ndarray:
        """Draw the ratings on a day after the last game."""
        league = self.league
        block, days = league.blocks["rating"], league.looking_ahead(np.array([day]))
        kept, added = moves(np.array([league.today]), days, self._breaks(days), self._motion(block))
        noise = np.array([self._noise("drift", team) for team in league.schedule.teams])
        ratings = kept * self._effects[block.span] + np.sqrt(added) * noise
        ratings += np.outer(league.experience_today("rating"), self.posterior["experience"])
        return ratings - league.baseline(league.today) @ ratings

    def _is_past(self, fixtures: Matchups) -> np.ndarray:
        return to_days(fixtures.date) <= self.league.today

    def _replay(
        self, past: Matchups, ensemble: Ensemble, after: Sequence[Bookmark] | None
    ) -> tuple[pd.Index, np.ndarray, np.ndarray]:
        """Filter the games again, asking about each fixture before the games of its day."""
        keys = _keys(past)
        past, keys = past.take(~keys.duplicated()), keys.unique()
        if not len(past):
            return keys, np.empty(0), np.empty(0)
        days = to_days(past.date)
        if after is not None and days.min() <= after[0].league.today:
            after = None
        since = -np.inf if after is None else after[0].league.today
        rows, places = self.league.rows(since, self.league.design(past, days), days)
        stop = places.max() + 1
        rows = rows._replace(
            starts=rows.starts[: stop + 1],
            effect=rows.effect[: rows.starts[stop]],
            day=rows.day[:stop],
        )
        means, variances = np.empty((2, len(past), len(ensemble.points)))
        for column, (_, trace) in enumerate(ensemble.run(self.league, rows, after, False)):
            means[:, column] = trace.eta_mean[places]
            variances[:, column] = trace.eta_variance[places]
        return keys, means, variances.clip(0)

    def _offset_variance(self, fixtures: Matchups) -> np.ndarray | float:
        """Return what groups that never met add to each edge's variance, beyond the filter's."""
        if not (offsets := self.league.offsets()).shape[1]:
            return 0.0
        count = (offsets[fixtures.home] - offsets[fixtures.away]).power(2).sum(axis=1)
        spread = self.league.blocks["rating"].founding_spread(self.posterior.draws)
        return count[:, None] * spread**2

    def _ahead(self, fixtures: Matchups) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean of the edge given each draw, and the variance that drift will add."""
        days, which = np.unique(self._days_ahead(fixtures), return_inverse=True)
        design, today = self._design_ahead(fixtures), np.full(len(days), self.league.today)
        mean, variance = np.zeros((2, len(fixtures), self.posterior.count))
        for block in self.league.blocks.values():
            columns = design[:, block.span]
            part = columns @ self._effects[block.span]
            if block.stem is not None and days[-1] > self.league.today:
                kept, added = moves(today, days, self._breaks(days), self._motion(block))
                part *= kept[which]
                variance += columns.power(2).sum(axis=1)[:, None] * added[which]
            mean += part
        return mean, variance

    def _days_ahead(self, fixtures: Matchups) -> np.ndarray:
        return self.league.looking_ahead(np.fmax(to_days(fixtures.date), self.league.today))

    def _design_ahead(self, fixtures: Matchups) -> sparse.csr_array:
        # Experience stays as it is today: how often a team will play is not known.
        return self.league.design(fixtures, np.full(len(fixtures), self.league.today + 1))

    def _breaks(self, days: np.ndarray) -> np.ndarray:
        today = self.league.today
        return self.league.assumptions.calendar.breaks(today, days.max(initial=today))

    def _motion(self, block: Block) -> np.ndarray:
        return block.motion_draws(self.posterior.draws)

    @cached_property
    def _effects(self) -> np.ndarray:
        """Today's draws as the filter holds them, with draws from the prior for new names."""
        draws, league = self.posterior.draws, self.league
        effects = np.empty((len(league.kind), self.posterior.count))
        for name, block in league.blocks.items():
            fitted = np.atleast_2d(draws[name])
            part = effects[block.span]
            part[: len(fitted)] = fitted
            if name in league.careers:
                part -= np.outer(league.experience_today(name), draws[experience_name(name)])
            if name == "rating":
                part += draws["newcomer_mean"] - draws["newcomer_rating"]
            new = [] if block.labels is None else block.labels[len(fitted) :]
            for level, label in enumerate(new, start=len(fitted)):
                mean, sd = block.start(draws, league.newcomer[level] if name == "rating" else 1.0)
                part[level] = mean + sd * self._noise(name, label)
        return effects

    def _team_noise(self) -> np.ndarray:
        noise = np.zeros((len(self.fixtures.teams), self.posterior.count))
        for team in np.unique(sides(self.fixtures)["rating"]):
            noise[team] = self._noise("drift", self.fixtures.teams[team])
        return noise

    def _noise(self, *stream: str) -> np.ndarray:
        noise = generator(self.seed, *stream).standard_normal(self.posterior.count)
        return (noise - noise.mean()) / noise.std()


def _keys(fixtures: Matchups) -> pd.Index:
    """Return a number for each fixture, the same for those that ask the same question."""
    codes = [codes for both in sides(fixtures).values() for codes in both]
    columns = [*codes, fixtures.at_home, to_days(fixtures.date), *fixtures.covariates.T]
    return pd.Index(pd.util.hash_pandas_object(pd.DataFrame(np.transpose(columns)), index=False))
