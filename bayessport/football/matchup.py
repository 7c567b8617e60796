"""The home team's win probability, given whatever is known about the two teams."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some
from bayessport.core.seeds import generator
from bayessport.football import contexts
from bayessport.football.counts import SPREADS
from bayessport.football.solution import TILTS, Solution
from bayessport.football.states import PHASES, States
from bayessport.football.teams import TEAMS

# Before any games are seen, a point of spread is worth this much in log-odds, give or take.
_LOG_ODDS_PER_POINT, _LOG_ODDS_PER_POINT_SD = 0.14, 0.02
# Home advantage starts from this many games, evenly split.
_HOME_PRIOR_GAMES = 50
_MOST_SPREAD = 40


@dataclass(frozen=True, eq=False)
class Matchup:
    """A solved model and some games: ``neutral`` and ``home_receives``, and any pre-game draws."""

    solution: Solution
    games: pd.DataFrame
    pregame: np.ndarray | None

    @classmethod
    def of(
        cls, solution: Solution, games: pd.DataFrame, ratings: Any, pregame: Any, by_spread: bool
    ) -> Self:
        """Draw the games' pre-game chances from one source, or from none."""
        if by_spread:
            if ratings is not None or pregame is not None:
                raise InputError("Give only one of ratings, pregame and spread.")
            return cls(solution, games, _spread_draws(solution, games))
        if ratings is None and pregame is None:
            return cls(solution, games, None)
        from bayessport.strength.pregame import pregame_draws

        known = games.drop(columns=["spread", "home_receives"], errors="ignore")
        options: dict[str, Any] = {"draws": solution.draws, "seed": solution.seed, "teams": TEAMS}
        return cls(
            solution, games, pregame_draws(known, ratings=ratings, pregame=pregame, **options)
        )

    def home_wins(self, states: States) -> np.ndarray:
        """Return the home team's chance, counting a tie as half, as (states, draws)."""
        tilted, unknown, strays = self._home_log_odds(states)
        if self.pregame is None:
            # Home advantage alone is so small a tilt that it acts linearly.
            opening = self._openings[0][-1]
            sway = (tilted[:, 3] - tilted[:, 1]) / (opening[3] - opening[1])
            if "neutral" in self.games:
                sway *= ~self.games["neutral"].to_numpy(dtype=bool)[states.game]
            return _chance(unknown[:, None] + strays + sway[:, None] * self._home_advantage)
        from bayessport.strength.link import TiltGrid

        tilted, strays = (
            np.vstack([self._openings[0], tilted]),
            np.vstack([self._openings[2], strays]),
        )
        grid = TiltGrid(TILTS, (_chance(each[:, None] + strays) for each in tilted.T))
        games, game = np.unique(states.game, return_inverse=True)
        opening = self.games["home_receives"].fillna(2).to_numpy(dtype=int)[games]
        return grid.match(opening, self.pregame[games]).values(game, 3 + np.arange(len(states)))

    def _home_log_odds(self, states: States) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return them at each tilt toward the home team, for unknown teams, and the strays."""
        centre, strays = self.solution.log_odds(states)
        sign = np.where(states.home_ball, 1, -1).astype(np.float32)[:, None]
        tilted = np.where(sign > 0, centre[:, :-1], -centre[:, -2::-1])
        return tilted, centre[:, -1] * sign[:, 0], strays * sign

    @cached_property
    def _openings(self) -> list[np.ndarray]:
        """The opening kickoff where the home team receives first, second, and before the toss."""
        level = dict.fromkeys(["lead", "turn", "timeouts", "other_timeouts", "game"], 0)
        kickoff = States.of(
            PHASES.index("kickoff"),
            (1, 10, 75),
            half=1,
            seconds=contexts.HALF,
            home_ball=[1, 0],
            **level,
        )
        return [
            np.append(each, [each.mean(axis=0)], axis=0) for each in self._home_log_odds(kickoff)
        ]

    @cached_property
    def _home_advantage(self) -> np.ndarray:
        wins, losses = self.solution.counts["home_games"] + _HOME_PRIOR_GAMES / 2
        rate = generator(self.solution.seed, "home").beta(wins, losses, self.solution.draws)
        return _centred(np.log(rate / (1 - rate)), np.log(wins / losses))


def _spread_draws(solution: Solution, games: pd.DataFrame) -> np.ndarray:
    """Turn spreads into chances, by a logistic curve that is learned from the fitted games."""
    from bayessport.football.smoothing import Trend

    spread = pd.to_numeric(games["spread"], errors="coerce").to_numpy(dtype=float)
    if (unusable := ~(np.abs(spread) <= _MOST_SPREAD)).any():
        rule = f"the home team's expected margin, from -{_MOST_SPREAD} to {_MOST_SPREAD}"
        if "game_id" not in games:
            raise InputError(f"A spread is {rule}.")
        lacking = name_some(games["game_id"][unusable])
        raise InputError(f"A spread (spread_line) is {rule}. These games have none: {lacking}.")
    offset = _LOG_ODDS_PER_POINT * SPREADS[:, None] * [1, 0]
    features = _LOG_ODDS_PER_POINT_SD / np.sqrt(2) * SPREADS[:, None]
    trend, rng = (
        Trend.fit(solution.counts["spread_games"], features, offset),
        generator(solution.seed, "spread"),
    )

    def slope(rng: np.random.Generator | None) -> float:
        return _LOG_ODDS_PER_POINT - np.diff(trend.effects(rng)[-1]).item() / SPREADS[-1]

    slopes = _centred(np.array([slope(rng) for _ in range(solution.draws)]), slope(None))
    return _chance(spread[:, None] * slopes)


def _centred(draws: np.ndarray, centre: float) -> np.ndarray:
    """Shift draws to a known mean, so that the estimate carries no Monte Carlo error."""
    return (draws - draws.mean() + centre).astype(np.float32)


def _chance(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
