"""Who starts a past fixture that names nobody."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayessport.ratings.dynamic.careers import Careers, sides
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.dynamic.seasons import to_days
from bayessport.ratings.encoding import find_column
from bayessport.ratings.matchups import NOBODY, Lineup, Matchups, effect_name


def with_earlier_starters(matchups: Matchups, fixtures: pd.DataFrame, league: League) -> Matchups:
    """Give each blank in `fixtures` its team's last starter before that day, never a later one."""
    days = np.fmin(to_days(matchups.date), league.today + 1)
    played, asked, lineups = sides(league.schedule.matchups), sides(matchups), {}
    for role, lineup in matchups.lineups.items():
        starters = played[effect_name(role)]
        starts = Careers.of(np.where(starters == NOBODY, NOBODY, played["rating"]), league.days)
        found = starts.latest(asked["rating"], days)
        last = np.where(found < 0, NOBODY, starters.ravel()[starts.positions[found]])
        columns = [find_column(fixtures, f"{side}_{role}") for side in ("home", "away")]
        blank = [np.ones(len(days), bool) if each is None else each.isna() for each in columns]
        lineups[role] = Lineup(lineup.names, *np.where(blank, last, asked[effect_name(role)]))
    return replace(matchups, lineups=lineups)
