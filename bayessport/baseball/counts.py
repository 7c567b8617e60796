"""Counts of plays by season, context and outcome: all that a fit needs of the play-by-play."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bayessport.baseball.contexts import CONTEXTS, LEADS, SHAPE, SIDES, STAGES, context_of
from bayessport.baseball.games import has_result, with_rules
from bayessport.baseball.outcomes import BASE_OUTS, BASES, MOST_RUNS, base_out, outcomes
from bayessport.core.errors import InputError
from bayessport.core.notes import note
from bayessport.core.progress import track
from bayessport.readers.baseball import Plays, iter_plays
from bayessport.readers.table import Sources

# Results are not missing at random, so more than this share of them would bias the rows.
_MOST_UNUSABLE = 0.02
_WALK_OFF = "walk-off"


@dataclass(frozen=True, eq=False)
class Counts:
    """How often each kind of play was seen: `seen` is (seasons, contexts, kinds).

    The kinds are the outcomes, and then the walk-offs by base-out state and runs needed. A
    walk-off stops when the winning run scores, so it shows only that enough runs came in.
    """

    seasons: np.ndarray
    seen: np.ndarray

    @classmethod
    def of_plays(cls, sources: Sources) -> Self:
        """Count the plays of one file at a time. A game counts once, however often it is given."""
        by_season: dict[int, np.ndarray] = {}
        counted: set[tuple[object, ...]] = set()
        for plays in track(iter_plays(sources), "Reading plays"):
            season, cell = _cells(plays, counted)
            for year in np.unique(season).tolist():
                seen = np.bincount(cell[season == year], minlength=CONTEXTS * len(_kinds()))
                by_season[year] = by_season.get(year, 0) + seen.astype(np.int32)
        seasons = sorted(by_season)
        seen = np.array([by_season[year] for year in seasons])
        return cls(np.array(seasons), seen.reshape(len(seasons), CONTEXTS, -1))

    def table(self) -> pd.DataFrame:
        """List the counts that are not zero, under plain labels."""
        season, context, kind = np.nonzero(self.seen)
        kinds = _kinds()[kind].to_frame(index=False)
        parts = [
            pd.Series(self.seasons[season], name="season"),
            _contexts()[context].to_frame(False),
        ]
        return pd.concat([*parts, kinds], axis=1).assign(plays=self.seen[season, context, kind])

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """Undo `table`."""
        seasons, season = np.unique(table["season"], return_inverse=True)
        context, kind = (
            labels.get_indexer(pd.MultiIndex.from_frame(table[labels.names]))
            for labels in (_contexts(), _kinds())
        )
        seen = np.zeros((len(seasons), CONTEXTS, len(_kinds())), dtype=np.int32)
        seen[season, context, kind] = table["plays"]
        return cls(seasons, seen)

    def completed(self, probabilities: np.ndarray) -> np.ndarray:
        """Share each walk-off among the outcomes that would have ended the game too."""
        plays = outcomes()
        before, needed = np.indices((BASE_OUTS, MOST_RUNS)).reshape(2, -1, 1)
        shares = probabilities * ((plays.before == before) & (plays.runs > needed))
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        return self.seen[..., : len(plays.runs)] + self.seen[..., len(plays.runs) :] @ shares


def _contexts() -> pd.MultiIndex:
    codes = np.indices(SHAPE).reshape(3, -1)
    return pd.MultiIndex([SIDES, STAGES, LEADS], codes, names=["batting", "stage", "lead"])


def _kinds() -> pd.MultiIndex:
    plays = outcomes()
    before, needed = np.indices((BASE_OUTS, MOST_RUNS)).reshape(2, -1)
    states = [f"{outs} {bases}" for outs in range(3) for bases in BASES]
    codes = [
        np.append(plays.before, before),
        np.append(plays.after, np.full(len(before), len(states) + 1)),
        np.append(plays.runs, needed + 1),
    ]
    levels = [states, [*states, "3", _WALK_OFF], range(MOST_RUNS + 1)]
    return pd.MultiIndex(levels, codes, names=["before", "after", "runs"])


def outcome_labels() -> list[str]:
    """Name the outcomes by outs and bases before and after, and runs: ``0 1__ > 2 ___ +0``."""
    named = _kinds()[: len(outcomes().runs)]
    return [f"{before} > {after} +{runs}" for before, after, runs in named]


def _cells(plays: Plays, counted: set[tuple[object, ...]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the season of each usable play, and its position among contexts and kinds."""
    games, events = with_rules(plays)
    game, inning, lead, runs = (
        events[name].to_numpy() for name in ("game", "inning", "lead", "runs")
    )
    innings = games["innings"].to_numpy()[game]
    before = base_out(events["outs"].to_numpy(), events["bases"].to_numpy())
    after = base_out(events["outs_after"].to_numpy(), events["bases_after"].to_numpy())
    kind = np.where(has_result(events), outcomes().find(before, after, runs), -1)
    _require_usable(plays, kind >= 0)

    walk_off = events["bottom"].to_numpy() & (inning >= innings) & (lead <= 0) & (lead + runs > 0)
    cut_short = len(outcomes().runs) + before * MOST_RUNS - lead
    context = context_of(events["home_bats"].to_numpy(), inning, lead, innings)
    cell = context * len(_kinds()) + np.where(walk_off, cut_short, kind)
    keep = (kind >= 0) & _first_sight(plays, events, counted)[game]
    return games["season"].to_numpy()[game[keep]], cell[keep]


def _require_usable(plays: Plays, usable: np.ndarray) -> None:
    if usable.all():
        return
    problem = f"{(~usable).sum():,} of {len(usable):,} plays have no result or an impossible one"
    first = plays.table.frame.index[plays.events["row"].iloc[usable.argmin()]]
    if (~usable).sum() > max(1, _MOST_UNUSABLE * len(usable)) or not usable.any():
        raise InputError(
            f"{plays.table.name}: {problem}, the first in row {first}. "
            "A fit needs whole games, not a selection of batters or pitches."
        )
    note(f"{plays.table.name}: {problem} and are left out, the first in row {first}.")


def _first_sight(
    plays: Plays, events: pd.DataFrame, counted: set[tuple[object, ...]]
) -> np.ndarray:
    """Mark the games that no earlier file had. One split between two files ends differently."""
    ends = events.loc[events["last"], ["inning", "bottom", "outs", "bases", "lead"]].to_numpy(int)
    keys = list(zip(plays.games["game_id"].tolist(), map(bytes, ends.astype(np.int8)), strict=True))
    new = np.array([key not in counted for key in keys])
    counted.update(keys)
    if not new.all():
        note(f"{plays.table.name}: left out {(~new).sum():,} games that an earlier file had.")
    return new
