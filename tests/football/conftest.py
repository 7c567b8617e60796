import pandas as pd
import pytest

import bayessport as bs

FIELDS = ["posteam", "qtr", "left", "play_type", "down", "ydstogo", "yardline_100", "H", "A"]


@pytest.fixture(scope="session")
def nfl():
    return bs.football.pretrained(draws=16)


@pytest.fixture(scope="session")
def game():
    """Write rows of `FIELDS` as nflfastR would. H is at home, and `final` is the last score."""

    def write(*rows, final=None, ends=False, **columns):
        plays = pd.DataFrame(rows, columns=FIELDS)
        after = plays[["H", "A"]].shift(-1)
        after.iloc[-1] = final or plays[["H", "A"]].iloc[-1]
        home = plays["posteam"] == "H"
        for suffix, score in (("", plays), ("_post", after)):
            plays[f"posteam_score{suffix}"] = score["H"].where(home, score["A"])
            plays[f"defteam_score{suffix}"] = score["A"].where(home, score["H"])
        if ends:
            plays.loc[len(plays), ["qtr", "left"]] = plays["qtr"].iloc[-1], 0
        plays["game_seconds_remaining"] = plays["left"] + 900 * (4 - plays["qtr"]).clip(lower=0)
        facts = {"game_id": "g", "home_team": "H", "away_team": "A", "season": 2023}
        facts |= {"posteam_timeouts_remaining": 1, "defteam_timeouts_remaining": 1}
        return plays.drop(columns=["H", "A", "left"]).assign(**facts | columns)

    return write


@pytest.fixture(scope="session")
def season(real_data):
    return pd.read_parquet(real_data / "football" / "pbp_2024.parquet")
