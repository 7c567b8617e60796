"""The errors and warnings that users meet, and the checks that many calls share."""

import difflib
from collections.abc import Collection, Iterable
from numbers import Integral


class InputError(ValueError):
    """Data or arguments that cannot be used. The message names the cause."""


class ConvergenceWarning(UserWarning):
    """A fit whose draws should not be trusted."""


def name_some(names: Iterable[object], most: int = 6) -> str:
    """List the first few names for a message, and count the rest.

    Examples
    --------
    >>> name_some("ABCD", most=2)
    "'A', 'B' and 2 more"
    """
    listed = [repr(str(name)) for name in names]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def unknown_name(kind: str, name: object, known: Iterable[object], advice: str = "") -> InputError:
    """Build the error for a name that is not among `known`, with the nearest ones."""
    by_folded = {str(each).casefold(): str(each) for each in known}
    wanted = str(name).casefold()
    containing = [folded for folded in by_folded if wanted in folded]
    nearest = list(dict.fromkeys(containing + difflib.get_close_matches(wanted, by_folded, 3, 0.5)))
    hint = (
        f"Nearest: {name_some(by_folded[folded] for folded in nearest[:3])}."
        if nearest
        else f"Known: {name_some(by_folded.values()) or 'none'}."
    )
    return InputError(f"Unknown {kind} {str(name)!r}. {hint} {advice}".rstrip())


def require_choice(option: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not one of `choices`."""
    if value not in choices:
        allowed = ", ".join(map(repr, choices))
        raise InputError(f"{option} must be one of {allowed}, not {value!r}.")


def require_count(option: str, value: object, least: int = 1, most: int | None = None) -> int:
    """Return `value` as an int, refusing anything but a whole number in the range."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{option} must be a whole number, not {value!r}.")
    count = int(value)
    if count < least:
        raise InputError(f"{option} must be at least {least:,}, not {count:,}.")
    if most is not None and count > most:
        raise InputError(f"{option} must be at most {most:,}, not {count:,}.")
    return count
