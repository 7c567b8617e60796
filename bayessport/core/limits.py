"""Sizes past which work is refused, before anything is allocated. See docs/limits.md."""

from bayessport.core.errors import InputError

MAX_TEAMS = 200_000
MAX_CLASSICAL_TEAMS = 5_000
MAX_HEAD_TO_HEAD = 3_000
MAX_REPORT_TEAMS = 10_000
MAX_STATES = 2_000_000
MAX_DRAWS = 200_000
MAX_CHAINS = 64
MAX_SIMULATIONS = 10_000_000
MAX_ARRAY_BYTES = 8 * 2**30


def require_within(what: str, size: int, limit: int) -> None:
    """Refuse `size` of `what` (a plural noun) when it is past `limit`."""
    if size > limit:
        raise InputError(f"{size:,} {what} is past the limit of {limit:,}.")


def require_memory(what: str, numbers: int, advice: str = "Ask for fewer draws.") -> None:
    """Refuse a result made of more 8-byte `numbers` than one array may hold."""
    if 8 * numbers > MAX_ARRAY_BYTES:
        raise InputError(
            f"{what} would take {8 * numbers / 2**30:,.1f} GB, past the limit of "
            f"{MAX_ARRAY_BYTES // 2**30} GB. {advice}"
        )
