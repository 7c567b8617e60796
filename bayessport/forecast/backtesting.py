"""`backtest`: walk forward through the games, predicting each from earlier days only."""

import inspect
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, require_count, unknown_name
from bayessport.core.notes import note, quiet
from bayessport.core.progress import track
from bayessport.core.seeds import generator, resolve_seed
from bayessport.core.summary import CiKind, Interval
from bayessport.forecast.record import Backtest
from bayessport.ratings.dynamic.seasons import Calendar, read_days, spelled, to_dates, to_days
from bayessport.ratings.encoding import find_column, margins
from bayessport.ratings.fitting import default_outcome, fit_ratings, pooling_option
from bayessport.ratings.static import ONE_SEASON_DAYS
from bayessport.readers.attach import attach_columns
from bayessport.readers.games import read_games

# Scales are fitted again when the games have grown by this share, so that time stays linear.
_GROWTH = 0.2
_STATIC_REFIT_DAYS = 7
# Scores average over many games, so they need fewer draws than a single forecast.
_DYNAMIC_DRAWS = 250
_LEAST_HISTORY = 100

type Period = tuple[pd.DataFrame, pd.DataFrame, dict[str, Any], Interval]


def backtest(
    games: Any,
    *,
    start: Any = None,
    refit_days: int | None = None,
    executor: Executor | None = None,
    seed: int | None = None,
    ci_prob: float = 0.9,
    ci_kind: CiKind = "eti",
    **options: Any,
) -> Backtest:
    """Predict each game from the games of earlier days, and score the predictions.

    Everything is learned from earlier days: ratings, scales, priors and the tie rate.

    Parameters
    ----------
    games : DataFrame, path, URL or a list of them
        Whatever `read_games` takes. Games need dates.
    start : date, optional
        The first day to predict. By default the second season's, or in a single season the day
        after the first third of the games.
    refit_days : int, optional
        Days between fresh fits. Ratings over time take in each day's games regardless, and by
        default refit their scales whenever the games have grown by a fifth. Static ratings
        change only at a refit, by default every 7 days.
    executor : concurrent.futures.Executor, optional
        Runs the refits, which are independent. The result is the same with any executor.
    seed : int, optional
        The same seed gives the same backtest.
    ci_prob, ci_kind
        The intervals of the predictions, whose coverage is scored.
    **options
        Options of `fit_ratings` and `read_games`, such as ``dynamic``, ``players`` or ``until``.

    Returns
    -------
    Backtest
        With ``predictions``, ``scores()``, ``calibration()`` and ``compare()``.

    Examples
    --------
    >>> import pandas as pd
    >>> games = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=8, freq="7D")})
    >>> games = games.assign(home=list("ABABABAB"), away=list("BABABABA"))
    >>> games = games.assign(home_score=[3, 0, 2, 1, 4, 0, 2, 1], away_score=[1, 2] * 4)
    >>> tested = backtest(games, start="2024-02-01", dynamic=True, seed=1)
    >>> tested.scores().loc["all", ["games", "accuracy"]].tolist()
    [3.0, 1.0]
    """
    interval, seed = Interval(ci_prob, ci_kind), resolve_seed(seed)
    reading, options = _split(options)
    played = _played(read_games(games, **reading))
    days = to_days(played["date"])
    options = _settled(options, played, days)
    breaks = Calendar.of(played).breaks(days[0], days[-1])
    first = _first_scored(start, days, breaks)
    if refit_days is None and not options["dynamic"]:
        refit_days = _STATIC_REFIT_DAYS
    cuts = _refits(days, first, refit_days)

    periods = [
        (played[:at], played[at:stop], options | {"seed": _seed(seed, days[at])}, interval)
        for at, stop in pairwise([*cuts, len(played)])
    ]
    predicted = pd.concat(track(_run(periods, executor), "Backtesting", len(periods)))
    scored = played[first:]
    table = attach_columns(scored, dict(predicted.drop(columns=["home", "away"]).items()))
    order = np.argsort(scored.index)
    seasons = _seasons(played, days, breaks)[first:]
    return Backtest(
        table.iloc[order],
        margins(scored)[order],
        seasons[order],
        pd.DatetimeIndex(to_dates(days[cuts])),
        options["dynamic"],
        ci_prob,
        seed,
    )


def _split(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Separate the options for reading from those for fitting."""
    reading, fitting = (
        {name for name, each in parameters.items() if each.kind is each.KEYWORD_ONLY}
        for parameters in (inspect.signature(call).parameters for call in (read_games, fit_ratings))
    )
    for name in options.keys() - reading - fitting:
        raise unknown_name("option", name, ["start", "refit_days", *reading, *fitting])
    return (
        {name: value for name, value in options.items() if name in reading},
        {name: value for name, value in options.items() if name in fitting},
    )


def _played(games: pd.DataFrame) -> pd.DataFrame:
    """Return the played games in order of date."""
    played = games[games["result"].notna()]
    if played.empty:
        raise InputError("No game has a result, so there is nothing to test.")
    if (undated := played[played["date"].isna()]).size:
        row = undated.iloc[0]
        raise InputError(
            f"A backtest needs dates, and game {undated.index[0] + 1:,} "
            f"({row['home']} v {row['away']}) has none."
        )
    return played.sort_values("date", kind="stable")


def _settled(options: dict[str, Any], played: pd.DataFrame, days: np.ndarray) -> dict[str, Any]:
    """Choose the model that `fit_ratings` would for all the games, so that every refit agrees."""
    options = dict(options)
    if options.get("outcome") is None:
        options["outcome"] = default_outcome(played)
    if options.get("dynamic") is None:
        is_long = days[-1] - days[0] > ONE_SEASON_DAYS
        options["dynamic"] = bool(is_long and not pooling_option(options))
    return {"draws": _DYNAMIC_DRAWS} | options if options["dynamic"] else options


def _first_scored(start: Any, days: np.ndarray, breaks: np.ndarray) -> int:
    """Return the position of the first game to predict."""
    if days[0] == days[-1]:
        raise InputError(f"Every game is on {spelled(days[0])}, so none has earlier days.")
    if start is not None:
        if not 0 < (first := int(np.searchsorted(days, read_days(start, "start")[0]))) < len(days):
            raise InputError(
                f"start must be after the first game, on {spelled(days[0])}, and no later than "
                f"the last, on {spelled(days[-1])}."
            )
        return first
    openers = np.searchsorted(days, breaks[:-1])
    third = min(days[len(days) // 3], days[days < days[-1]][-1])
    candidates = [*openers[openers >= _LEAST_HISTORY], np.searchsorted(days, third, "right")]
    note(f"Predicting from {spelled(days[candidates[0]])}. Choose another day with start.")
    return int(candidates[0])


def _refits(days: np.ndarray, first: int, refit_days: int | None) -> list[int]:
    """Return the position of the first game that each fit predicts, always a day's first."""
    cuts, every = [first], refit_days is not None and require_count("refit_days", refit_days)
    while True:
        grown = min(int(cuts[-1] * (1 + _GROWTH)), len(days) - 1)
        last_day = days[cuts[-1]] + every - 1 if every else days[grown]
        if last_day >= days[-1]:
            return cuts
        cuts.append(int(np.searchsorted(days, last_day, "right")))


def _seed(seed: int, day: float) -> int:
    return int(generator(seed, "backtest", int(day)).integers(2**63))


def _run(periods: list[Period], executor: Executor | None) -> Iterator[pd.DataFrame]:
    if executor is None:
        yield from (_predict_period(*period) for period in periods)
        return
    futures = [executor.submit(_predict_period, *period) for period in periods]
    try:
        yield from (future.result() for future in futures)
    finally:
        for future in futures:
            future.cancel()


def _predict_period(
    earlier: pd.DataFrame, period: pd.DataFrame, options: dict[str, Any], interval: Interval
) -> pd.DataFrame:
    """Fit to the `earlier` games, and predict those of the `period` that follows."""
    with quiet():
        try:
            fit: Any = fit_ratings(earlier, **options)
            if fit.is_dynamic:
                fit = fit.update(period)
        except InputError as error:
            day = period["date"].iloc[0]
            raise InputError(f"In the fit that predicts from {day:%Y-%m-%d}: {error}") from error
        return fit.predict(period, unknown="prior", ci_prob=interval.prob, ci_kind=interval.kind)


def _seasons(played: pd.DataFrame, days: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    """Return each game's season: from the column, or else the year in which it began."""
    if (column := find_column(played, "season")) is not None:
        return column.to_numpy()
    season = np.searchsorted(breaks, days, "right")
    years = played["date"].dt.year.groupby(season).transform("first")
    return years.to_numpy()
