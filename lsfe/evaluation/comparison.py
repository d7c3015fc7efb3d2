"""Run scores and searches on the same worlds, and measure each graph."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import SimpleQueue

import numpy as np

from lsfe.dataset import Dataset, Kind
from lsfe.discovery import SEARCHES, Found, SearchSettings
from lsfe.errors import ScoreError
from lsfe.evaluation.fitness import comparable, loss
from lsfe.graphs import adjustment_distance, compare, forced_extension_of
from lsfe.learning.bootstrap import available_cores
from lsfe.learning.finders import Finder, Task, finders_for
from lsfe.scores import resolve_score
from lsfe.worlds import World

METRICS = (
    "shd",
    "nhd",
    "missing",
    "extra",
    "reversed",
    "adjacency_precision",
    "adjacency_recall",
    "adjacency_f1",
    "arrow_precision",
    "arrow_recall",
    "arrow_f1",
    "dag_arrow_f1",
    "true_adjacency_rate",
    "false_adjacency_rate",
    "adjustment_distance",
)
MOST_THREADS = 8

Measures = dict[str, float]


@dataclass
class Entry:
    """One score under one search, with its measures on each world, or else why it failed.

    A search that only tests has no `score`, and the empty graph has neither.
    """

    score: str | None
    search: str | None
    task: Task | None = None
    measures: list[Measures] = field(default_factory=list)
    seconds: float = 0.0
    error: str | None = None

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.score, self.search))) or "empty graph"


@dataclass(frozen=True)
class Contest:
    """`worlds` describes each world. The last entry is the empty graph."""

    worlds: list[dict[str, str | int]]
    entries: list[Entry]


def entries_for(
    scores: Sequence[str], searches: Sequence[SearchSettings], kind: Kind
) -> list[Entry]:
    """Every score under every search. Raises at once for a score that cannot be read."""
    resolved = {}
    for name in scores:
        try:
            resolved[name] = resolve_score(name, kind)
        except ScoreError as error:
            raise ScoreError(f"{name}: {error}") from None
    entries = {}
    for settings in searches:
        for name, score in resolved.items():
            if SEARCHES[settings.name].uses_score:
                entry = Entry(name, settings.name, Task(score, None, settings, None))
            else:
                unused = resolve_score("bic", kind)
                entry = Entry(None, settings.name, Task(unused, None, settings, None))
            entries[entry.score, entry.search] = entry
    return list(entries.values())


def hold_contest(
    entries: Sequence[Entry],
    world_at: Callable[[int], World],
    count: int,
    seed: int,
    progress: Callable[[str], None],
) -> Contest:
    """Fill in the entries. Worlds are drawn anew for each, so memory does not grow with them."""
    floor, largest = Entry(None, None), Dataset(np.empty((0, 0)))
    described: list[dict[str, str | int]] = []
    for world in map(world_at, range(count)):
        dataset, edges = world.dataset, int(world.truth.sum())
        sizes = {"nodes": dataset.nodes, "rows": dataset.rows, "edges": edges}
        described.append({"family": world.family, **sizes})
        floor.measures.append(measures_of(world, Found(np.zeros_like(world.truth), is_dag=True)))
        largest = max(largest, dataset, key=lambda each: each.rows * each.nodes**2)
    for number, entry in enumerate(entries, 1):
        progress(f"{number} of {len(entries)}: {entry.label}")
        assert entry.task is not None
        threads = min(available_cores(), MOST_THREADS, count)
        try:
            with finders_for(entry.task, largest, threads) as finders:
                _enter(entry, finders, world_at, count, seed)
        except ScoreError as error:
            entry.error = str(error)
    return Contest(described, [*entries, floor])


def _enter(
    entry: Entry, finders: list[Finder], world_at: Callable[[int], World], count: int, seed: int
) -> None:
    idle: SimpleQueue[Finder] = SimpleQueue()
    for finder in finders:
        idle.put(finder)

    def meet(index: int) -> tuple[Measures, float]:
        world, find = world_at(index), idle.get()
        try:
            started = time.perf_counter()
            found = find(world.dataset, seed)
            seconds = time.perf_counter() - started
            return measures_of(world, found), seconds
        finally:
            idle.put(find)

    # The first world goes alone, since it compiles the score for all threads.
    results, pool = [meet(0)], ThreadPoolExecutor(len(finders))
    try:
        results += pool.map(meet, range(1, count))
    finally:
        pool.shutdown(cancel_futures=True)
    entry.measures = [measures for measures, _ in results]
    entry.seconds = float(np.median([seconds for _, seconds in results]))


def measures_of(world: World, found: Found) -> Measures:
    """As fitness compares them. NHD and `dag_arrow_f1` are between DAGs, as in the L-SFE paper."""
    graphs = comparable(world, found)
    comparison = compare(*graphs)
    special = {
        "nhd": loss("nhd", world, found, comparison),
        "dag_arrow_f1": compare(world.truth, forced_extension_of(found.graph)).arrow_f1,
        "adjustment_distance": adjustment_distance(*graphs),
    }
    return {m: special[m] if m in special else getattr(comparison, m) for m in METRICS}
