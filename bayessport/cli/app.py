"""The ``bayessport`` process. It imports little, so that Ctrl-C is caught from the start."""

import gc
import os
import signal
import sys
from typing import NoReturn

_INTERRUPTED = 128 + signal.SIGINT


def main() -> None:
    """Run the command line, and end without a traceback however it is stopped."""
    # A fifth of a short command would go on searching the libraries' objects for garbage.
    gc.set_threshold(500_000)
    for stream, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, stream) is None:  # It was closed, as by 2>&-.
            setattr(sys, stream, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        from bayessport.cli.failures import run

        run(sys.argv[1:])
    finally:
        # Libraries turn an interrupt into errors of their own, and leave threads at work.
        if signal.signal(signal.SIGINT, signal.SIG_DFL) is signal.SIG_DFL:
            os._exit(_INTERRUPTED)
        gc.freeze()


def _interrupt(*_: object) -> NoReturn:
    """Unwind, so that a half-written file is removed. A second Ctrl-C does not wait."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Inside a callback from compiled code, Python would print the exception and carry on.
    sys.unraisablehook = lambda _: os._exit(_INTERRUPTED)
    raise KeyboardInterrupt
