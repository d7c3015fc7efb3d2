"""Running a search, or one local score, on a table in the user's own column order."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from lsfe.discovery.aides import aided
from lsfe.discovery.compiler.binding import Scorer
from lsfe.discovery.compiler.native.structure import FlagMatrix, FloatMatrix
from lsfe.discovery.evaluation import CompiledFailure, Evaluation
from lsfe.discovery.hooks import look_at_table
from lsfe.discovery.knowledge import Knowledge, require_acyclic, within
from lsfe.discovery.problem import Problem
from lsfe.discovery.searches.climbing import toggle_gains
from lsfe.discovery.searches.experiments import directed_by_experiments
from lsfe.discovery.searches.registry import SEARCHES, Found
from lsfe.discovery.searches.settings import SearchSettings
from lsfe.discovery.statistics.table import Statistics
from lsfe.errors import InputError


def search(
    statistics: Statistics,
    scorer: Scorer,
    settings: SearchSettings,
    *,
    seed: int = 0,
    knowledge: Knowledge | None = None,
    constants: Mapping[str, float] | None = None,
    start: FlagMatrix | None = None,
) -> Found:
    """Find a graph. The result is a function of the arguments, but not of the columns' order.

    `constants` override the score's defaults. `start` is a DAG to begin from. Raises ScoreError,
    naming the family and the cause, if the score raises or returns NaN, +inf or no number.
    """
    statistics, constants = look_at_table(statistics, scorer, constants)
    graphs = _constraints(statistics, knowledge, start)
    problem = Problem(statistics, scorer, constants, settings, seed, *graphs)
    try:
        found = _solve(problem)
    except CompiledFailure:
        found = _solve(replace(problem, scorer=scorer.interpreted()))
    columns, nodes = statistics.columns.tolist(), np.argsort(statistics.columns)
    triples = tuple((columns[a], columns[middle], columns[b]) for a, middle, b in found.ambiguous)
    return Found(found.graph[nodes].take(nodes, axis=1), found.is_dag, triples)


def local_score(
    statistics: Statistics,
    scorer: Scorer,
    child: int,
    parents: Iterable[int],
    constants: Mapping[str, float] | None = None,
) -> float:
    """The score of one family of columns; -inf if it is not allowed. Raises as `search` does."""
    statistics, constants = look_at_table(statistics, scorer, constants)
    parents = list(parents)
    if len({child, *parents} & set(range(statistics.nodes))) <= len(parents):
        raise InputError(f"child {child} and parents {parents} must be different columns")
    evaluation = Evaluation(statistics, scorer, constants, len(parents))
    members = np.zeros((1, statistics.nodes), np.bool_)
    members[0, parents] = True
    children = np.flatnonzero(statistics.columns == child)
    try:
        with np.errstate(all="ignore"):
            return float(evaluation.scores(children, members[:, statistics.columns])[0])
    except CompiledFailure:
        return local_score(statistics, scorer.interpreted(), child, parents, constants)


def edge_gains(
    statistics: Statistics, scorer: Scorer, dag: FlagMatrix, among: FlagMatrix
) -> FloatMatrix:
    """What each edge i → j adds to a shipped score of j, beside j's other parents in the DAG.

    An edge that neither the DAG nor `among` has is not priced, and gains -inf.
    """
    statistics, constants = look_at_table(statistics, scorer, None)
    graphs = _constraints(statistics, within(among | dag, None), dag)
    problem = Problem(statistics, scorer, constants, SearchSettings("hc"), 0, *graphs)
    gains = toggle_gains(problem.oracle(0), problem.start, np.arange(statistics.nodes)).T
    nodes = np.argsort(statistics.columns)
    return np.where(problem.start & np.isfinite(gains), -gains, gains)[nodes].take(nodes, axis=1)


def _solve(problem: Problem) -> Found:
    chosen = SEARCHES[problem.settings.name]
    with np.errstate(all="ignore"):
        with aided(problem):
            found = problem.solve()
        if problem.statistics.dataset.intervened is not None and not found.is_dag:
            found = directed_by_experiments(problem, found)
        if chosen.uses_score and problem.scorer.compiled and not problem.scorer.score.trusted:
            _compare_with_interpreter(problem, found.graph)
    return found


def _compare_with_interpreter(problem: Problem, graph: FlagMatrix) -> None:
    """Numba's integers overflow, and its `math` does not raise. A few families show most of it."""
    by_size = np.argsort(graph.sum(axis=0), kind="stable")
    children = by_size[[0, len(by_size) // 2, -1]]
    members = graph.T[children]
    # One family has a parent even if the graph is empty.
    members[0, np.flatnonzero(problem.allowed[:, children[0]])[:1]] = True
    compiled, interpreted = (
        each.evaluation.scores(children, members)
        for each in (problem, replace(problem, scorer=problem.scorer.interpreted()))
    )
    if not np.allclose(compiled, interpreted, rtol=1e-7, atol=1e-7):
        raise CompiledFailure


def _constraints(
    statistics: Statistics, knowledge: Knowledge | None, start: FlagMatrix | None
) -> tuple[FlagMatrix, FlagMatrix, FlagMatrix]:
    """The allowed edges, the required edges and the first graph, in canonical order."""

    def canonical(graph: FlagMatrix) -> FlagMatrix:
        return np.asarray(graph, np.bool_)[statistics.columns].take(statistics.columns, axis=1)

    allowed = np.outer(~statistics.constant, ~statistics.constant)
    np.fill_diagonal(allowed, False)
    allowed[:, statistics.always_set] = False
    required = np.zeros_like(allowed)
    if knowledge is not None:
        knowledge.check(statistics.nodes)
        required = canonical(knowledge.required)
        allowed = allowed & ~canonical(knowledge.forbidden) | required
    if start is None:
        return allowed, required, required
    if start.shape != allowed.shape:
        raise InputError(f"the starting graph must have {statistics.nodes} nodes")
    first = canonical(start) & allowed | required
    nodes = np.argsort(statistics.columns)
    require_acyclic(first[nodes][:, nodes], "the starting graph and the required edges")
    return allowed, required, first
