from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

import bayessport as bs
from benchmarks.calibration.dynamic import Setting, simulate

QUICK = {"start": "2021-06-01", "seed": 1, "draws": 100}
PREDICTED = ["p_home", "p_home_lower", "p_tie", "margin", "margin_upper"]


@pytest.fixture(scope="module")
def games():
    table = simulate(Setting(extras=True), np.random.default_rng(3))[0].dropna(subset="result")
    return rescored(table, table["home_score"].round())


def rescored(games, margin):
    return games.assign(home_score=margin, result=(1 + np.sign(margin)) / 2)


@pytest.fixture(scope="module")
def tested(games):
    return bs.backtest(games.assign(truth=1 / (1 + np.exp(-games["edge"] / 7)), coin=0.5), **QUICK)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"outcome": "win"},
        {"players": "captain", "covariates": "wind"},
        {"dynamic": False, "refit_days": 60},
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::bayessport.ConvergenceWarning")  # No prior suits -500.
def test_later_games_never_change_earlier_predictions(games, options):
    day = pd.Timestamp("2022-01-30")
    assert (games["date"] == day).any()
    games = games.assign(home_captain=games["home_captain"].mask(games["date"] == day))
    before = bs.backtest(games, **QUICK, **options).predictions.set_index("date")[PREDICTED]
    # From that day on, ties and blowouts. After it, a new team that sorts first.
    blowouts = np.where(np.arange(len(games)) % 2, 0, -500)
    changed = rescored(games, games["home_score"].mask(games["date"] >= day, blowouts))
    after = bs.backtest(changed, **QUICK, **options).predictions.set_index("date")[PREDICTED]
    pd.testing.assert_frame_equal(after[:day], before[:day], check_exact=True)
    assert not np.allclose(after["p_home"].iloc[-4:], before["p_home"].iloc[-4:])

    renamed = changed.assign(home=changed["home"].mask(changed["date"] > day, "AAA"))
    for other in (renamed, games[games["date"] <= day]):
        after = bs.backtest(other, **QUICK, **options).predictions.set_index("date")[PREDICTED]
        pd.testing.assert_frame_equal(after[:day], before[:day], atol=1e-9)


def test_a_prediction_is_that_of_a_fit_to_the_earlier_days(games, tested):
    day = games.loc[tested.predictions.index, "date"].min()
    fit = bs.fit_ratings(games[games["date"] < day], seed=2)
    expected = fit.predict(games[games["date"] == day])["p_home"]
    np.testing.assert_allclose(
        tested.predictions.loc[expected.index, "p_home"], expected, atol=0.02
    )


@pytest.mark.parametrize(
    "pool", [lambda: ThreadPoolExecutor(2), lambda: ProcessPoolExecutor(1, get_context("spawn"))]
)
def test_any_executor_gives_the_same(games, tested, pool):
    with pool() as executor:
        other = bs.backtest(games, executor=executor, **QUICK)
    pd.testing.assert_frame_equal(other.predictions[PREDICTED], tested.predictions[PREDICTED])


def test_predictions_keep_the_tables_order_and_columns(games):
    shuffled = games.assign(p_home="mine").sample(frac=1, random_state=0).reset_index(drop=True)
    predictions = bs.backtest(shuffled, **QUICK).predictions
    scored = shuffled[shuffled["date"] >= QUICK["start"]]
    pd.testing.assert_series_equal(predictions["edge"], scored["edge"])
    assert (predictions["p_home_source"] == "mine").all()


def test_scores_overall_and_by_season(games, tested):
    scores, table = tested.scores(), tested.predictions
    assert list(scores.index) == ["all", 1, 2]
    assert scores["games"].tolist() == [52, 12, 40]
    share = table["p_home"] + table["p_tie"] / 2
    assert scores.loc["all", "brier"] == pytest.approx(((share - table["result"]) ** 2).mean())
    inside = table["home_score"].between(table["margin_lower"], table["margin_upper"])
    assert scores.loc[2, "coverage"] == pytest.approx(inside[table["season"] == 2].mean())
    assert len(tested.scores("wind")) == 3
    assert tested.calibration(4)["games"].sum() == 52
    assert "Backtest of 52 games" in repr(tested)
    unlabelled = bs.backtest(games.drop(columns="season"), **QUICK)
    assert list(unlabelled.scores().index) == ["all", 2021, 2022]


def test_comparisons_are_on_the_same_games(games, tested):
    later = bs.backtest(games[::-1], dynamic=False, refit_days=99, **QUICK | {"start": "2022"})
    table = tested.compare("coin", tested.predictions["truth"][:9], itself=tested, static=later)
    brier = table.xs("brier", level="score")
    assert brier["games"].to_dict() == {"coin": 52, "truth": 9, "itself": 52, "static": 40}
    assert brier.loc["coin", "upper"] < 0
    assert brier.loc["itself", "difference"] == 0
    assert brier.loc["static", "ours"] == pytest.approx(tested.scores().loc[2, "brier"])
    assert brier.loc["static", "theirs"] == pytest.approx(later.scores().loc["all", "brier"])


def test_one_season_is_static_and_starts_after_a_third(games):
    tested = bs.backtest(games[games["season"] == 2], seed=1, draws=100, refit_days=50)
    assert not tested.dynamic
    assert len(tested.predictions) == 24


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2020-01-10"}, "start must be after the first game"),
        ({"start": "2040"}, "no later than the last"),
        ({"start": "soon"}, "^start"),
        ({"dynamik": True}, "Unknown option 'dynamik'. Nearest: 'dynamic'"),
        ({"refit_days": 0}, "refit_days must be at least 1"),
        ({"covariates": "rain"}, "In the fit that predicts from"),
    ],
)
def test_refusals(games, options, message):
    with pytest.raises(bs.InputError, match=message):
        bs.backtest(games, **options)


def test_the_command(games, tested, cli, tmp_path):
    path = tmp_path / "games.csv"
    columns = ["date", "season", "home", "away", "home_score", "away_score"]
    scored = games[columns].assign(
        h=1.9, a=1.9, away_score=200, home_score=games["home_score"] + 200
    )
    scored.to_csv(path, index=False)
    usual = [
        "backtest",
        path,
        "--start",
        "2021-06-01",
        "--seed",
        1,
        "--draws",
        100,
        "--format",
        "csv",
    ]
    np.testing.assert_allclose(cli(*usual).table()["brier"], tested.scores()["brier"], atol=1e-6)
    compared = cli(*usual, "--compare", "h,a").table().set_index("score")
    assert compared.loc["log_loss", "theirs"] == pytest.approx(np.log(2))
    assert len(cli(*usual, "--show", "predictions").table()) == 52
    refused = cli(*usual, "--compare", "elo")
    assert refused.status == 2
    assert "Unknown column 'elo'" in refused.err


def test_nfl_against_fivethirtyeight(real_data):
    """FiveThirtyEight's scores are those of its own ``elo_prob1`` column, ties counting half."""
    tested = bs.backtest(real_data / "games/nfl_538.csv", start="2002-08-01", seed=1)
    compared = tested.compare("elo_prob1").loc["elo_prob1"]
    assert compared.loc["brier", "games"] == 5075
    assert compared.loc[["brier", "log_loss"], "theirs"].round(4).tolist() == [0.2190, 0.6285]
    assert compared.loc["brier", "ours"] <= 0.2181
    assert 0.88 <= tested.scores().loc["all", "coverage"] <= 0.92


def test_nfl_with_rest_and_quarterbacks(real_data):
    tested = bs.backtest(
        real_data / "games/nfl_nflverse.csv",
        aliases={"STL": "LA", "SD": "LAC", "OAK": "LV"},
        start="2011-08-01",
        covariates="rest",
        players="qb_name",
        seed=1,
    )
    brier = tested.compare(market=("home_moneyline", "away_moneyline")).loc["market", "brier"]
    assert (brier["games"], round(brier["theirs"], 4)) == (4003, 0.2098)
    assert brier["ours"] <= 0.2165


def test_nba(real_data):
    files = [real_data / f"games/nba_538_{year}.csv" for year in (2021, 2022)]
    scores = bs.backtest(files, start="2021-10-01", seed=1).scores().loc["all"]
    assert scores["brier"] <= 0.2215
    assert 0.88 <= scores["coverage"] <= 0.92
