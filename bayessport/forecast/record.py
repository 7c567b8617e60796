"""The result of a backtest: its predictions, their scores, and comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from bayessport.core.display import Described
from bayessport.core.errors import InputError, require_choice, require_count
from bayessport.core.summary import Interval
from bayessport.forecast import rivals
from bayessport.forecast.scoring import Forecast, calibration_table, paired_difference

type Rival = Backtest | str | pd.Series | Sequence[str]

_RESULTS = {"home": 1.0, "tie": 0.5, "away": 0.0}


@dataclass(frozen=True, repr=False, eq=False)
class Backtest(Described):
    """Out-of-sample predictions, as `bayessport.backtest` returns them. See docs/backtests.md.

    Attributes
    ----------
    refits : DatetimeIndex
        The days before which the model was fitted afresh.
    dynamic : bool
        Whether ratings varied over time.
    ci_prob : float
        The probability inside the predictions' intervals.
    seed : int
        The seed that repeats this backtest.
    """

    _predictions: pd.DataFrame
    _margins: np.ndarray
    _seasons: np.ndarray
    refits: pd.DatetimeIndex
    dynamic: bool
    ci_prob: float
    seed: int

    @property
    def predictions(self) -> pd.DataFrame:
        """The scored games' rows, with the columns of `predict`."""
        table = self._predictions.copy(deep=False)
        table.attrs["ci_prob"] = self.ci_prob
        return table

    def scores(self, by: str | None = "season") -> pd.DataFrame:
        """Tabulate the mean scores, for all games and then for each season.

        Parameters
        ----------
        by : str or None, default "season"
            The column to group by, or None for only the first row, which is named "all".

        Returns
        -------
        DataFrame
            ``games, log_loss, brier, rps, accuracy`` and, where games tied, ``log_loss_3way``.
            A margin model adds ``margin_rmse``, and ``coverage``, the share of margins that
            fell inside their intervals.
        """
        table = self._predictions
        scores = Forecast.of(table).scores(self._results)
        modelled = bool(table["margin"].notna().any())
        if modelled:
            lower, upper = table[["margin_lower", "margin_upper"]].to_numpy().T
            scores["margin_rmse"] = (self._margins - table["margin"].to_numpy()) ** 2
            scores["coverage"] = (lower <= self._margins) & (self._margins <= upper)
        means = scores.mean().to_frame("all").T.assign(games=len(scores))
        if by is not None:
            labels = self._seasons if by == "season" else rivals.column_of(table, by).to_numpy()
            groups = scores.groupby(labels, dropna=False)
            means = pd.concat([means, groups.mean().assign(games=groups.size())])
        if modelled:
            means["margin_rmse"] **= 0.5
        return means[["games", *scores]].rename_axis(by or "season")

    def calibration(
        self,
        bins: int = 10,
        *,
        of: Literal["share", "home", "tie", "away"] = "share",
        ci_prob: float = 0.9,
    ) -> pd.DataFrame:
        """Tabulate how often things happened, against how likely they were said to be.

        Parameters
        ----------
        bins : int, default 10
            The number of equal ranges of probability. Empty ones are left out.
        of : {"share", "home", "tie", "away"}
            A home win with a tie counted as half, or one of the three results.
        ci_prob : float, default 0.9
            The probability inside the interval of each observed rate.

        Returns
        -------
        DataFrame
            By bin: ``games``, the mean ``predicted``, and ``observed`` with ``lower, upper``.
        """
        require_choice("of", of, ("share", *_RESULTS))
        pair = Forecast.of(self._predictions).share, self._results
        if of != "share":
            pair = self._predictions[f"p_{of}"].to_numpy(), 1.0 * (self._results == _RESULTS[of])
        bins = require_count("bins", bins, 1, 1000)
        return calibration_table(*pair, bins, Interval(ci_prob).prob)

    def compare(self, *others: Rival, ci_prob: float = 0.9, **named: Rival) -> pd.DataFrame:
        """Compare with other forecasters, each on the games that it and we both forecast.

        Parameters
        ----------
        *others, **named
            Each is another backtest; a column of the home side's probability, by name or as a
            Series indexed like `predictions`; or the names of two columns (home, away) or three
            (home, tie, away) that hold probabilities, or decimal or American odds. A keyword
            names its forecaster in the table.
        ci_prob : float, default 0.9
            The probability inside the interval of each difference.

        Returns
        -------
        DataFrame
            By forecaster and score: ``games, ours, theirs``, and the ``difference``, ours minus
            theirs, with ``lower, upper``. Below zero favours us, except for accuracy.
        """
        interval, rows = Interval(ci_prob), {}
        listed = [(_name(other, at), other) for at, other in enumerate(others, start=1)]
        if not (listed := [*listed, *named.items()]):
            raise InputError("Name someone to compare with: a backtest, or columns of the games.")
        ours = Forecast.of(self._predictions).scores(self._results)
        days = self._predictions["date"].dt.normalize().to_numpy()
        for name, other in listed:
            theirs = self._forecast(other).scores(self._results)
            if theirs["brier"].isna().all():
                raise InputError(f"{name!r} has a forecast for none of this backtest's games.")
            for score in ours.columns.intersection(theirs.columns):
                pair = ours[score].to_numpy(), theirs[score].to_numpy()
                rows[name, score] = paired_difference(*pair, days, interval.prob)
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["forecaster", "score"])

    @property
    def _results(self) -> np.ndarray:
        return self._predictions["result"].to_numpy(float)

    def _forecast(self, other: Any) -> Forecast:
        table = self._predictions
        if isinstance(other, Backtest):
            return Forecast.of(other._predictions.set_axis(other._keys()).reindex(self._keys()))
        if isinstance(other, pd.Series):
            if not other.index.is_unique:
                raise InputError("A Series of probabilities needs the index of the predictions.")
            return rivals.from_probability(other.reindex(table.index))
        if isinstance(other, str):
            return rivals.from_probability(rivals.column_of(table, other))
        if isinstance(other, list | tuple) and all(isinstance(name, str) for name in other):
            return rivals.from_book([rivals.column_of(table, name) for name in other])
        raise InputError(
            f"Cannot compare with this {type(other).__name__}: give a backtest, a Series, or the "
            "names of columns."
        )

    def _keys(self) -> pd.MultiIndex:
        """Identify each game. With the result in the key, a doubleheader's order is immaterial."""
        keys = self._predictions[["date", "home", "away", "result"]]
        return pd.MultiIndex.from_frame(keys.assign(repeat=keys.groupby(list(keys)).cumcount()))

    def summary(self) -> list[str]:
        """Describe what was tested in a few plain sentences."""
        dates = self._predictions["date"]
        model = "Ratings over time take in every day's games, and their scales were fitted"
        times = "once" if len(self.refits) == 1 else f"{len(self.refits):,} times"
        return [
            f"Each game from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d} was predicted from "
            "earlier days only.",
            f"{model if self.dynamic else 'One rating per team was fitted'} {times}.",
        ]

    def _describe(self) -> tuple[str, list[str], pd.DataFrame]:
        return f"Backtest of {len(self._predictions):,} games", self.summary(), self.scores()


def _name(other: Any, position: int) -> str:
    if isinstance(other, list | tuple):
        return ", ".join(map(str, other))
    name = other if isinstance(other, str) else getattr(other, "name", None)
    return f"forecaster {position}" if name is None else str(name)
