"""Solving whole games: win probability, with or without team strength, and leverage."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bayessport.baseball.posterior import Posterior
from bayessport.baseball.rules import END_VALUES, ENDS, MOST_INNINGS, Rules, game_chain
from bayessport.baseball.teams import TEAMS
from bayessport.markov.solver import solve
from bayessport.strength.pregame import pregame_draws

# These open a game at about 0.25 to 0.8. The link adds more for a greater mismatch.
_HOME_EDGES = (-0.21, -0.07, 0.07, 0.21)
# Up to here every state can be kept once solved, at 80 kB a draw.
_MOST_DRAWS_KEPT = 2_000
_RULES = ["innings", "automatic_runner", "home_bats_first"]
_RULE_SIZES = (MOST_INNINGS + 1, 2, 2)


@dataclass(frozen=True, eq=False)
class Positions:
    """States in games that may have different rules.

    `games` has a column for each field of `Rules`, and whatever identifies the teams.
    """

    games: pd.DataFrame
    game: np.ndarray
    state: np.ndarray

    @classmethod
    def of(cls, games: pd.DataFrame, game: np.ndarray, *situation: np.ndarray) -> "Positions":
        """Find each situation, given as for `Rules.state`, under its own game's rules."""
        state = np.empty(len(game), dtype=np.int64)
        for rules, played in _by_rules(games):
            rows = played[game]
            state[rows] = rules.state(*(each[rows] for each in situation))
        return cls(games, game, state)


def _by_rules(games: pd.DataFrame) -> list[tuple[Rules, np.ndarray]]:
    """List the rules in use, each with a mask of its games."""
    codes = np.ravel_multi_index(tuple(games[name].to_numpy(int) for name in _RULES), _RULE_SIZES)
    rules = []
    for code in np.unique(codes):
        innings, runner, home_first = np.unravel_index(code, _RULE_SIZES)
        rules.append((Rules(int(innings), bool(runner), bool(home_first)), codes == code))
    return rules


@dataclass(frozen=True, eq=False)
class GameSolver:
    """Solves one posterior under any rules, and remembers the last rules' answers."""

    posterior: Posterior
    seed: int
    _last: dict[Rules, np.ndarray | None] = field(default_factory=dict)

    def solve(
        self,
        rules: Rules,
        keep: np.ndarray | None = None,
        home_edge: float = 0.0,
        dtype: Any = np.float32,
    ) -> np.ndarray:
        """Return the home team's chance in every state, or those in `keep`: (states, draws)."""
        return solve(
            game_chain(rules),
            lambda block: self.posterior.weights(block, home_edge),
            draws=self.posterior.draws,
            boundary=(ENDS, END_VALUES),
            keep=keep,
            dtype=dtype,
        )

    def values(
        self, positions: Positions, ratings: Any = None, pregame: Any = None
    ) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray]:
        """Return a function from keys to win probabilities, (keys, draws), and each position's key.

        Positions with the same values share a key, and one game's keys lie together.
        """
        games, draws = positions.games, self.posterior.draws
        chances = pregame_draws(
            games, draws=draws, seed=self.seed, ratings=ratings, pregame=pregame, teams=TEAMS
        )
        neutral = games["neutral"].to_numpy(bool) if "neutral" in games else np.False_
        if chances is None and neutral.any():
            # Average teams with no home park open level.
            chances = np.full((len(games), draws), 0.5)
            for rules, played in _by_rules(games):
                chances[played & ~neutral] = self._recall(rules, np.array([rules.opening]))
        # The states in use under each set of rules are stacked in one table.
        kept: list[tuple[Rules, np.ndarray]] = []
        row, opening, size = np.empty_like(positions.state), np.empty(len(games), dtype=int), 0
        for rules, played in _by_rules(games):
            rows = played[positions.game]
            at, states = pd.factorize(np.append(rules.opening, positions.state[rows]))
            opening[played], row[rows] = size, size + at[1:]
            kept.append((rules, states))
            size += len(states)
        if chances is None:
            tables = [self._recall(*each) for each in kept]
            table = tables[0] if len(tables) == 1 else np.concatenate(tables)
            return table.__getitem__, row

        from bayessport.strength.link import TiltGrid

        def tilted(edge: float) -> np.ndarray:
            return np.concatenate([self.solve(*each, edge) for each in kept])

        link = TiltGrid.solve(tilted, _HOME_EDGES).match(opening, chances)
        return (lambda keys: link.values(*np.divmod(keys, size))), positions.game * size + row

    def _recall(self, rules: Rules, states: np.ndarray) -> np.ndarray:
        """Solve, and keep every state if the last question had the same rules."""
        if self.posterior.draws > _MOST_DRAWS_KEPT or rules not in self._last:
            self._last.clear()
            self._last[rules] = None
            return self.solve(rules, states)
        if (solved := self._last.get(rules)) is None:
            solved = self._last[rules] = self.solve(rules)
        return solved[states]

    def leverage(self, positions: Positions) -> np.ndarray:
        """Return the expected swing in win probability on the next play, over an average play's.

        It is taken at the posterior mean, between even teams.
        """
        central = GameSolver(self.posterior.mean(), self.seed)
        leverage = np.empty(len(positions.state))
        for rules, played in _by_rules(positions.games):
            rows = played[positions.game]
            leverage[rows] = central._swings(rules)[positions.state[rows]]
        return leverage / central._average_swing()

    def _swings(self, rules: Rules) -> np.ndarray:
        chain, chance = game_chain(rules), self.solve(rules, dtype=float)[:, 0]
        probabilities = chain.rows.normalize(self.posterior.weights(slice(1))[:, 0])
        state, outcome = chain.edges
        swing = np.abs(chance[chain.next_state] - chance[state])
        return np.bincount(state, probabilities[outcome] * swing, minlength=chain.states)

    def _average_swing(self) -> float:
        """Divide a nine-inning game's expected total swing by its expected number of plays."""
        rules = Rules()
        chain = game_chain(rules)
        per_visit = np.stack([self._swings(rules), chain.state_row >= 0], axis=1)
        swing, plays = solve(
            chain,
            np.repeat(self.posterior.weights(slice(1)), 2, axis=1),
            boundary=(np.arange(chain.states), per_visit),
            keep=np.array([rules.opening]),
        )[0]
        return swing / plays
