"""Progress bars for long work: shown in a terminal or in Jupyter, never in a pipe."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager

from bayessport.core.notes import is_quiet

# Work that ends sooner than this shows no bar, and never imports the library that draws it.
_PATIENCE_SECONDS = 0.7


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that reports how much of `total` is done so far."""
    if is_quiet() or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield lambda done: None
        return

    started = time.monotonic()
    show: Callable[[float], None] | None = None
    with ExitStack() as stack:

        def report(done: float) -> None:
            nonlocal show
            if show is None and time.monotonic() - started > _PATIENCE_SECONDS:
                show = stack.enter_context(_bar(description, total))
            if show is not None:
                show(done)

        yield report


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate over `items` behind a progress bar."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    with progress(description, total) as report:
        for done, item in enumerate(items, start=1):
            yield item
            report(done)


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda done: bar.update(task, completed=done)
