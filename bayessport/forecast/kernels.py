"""The inner loops of season simulation. Tables are (teams, seasons), so that loops vectorise."""

from typing import NamedTuple

import numpy as np

from bayessport.core.compiled import kernel
from bayessport.forecast.noise import Pools

# A sort key holds, from its highest bits: points behind, margin behind, a lot, and the team.
POINTS_BITS, MARGIN_BITS, LOT_BITS, TEAM_BITS = 19, 19, 14, 11

_ZERO, _ONE = np.float32(0), np.float32(1)


class Paths(NamedTuple):
    """(games, paths) edges, and the link's parameters for each path, all as float32."""

    edge: np.ndarray
    sigma: np.ndarray
    nu: np.ndarray
    tie_width: np.ndarray
    home_offset: np.ndarray


class Played(NamedTuple):
    """What each team got from the fixtures: wins less losses, ties, and total margin."""

    net: np.ndarray
    ties: np.ndarray
    margin: np.ndarray


@kernel
def play(
    games: np.ndarray, paths: Paths, pools: Pools, starts: np.ndarray, whole: bool, out: Played
) -> None:
    """Add the results of `games`, whose rows are (home, away, at home), to `out`.

    Seasons take the paths in turn. `starts` is (turns, games, 2): where to read the pools. Results
    follow `Link.results`. A margin is zero in a tie and, if `whole`, one or more in a win.
    """
    width, seasons = paths.edge.shape[1], out.net.shape[1]
    sigma, nu, tie_width, home_offset = paths.sigma, paths.nu, paths.tie_width, paths.home_offset
    can_tie, narrowest = tie_width.any(), _ONE if whole else np.float32(1e-30)
    rows = np.empty((3, width), np.float32)
    student, margin, sign = rows[0], rows[1], rows[2]
    for game in range(len(games)):
        home, away, at_home = games[game, 0], games[game, 1], np.float32(games[game, 2])
        for turn in range(len(starts)):
            first = turn * width
            count = min(width, seasons - first)
            start, second_start = starts[turn, game, 0], starts[turn, game, 1]
            edge, noise = paths.edge[game], pools.noise[start:]
            if len(pools.log_radius):
                log_radius = pools.log_radius[second_start:]
                for i in range(count):
                    student[i] = np.exp(log_radius[i] / nu[i]) - _ONE
                for i in range(count):
                    student[i] = noise[i] * np.sqrt(nu[i] * student[i])
                noise = student
            for i in range(count):
                drawn = noise[i] * sigma[i] + edge[i]
                decisive = drawn + at_home * home_offset[i]
                lost = -_ONE if decisive <= -tie_width[i] else _ZERO
                sign[i] = result = _ONE if decisive > tie_width[i] else lost
                winners = result * (np.rint(drawn) if whole else drawn)
                margin[i] = result * (winners if winners > narrowest else narrowest)
            if len(pools.size):
                size = pools.size[second_start:]
                for i in range(count):
                    margin[i] = sign[i] * size[i]
            for table, values in ((out.net, sign), (out.margin, margin)):
                hosts, guests = table[home, first:], table[away, first:]
                for i in range(count):
                    hosts[i] += values[i]
                    guests[i] -= values[i]
            if can_tie:
                hosts, guests = out.ties[home, first:], out.ties[away, first:]
                for i in range(count):
                    tied = _ONE - abs(sign[i])
                    hosts[i] += tied
                    guests[i] += tied


@kernel
def add_to_table(
    rest: Played, table: np.ndarray, worth: np.ndarray, wins: np.ndarray, halves: np.ndarray
) -> None:
    """Fill in final `wins` and `halves` of points.

    Rows of `table` are (wins, halves, games remaining). `worth` is the halves for a win, a tie
    and a loss.
    """
    win, tie, loss = worth[0], worth[1], worth[2]
    for team in range(len(table)):
        won_before, halves_before, games = table[team, 0], table[team, 1], table[team, 2]
        for i in range(wins.shape[1]):
            ties, net = np.int32(rest.ties[team, i]), np.int32(rest.net[team, i])
            won = (games - ties + net) >> 1
            wins[team, i] = won_before + won
            halves[team, i] = halves_before + win * won + tie * ties + loss * (won - net)


@kernel
def fill_keys(
    halves: np.ndarray,
    most: int,
    margin: np.ndarray,
    reach: float,
    lots: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Fill (seasons, teams) `keys` that sort the best team first.

    No team has over `most` halves, nor a margin beyond `reach`. Each of `lots` serves four teams.
    """
    middle = 2 ** (MARGIN_BITS - 1)
    scale = (middle - 1) / reach if reach else 0.0
    bits = 0
    for i in range(len(keys)):
        for team in range(keys.shape[1]):
            bits = lots[i, team >> 2] if team & 3 == 0 else bits >> 16
            key = (most - halves[team, i]) << MARGIN_BITS | int(middle - margin[team, i] * scale)
            keys[i, team] = (key << LOT_BITS | bits & (1 << LOT_BITS) - 1) << TEAM_BITS | team


@kernel
def fill_places(
    keys: np.ndarray, groups: np.ndarray, place: np.ndarray, group_place: np.ndarray
) -> None:
    """Read each team's place, and its place in its group, off sorted `keys`. Both start at 0."""
    ahead = np.empty(len(group_place), np.int32)
    for i in range(len(keys)):
        for group in range(len(ahead)):
            ahead[group] = 0
        for position in range(keys.shape[1]):
            team = keys[i, position] & (1 << TEAM_BITS) - 1
            place[team, i] = position
            if len(group_place):
                group_place[team, i] = ahead[groups[team]]
                ahead[groups[team]] += 1


@kernel
def tally(values: np.ndarray, lowest: int, counts: np.ndarray) -> None:
    """Count each team's `values` in its row of `counts`, whose first column is for `lowest`."""
    for team in range(len(values)):
        row = counts[team]
        for value in values[team]:
            row[value - lowest] += 1
