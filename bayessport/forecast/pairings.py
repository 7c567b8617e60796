"""A bracket's shape, from nested pairs, and the options that vary by round."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some, require_count
from bayessport.core.limits import require_within
from bayessport.readers.cells import cell_text, name_key

MAX_BRACKET_TEAMS = 1_024
MAX_ROUNDS = 64
MAX_SERIES_GAMES = 99

# Where a game is played, as the better seed sees it.
HOME, AWAY, NEUTRAL = "HAN"


@dataclass(frozen=True)
class Match:
    """The winner among the teams `left` meets the winner among the teams `right`."""

    left: slice
    right: slice
    # How deeply its pair is nested.
    depth: int


@dataclass(frozen=True)
class Bracket:
    """Teams in the order listed, and matches in an order in which they can be played.

    Examples
    --------
    >>> bracket = Bracket.of([["A", None], ["B", ["C", "D"]]])
    >>> bracket.teams, bracket.rounds, [match.depth for match in bracket.matches]
    (['A', 'B', 'C', 'D'], 3, [2, 1, 0])
    """

    teams: list[str]
    matches: list[Match]

    @classmethod
    def of(cls, pairs: Any) -> Self:
        """Read nested pairs. None, or a list of one, is a bye. 4, 8, 16... entries pair off."""
        bracket = cls([], [])
        bracket._add(pairs, depth=0)
        if not bracket.matches:
            raise InputError("A bracket needs two teams or more, as in [['A', 'B'], ['C', 'D']].")
        uses = Counter(name_key(team) for team in bracket.teams)
        if twice := dict.fromkeys(team for team in bracket.teams if uses[name_key(team)] > 1):
            raise InputError(f"The bracket has {name_some(twice)} more than once.")
        return bracket

    @cached_property
    def rounds(self) -> int:
        """The number of rounds, from the earliest play-in to the final."""
        return 1 + max(match.depth for match in self.matches) - self.matches[-1].depth

    def round_of(self, match: Match) -> int:
        """Return the round of a match, from 0 for the earliest."""
        return self.rounds - 1 - (match.depth - self.matches[-1].depth)

    def _add(self, entry: Any, depth: int) -> None:
        if depth > MAX_ROUNDS:
            raise InputError(f"The bracket is past the limit of {MAX_ROUNDS} rounds.")
        if not pd.api.types.is_list_like(entry):
            if (name := cell_text(entry)).casefold() not in ("", "bye"):
                self.teams.append(name)
                require_within("teams in a bracket", len(self.teams), MAX_BRACKET_TEAMS)
            return
        if isinstance(entry, Mapping | set | frozenset | pd.DataFrame):
            raise InputError(f"A bracket is made of lists, not of a {type(entry).__name__}.")
        entries = list(entry)
        if len(entries).bit_count() != 1:
            raise InputError(
                f"Each list in a bracket must have 2, 4, 8... entries, but one has {len(entries):,}"
                f": {name_some(entries, 3)}. Nest a play-in as a pair, or fill a bye with None."
            )
        start, half = len(self.teams), (len(entries) + 1) // 2
        self._add(entries[:half] if half > 1 else entries[0], depth + 1)
        middle = len(self.teams)
        if len(entries) > 1:
            self._add(entries[half:] if half > 1 else entries[1], depth + 1)
        if start < middle < len(self.teams):
            self.matches.append(Match(slice(start, middle), slice(middle, len(self.teams)), depth))

    def per_round(self, option: str, value: Any) -> list[Any]:
        """Return one value for each round, the earliest first, from one value or a list."""
        if not pd.api.types.is_list_like(value):
            return [value] * self.rounds
        if len(values := list(value)) != self.rounds:
            raise InputError(
                f"{option} has {len(values):,} values, but the bracket has {self.rounds} rounds, "
                "counting play-ins. Give one value, or one for each round."
            )
        return values

    def seeding(self, seeds: Sequence[str] | Mapping[str, float] | None) -> np.ndarray:
        """Return each team's seed, lowest for the best. By default they follow the listing."""
        if seeds is None:
            return np.arange(len(self.teams))
        if not pd.api.types.is_list_like(seeds, allow_sets=False):
            raise InputError("seeds must list the teams, best first, or map teams to numbers.")
        if not isinstance(seeds, Mapping | pd.Series):
            seeds = {team: number for number, team in enumerate(seeds)}
        given = {name_key(cell_text(team)): number for team, number in seeds.items()}
        numbers = pd.to_numeric([given.get(name_key(team)) for team in self.teams], errors="coerce")
        if missing := list(compress(self.teams, np.isnan(numbers))):
            raise InputError(f"seeds has no number for {name_some(missing)}.")
        return numbers


def series_venues(best_of: int | None, home: str | bool | None) -> str:
    """Return a letter for the venue of each game of a series.

    Examples
    --------
    >>> series_venues(None, "2-3-2"), series_venues(3, None), series_venues(3, "H")
    ('HHAAAHH', 'NNN', 'HHH')
    """
    pattern = {"NONE": NEUTRAL, "FALSE": NEUTRAL, "TRUE": HOME}.get(str(home).upper())
    pattern = pattern or str(home).upper().replace(" ", "")
    if re.fullmatch(r"\d\d?(-\d\d?)*", pattern):
        runs = enumerate(map(int, pattern.split("-")))
        pattern = "".join((HOME, AWAY)[turn % 2] * games for turn, games in runs)
    if not re.fullmatch(f"[{HOME}{AWAY}{NEUTRAL}]+", pattern):
        raise InputError(
            "home must give the better seed's venues, as letters (H, A or N for neutral) or as "
            f"runs of home and away games such as '2-2-1-1-1', not {home!r}."
        )
    games = require_count(
        "best_of", len(pattern) if best_of is None else best_of, 1, MAX_SERIES_GAMES
    )
    if games % 2 == 0:
        raise InputError(f"A series needs an odd number of games to have a winner, not {games}.")
    if len(pattern) not in (1, games):
        raise InputError(f"home={home!r} has {len(pattern)} games, but best_of is {games}.")
    return pattern * (games // len(pattern))
