"""Draws of a user's transition probabilities, which a large chain could not hold all at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayessport.core.limits import require_memory
from bayessport.core.seeds import generator
from bayessport.markov.counts import CountedChain
from bayessport.markov.dirichlet import draw_rows
from bayessport.markov.solver import draw_blocks, in_threads
from bayessport.markov.tilts import tilt

# Up to this many numbers are drawn in one go and kept.
_KEPT_NUMBERS = 2**18


@dataclass(frozen=True, eq=False)
class RowDraws:
    """Gives the probabilities of any of ``draw_blocks(draws)``, the same every time."""

    chain: CountedChain
    draws: int
    seed: int

    def __call__(self, block: slice) -> np.ndarray:
        """Return (outcomes, draws in the block)."""
        if self._numbers <= _KEPT_NUMBERS:
            return self._kept[:, block]
        return self._draw(block.stop - block.start, generator(self.seed, "chain", block.start))

    def of(self, outcomes: np.ndarray) -> np.ndarray:
        """Return all draws of some outcomes, (outcomes, draws)."""
        advice = "Name the states with start, or fit fewer draws."
        require_memory("These probabilities", len(outcomes) * self.draws, advice)
        result = np.empty((len(outcomes), self.draws))

        def one_block(block: slice) -> None:
            result[:, block] = self(block)[outcomes]

        in_threads(one_block, draw_blocks(self.draws), self._numbers, "Drawing")
        return result

    @property
    def _numbers(self) -> int:
        return len(self.chain.counts) * self.draws

    @cached_property
    def _kept(self) -> np.ndarray:
        return self._draw(self.draws, generator(self.seed, "chain"))

    def _draw(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        rows, shared = self.chain.structure.rows, self.chain.lean
        probabilities = draw_rows(self.chain.weights, rows, draws, rng)
        if shared is None:
            return probabilities
        return tilt(probabilities, rows, shared.lean, rng.normal(shared.mean, shared.sd, draws))
