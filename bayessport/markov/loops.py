"""Loops that are written once, and run as plain Python on a small chain or compiled on a large one.

Loading numba takes half a second, in which Python gets through many small chains. A loop works on
several draws at once through `load`, `store` and `fill`. Here those are rows of NumPy arrays, of
any width. Once it is `compiled`, they are the vector registers of `lanes`.
"""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np

# Python gets through this many edges in about a hundredth of a second.
_MOST_PLAIN_EDGES = 2_000


def is_small(edges: int) -> bool:
    """Whether a loop over this many edges is better left as plain Python."""
    return edges <= _MOST_PLAIN_EDGES


@cache
def compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    """Return `loop` as a kernel, whose arrays of draws must come from ``lanes.lane_array``."""
    from bayessport.core.compiled import kernel
    from bayessport.markov import lanes

    names = loop.__globals__ | {"load": lanes.load, "store": lanes.store, "fill": lanes.fill}
    return kernel(FunctionType(loop.__code__, names))


def load(array: np.ndarray, row: int) -> Any:
    """Read ``array[row]``."""
    return array[row].copy()


def store(array: np.ndarray, row: int, value: Any) -> None:
    """Write ``array[row] = value``."""
    array[row] = value


def fill(number: float) -> Any:
    """Return the same number for every draw."""
    return number
