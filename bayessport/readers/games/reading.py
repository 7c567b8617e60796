"""Reading each table of games, and joining them into one."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from bayessport.core.errors import InputError, name_some
from bayessport.core.notes import is_quiet, note
from bayessport.readers.calendar import Seasons, Selection, When
from bayessport.readers.cells import name_key
from bayessport.readers.dates import UnsettledOrder
from bayessport.readers.games import layouts, sides
from bayessport.readers.games.listing import Listing, list_fixtures, list_games
from bayessport.readers.games.repeats import find_repeats
from bayessport.readers.games.results import has_results
from bayessport.readers.games.roles import Roles, advice, check_columns, find_roles
from bayessport.readers.games.teams import Aliases, Roster, apply_aliases, read_aliases
from bayessport.readers.games.tidy import describe, is_tidy
from bayessport.readers.table import Sources, Table, iter_tables, omissions
from bayessport.readers.table.columns import map_columns, with_columns

_LEADING = (*layouts.TIDY_COLUMNS, "margin", "season", "postseason")


class NoResultsError(InputError):
    """Match-ups with no column of results. They may still serve as fixtures."""


def read_games(
    source: Sources,
    *,
    season: Seasons | None = None,
    since: When | None = None,
    until: When | None = None,
    as_of: When | None = None,
    aliases: Aliases | None = None,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    r"""Read game results into a tidy table, and say on standard error what was read.

    Parameters
    ----------
    source : path, URL, "-", DataFrame, or a list of them
        CSV and its relatives, Parquet, Excel or JSON Lines, compressed or not.
    season : int, str, or a list of them, optional
        Keep these seasons. Where the games have none, a season is a calendar year.
    since, until : date, optional
        Keep the games of these days and those between them.
    as_of : date, optional
        Treat the games after this day as unplayed.
    aliases : mapping, or a table of two columns, optional
        ``{old: new}``, to merge renamed teams or to give ids their names.
    columns : mapping, optional
        ``{role: column}``, for a layout that is not recognised: ``{"home": "Host"}``.
    day_first : bool, optional
        Whether 01/02/2024 is in February, for a column that does not settle it.
    encoding : str, optional
        Needed for text that is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    pandas.DataFrame
        One row per game, in the order read: ``date``, ``home``, ``away``, ``home_score``,
        ``away_score``, ``result`` (1, 0.5 or 0 for the home side; NaN if unplayed) and
        ``neutral``; ``margin``, ``season`` and ``postseason`` where the source has them;
        then its other columns.

    Examples
    --------
    >>> import io
    >>> file = io.StringIO("Winner,Site,Loser\nOwls,A,Bears\nBears,N,Ants\n")
    >>> read_games(file)[["home", "away", "result", "neutral"]]
        home   away  result  neutral
    0  Bears   Owls     0.0    False
    1   Ants  Bears     0.0     True
    """
    selection = Selection.of(season, since, until, as_of, day_first)
    if aliases is None and not columns and is_tidy(source):
        return selection.apply(source, Counter(), []).reset_index(drop=True)

    renames, roster = read_aliases(aliases, encoding), Roster()
    listings = _list_all(_recognised(source, columns, encoding), roster, day_first)
    left_out: Counter[str] = sum((each.left_out for each in listings), Counter())
    by_year = selection.seasons is not None and "season" not in listings[0].games
    remarks = _remarks(listings, needs_dates=selection.needs_dates or by_year)
    games, names, swapped = _joined(listings, roster, renames, remarks)
    if (repeats := find_repeats(games, listings, swapped, left_out)).any():
        games = games[~repeats]
    if games.empty:
        raise InputError(" ".join([f"{_named(listings)} has no games.", *omissions(left_out)]))
    eventful = bool(+left_out or remarks) or not all(map(_is_plain_frame, listings))
    games = selection.apply(games, left_out, remarks)
    if eventful and not is_quiet():
        kinds = " and ".join(dict.fromkeys(each.roles.layout.name for each in listings))
        teams = len(names) if len(games) == len(swapped) else _teams_left(games)
        parts = [
            f"Read {_named(listings)} ({kinds}): {describe(games, teams)}.",
            *omissions(left_out),
        ]
        note(" ".join([*parts, *(f"{remark}." for remark in dict.fromkeys(remarks))]))
    return _finished(games, names).reset_index(drop=True)


def read_fixtures(
    source: Sources,
    *,
    neutral: bool = False,
    aliases: Aliases | None = None,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read match-ups to predict, from any layout that `read_games` knows. No result is needed.

    Parameters
    ----------
    source, aliases, columns, day_first, encoding
        As in `read_games`, except that the source need not have all of `columns`.
    neutral : bool
        Whether the games are at neutral sites, where the source does not say.

    Returns
    -------
    pandas.DataFrame
        ``date``, ``home``, ``away``, ``neutral`` and the other columns, one row for each of the
        source's, in its order. A frame keeps its index.

    Examples
    --------
    >>> read_fixtures(pd.DataFrame({"Visitor": ["Owls"], "Home": ["Bears"]}, index=["final"]))
          date   home  away  neutral
    final  NaT  Bears  Owls    False
    """
    if aliases is None and not columns and is_tidy(source):
        return source.copy(deep=False)
    roster = Roster()
    listings = [
        list_fixtures(table, roles, roster, day_first, neutral)
        for table, roles in _recognised(source, columns, encoding, strict=False)
    ]
    remarks = _remarks(listings, needs_dates=False)
    games, names, _ = _joined(listings, roster, read_aliases(aliases, encoding), [])
    if games.empty:
        raise InputError(f"{_named(listings)} has no games.")
    left_out: Counter[str] = sum((each.left_out for each in listings), Counter())
    if parts := [*omissions(left_out), *(f"{remark}." for remark in remarks)]:
        note(" ".join([f"Read {_named(listings)}.", *parts]))
    games = _finished(games, names)
    if len(listings) > 1 or not listings[0].from_frame:
        return games.reset_index(drop=True)
    return games.set_axis(listings[0].games.index)


def _list_all(
    tables: Iterator[tuple[Table, Roles]], roster: Roster, day_first: bool | None
) -> list[Listing]:
    """Read each table's games. Some may be fixtures only, but not all."""
    listings, no_results = [], []
    for table, roles in tables:
        if not has_results(roles):
            scores = [f"{side}_score" for side in roles.layout.sides]
            no_results.append(advice(table, "the results", scores))
        listings.append(list_games(_with_index(table), roles, roster, day_first))
    if len(no_results) == len(listings):
        raise NoResultsError(no_results[0])
    return listings


def _remarks(listings: list[Listing], needs_dates: bool) -> list[str]:
    remarks = [remark for each in listings for remark in each.remarks]
    if undated := next((each.undated for each in listings if each.undated), None):
        # Dates tell a game that is listed twice, and place one table's games among another's.
        may_repeat = len(listings) > 1 or listings[0].roles.layout.sides == layouts.TEAM
        can_settle = isinstance(undated.__cause__, UnsettledOrder)
        some_dated = any(each.games["date"].notna().any() for each in listings)
        if needs_dates or some_dated or (may_repeat and can_settle):
            raise undated
        remarks.append(f"Dates were not read: {str(undated).removesuffix('.')}")
    return remarks


def _recognised(
    source: Sources, columns: Mapping[str, str] | None, encoding: str | None, strict: bool = True
) -> Iterator[tuple[Table, Roles]]:
    """Yield each table with its roles. Unless `strict`, it may lack some of `columns`."""
    given = check_columns(columns)
    expect = layouts.KNOWN_COLUMNS.union(given.values())
    for table in iter_tables(
        source, expect=expect, headerless=layouts.name_headerless, encoding=encoding
    ):
        absent = [column for column in given.values() if not (strict or table.find(column))]
        if absent:
            note(f"{table.name} has no column {name_some(absent)}.")
        yield table, find_roles(table, {r: c for r, c in given.items() if c not in absent})


def _with_index(table: Table) -> Table:
    """Make columns of a frame's named index, since the games get a new one."""
    index = table.frame.index
    levels = [level for level in index.names if level is not None and not table.find(str(level))]
    if not levels:
        return table
    frame = table.frame.assign(**{str(level): index.get_level_values(level) for level in levels})
    return replace(table, frame=frame)


def _joined(
    listings: list[Listing], roster: Roster, renames: Mapping[str, str], remarks: list[str]
) -> tuple[pd.DataFrame, list[str], np.ndarray]:
    """Return all the games with the home side first, the teams' names, and who was swapped."""
    spelled = roster.names()
    number, names = apply_aliases(spelled, renames)
    if respelled := roster.respelled():
        remarks.append(f"Merged with another spelling: {name_some(respelled, 3)}")
    if unused := sorted(set(renames) - set(map(name_key, spelled + names))):
        remarks.append(f"Aliases that match no team: {name_some(unused, 3)}")
    alphabetical = np.argsort(np.argsort(np.array(names, dtype=object))).astype(np.int32)
    parts, swaps = [], []
    for listing in listings:
        games = listing.games.reset_index(drop=True)
        if len(names) < len(spelled):  # Aliases merged some teams.
            games = games.assign(home=number[games["home"]], away=number[games["away"]])
        home, away = (games[side].to_numpy() for side in layouts.HOME)
        if (alone := np.flatnonzero(home == away)).size:
            where = " and ".join(map(repr, listing.roles.sides))
            problem = f"{names[home[alone[0]]]!r} plays itself, in columns {where}."
            raise listing.error(int(alone[0]), problem)
        neutral, swap = listing.venues == sides.NEUTRAL, listing.venues == sides.AWAY
        if listing.order_tells:
            swap |= neutral & (alphabetical.take(home) > alphabetical.take(away))
        parts.append(sides.swap_sides(with_columns(games, neutral=neutral), swap, listing.shared))
        swaps.append(swap)
    return _stacked(parts), names, np.concatenate(swaps)


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    if len(parts) == 1:
        return parts[0]
    games = pd.concat(parts, ignore_index=True)
    if "postseason" in games:
        games["postseason"] = games["postseason"].eq(True)
    if "margin" in games:
        games["margin"] = games["margin"].fillna(games["home_score"] - games["away_score"])
    for label in games.columns[games.dtypes == "object"]:
        # A column may be numbers, or empty, in one file and text in another.
        if any(label in part and part[label].dtype == "str" for part in parts):
            games[label] = games[label].astype("str")
    return games


def _finished(games: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Give the teams their names, and put the tidy columns first."""
    numbers = [games[side].to_numpy() for side in layouts.HOME]
    home, away = map_columns(pa.array(names, pa.large_string()).take, numbers, len(games))
    games = with_columns(games, home=pd.array(home, dtype="str"), away=pd.array(away, dtype="str"))
    leading = [label for label in _LEADING if label in games]
    return games[leading + [label for label in games if label not in _LEADING]]


def _teams_left(games: pd.DataFrame) -> int:
    return len(np.union1d(games["home"].unique(), games["away"].unique()))


def _named(listings: list[Listing]) -> str:
    return listings[0].name if len(listings) == 1 else f"{len(listings)} tables"


def _is_plain_frame(listing: Listing) -> bool:
    """Whether the user built the table, and so needs no telling what is in it."""
    layout = listing.roles.layout
    return listing.from_frame and (layout is layouts.TIDY or not layout.marks)
