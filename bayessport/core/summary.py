"""From posterior draws to tables. Arrays of draws keep the draws on their last axis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, require_choice

if TYPE_CHECKING:
    import xarray as xr

type CiKind = Literal["eti", "hdi"]

# Small enough to stay in the processor's cache, large enough to hide NumPy's overhead.
_BLOCK_NUMBERS = 2**18


@dataclass(frozen=True)
class Interval:
    """A credible interval's probability and kind, as ArviZ defines them.

    ArviZ is not called here: importing it takes longer than most fits, and its highest-density
    interval loops over rows in Python. A test holds these bounds to ArviZ's.
    """

    prob: float = 0.9
    kind: CiKind = "eti"

    def __post_init__(self) -> None:
        if not isinstance(self.prob, Real) or not 0 < self.prob < 1:
            raise InputError(f"ci_prob must be between 0 and 1, such as 0.9, not {self.prob!r}.")
        require_choice("ci_kind", self.kind, ("eti", "hdi"))

    def bounds(self, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and upper bounds over the last axis."""
        ordered = np.sort(draws, axis=-1)
        count = ordered.shape[-1]
        if self.kind == "eti":
            tail = (1 - self.prob) / 2
            return _quantile(ordered, tail), _quantile(ordered, 1 - tail)
        span = int(self.prob * count)
        start = (ordered[..., span:] - ordered[..., : count - span]).argmin(axis=-1)[..., None]
        return (
            np.take_along_axis(ordered, start, axis=-1)[..., 0],
            np.take_along_axis(ordered, start + span, axis=-1)[..., 0],
        )

    def summarize(self, draws: np.ndarray, index: Any = None) -> pd.DataFrame:
        """Tabulate ``mean, sd, lower, upper`` for each row of a (rows, draws) array.

        Examples
        --------
        >>> Interval(0.5).summarize(np.array([[1.0, 2.0, 3.0]]), index=["x"])
           mean   sd  lower  upper
        x   2.0  1.0    1.5    2.5
        """
        table = np.empty((4, len(draws)))
        for rows in blocks(*draws.shape):
            block = np.ascontiguousarray(draws[rows])
            table[0, rows] = block.mean(axis=1, dtype=float)
            table[1, rows] = block.std(axis=1, ddof=min(1, block.shape[1] - 1), dtype=float)
            table[2:, rows] = self.bounds(block)
        return pd.DataFrame(table.T, index=index, columns=["mean", "sd", "lower", "upper"])

    def columns(self, name: str, draws: np.ndarray) -> dict[str, np.ndarray]:
        """Return the columns ``name, name_lower, name_upper`` for a (rows, draws) array."""
        lower, upper = self.bounds(draws)
        return {name: draws.mean(axis=-1), f"{name}_lower": lower, f"{name}_upper": upper}


def _quantile(ordered: np.ndarray, level: float) -> np.ndarray:
    # One vectorised sort and two look-ups are several times faster than np.quantile.
    position = level * (ordered.shape[-1] - 1)
    below, above = ordered[..., int(position)], ordered[..., int(np.ceil(position))]
    return below + (above - below) * (position % 1)


def blocks(rows: int, width: int, numbers: int = _BLOCK_NUMBERS) -> Iterator[slice]:
    """Split `rows` of `width` numbers each into slices of about `numbers` numbers."""
    step = max(1, numbers // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def label_draws(
    draws: np.ndarray, coords: Mapping[str, Any] | None = None, chains: int = 1
) -> "xr.DataArray":
    """Label a (..., draws) array as ArviZ expects: ``chain``, ``draw``, then `coords`."""
    import xarray as xr

    per_chain = draws.shape[-1] // chains
    axes = {"chain": np.arange(chains), "draw": np.arange(per_chain), **(coords or {})}
    values = np.moveaxis(draws, -1, 0).reshape(chains, per_chain, *draws.shape[:-1])
    return xr.DataArray(values, coords=axes, dims=list(axes))


def stack_draws(draws: "xr.DataArray") -> np.ndarray:
    """Undo `label_draws`: a (..., draws) array, one chain after another."""
    values = draws.transpose(..., "chain", "draw").to_numpy()
    return values.reshape(*values.shape[:-2], values.shape[-2] * values.shape[-1])
