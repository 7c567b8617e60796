"""Using every core for work that releases the interpreter lock, as NumPy and our kernels do."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from bayessport.core.progress import track

# Our work is bound by memory traffic well before this many threads.
_MOST_THREADS = 16
# Below this many operations, starting threads costs more than it saves.
_THREADED_OPERATIONS = 500_000


def in_threads[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    description: str | None,
    operations: int | None = None,
) -> Iterator[Result]:
    """Yield ``work(item)`` for each item in order, working on all cores behind a progress bar.

    There is no bar without a `description`, and no thread for only a few `operations` in all.
    """
    if operations is not None and operations < _THREADED_OPERATIONS:
        return map(work, items)
    results = _results(work, items)
    return results if description is None else track(results, description, len(items))


def _results[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = min(cores or 1, _MOST_THREADS, len(items))
    if threads <= 1:
        yield from map(work, items)
        return
    # Few items are started ahead, which bounds memory and lets Ctrl-C end the work soon.
    started: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
