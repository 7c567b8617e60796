"""Seeds, and independent random streams from one seed."""

import secrets

import numpy as np

from bayessport.core.errors import require_count


def resolve_seed(seed: int | None) -> int:
    """Check a seed, or pick a fresh one, so that a fit can record the seed it used."""
    return secrets.randbits(63) if seed is None else require_count("seed", seed, 0, 2**63 - 1)


def generator(seed: int | None, *stream: str | int) -> np.random.Generator:
    """Return the random stream with this name.

    Streams with different names are independent, so one seed can serve a rating fit and a
    chain without tying their draws together.

    Examples
    --------
    >>> generator(1, "ratings").random() == generator(1, "chain").random()
    False
    """
    key = tuple("/".join(map(str, stream)).encode())
    return np.random.default_rng(np.random.SeedSequence(resolve_seed(seed), spawn_key=key))
