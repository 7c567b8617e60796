"""Odds for the rest of a season. See docs/simulation.md."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from bayessport.core.errors import require_choice, require_count
from bayessport.core.limits import MAX_SIMULATIONS, require_within
from bayessport.core.notes import note
from bayessport.forecast.fixtures import MAX_FIXTURES, find_season
from bayessport.forecast.hindsight import (
    as_it_stood,
    blind_to,
    known_starters,
    note_mismatches,
    require_ratings,
)
from bayessport.forecast.league_table import MAX_POINT_TOTALS, MAX_SEASON_TEAMS, LeagueTable
from bayessport.forecast.playing import Player
from bayessport.forecast.rules import Points, read_adjustments, read_groups
from bayessport.forecast.standings import SeasonSimulation
from bayessport.ratings.encoding import Unknown, margins
from bayessport.ratings.fit import RatingsFit
from bayessport.readers.calendar import When

MAX_SIMULATED_GAMES = 10**11
MAX_TOTALS = 10_000_000


def simulate_season(
    fit: RatingsFit,
    games: Any = None,
    *,
    season: int | str | None = None,
    as_of: When | None = None,
    hindsight: bool = False,
    round_robin: bool = False,
    points: str | Sequence[float] | None = None,
    tiebreak: Literal["margin", "random"] = "margin",
    groups: Any = None,
    adjustments: Mapping[str, float] | None = None,
    unknown: Unknown = "error",
    simulations: int = 100_000,
    seed: int | None = None,
) -> SeasonSimulation:
    """Play the rest of a season many times, for the odds of each total and each place.

    Played games count as they stand. Each simulated season takes one posterior draw, so doubt
    about a team carries across its games, and ratings that vary over time go on drifting.

    Parameters
    ----------
    fit : rating fit
        From `fit_ratings` or `load`.
    games : DataFrame, path, URL or a list of them, optional
        The season's games, played and unplayed. By default the fit's own. Dated fixtures with no
        results carry on from the fit's results in the same season.
    season : int or str, optional
        By default the latest one under way, or about to start. Play-off games are left out.
    as_of : date, optional
        Simulate from the end of this day. The starting players of later games are hidden.
    hindsight : bool
        Use the ratings as they are. By default, ratings that contain results from the time being
        simulated are fitted again without them.
    round_robin : bool
        Add the games still needed for each team to host each other one once, for a file that
        lists results only.
    points : str or three numbers, optional
        "wins", with a tie as half a win, or the points for a win, a tie and a loss: "3-1-0" or
        (3, 1, 0). By default 3-1-0 for games that look like soccer, and otherwise wins.
    tiebreak : {"margin", "random"}
        Separate teams that are level on points by total margin and then by lot, or by lot alone.
    groups : mapping, DataFrame, path or column name, optional
        Divisions: ``{group: [teams]}``, ``{team: group}``, a table of teams and their groups, or
        a column of the games ("league" also finds ``home_league`` and ``away_league``).
    adjustments : mapping, optional
        Points given or docked off the field, as in ``{"Everton": -8}``.
    unknown : {"error", "prior"}
        Refuse a team that the fit does not know, or treat it as a typical newcomer.
    simulations : int, default 100,000
        How many seasons to play.
    seed : int, optional
        By default the fit's own, so that the same question gets the same answer.

    Returns
    -------
    SeasonSimulation
        With ``standings()``; the distributions ``places()``, ``wins()`` and ``points()``; and
        ``draws()``.

    Examples
    --------
    >>> import bayessport as bs
    >>> games = bs.examples.al_east_1987()
    >>> games.loc[::4, "result"] = float("nan")
    >>> table = bs.simulate_season(bs.fit_ratings(games, seed=1)).standings()
    >>> table.index[-1], round(float(table["p_title"].sum()), 6)
    ('Baltimore', 1.0)
    """
    require_ratings(fit)
    require_choice("tiebreak", tiebreak, ("margin", "random"))
    simulations = count_simulations(simulations)
    rule = None if points is None else Points.of(points)

    chosen = find_season(fit, games, season, as_of, round_robin)
    fixtures, teams = chosen.fixtures, chosen.teams
    require_within("teams in a season", len(teams), MAX_SEASON_TEAMS)
    require_within("unplayed games", len(fixtures), MAX_FIXTURES)
    require_within("simulated games", len(fixtures) * simulations, MAX_SIMULATED_GAMES)
    added = read_adjustments(adjustments, teams)
    membership = None if groups is None else read_groups(groups, teams, chosen.games)

    if not hindsight:
        fit = blind_to(chosen, as_it_stood(fit, as_of))
    fixtures = known_starters(fixtures, fit, as_of)
    player = Player.of(fit, fixtures, teams, unknown, fit.options.seed if seed is None else seed)
    note_mismatches(chosen, fit)
    unscored = np.isnan(margins(chosen.games)[chosen.games["result"].notna()])
    has_margins = player.has_margins and not (len(unscored) and unscored.all())
    rule = rule or Points.usual_for(fit.games)
    by_margin = has_margins and tiebreak == "margin"
    table = LeagueTable.of(chosen.games, teams, rule, added, membership, by_margin)
    most_totals = min(MAX_POINT_TOTALS, MAX_TOTALS // len(teams))
    require_within("possible totals of points", len(table.halves_range), most_totals)
    _note_ranking(table, player, int(unscored.sum()))
    return SeasonSimulation.play(chosen.name, simulations, table, player)


def count_simulations(simulations: int) -> int:
    """Check a number of simulations."""
    require_within("simulations", require_count("simulations", simulations), MAX_SIMULATIONS)
    return int(simulations)


def _note_ranking(table: LeagueTable, player: Player, unscored: int) -> None:
    games = table.played + table.remaining
    if games.min() < games.max():
        note(
            f"Teams have from {games.min():,} to {games.max():,} games in all, and are ranked by "
            "their totals. Check for missing fixtures, and for cup or play-off games."
        )
    if table.by_margin and player.borrows_margins:
        note("A win model has no margins: for the tie-break, they are drawn from past games.")
    if table.by_margin and unscored:
        note(f"Played games with no score ({unscored:,}) add nothing to the margins.")
