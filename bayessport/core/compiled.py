"""The one way in which the package compiles a loop."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` on first use, free of the GIL, and cached if anywhere is writable."""
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder for its cache.
        return numba.njit(**options)(function)
