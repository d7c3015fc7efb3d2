"""Running the independent parts of a search at once. Their number never changes a result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from lsfe.cores import available_cores

Result = TypeVar("Result")

_LEAST_CELLS = 1_000_000
_single = False


def keep_to_one_thread() -> None:
    """For a process that may start no threads, as in the sandbox."""
    global _single
    _single = True


def thread_count() -> int:
    return 1 if _single else available_cores()


def at_once(calls: Sequence[Callable[[], object]], threads: int) -> None:
    """Each call should be brief, since Ctrl-C waits for those that have begun.

    The first runs in this thread, so it may be the user's own code.
    """
    if min(threads, len(calls)) < 2:
        for call in calls:
            call()
        return
    pool = ThreadPoolExecutor(threads - 1)
    try:
        others = [(call, pool.submit(call)) for call in calls[1:]]
        calls[0]()
        for call, future in reversed(others):
            if future.cancel():
                call()
            else:
                future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def mapped(function: Callable[[Any], Result], items: Iterable[Any], cells: int) -> Iterator[Result]:
    """As `map`, but on all cores if it is for a table of many cells. Each call should be brief."""
    if cells < _LEAST_CELLS or thread_count() == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(thread_count())
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)
