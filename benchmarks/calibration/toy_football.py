"""Intervals for a toy football game's known win probability: a chain, and a bootstrapped tree.

The ball moves one of three spots up or down the field on each of 30 plays. Passing either end
scores a point and returns it to midfield, and a tie counts half. Each data set has its own true
chance of advancing from each spot. The chain is told the rules, as our sport models are, and
learns those chances with its default prior. The tree learns results from clock, spot and lead, and
its interval comes from resampling whole games. It sees a tie as a coin toss.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import bayessport as bs
from bayessport.core.progress import track

PLAYS, SPOTS, MIDFIELD = 30, 3, 1
GAMES = 500
BOOTSTRAPS = 50

# Given the games' (games, plays + 1, 3) states, returns (asked states, draws) win probabilities.
type Method = Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]


def after(states: np.ndarray, gain: np.ndarray | int) -> np.ndarray:
    """Apply a gain of 1 or -1 to states that are rows of (play, spot, lead)."""
    play, spot, lead = states.T
    points = (spot + gain) // SPOTS
    return np.stack([play + 1, np.where(points, MIDFIELD, spot + gain), lead + points], axis=-1)


def play_games(advance: np.ndarray, games: int, rng: np.random.Generator) -> np.ndarray:
    states = [np.tile([0, MIDFIELD, 0], (games, 1))]
    for _ in range(PLAYS):
        gain = np.where(rng.random(games) < advance[states[-1][:, 1]], 1, -1)
        states.append(after(states[-1], gain))
    return np.stack(states, axis=1)


def result(states: np.ndarray) -> np.ndarray:
    return (1 + np.sign(states[..., 2])) / 2


def reachable() -> list[np.ndarray]:
    """List the states that can occur before each play, and at the end."""
    states = [np.array([[0, MIDFIELD, 0]])]
    for _ in range(PLAYS):
        states.append(np.unique(np.vstack([after(states[-1], 1), after(states[-1], -1)]), axis=0))
    return states


def number(states: np.ndarray) -> np.ndarray:
    return (states[..., 0] * SPOTS + states[..., 1]) * (2 * PLAYS + 1) + states[..., 2] + PLAYS


def true_values(advance: np.ndarray, asked: np.ndarray) -> np.ndarray:
    *during, final = reachable()
    values = np.zeros(number(final).max() + 1)
    values[number(final)] = result(final)
    for now in reversed(during):
        up, down = (values[number(after(now, gain))] for gain in (1, -1))
        values[number(now)] = down + advance[now[:, 1]] * (up - down)
    return values[number(asked)]


def chain(games: np.ndarray, asked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    def moves(now: np.ndarray, gain: np.ndarray | int, count: int) -> pd.DataFrame:
        then = after(now, gain)
        over = then[:, 0] == PLAYS
        columns = {"state": number(now), "next_state": np.where(over, -1, number(then))}
        columns |= {"reward": over * result(then), "group": now[:, 1], "outcome": gain}
        return pd.DataFrame(columns).assign(count=count)

    possible, seen = np.vstack(reachable()[:-1]), games[:, :-1].reshape(-1, 3)
    advanced = (after(seen, 1) == games[:, 1:].reshape(-1, 3)).all(axis=1)
    tables = [moves(possible, 1, 0), moves(possible, -1, 0), moves(seen, 2 * advanced - 1, 1)]
    fit = bs.fit_chain(tables, terminal=-1, draws=400, seed=int(rng.integers(2**32)))
    return fit.value_draws().sel(state=number(asked)).to_numpy()[0].T


def boosted_tree(games: np.ndarray, asked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    from sklearn.ensemble import HistGradientBoostingClassifier

    won = rng.random(len(games)) < result(games[:, -1])
    draws = []
    for sample in rng.integers(len(games), size=(BOOTSTRAPS, len(games))):
        tree = HistGradientBoostingClassifier(
            max_depth=3, monotonic_cst=[0, 1, 1], early_stopping=False
        ).fit(games[sample, :-1].reshape(-1, 3), np.repeat(won[sample], PLAYS))
        draws.append(tree.predict_proba(asked)[:, 1])
    return np.transpose(draws)


def score(method: Method, data_sets: int) -> dict[str, float]:
    """Judge a method on the undecided states of new games."""
    rows = []
    for rng in track(np.random.default_rng(0).spawn(data_sets), "Simulating"):
        advance = rng.beta(50, 50, SPOTS)
        games = play_games(advance, GAMES, rng)
        asked = play_games(advance, 30, rng)[:, :-1].reshape(-1, 3)
        truth = true_values(advance, asked)
        undecided = abs(truth - 0.5) < 0.49
        asked, truth = asked[undecided], truth[undecided]
        with bs.quiet():
            draws = method(games, asked, rng)
        lower, upper = np.quantile(draws, [0.05, 0.95], axis=1)
        error = abs(draws.mean(axis=1) - truth)
        rows.append(np.mean([(lower <= truth) & (truth <= upper), upper - lower, error], axis=1))
    coverage, width, error = np.transpose(rows)
    return {
        "data_sets": data_sets,
        "coverage": coverage.mean(),
        "its_standard_error": coverage.std(ddof=1) / np.sqrt(data_sets),
        "width": width.mean(),
        "mean_absolute_error": error.mean(),
    }


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    scores = {"fit_chain": score(chain, 500), "boosted tree, bootstrapped": score(boosted_tree, 15)}
    table = pd.DataFrame.from_dict(scores, orient="index").rename_axis("method")
    yield f"90% intervals for win probability, from {GAMES} games", table
