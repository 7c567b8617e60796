"""Solved tables on disk, so that a model is solved once and not in every process.

A table is a file of raw numbers, named by a digest of all that went into it. It is mapped into
memory, so a question reads only the pages it needs. Without a writable folder, nothing is kept.
"""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

import bayessport
from bayessport.core.files import write_atomically

# Past this, the tables that were used longest ago are removed.
MOST_BYTES = 1500 * 2**20
_SUFFIX = ".football"
# The code that a solved table depends on.
SOLVING_MODULES = (
    *("core/seeds", "markov/clock", "markov/dirichlet", "markov/lanes", "markov/rows"),
    *("football/contexts", "football/counts", "football/field", "football/layout"),
    *("football/network", "football/nodes", "football/ordering", "football/outcomes"),
    *("football/priors", "football/rates", "football/scoring", "football/situations"),
    *("football/smoothing", "football/solution", "football/ways", "football/winning"),
)


def cache_folder() -> Path:
    """Return the folder named by ``BAYESSPORT_CACHE``, or else the user's cache folder."""
    return Path(os.environ.get("BAYESSPORT_CACHE") or platformdirs.user_cache_dir("bayessport"))


def cached(
    key: str, shape: tuple[int, ...], dtype: Any, fill: Callable[[np.ndarray], None]
) -> np.ndarray:
    """Return the read-only table with this `key`, calling `fill` on a new one if there is none."""
    name = hashlib.sha256(f"{_code_digest()} {key} {shape} {np.dtype(dtype).str}".encode())
    path = cache_folder() / f"{name.hexdigest()[:32]}{_SUFFIX}"
    with contextlib.suppress(OSError, ValueError):  # Absent, or cut short.
        table = np.memmap(path, dtype, "r", shape=shape)
        with contextlib.suppress(OSError):
            os.utime(path)
        return np.asarray(table)
    solved = np.empty(shape, dtype)
    fill(solved)
    solved.flags.writeable = False
    if solved.nbytes <= MOST_BYTES:
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            _make_room(path.parent, solved.nbytes)
            write_atomically(path, solved.data.cast("B"))
    return solved


@functools.cache
def _code_digest() -> str:
    """Tell releases apart, and also edited copies of one release."""
    digest = hashlib.sha256(f"{bayessport.__version__} {np.__version__}".encode())
    for module in SOLVING_MODULES:
        digest.update((files("bayessport") / f"{module}.py").read_bytes())
    return digest.hexdigest()


def _make_room(folder: Path, needed: int) -> None:
    found = []
    for path in folder.glob(f"*{_SUFFIX}"):
        with contextlib.suppress(FileNotFoundError):  # Another process may be at the same job.
            status = path.stat()
            found.append((status.st_mtime, status.st_size, path))
    for _, size, path in sorted(found, reverse=True):
        needed += size
        if needed > MOST_BYTES:
            path.unlink(missing_ok=True)
