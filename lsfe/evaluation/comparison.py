"""Run scores and searches on the same worlds, and measure each graph."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue

import numpy as np

from lsfe.checks.guards import invented_edges
from lsfe.cores import evaluating_threads
from lsfe.dataset import Dataset
from lsfe.discovery import SEARCHES, Found, SearchSettings
from lsfe.discovery.pipeline import orient, prepare_table
from lsfe.discovery.searches.hidden.table import orient_with_hidden_causes
from lsfe.errors import InputError, ScoreError
from lsfe.evaluation.fitness import loss, target_for, wrong_pairs
from lsfe.graphs import (
    Graph,
    Marks,
    adjustment_distance,
    compare,
    forced_extension_of,
    marks_of,
    wrong_marks,
)
from lsfe.learning.finders import Finder, SearchRequest, finders_for
from lsfe.learning.learner import DEFAULT_SCORE, chosen_score
from lsfe.learning.result import LearnedGraph
from lsfe.scores import Score
from lsfe.worlds import World

_COUNTED = (
    "shd",
    "missing",
    "extra",
    "reversed",
    "adjacency_precision",
    "adjacency_recall",
    "adjacency_f1",
    "arrow_precision",
    "arrow_recall",
    "arrow_f1",
    "true_adjacency_rate",
    "false_adjacency_rate",
)

Measures = dict[str, float]
Orientation = Callable[[Dataset, Found, SearchRequest], Graph | Marks]
"""The graph that is measured, from the prepared table, what was found in it, and how."""


@dataclass
class Entry:
    """One score under one search, with its measures on each world, or else why it failed.

    A search that only tests has no `score`, and the empty graph has neither. `score_for` gives the
    score that reads a world, since a name such as `bic` stands for one of each kind.
    """

    score: str | None
    settings: SearchSettings | None = None
    score_for: Callable[[World], Score] | None = None
    measures: list[Measures] = field(default_factory=list)
    seconds: float = 0.0
    error: str | None = None

    @property
    def search(self) -> str | None:
        return self.settings.name if self.settings else None

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.score, self.search))) or "empty graph"


@dataclass(frozen=True)
class Contest:
    """`worlds` describes each world. The last entry is the empty graph."""

    worlds: list[dict[str, str | int]]
    entries: list[Entry]


def oriented(dataset: Dataset, found: Found, request: SearchRequest, dag: bool = False) -> Graph:
    return orient(dataset, found, request.score, dag=dag)


def with_hidden_causes(dataset: Dataset, found: Found, request: SearchRequest) -> Marks:
    return orient_with_hidden_causes(dataset, found, request.settings)


def entries_for(scores: Sequence[str], searches: Sequence[SearchSettings]) -> list[Entry]:
    """Every score under every search."""

    def score_for(name: str, settings: SearchSettings, world: World) -> Score:
        try:
            return chosen_score(name, world.table, settings)[0]
        except ScoreError as error:
            raise ScoreError(f"{name}: {error}") from None

    if len({each.name for each in searches}) < len(set(searches)):
        raise InputError("a search is named with two efforts; evaluate them one at a time")
    entries = {}
    for settings in searches:
        for name in scores if SEARCHES[settings.name].uses_score else [None]:
            reader = partial(score_for, name or DEFAULT_SCORE, settings)
            entries[name, settings.name] = Entry(name, settings, reader)
    return list(entries.values())


def hold_contest(
    entries: Sequence[Entry],
    world_at: Callable[[int], World],
    count: int,
    seed: int,
    progress: Callable[[str], None],
    orientation: Orientation = oriented,
) -> Contest:
    """Fill in the entries. Worlds are drawn anew for each, so memory does not grow with them.

    Raises before any search if a score cannot be read, or cannot read one of the worlds.
    """
    floor, described, costs = Entry(None), [], []
    worlds_by_score: list[dict[str, list[int]]] = [defaultdict(list) for _ in entries]
    for index, world in enumerate(map(world_at, range(count))):
        described.append(_described(world))
        costs.append(world.dataset.rows * world.dataset.nodes**2)
        for entry, own in zip(entries, worlds_by_score, strict=True):
            assert entry.score_for
            own[entry.score_for(world).source].append(index)
        floor.measures.append(_of_nothing(world, orientation is with_hidden_causes))
    for number, (entry, own) in enumerate(zip(entries, worlds_by_score, strict=True), 1):
        progress(f"{number} of {len(entries)}: {entry.label}")
        results: dict[int, tuple[Measures, float]] = {}
        try:
            for indices in own.values():
                largest = world_at(max(indices, key=costs.__getitem__))
                met = _meet(entry, largest, world_at, indices, seed, orientation)
                results.update(zip(indices, met, strict=True))
        except ScoreError as error:
            entry.error = str(error)
            continue
        entry.measures = [results[index][0] for index in range(count)]
        entry.seconds = float(np.median([seconds for _, seconds in results.values()]))
    return Contest(described, [*entries, floor])


def contest_on_table(
    entries: Sequence[Entry],
    world: World,
    learn_with: Callable[[str, SearchSettings], LearnedGraph],
    progress: Callable[[str], None],
    hidden: bool,
) -> Contest:
    """Fill in the entries from what `learn` gives for a score and a search on a user's table."""
    for entry in entries:
        assert entry.score_for
        entry.score_for(world)
    for number, entry in enumerate(entries, 1):
        progress(f"{number} of {len(entries)}: {entry.label}")
        assert entry.settings
        started = time.perf_counter()
        try:
            learnt = learn_with(entry.score or DEFAULT_SCORE, entry.settings)
        except ScoreError as error:
            entry.error = str(error)
            continue
        entry.seconds = time.perf_counter() - started
        graph = learnt.marks if hidden else learnt.graph
        entry.measures = [measures_of(world, Found(graph != 0, is_dag=False), graph)]
    floor = Entry(None, measures=[_of_nothing(world, hidden)])
    return Contest([_described(world)], [*entries, floor])


def _described(world: World) -> dict[str, str | int]:
    sizes = {"nodes": world.dataset.nodes, "rows": world.dataset.rows}
    return {"family": world.family, **sizes, "edges": int(world.truth.sum())}


def _of_nothing(world: World, hidden: bool) -> Measures:
    empty = np.zeros_like(world.truth)
    return measures_of(world, Found(empty, is_dag=True), marks_of(empty) if hidden else empty)


def _meet(
    entry: Entry,
    largest: World,
    world_at: Callable[[int], World],
    indices: Sequence[int],
    seed: int,
    orientation: Orientation,
) -> list[tuple[Measures, float]]:
    """The measures and the seconds on these worlds, all of which one score reads."""
    assert entry.score_for
    assert entry.settings
    request = SearchRequest(entry.score_for(largest), None, entry.settings, None)
    idle: SimpleQueue[Finder] = SimpleQueue()

    def meet(index: int) -> tuple[Measures, float]:
        world, find = world_at(index), idle.get()
        try:
            started = time.perf_counter()
            dataset = prepare_table(world.dataset, request.score.kind, seed).dataset
            found = find(dataset, seed)
            graph = orientation(dataset, found, request)
            seconds = time.perf_counter() - started
            return measures_of(world, found, graph), seconds
        finally:
            idle.put(find)

    threads = evaluating_threads(len(indices))
    with finders_for(request, largest.dataset, threads) as finders:
        for finder in finders:
            idle.put(finder)
        # The first world goes alone, since it compiles the score for all threads.
        results, pool = [meet(indices[0])], ThreadPoolExecutor(threads)
        try:
            return [*results, *pool.map(meet, indices[1:])]
        finally:
            pool.shutdown(cancel_futures=True)


def measures_of(world: World, found: Found, graph: Graph | Marks) -> Measures:
    """Of the graph that a user gets. Edge marks are compared with the true ancestral graph's.

    NHD and `dag_arrow_f1` are between DAGs, as in the L-SFE paper.
    """
    own: Measures
    if graph.dtype != np.bool_:
        errors, own = (
            compare(world.ancestral, graph),
            {"wrong_marks": wrong_marks(world.ancestral, graph)},
        )
    else:
        graph = graph.astype(np.bool_)
        target = target_for(world, graph)
        errors = compare(target, graph)
        own = {
            "wrong_pairs": wrong_pairs(world, graph),
            "nhd": loss("nhd", world, found, errors),
            "dag_arrow_f1": compare(world.truth, forced_extension_of(found.graph)).arrow_f1,
            "adjustment_distance": adjustment_distance(target, graph),
        }
    links = world.truth if world.full is None else world.full
    invented = invented_edges(links, graph != 0)
    return {name: getattr(errors, name) for name in _COUNTED} | own | {"invented": invented}
