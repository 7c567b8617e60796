import numpy as np
import pandas as pd

from bayessport.ratings.dynamic.seasons import Calendar, to_dates, to_days


def weekly(*spans):
    dates = [pd.date_range(*span, freq="7D") for span in spans]
    seasons = np.repeat(range(len(spans)), [len(each) for each in dates])
    return pd.DataFrame({"date": np.concatenate(dates), "season": seasons})


def breaks(games, until=None):
    first, last = to_days(pd.to_datetime([games["date"].min(), until or games["date"].max()]))
    return pd.DatetimeIndex(to_dates(Calendar.of(games).breaks(first, last)[:-1]))


AUGUST_TO_MAY = weekly(*((f"{year}-08-15", f"{year + 1}-05-20") for year in (2015, 2016, 2017)))


def test_a_season_column_sets_the_breaks_and_the_off_season_continues_them():
    found = breaks(AUGUST_TO_MAY, until="2019-12-31")
    assert list(found[:2]) == [pd.Timestamp("2016-08-15"), pd.Timestamp("2017-08-15")]
    assert list(found.year[2:]) == [2018, 2019]
    assert set(found.month[2:]) <= {6, 7}


def test_without_a_column_the_break_is_the_summer_and_not_the_winter_pause():
    games = AUGUST_TO_MAY[AUGUST_TO_MAY["date"].dt.month != 1].drop(columns="season")
    assert list(breaks(games).year) == [2016, 2017]
    assert set(breaks(games).month) <= {6, 7}
    assert Calendar.of(games).has_off_season


def test_a_sport_that_never_stops_has_one_break_a_year_and_no_off_season():
    games = weekly(("2010-01-01", "2020-01-01")).drop(columns="season")
    assert not Calendar.of(games).has_off_season
    assert set(np.diff(to_days(breaks(games)))) <= {365, 366}


def test_a_column_that_does_not_name_seasons_is_ignored():
    games = AUGUST_TO_MAY.assign(season="regular")
    assert breaks(games).equals(breaks(games.drop(columns="season")))


def test_two_seasons_a_year():
    games = weekly(*((f"{y}-{m}-01", f"{y}-{m + 4}-01") for y in (2020, 2021) for m in (1, 7)))
    assert list(breaks(games).month) == [7, 1, 7]
