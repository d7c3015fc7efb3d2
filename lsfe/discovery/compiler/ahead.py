"""Compiling the default search on spare cores, while the first search of a machine compiles too.

Other processes fill the disk cache, in an order that has each kernel there before the search needs
it. Nothing depends on them: what they have not finished in time, the search compiles itself.
"""

import contextlib
import gc
import os
import pkgutil
import subprocess
import sys
from collections.abc import Iterator
from typing import cast

from lsfe.cores import available_cores
from lsfe.dataset import Kind

_MOST_PROCESSES = 3
_SCORE = "score:"
_WANDER, _CLIMB = "searches.ordering.perturbation:wander", "searches.climbing:_walk"
_ARCHIVE = "searches.ordering.archive:fit_by_archive"
# Most of its helpers are those of `wander`, so it costs little in the same process.
_DESCEND = "searches.ordering.reinsertion:_descend"
_FOR_ANY_TABLE = (_WANDER,)
_BY_KIND: dict[Kind, tuple[str, ...]] = {
    "discrete": (
        _CLIMB,
        _ARCHIVE,
        "searches.ordering.order:_begin",
        "searches.ordering.scouting:scout",
        "searches.ordering.scouting:offer",
        "oracle:score_families",
        "statistics.counting:measure",
    ),
    "continuous": (
        _DESCEND,
        _ARCHIVE,
        f"{_SCORE}continuous",
        "statistics.blocks:find_residuals",
        _CLIMB,
    ),
    "mixed": (
        _DESCEND,
        f"{_SCORE}mixed",
        "statistics.counting:measure",
        "statistics.counting:count_levels",
        "statistics.blocks:count_curves",
        _ARCHIVE,
    ),
}
_started: list[subprocess.Popen[bytes]] = []


@contextlib.contextmanager
def starting_compilers() -> Iterator[None]:
    """Within this block, processes begin on what any table needs, and then wait for names."""
    # -P keeps the current folder, which may hold anyone's files, off the path.
    command = [sys.executable, "-P", "-m", __name__]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    with contextlib.ExitStack() as stack:
        stack.callback(_started.clear)
        for place in range(min(available_cores() - 1, _MOST_PROCESSES)):
            with contextlib.suppress(OSError):
                process = subprocess.Popen(
                    [*command, *_FOR_ANY_TABLE[place : place + 1]],
                    bufsize=0,
                    env=environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                stack.enter_context(process)
                stack.callback(process.kill)
                _started.append(process)
        yield


def compilers_are_waiting() -> bool:
    return bool(_started)


@contextlib.contextmanager
def compiling_ahead(kind: Kind) -> Iterator[None]:
    with contextlib.nullcontext() if _started else starting_compilers():
        processes, _started[:] = list(_started), []
        for first, process in enumerate(processes):
            assert process.stdin
            with contextlib.suppress(OSError), process.stdin as names:
                names.write(" ".join(_BY_KIND[kind][first :: len(processes)]).encode())
        yield


def compile_named(names: list[str]) -> None:
    from lsfe.discovery.compiler.binding import bind
    from lsfe.discovery.compiler.native.compilation import compile_as_annotated
    from lsfe.scores import function_of, resolve_score

    for name in names:
        if name.startswith(_SCORE):
            score = resolve_score("evolved", cast(Kind, name.removeprefix(_SCORE)))
            bind(score, function_of(score), compiled=True)
        else:
            compile_as_annotated(pkgutil.resolve_name(f"lsfe.discovery.{name}"))


if __name__ == "__main__":
    gc.disable()
    # These need no word of the table, which the owner may still be reading.
    compile_named(sys.argv[1:])
    compile_named(sys.stdin.read().split())
