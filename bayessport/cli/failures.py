"""Running a command so that its warnings and failures reach the user as plain messages."""

import errno
import os
import re
import sys
import warnings
from typing import Any, NoReturn

from bayessport.cli.commands import app
from bayessport.core.errors import InputError
from bayessport.core.notes import REWORD, printable

# How the library's messages write the options that have the same name here.
_KEYWORD = re.compile(
    r"\b(dynamic|hindsight|inactive|likelihood|method|outcome|prior|unknown|unseen)"
    r"=(True|False|'\w+')"
)
_BAD_PATH = (errno.ENAMETOOLONG, errno.ENOENT, errno.ENOTDIR, errno.EISDIR)


def run(arguments: list[str]) -> None:
    """Run one command. Bad input gives one message and exit status 2."""
    wording = REWORD.set(_as_typed)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(arguments, prog_name="bayessport")
    except InputError as error:
        _fail(str(error), status=2)
    except MemoryError:
        _fail("Out of memory. Ask for fewer draws, or use less data.", status=1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _fail(where + (error.strerror or str(error)), status=2 if error.errno in _BAD_PATH else 1)
    finally:
        REWORD.reset(wording)


def _as_typed(message: str) -> str:
    """Respell Python's keywords as options.

    Examples
    --------
    >>> _as_typed("Try dynamic=False or method='nuts'.")
    'Try --no-dynamic or --method nuts.'
    """

    def option(found: re.Match[str]) -> str:
        name, value = found.groups()
        flags = {"True": f"--{name}", "False": f"--no-{name}"}
        return flags.get(value, f"--{name} {value[1:-1]}")

    return _KEYWORD.sub(option, message)


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"Warning: {printable(_as_typed(str(message)))}", file=sys.stderr)


def _fail(message: str, status: int) -> NoReturn:
    print("Error: " + "\n".join(map(printable, _as_typed(message).split("\n"))), file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes once more on exit, and would print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
