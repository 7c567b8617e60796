"""The posterior of every probability in the chain, and single draws from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayessport.football import contexts, field, outcomes, priors
from bayessport.football.counts import Counts
from bayessport.football.smoothing import SmoothRows, Trend

# The tables that no context changes.
SHARED_TABLES = ("plays", "punts", "field_goals", "kickoffs", "tries")

_IS_KIND = np.equal.outer(outcomes.KIND, np.arange(len(outcomes.KINDS))).astype(float)
_TILT_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Rates:
    """One draw. Tables from `tilts` on have the stage and the lead's group as first axes."""

    plays: np.ndarray
    punts: np.ndarray
    field_goals: np.ndarray
    kickoffs: np.ndarray
    tries: np.ndarray
    goes_for_two: np.ndarray
    # The logarithm of the factor on each kind of outcome.
    tilts: np.ndarray
    fourth_downs: np.ndarray
    last_kicks: np.ndarray
    kneel_outs: np.ndarray
    durations: np.ndarray
    late_durations: np.ndarray

    @cached_property
    def kinds(self) -> np.ndarray:
        """The probability of each kind of outcome at each spot, before any tilt."""
        return self.plays @ _IS_KIND


class Posterior:
    """The smoothed tables of some counts."""

    def __init__(self, counts: Counts) -> None:
        choices = ("try_choices", "fourth_downs", "last_kicks", "kneel_outs", "late_durations")
        self.tables: dict[str, SmoothRows] = {
            name: getattr(priors, name)(counts) for name in (*SHARED_TABLES, *choices)
        }
        self.clocks = [priors.durations(counts, clock) for clock in range(len(contexts.CLOCKS))]
        self.knows_timeouts = bool(counts["late_durations"].any())
        self.attempts = counts["attempts"].reshape(-1, field.SPOTS)
        self.tilts = self._fit_tilts(counts["kinds"].reshape(len(self.attempts), -1))

    def _fit_tilts(self, seen: np.ndarray) -> Trend:
        """Compare each context's kinds of outcome with those expected at the spots it had."""
        kinds, features = self.tables["plays"].probabilities() @ _IS_KIND, priors.context_features()
        tilts, trend = np.zeros(seen.shape), None
        for _ in range(_TILT_ROUNDS):
            expected = (self.attempts / (np.exp(tilts) @ kinds.T)) @ kinds
            trend = Trend.fit(seen, features, np.log(expected + 1e-9), trend)
            tilts = trend.effects()
        assert trend is not None
        return trend

    def draw(self, rng: np.random.Generator | None = None) -> Rates:
        """Return one posterior draw, or with no `rng` the centre of the posterior."""
        drawn = {name: table.probabilities(rng) for name, table in self.tables.items()}
        durations = np.stack([clock.probabilities(rng) for clock in self.clocks], axis=2)
        durations[~contexts.IS_FINE] = durations[~contexts.IS_FINE, :, :1]
        late = np.repeat(durations[:, :, : contexts.STOPPED, None], 4, axis=3)
        if self.knows_timeouts:
            late[contexts.IS_LATE] = drawn["late_durations"]
        return Rates(
            **{name: drawn[name] for name in SHARED_TABLES},
            goes_for_two=drawn["try_choices"][..., 1],
            tilts=self._draw_tilts(rng).reshape(contexts.STAGES, contexts.LEADS, -1),
            fourth_downs=drawn["fourth_downs"][priors.PERIOD],
            last_kicks=_in_stages(drawn["last_kicks"][..., 1], priors.LAST_KICK_STAGES),
            kneel_outs=_in_stages(drawn["kneel_outs"][..., 1], priors.KNEEL_STAGES),
            durations=_without_standstill(durations),
            late_durations=_without_standstill(late),
        )

    def _draw_tilts(self, rng: np.random.Generator | None) -> np.ndarray:
        centre = self.tilts.effects()
        stray = self.tilts.effects(rng) - centre
        # Doubt about the level that all contexts share is already in the rows.
        return centre + stray - np.average(stray, axis=0, weights=self.attempts.sum(axis=1) + 1e-9)


def _in_stages(table: np.ndarray, stages: np.ndarray) -> np.ndarray:
    whole = np.zeros((contexts.STAGES, *table.shape[1:]))
    whole[stages] = table
    return whole


def _without_standstill(durations: np.ndarray) -> np.ndarray:
    """Make every play take a slice, and shorten the long ones so that the mean stays."""
    none, long = durations[..., :1], durations[..., 2 : contexts.MOST_LAG + 1]
    shortened = long * np.minimum(1, none / (long.sum(axis=-1, keepdims=True) + 1e-300))
    result = durations.copy()
    result[..., 1 : contexts.MOST_LAG] += shortened
    result[..., 2 : contexts.MOST_LAG + 1] -= shortened
    result[..., 1] += none[..., 0]
    result[..., 0] = 0
    return result
