"""Running one score's search: in this process, or for a score file in the sandbox."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lsfe import discovery
from lsfe.dataset import Dataset
from lsfe.discovery import Found, Knowledge, SearchSettings
from lsfe.discovery.compiler.compile_policy import Tally
from lsfe.discovery.cost import generous_seconds
from lsfe.graphs import apply_meek_rules
from lsfe.scores import Score, function_of
from lsfe.scores.form import RAW
from lsfe.tables import Table

Finder = Callable[[Dataset, int], Found]
"""Finds a dataset's graph from a seed. It serves one thread at a time."""

FIRST_CALL_SECONDS = 10
BYTES_PER_CELL = 32
FEWEST_TELLING_ROWS = 10


@dataclass(frozen=True)
class SearchRequest:
    """`function` is the caller's own callable, if the score is one.

    `on_note` is told if the score would repay compiling but cannot be compiled. Raw scores
    never are, and get no note.
    """

    score: Score
    function: Callable[..., Any] | None
    settings: SearchSettings
    knowledge: Knowledge | None
    on_note: Callable[[str], None] | None = None

    @property
    def confined(self) -> bool:
        return self.function is None and not self.score.trusted

    def explain_slowness(self, not_compiled: str) -> None:
        if not_compiled and self.on_note and not set(RAW) & set(self.score.statistics):
            self.on_note(f"The score runs slowly, since it cannot be compiled: {not_compiled}.")


@contextmanager
def open_finders(request: SearchRequest, table: Table, count: int) -> Iterator[list[Finder]]:
    """Finders for `count` threads, for the table and its resamples. Use one alone first."""
    stand_ins = _stand_ins(request, table)
    columns = [each for each in _searched_columns(request.score, table) if each not in stand_ins]
    whole = columns == list(range(len(table.names)))
    if not whole and (known := request.knowledge):
        rules = (matrix[np.ix_(columns, columns)] for matrix in (known.required, known.forbidden))
        request = replace(request, knowledge=Knowledge(*rules))
    with finders_for(request, table.dataset, count) as finders:
        yield finders if whole else [partial(_find_among, columns, stand_ins, f) for f in finders]


@contextmanager
def finders_for(request: SearchRequest, like: Dataset, count: int) -> Iterator[list[Finder]]:
    """Finders that search every column of datasets of about this size."""
    with ExitStack() as stack:
        if request.confined:
            yield [_Confined(request, like, stack) for _ in range(count)]
        else:
            yield [_InProcess(request)] * count


def _searched_columns(score: Score, table: Table) -> list[int]:
    """The engine orders columns by their contents, so only copies need ordering, by name.

    Unusable columns are left out, except for a score that knows columns by their positions.
    """
    every = set(RAW) & set(score.statistics) or len(table.usable) < 2
    moves = {
        place: by_name
        for group in table.copies
        for place, by_name in zip(group, sorted(group, key=table.names.__getitem__), strict=True)
    }
    return [moves.get(c, c) for c in (range(len(table.names)) if every else table.usable)]


def _stand_ins(request: SearchRequest, table: Table) -> dict[int, int]:
    """For each copy of a column, the one that is searched in its place: the first by name.

    Side by side, copies would share out their edges, hide colliders and pass every test of
    independence. Columns that hardly vary may be equal by chance, so the score judges those.
    """
    if set(RAW) & set(request.score.statistics) or request.settings.max_parents == 0:
        return {}
    stand_ins: dict[int, int] = {}
    dataset = table.dataset
    for group in table.copies:
        first, *others = sorted(group, key=table.names.__getitem__)
        commonest = np.unique(dataset.values[:, first], return_counts=True)[1].max()
        if dataset.rows - commonest >= FEWEST_TELLING_ROWS:
            stand_ins |= {c: first for c in others if _treated_alike(first, c, request, dataset)}
    return stand_ins if len(table.usable) - len(stand_ins) >= 2 else {}


def _treated_alike(first: int, copy: int, request: SearchRequest, dataset: Dataset) -> bool:
    """Whether neither experiments nor knowledge set the two columns apart."""
    if (cells := dataset.intervened) is not None and (cells[:, first] != cells[:, copy]).any():
        return False
    if (known := request.knowledge) is None:
        return True
    others = np.delete(np.arange(dataset.nodes), [first, copy])
    return not known.forbidden[first, copy] and not any(
        required[copy].any() or (forbidden[first, others] != forbidden[copy, others]).any()
        for required, forbidden in (
            (known.required, known.forbidden),
            (known.required.T, known.forbidden.T),
        )
    )


def _find_among(
    columns: list[int], stand_ins: dict[int, int], find: Finder, dataset: Dataset, seed: int
) -> Found:
    found = find(dataset.select(columns=columns), seed)
    graph = np.zeros((dataset.nodes, dataset.nodes), np.bool_)
    graph[np.ix_(columns, columns)] = found.graph
    triples = tuple((columns[a], columns[middle], columns[b]) for a, middle, b in found.ambiguous)
    for copy, first in stand_ins.items():
        graph[first, copy], graph[copy, first] = True, not found.is_dag
    if stand_ins and not found.is_dag:
        graph = apply_meek_rules(graph, ambiguous=triples)
    return Found(graph, found.is_dag, triples)


class _InProcess:
    def __init__(self, request: SearchRequest) -> None:
        self._request, self._tally = request, Tally(request.score)
        self._scorers: dict[bool, discovery.Scorer] = {}

    def __call__(self, dataset: Dataset, seed: int) -> Found:
        request, statistics = self._request, discovery.prepare(dataset)
        self._tally.add(dataset, request.settings)
        compiled = request.score.trusted or (
            bool(request.score.source) and self._tally.worth_compiling
        )
        if compiled not in self._scorers:
            function = request.function or function_of(request.score)
            self._scorers[compiled] = discovery.bind(request.score, function, compiled=compiled)
            request.explain_slowness(self._scorers[compiled].not_compiled)
        return discovery.search(
            statistics,
            self._scorers[compiled],
            request.settings,
            seed=seed,
            knowledge=request.knowledge,
        )


class _Confined:
    def __init__(self, request: SearchRequest, like: Dataset, stack: ExitStack) -> None:
        from lsfe import confined

        confined.check_policy(request.score.source)
        confined.require_confinement()
        megabytes = confined.Limits().memory_megabytes + BYTES_PER_CELL * like.values.size // 2**20
        limits = confined.Limits(cpu_seconds=FIRST_CALL_SECONDS, memory_megabytes=megabytes)
        engine = confined.ConfinedEngine(
            [like.kind], [request.settings.name], limits, few_scores=True
        )
        self._engine, self._request = stack.enter_context(engine), request
        self._job = confined.Job("table", request.settings, knowledge=request.knowledge)
        self._tally = Tally(request.score)

    def __call__(self, dataset: Dataset, seed: int) -> Found:
        engine, score, key = self._engine, self._request.score, self._job.key
        is_first = key not in engine
        engine.share(key, dataset)
        if is_first and not engine.has_code_of(score):
            # A score that never returns is better stopped now than after a whole search's time.
            engine.probe(score, key, [(0, [])])
        seconds = generous_seconds(self._request.settings, dataset.nodes, dataset.rows)
        self._tally.add(dataset, self._request.settings)
        jobs, compiled = [replace(self._job, seed=seed)], self._tally.worth_compiling or None
        outcome = engine.search(score, jobs, cpu_seconds=seconds, compiled=compiled)
        if compiled:
            self._request.explain_slowness(outcome.not_compiled)
        return outcome.found[0]
