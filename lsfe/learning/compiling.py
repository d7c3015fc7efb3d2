"""The first search on a machine: telling the user why it takes longer, and hastening it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba.core import event

from lsfe.dataset import Dataset
from lsfe.discovery import SearchSettings
from lsfe.discovery.compiler.ahead import compilers_are_waiting, compiling_ahead
from lsfe.discovery.compiler.native.cache import ContentCache
from lsfe.discovery.compiler.native.cache_folder import has_entries

NOTICE = "Compiling the search. This takes some seconds, and happens only once."


@contextmanager
def attending_compilation(
    dataset: Dataset, settings: SearchSettings, tell: Callable[[str], None] | None
) -> Iterator[None]:
    """At the first machine code that the cache lacks, give the notice and engage spare cores."""
    with ExitStack() as stack:

        def begin() -> None:
            if tell:
                tell(NOTICE)
            if settings.name == "iterated":
                stack.enter_context(compiling_ahead(dataset.kind))

        # A sandbox compiles in a process of its own, so only an empty cache gives it away.
        if has_entries() and not compilers_are_waiting():
            stack.enter_context(event.install_listener("numba:compile", _AtFirstMiss(begin)))
        else:
            begin()
        yield


class _AtFirstMiss(event.Listener):
    def __init__(self, action: Callable[[], None]) -> None:
        self._pending = [action]

    def on_start(self, event: Any) -> None:
        # A caller's own function is compiled in every process, so it is no miss.
        if self._pending and isinstance(event.data["dispatcher"]._cache, ContentCache):
            self._pending.pop()()

    def on_end(self, event: Any) -> None:
        pass
