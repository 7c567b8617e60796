"""One-line notes on standard error: what was read, assumed or left out."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_QUIET = ContextVar("quiet", default=False)
# The command line sets this, to spell options as they are typed there.
REWORD: ContextVar[Callable[[str], str]] = ContextVar("reword", default=str)
# Control characters and bidirectional overrides, which a terminal would obey.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    r"""Spell out control characters, so that users' text cannot steer a terminal.

    Examples
    --------
    >>> print(printable("\x1b[31mReds"))
    \x1b[31mReds
    """
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def note(message: str) -> None:
    """Tell the user something on standard error, unless inside `quiet`."""
    if not is_quiet():
        print(printable(REWORD.get()(message)), file=sys.stderr)


def is_quiet() -> bool:
    """Whether notes and progress bars are turned off."""
    return _QUIET.get()


@contextmanager
def quiet() -> Iterator[None]:
    """Turn off notes and progress bars inside a ``with`` block. Warnings and errors stay.

    Examples
    --------
    >>> with quiet():
    ...     note("Nobody sees this.")
    """
    token = _QUIET.set(True)
    try:
        yield
    finally:
        _QUIET.reset(token)
