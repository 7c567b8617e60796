"""Draws of a user's transition probabilities, which a large chain could not hold all at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayessport.core.limits import require_memory
from bayessport.core.seeds import generator
from bayessport.markov.dirichlet import draw_rows
from bayessport.markov.rows import Rows
from bayessport.markov.solver import draw_blocks, in_threads

# Up to this many numbers are drawn in one go and kept.
_KEPT_NUMBERS = 2**18


@dataclass(frozen=True, eq=False)
class RowDraws:
    """Gives the probabilities of any of ``draw_blocks(draws)``, the same every time."""

    weights: np.ndarray
    rows: Rows
    draws: int
    seed: int

    def __call__(self, block: slice) -> np.ndarray:
        """Return (outcomes, draws in the block)."""
        if len(self.weights) * self.draws <= _KEPT_NUMBERS:
            return self._kept[:, block]
        rng = generator(self.seed, "chain", block.start)
        return draw_rows(self.weights, self.rows, block.stop - block.start, rng)

    def of(self, outcomes: np.ndarray) -> np.ndarray:
        """Return all draws of some outcomes, (outcomes, draws)."""
        advice = "Name the states with start, or fit fewer draws."
        require_memory("These probabilities", len(outcomes) * self.draws, advice)
        result = np.empty((len(outcomes), self.draws))

        def one_block(block: slice) -> None:
            result[:, block] = self(block)[outcomes]

        in_threads(one_block, draw_blocks(self.draws), len(self.weights) * self.draws, "Drawing")
        return result

    @cached_property
    def _kept(self) -> np.ndarray:
        return draw_rows(self.weights, self.rows, self.draws, generator(self.seed, "chain"))
