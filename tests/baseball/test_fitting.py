import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from bayessport.baseball.counts import Counts
from bayessport.baseball.outcomes import outcomes

# Jim Albert's observed averages for 2015, by outs and then bases.
ALBERT_2015 = [
    [0.474, 0.858, 1.111, 1.473, 1.401, 1.711, 2.045, 2.287],
    [0.251, 0.505, 0.664, 0.888, 0.964, 1.121, 1.366, 1.590],
    [0.099, 0.227, 0.304, 0.430, 0.363, 0.453, 0.560, 0.793],
]


def test_run_expectancy_of_2015(real_data):
    table = bs.baseball.fit(real_data / "baseball/cwevent_2015.parquet", seed=1).run_expectancy()
    gaps = np.abs(table["mean"].to_numpy().reshape(3, 8) - ALBERT_2015)
    assert gaps[:, :3].max() < 0.025
    assert gaps.max() < 0.11


def test_observed_win_rates_of_2015_to_2019(seasons_2015_to_2019):
    """Retrosheet: 0.534 of games, and 0.158 when down one to start the bottom of the ninth."""
    chance = seasons_2015_to_2019.win_probability
    assert chance()["mean"].item() == pytest.approx(0.534, abs=0.01)
    assert 0.15 < chance(inning=9, half="bottom", away_score=1)["mean"].item() < 0.19


def test_shipped_counts_are_those_of_the_recipe(real_data, mlb):
    counts = Counts.of_plays(
        [real_data / f"baseball/cwevent_{year}.parquet" for year in mlb.seasons]
    )
    assert np.array_equal(counts.seen, mlb.counts.seen)


def test_recovers_a_league_of_home_runs_and_strikeouts(season):
    """Closed form: home runs before the third out are negative binomial, with mean 3p / (1 - p)."""
    plays = season(150, chances={"K": 0.8, "H": 0.2})
    model = bs.baseball.fit(plays, draws=400, seed=1, season_variation=False)
    row, p = model.run_expectancy().loc[(0, "___")], (plays["EVENT_CD"] == 23).mean()
    assert row["mean"] == pytest.approx(3 * p / (1 - p), abs=0.005)
    assert row["sd"] == pytest.approx(3 * np.sqrt(p / (1 - p) ** 3 / len(plays)), rel=0.15)
    assert model.run_distribution().loc[0, "mean"] == pytest.approx((1 - p) ** 3, abs=0.005)


def test_walk_offs_are_shared_among_the_plays_that_would_have_won(game):
    """A double with the bases loaded brings in two, but a tied game stops at one."""
    early = game("SSSD", "NYA201906010")
    late = game("K" * 51 + "SSSD", "NYA201906020")
    counts = Counts.of_plays(pd.concat([early, late]))
    plays = outcomes()
    seen = counts.seen.sum(axis=(0, 1))[: len(plays.runs)]
    completed = counts.completed(seen + 1e-9).sum(axis=(0, 1))
    loaded = plays.before == 7
    assert seen[loaded].sum() == 1
    assert completed[loaded & (plays.runs == 2)].sum() == pytest.approx(2)


def test_intervals_widen_with_less_data_and_with_seasons_that_differ(season, plays):
    def spread(plays, **options):
        model = bs.baseball.fit(plays, draws=400, seed=1, **options)
        return model.run_expectancy().loc[(0, "___"), "sd"]

    lively = {"K": 0.6, "S": 0.24, "D": 0.08, "T": 0.01, "H": 0.07}
    seasons = [season(100, 2018, 1), season(100, 2019, 2, lively)]
    pooled = spread(seasons, season_variation=False)
    assert spread(plays, season_variation=False) > 1.5 * pooled
    assert spread(seasons) > 2 * pooled


def test_one_game_gives_wide_intervals_around_the_truth(season):
    truth, table = (
        bs.baseball.fit(season(games, seed=games), draws=200, seed=1).run_expectancy()
        for games in (100, 1)
    )
    assert truth["mean"].between(table["lower"], table["upper"]).mean() > 0.5
    assert (table["sd"] / truth["sd"]).median() > 2
    assert table["upper"].max() < 6


def test_row_order_and_repeated_files_change_nothing(plays, capsys):
    expected = Counts.of_plays(plays).seen
    assert np.array_equal(Counts.of_plays(plays.sample(frac=1, random_state=0)).seen, expected)
    assert np.array_equal(Counts.of_plays([plays[:100], plays[100:]]).seen, expected)
    assert np.array_equal(Counts.of_plays([plays, plays]).seen, expected)
    assert "30 games that an earlier file had" in capsys.readouterr().err


def test_seed_fixes_the_draws():
    first, same, other = (bs.baseball.pretrained(draws=20, seed=seed) for seed in (1, 1, 2))
    assert first.run_expectancy().equals(same.run_expectancy())
    assert not first.run_expectancy().equals(other.run_expectancy())


@pytest.mark.parametrize("draws", [0, 10**9, 1.5])
def test_draws_are_checked_before_any_file_is_read(draws):
    with pytest.raises(bs.InputError, match="draws"):
        bs.baseball.fit("absent.csv", draws=draws)
