"""Made-up games in cwevent's layout, played by rules written apart from the model's."""

import numpy as np
import pandas as pd
import pytest

import bayessport as bs

# EVENT_CD, and the bases that the batter and every runner gain.
PLAYS = {"K": (3, 0), "S": (20, 1), "D": (21, 2), "T": (22, 3), "H": (23, 4)}
CHANCES = {"K": 0.66, "S": 0.22, "D": 0.07, "T": 0.01, "H": 0.04}


def play_game(plays, game_id="NYA201906010", innings=9, runner=False, home_first=False):
    """Play letters from PLAYS until the game, or the letters, end."""
    rows, score, plays = [], [0, 0], iter(plays)
    for half in range(200):
        inning, bottom = half // 2 + 1, half % 2
        side, outs = bottom ^ home_first, 0
        runners = {2} if runner and inning > innings else set()
        while outs < 3:
            if bottom and inning >= innings and score[side] > score[1 - side]:
                return pd.DataFrame(rows)
            if (play := next(plays, None)) is None:
                return pd.DataFrame(rows)
            code, gain = PLAYS[play]
            ends = {base: min(base + gain, 4) for base in sorted({0, *runners}, reverse=True)}
            if bottom and inning >= innings and play != "H":
                # The game stops when the winning run scores.
                needed = score[1 - side] - score[side] + 1
                for place, base in enumerate(list(ends)[needed:]):
                    ends[base] = min(ends[base], 3 - place)
            rows.append(_row(game_id, inning, side, outs, score, code, ends))
            outs += play == "K"
            score[side] += list(ends.values()).count(4)
            runners = set(ends.values()) - {0, 4}
        if bottom and inning >= innings and score[0] != score[1]:
            break
    return pd.DataFrame(rows)


def _row(game_id, inning, side, outs, score, code, ends):
    return {
        "GAME_ID": game_id,
        "AWAY_TEAM_ID": "BOS",
        "INN_CT": inning,
        "BAT_HOME_ID": side,
        "OUTS_CT": outs,
        "AWAY_SCORE_CT": score[0],
        "HOME_SCORE_CT": score[1],
        "RESP_BAT_ID": f"bat{side}{outs}",
        "RESP_PIT_ID": f"pit{1 - side}",
        **{f"BASE{base}_RUN_ID": "runner" if base in ends else "" for base in (1, 2, 3)},
        "EVENT_CD": code,
        "EVENT_OUTS_CT": int(code == 3),
        "BAT_DEST_ID": ends[0],
        **{f"RUN{base}_DEST_ID": ends.get(base, 0) for base in (1, 2, 3)},
    }


def play_season(games, season=2019, seed=0, chances=CHANCES, **rules):
    rng = np.random.default_rng(seed)
    played = [
        play_game(
            rng.choice(list(chances), 600, p=list(chances.values())),
            f"{number // 28:03}{season}06{number % 28 + 1:02}0",
            **rules,
        )
        for number in range(games)
    ]
    return pd.concat(played, ignore_index=True)


@pytest.fixture(scope="session")
def game():
    return play_game


@pytest.fixture(scope="session")
def season():
    return play_season


@pytest.fixture(scope="session")
def plays():
    return play_season(30)


@pytest.fixture(scope="session")
def mlb():
    return bs.baseball.pretrained(draws=160, seed=1)


@pytest.fixture(scope="session")
def seasons_2015_to_2019(real_data):
    files = [real_data / "baseball" / f"cwevent_{year}.parquet" for year in range(2015, 2020)]
    return bs.baseball.fit(files, draws=160, seed=1)
