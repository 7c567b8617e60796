"""One game out of annotated plays, as both its plot and its page tell it."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, require_count, unknown_name
from bayessport.plots.sources import require_columns

_COLUMNS = ["game_id", "home", "away", "period", "home_score", "away_score", "description"]
_COLUMNS += ["home_wp", "home_wp_lower", "home_wp_upper", "home_wp_after", "home_wpa"]
# The clock, the formation and shirt numbers, in "(1:23) (Shotgun) 15-P.Mahomes pass...".
_CLUTTER = re.compile(r"^(\s*\([^)]*\))+|\b\d{1,2}-(?=[A-Z][a-z]*\.)")
# The league's descriptions put a play's turning points in capitals, often near their end.
_TURNS = re.compile(r"\b(?:BLOCKED|MUFFS|FUMBLES|INTERCEPTED|SAFETY|TOUCHDOWN)\b")
_GAMES_LISTED = 16


@dataclass(frozen=True)
class GameStory:
    """A game's plays in order. Play ``i`` leads from moment ``i`` to moment ``i + 1``."""

    plays: pd.DataFrame

    @classmethod
    def of(cls, annotated: pd.DataFrame, game: object = None) -> Self:
        """Pick one game from what a sport's ``annotate`` returned."""
        if not isinstance(annotated, pd.DataFrame):
            raise InputError(
                f"Give the table that a model's .annotate() returns, not a "
                f"{type(annotated).__name__}."
            )
        require_columns(annotated, [*_COLUMNS, "play_number"], "annotate")
        plays = annotated[_is_game(annotated, game)].dropna(subset="home_wp")
        if plays.empty:
            raise InputError("No play of this game has a win probability.")
        plays = plays.sort_values("play_number", kind="stable").reset_index(drop=True)
        texts = plays["description"].fillna("").astype(str)
        return cls(plays.assign(description=[_CLUTTER.sub("", text).strip() for text in texts]))

    @property
    def home(self) -> str:
        """The home team's name."""
        return self._side("home")

    @property
    def away(self) -> str:
        """The visitors' name."""
        return self._side("away")

    @property
    def day(self) -> str:
        """The date in words, or an empty string if the plays have none."""
        date = pd.to_datetime(self.plays.iloc[0].get("date", pd.NaT), errors="coerce")
        return "" if pd.isna(date) else f"{date.day} {date:%B %Y}"

    @property
    def period_name(self) -> str:
        """What the sport calls a period."""
        return "Inning" if "inning" in self.plays and "half" in self.plays else "Quarter"

    def moments(self) -> pd.DataFrame:
        """Tabulate the home team's chance before each play, and after the last one."""
        names = {"home_wp": "mean", "home_wp_lower": "lower", "home_wp_upper": "upper"}
        before = self.plays[list(names)].rename(columns=names).astype(float)
        end = self.plays["home_wp_after"].astype(float).iloc[-1]
        # Only a finished game's last moment has a known interval.
        bound = end if min(end, 1 - end) < 1e-6 or end == 0.5 else np.nan
        before.loc[len(before)] = [end, bound, bound]
        return before

    def periods(self) -> pd.DataFrame:
        """Tabulate each period's ``label`` and the moments at which it starts and stops."""
        period = self.plays["period"].ffill().bfill().fillna(1).astype(int)
        starts = np.flatnonzero(period != period.shift())
        labels = [self._period_label(number) for number in period.iloc[starts]]
        return pd.DataFrame({"label": labels, "start": starts, "stop": [*starts[1:], len(period)]})

    def biggest(self, count: int) -> pd.DataFrame:
        """Return the plays that moved win probability most, biggest first."""
        swing = self.plays["home_wpa"].astype(float).abs()
        return self.plays.loc[swing[swing > 0].nlargest(require_count("labels", count, 0)).index]

    def _side(self, side: str) -> str:
        name = self.plays[side].iloc[0]
        return side.capitalize() if pd.isna(name) or name == "" else str(name)

    def _period_label(self, period: int) -> str:
        if self.period_name == "Inning" or period <= 4:
            return str(period)
        return "OT" if period == 5 else f"{period - 4}OT"


def turning_points(description: str) -> list[str]:
    """List what a description shouts, leaving out whatever a review or a penalty undid.

    Examples
    --------
    >>> turning_points("Pass for 9 yards, TOUCHDOWN. The play was REVERSED. FUMBLES, SAFETY.")
    ['FUMBLES', 'SAFETY']
    """
    stands = description.rpartition("REVERSED")[2]
    if "NULLIFIED" in stands or "No Play" in stands:
        return []
    return list(dict.fromkeys(_TURNS.findall(stands)))


def _is_game(plays: pd.DataFrame, game: object) -> np.ndarray:
    """Mark the rows of `game`, which may be left out only if there is no other."""
    codes, found = pd.factorize(plays["game_id"], use_na_sentinel=False)
    known = [str(each) for each in found]
    if game is None and len(known) > 1:
        firsts = plays.drop_duplicates("game_id").head(_GAMES_LISTED)
        listed = (f"{row.game_id} ({row.away} at {row.home})" for row in firsts.itertuples())
        raise InputError(
            f"The plays are from {len(known):,} games. Choose one by its id, with game= or --game: "
            f"{', '.join(listed)}{'...' if len(known) > _GAMES_LISTED else '.'}"
        )
    folded = [each.casefold() for each in known]
    wanted = folded[0] if game is None else str(game).strip().casefold()
    if wanted not in folded:
        raise unknown_name("game", game, known)
    return codes == folded.index(wanted)
