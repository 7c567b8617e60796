"""Draws of a user's transition probabilities, which a large chain could not hold all at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayessport.core.limits import require_memory
from bayessport.core.seeds import generator
from bayessport.core.threads import in_threads
from bayessport.markov.counts import CountedChain
from bayessport.markov.dirichlet import draw_rows
from bayessport.markov.solver import draw_blocks

# Up to this many numbers are drawn in one go and kept.
_KEPT_NUMBERS = 2**18


@dataclass(frozen=True, eq=False)
class RowDraws:
    """Gives the probabilities of a run of ``draw_blocks(draws)``, the same every time."""

    chain: CountedChain
    draws: int
    seed: int

    def __call__(self, block: slice) -> np.ndarray:
        """Return (outcomes, draws in the block)."""
        if self._numbers <= _KEPT_NUMBERS:
            return self._kept[:, block]
        parts = [
            self._draw(
                part.stop - part.start, generator(self.seed, "chain", block.start + part.start)
            )
            for part in draw_blocks(block.stop - block.start)
        ]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def of(self, outcomes: np.ndarray) -> np.ndarray:
        """Return all draws of some outcomes, (outcomes, draws)."""
        advice = "Name the states with start, or fit fewer draws."
        require_memory("These probabilities", len(outcomes) * self.draws, advice)
        result = np.empty((len(outcomes), self.draws))

        def one_block(block: slice) -> None:
            result[:, block] = self(block)[outcomes]

        list(in_threads(one_block, draw_blocks(self.draws), "Drawing", self._numbers))
        return result

    @property
    def _numbers(self) -> int:
        return len(self.chain.counts) * self.draws

    @cached_property
    def _kept(self) -> np.ndarray:
        return self._draw(self.draws, generator(self.seed, "chain"))

    def _draw(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        rows = self.chain.structure.rows
        probabilities = draw_rows(self.chain.weights, rows, draws, rng)
        if self.chain.tilt is None:
            return probabilities
        lean, mean, sd = self.chain.tilt
        return rows.tilt(probabilities, lean, rng.normal(mean, sd, draws))
