"""A whole game as a chain: half-inning, the batting side's lead, outs and bases."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bayessport.baseball.contexts import CONTEXTS, context_of
from bayessport.baseball.outcomes import BASE_OUTS, BASES, THIRD_OUT, outcomes
from bayessport.markov.rows import Rows
from bayessport.markov.structure import Structure

# A greater lead counts as a win. The largest ever overcome in the major leagues is 12.
SAFE_LEAD = 20
MOST_INNINGS = 12
FIRST_AUTOMATIC_RUNNER_SEASON = 2020

# The terminal states come first.
AWAY_WINS, TIE, HOME_WINS = ENDS = np.arange(3)
END_VALUES = np.array([0.0, 0.5, 1.0])

_LEADS = 2 * SAFE_LEAD + 1


@dataclass(frozen=True)
class Rules:
    """What differs between games: their scheduled length, extra innings, and who bats first."""

    innings: int = 9
    automatic_runner: bool = False
    home_bats_first: bool = False

    @property
    def opening(self) -> int:
        """The state before the first pitch."""
        return len(ENDS) + SAFE_LEAD * BASE_OUTS

    def opening_bases(self, inning: np.ndarray) -> np.ndarray:
        """Return the bases with which a half of this inning starts."""
        return BASES.index("_2_") * (self.automatic_runner & (inning > self.innings))

    def state(
        self, inning: np.ndarray, bottom: np.ndarray, lead: np.ndarray, base_out: np.ndarray
    ) -> np.ndarray:
        """Return the state that the game is in, after any change of sides or final play.

        `lead` is the batting side's, and `base_out` may be the third out.
        """
        late, retired = inning >= self.innings, base_out == THIRD_OUT
        # After the third out of the top, a lead for the side coming up is the same as a walk-off.
        over = late & np.where(bottom, (lead > 0) | (retired & (lead < 0)), retired & (lead < 0))
        home_leads = (bottom != self.home_bats_first) == (lead > 0)
        winner = np.where(home_leads, HOME_WINS, AWAY_WINS)

        inning = np.minimum(inning + (retired & bottom), self.innings + 1)
        half = 2 * (inning - 1) + (bottom ^ retired)
        column = np.where(retired, -lead, lead) + SAFE_LEAD
        base_out = np.where(retired, self.opening_bases(inning), base_out)
        live = len(ENDS) + (half * _LEADS + column) * BASE_OUTS + base_out
        return np.where(over | (np.abs(lead) > SAFE_LEAD), winner, live)


@lru_cache(maxsize=6)
def game_chain(rules: Rules) -> Structure:
    """Build the chain. Its rows are the 24 base-out rows, once for each context."""
    plays = outcomes()
    half, lead, base_out = np.indices((2 * rules.innings + 2, _LEADS, BASE_OUTS)).reshape(3, -1)
    inning, bottom, lead = half // 2 + 1, half % 2 == 1, lead - SAFE_LEAD
    context = context_of(bottom != rules.home_bats_first, inning, lead, rules.innings)
    # Nothing leads to the numbers of games that are over, such as a bottom 9th with a lead.
    unused = rules.state(inning, bottom, lead, base_out) < len(ENDS)
    row = np.where(unused, -1, context * BASE_OUTS + base_out)

    # Where a play leads depends only on its runs and the base-out state it leaves.
    results, result = np.unique(np.stack([plays.runs, plays.after]), axis=1, return_inverse=True)
    inning, bottom, lead = (each[::BASE_OUTS, None] for each in (inning, bottom, lead))
    leads_to = rules.state(inning, bottom, lead + results[0], results[1]).astype(np.int32)
    next_state = leads_to[~unused[::BASE_OUTS]][:, result].ravel()
    rows = Rows(np.tile(plays.rows.sizes, CONTEXTS))
    return Structure(rows, np.concatenate([np.full(len(ENDS), -1), row]), next_state)
