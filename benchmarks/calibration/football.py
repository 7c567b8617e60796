"""Intervals of the whole football model, on a game whose true win probability is known.

The toy game has downs, exact yard lines, punts, field goals, turnovers and a clock, and equal
teams. It is played out as nflfastR rows, and `bayessport.football.fit` is told nothing else: its
knots, contexts and priors are those for the NFL, and do not match the toy's. Beside it is a
boosted tree, bootstrapped over whole games, after Brill, Yurko and Wyner (arXiv 2406.16171).
Both get the same number of draws, and an interval of 1.645 standard deviations either side.

The model's allowance for its own grid was sized on `TUNING`, so the table is for `HELD_OUT`.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from unittest import mock

import numpy as np
import pandas as pd
from scipy import sparse

import bayessport as bs
from bayessport.core.progress import track

TICK, HALF_TICKS, MOST_LEAD, DRAWS = 5, 360, 45, 40
GAINS = np.arange(41)
SHAPE = (4, 10, 99)
DOWN, DISTANCE, YARDS = np.indices(SHAPE).reshape(3, -1) + 1
FEATURES = [
    "down",
    "ydstogo",
    "yardline_100",
    "score_differential",
    "game_seconds_remaining",
    "receives",
]

# From the games' plays and the snaps asked about, to (snaps, draws) win probabilities.
type Method = Callable[[pd.DataFrame, pd.DataFrame, np.random.Generator], np.ndarray]


def spot(down: np.ndarray | int, distance: np.ndarray | int, yards: np.ndarray | int) -> np.ndarray:
    return np.ravel_multi_index(
        (down - 1, np.minimum(distance, yards) - 1, yards - 1), SHAPE, "clip"
    )


KICKOFF = spot(1, 10, 75)


@dataclass(frozen=True)
class Toy:
    """The numbers in a toy game's rules."""

    no_gain: float = 0.27
    turnover: float = 0.02
    # Each further yard of a gain is this much less likely.
    decay: float = 0.88
    # On fourth down, teams go for this many yards or fewer, and kick at goal from this near.
    daring: int = 1
    kick_range: int = 37
    punt: int = 40
    play_ticks: int = 6


TUNING = Toy()
HELD_OUT = Toy(
    no_gain=0.34, turnover=0.03, decay=0.9, daring=3, kick_range=32, punt=44, play_ticks=5
)


@cache
def rules(toy: Toy) -> dict[str, np.ndarray]:
    """Return each spot's outcomes as (spots, outcomes) arrays: gains, a giveaway, a good kick."""
    down, distance, yards = DOWN[:, None], DISTANCE[:, None], YARDS[:, None]
    kicks = (down == 4) & (distance > toy.daring)
    tries, good = kicks & (yards <= toy.kick_range), 1 / (1 + np.exp(yards / 10 - 4))
    gain = np.append(GAINS, [0, 0])
    scores, first = gain >= yards, gain >= distance
    away, kicked = np.arange(len(gain)) == len(GAINS), np.arange(len(gain)) > len(GAINS)
    further = toy.decay ** GAINS[1:]
    further *= (1 - toy.no_gain - toy.turnover) / further.sum()
    chance = np.where(kicks, 0, np.r_[toy.no_gain, further, toy.turnover, 0])
    chance += away * kicks * (1 - tries * good) + kicked * tries * good
    net = np.select([tries, kicks], [-8, toy.punt], default=5)
    reached = np.where(away, np.where(yards - net < 1, 20, yards - net), yards - gain)
    points = 7 * scores + 3 * kicked
    changes = (points > 0) | away | (down == 4) & ~first
    kept = spot(np.where(first, 1, down + 1), np.where(first, 10, distance - gain), reached)
    action = np.select([tries, kicks, gain == 0], ["field_goal", "punt", "pass"], default="run")
    arrays = {
        "chance": chance,
        "next": np.select([points > 0, changes], [KICKOFF, spot(1, 10, 100 - reached)], kept),
        "points": points,
        "changes": changes,
        "ticks": np.select([changes, gain == 0], [2, 1], default=toy.play_ticks + gain % 2),
        "action": action,
        "gain": np.minimum(gain, yards),
        "lost": away & ~kicks,
    }
    return dict(zip(arrays, np.broadcast_arrays(*arrays.values()), strict=True))


def true_values(toy: Toy, snaps: pd.DataFrame) -> np.ndarray:
    """Solve the toy exactly, by backward induction. A tie counts half."""
    each, leads = rules(toy), np.arange(-MOST_LEAD, MOST_LEAD + 1)
    kinds = pd.DataFrame({name: each[name].ravel() for name in ("ticks", "changes", "points")})
    steps = {}
    for kind, at in kinds[each["chance"].ravel() > 0].groupby(list(kinds)).groups.items():
        edges = (at // each["next"].shape[1], each["next"].ravel()[at])
        steps[kind] = sparse.csr_array(
            (each["chance"].ravel()[at], edges), shape=(len(DOWN),) * 2, dtype=np.float32
        )
    found = np.zeros(len(snaps))
    ticks = snaps["game_seconds_remaining"].to_numpy() // TICK
    cells = spot(*snaps[FEATURES[:3]].to_numpy(int).T), snaps["receives"].to_numpy(int)
    lead = snaps["score_differential"].to_numpy().clip(-MOST_LEAD, MOST_LEAD) + MOST_LEAD

    # Values are P(win) - P(loss), by spot, by who receives after the half, and by lead.
    final = np.sign(leads)[None]
    for start in (0, HALF_TICKS):
        later = [np.broadcast_to(final.astype(np.float32), (len(DOWN), *final.shape))] * 7
        for tick in range(start + 1, start + HALF_TICKS + 1):
            now = np.zeros_like(later[0], order="C")
            for (lag, changes, points), matrix in steps.items():
                then = (matrix @ later[lag - 1].reshape(len(DOWN), -1)).reshape(now.shape)
                now += -then[:, ::-1, (MOST_LEAD - leads - points).clip(0)] if changes else then
            later, here = [now, *later[:-1]], ticks == tick
            found[here] = now[cells[0][here], cells[1][here], lead[here]]
        final = np.array([-later[0][KICKOFF, 0, ::-1], later[0][KICKOFF, 0]])
    return (1 + found) / 2


def play_games(toy: Toy, games: int, rng: np.random.Generator) -> pd.DataFrame:
    """Play games side by side, and return their rows as nflfastR would write them."""
    each, rows, lead = rules(toy), [], np.zeros(games, dtype=int)
    bounds = each["chance"].cumsum(axis=1)

    def record(which: np.ndarray, **columns: object) -> None:
        situation = {
            "game_id": np.arange(games),
            "posteam": np.where(side > 0, "H", "A"),
            "qtr": 2 * half - (ticks * TICK > 900),
            "game_seconds_remaining": ticks * TICK + 1800 * (half == 1),
            "score_differential": side * lead,
            "receives": (half == 1) & (side < 0),
        }
        rows.append(pd.DataFrame(situation | columns)[which])

    for half in (1, 2):
        side, ticks, at = (np.full(games, x) for x in (3 - 2 * half, HALF_TICKS, KICKOFF))
        record(ticks > 0, play_type="kickoff")
        while (live := ticks > 0).any():
            outcome = (rng.random((games, 1)) * bounds[at, -1:] > bounds[at]).sum(axis=1)
            play = {name: table[at, outcome] for name, table in each.items()}
            points = play["points"] * live
            record(
                live,
                play_type=play["action"],
                down=DOWN[at],
                ydstogo=DISTANCE[at],
                yardline_100=YARDS[at],
                yards_gained=play["gain"],
                interception=play["lost"],
                score_differential_post=side * lead + points.clip(max=6),
            )
            ticks, lead = (ticks - play["ticks"]).clip(0), lead + side * points.clip(max=6)
            record(points == 7, play_type="extra_point", score_differential_post=side * lead + 1)
            lead = lead + side * (points == 7)
            side, at = np.where(play["changes"], -side, side), play["next"]
            record((points > 0) & (ticks > 0), play_type="kickoff")
    plays = pd.concat(rows).sort_values("game_id", kind="stable").reset_index(drop=True)
    plays["interception"] = plays["interception"].eq(True)
    return plays.assign(home_team="H", away_team="A", result=lead[plays["game_id"]])


def chain(
    plays: pd.DataFrame, asked: pd.DataFrame, rng: np.random.Generator, draws: int = DRAWS
) -> np.ndarray:
    states = pd.DataFrame(
        {
            "down": asked["down"],
            "distance": asked["ydstogo"],
            "yards_to_goal": asked["yardline_100"],
            "quarter": asked["qtr"],
            "clock": asked["game_seconds_remaining"] - 900 * (4 - asked["qtr"]),
            "home_score": 100 + asked["score_differential"],
            "second_half_receiver": np.where(asked["receives"], "home", "away"),
        }
    )
    model = bs.football.fit(plays, draws=draws, seed=int(rng.integers(2**32)))
    level = {"possession": "home", "away_score": 100, "home_timeouts": 2, "away_timeouts": 2}
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, BAYESSPORT_CACHE=folder),
    ):
        return model.win_probability_draws(states, neutral=True, **level).to_numpy()[0].T


def boosted_tree(plays: pd.DataFrame, asked: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    from sklearn.ensemble import HistGradientBoostingClassifier

    def features(snaps: pd.DataFrame) -> np.ndarray:
        urgency = snaps["score_differential"] / np.sqrt(snaps["game_seconds_remaining"] + 30)
        return snaps[FEATURES].assign(urgency=urgency).to_numpy(float)

    snaps, games = plays.dropna(subset="down"), plays["game_id"].nunique()
    home_won = snaps["result"] + rng.uniform(-0.5, 0.5, games)[snaps["game_id"]] > 0
    x, won, draws = features(snaps), (home_won == (snaps["posteam"] == "H")).to_numpy(), []
    for times in rng.multinomial(games, np.full(games, 1 / games), DRAWS):
        rows = np.repeat(np.arange(len(x)), times[snaps["game_id"]])
        tree = HistGradientBoostingClassifier(
            max_iter=60, max_depth=3, monotonic_cst=[-1, -1, -1, 1, 0, 1, 1], early_stopping=False
        )
        draws.append(tree.fit(x[rows], won[rows]).predict_proba(features(asked))[:, 1])
    return np.transpose(draws)


@cache
def questions(toy: Toy) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the undecided snaps of some new games, and their true values."""
    snaps = play_games(toy, 40, np.random.default_rng(0)).dropna(subset="down")
    truth = true_values(toy, snaps)
    undecided = abs(truth - 0.5) < 0.49
    return snaps[undecided], truth[undecided]


def score(method: Method, toy: Toy, games: int, data_sets: int) -> dict[str, float]:
    (asked, truth), rows = questions(toy), []
    late = asked["game_seconds_remaining"].to_numpy() <= 300
    for rng in track(np.random.default_rng(1).spawn(data_sets), "Simulating"):
        with bs.quiet():
            draws = method(play_games(toy, games, rng), asked, rng)
        error, reach = abs(draws.mean(axis=1) - truth), 1.645 * draws.std(axis=1, ddof=1)
        covered = error <= reach
        rows.append([covered.mean(), covered[late].mean(), 2 * reach.mean(), error.mean()])
    names = ["coverage", "in_last_5_minutes", "width", "mean_absolute_error"]
    spread = np.std(rows, axis=0)[0] / np.sqrt(max(data_sets - 1, 1))
    return {
        "data_sets": data_sets,
        **dict(zip(names, np.mean(rows, axis=0), strict=True)),
        "coverage_se": spread,
    }


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    methods = {"the football model": (chain, 20), "boosted tree, bootstrapped": (boosted_tree, 6)}
    scores = {
        (games, name): score(method, HELD_OUT, games, data_sets)
        for games in (250, 1500)
        for name, (method, data_sets) in methods.items()
    }
    table = pd.DataFrame.from_dict(scores, orient="index").rename_axis(["games", "method"])
    yield "90% intervals for a toy game's win probability", table
