"""Hill climbing and tabu search: add, remove or reverse one edge at a time."""

import math

import numpy as np

from lsfe.discovery.compiler.native.compilation import helper, kernel
from lsfe.discovery.compiler.native.structure import (
    FlagMatrix,
    FloatMatrix,
    Floats,
    IntegerMatrix,
    Integers,
    Structure,
)
from lsfe.discovery.cost import usual_families
from lsfe.discovery.oracle import (
    WORK_PER_CALL,
    Oracle,
    family_score,
    foresee,
    list_members,
    score_families,
)
from lsfe.discovery.problem import Problem
from lsfe.discovery.searches.registry import Found

_MOST_CHEAP_FAMILIES = 2**14


class Climb(Structure):
    """A DAG and its neighbourhood. Matrices are indexed [child, parent].

    `gains` is what toggling each edge adds to the score, and `ceilings` each row's largest. The
    steps below 0 work these out for the `unscored` nodes, one each.
    The parents that a child may ever have are `options[first_options[child]:]`, up to the next's.
    `ancestors` holds a bit set for each node, itself included. A pair is tabu until `frozen`.
    `idle` counts the steps since the best graph. While it is not 0, that graph is in `best`, and
    `lead` is the score above it.
    """

    oracle: Oracle
    edges: FlagMatrix
    best: FlagMatrix
    parents: IntegerMatrix
    counts: Integers
    gains: FloatMatrix
    ceilings: Floats
    options: Integers
    first_options: Integers
    ancestors: IntegerMatrix
    frozen: IntegerMatrix
    scratch: IntegerMatrix
    unscored: Integers
    patience: int
    tenure: int
    max_steps: int
    step: int = 0
    idle: int = 0
    lead: float = 0.0


def hill_climbing(problem: Problem) -> Found:
    """Take the best move until none gains."""
    return Found(climb(_oracle_of(problem), problem.start, patience=0), is_dag=True)


def tabu_search(problem: Problem) -> Found:
    """Walk on past a local optimum, without undoing recent moves, and return the best graph."""
    patience = math.ceil(problem.settings.effort * max(30, 2 * problem.statistics.nodes))
    return Found(climb(_oracle_of(problem), problem.start, patience), is_dag=True)


def _oracle_of(problem: Problem) -> Oracle:
    """A variance is found anew in less time than it takes to fetch from a large cache."""
    families = usual_families(problem.settings, problem.statistics.nodes)
    is_cheap = problem.reads_only_variance and problem.scorer.compiled
    return problem.oracle(min(families, _MOST_CHEAP_FAMILIES) if is_cheap else families)


def climb(oracle: Oracle, start: FlagMatrix, patience: int, until: float = math.inf) -> FlagMatrix:
    """The best DAG seen on a walk that ends after `patience` steps without a new best.

    It also ends once the work passes `until`. A family of `start` that is not allowed begins with
    its required parents only.
    """
    max_steps = 10 * (len(start) * (oracle.max_parents + 1) + 10 * patience)
    edges = start.T.copy()
    nodes = np.arange(len(start))
    edges[score_families(oracle, nodes, edges) == -np.inf] = False
    state = _walked(oracle, edges | oracle.required, nodes, patience, max_steps, until)
    return (state.best if state.idle else state.edges).T.copy()


def toggle_gains(oracle: Oracle, graph: FlagMatrix, children: Integers) -> FloatMatrix:
    """What adding or removing each parent alone adds to the score, in a row for each child."""
    return _walked(oracle, graph.T.copy(), children, 0, 0, math.inf).gains[children]


def _walked(
    oracle: Oracle,
    edges: FlagMatrix,
    unscored: Integers,
    patience: int,
    max_steps: int,
    until: float,
) -> Climb:
    nodes = len(edges)
    # Without steps no move is chosen.
    cells = np.flatnonzero(oracle.allowed | edges) if max_steps else np.empty(0, np.int64)
    state = Climb(
        oracle=oracle,
        edges=edges,
        best=edges.copy(),
        parents=np.empty((nodes, oracle.max_parents + 1), np.int64),
        counts=np.zeros(nodes, np.int64),
        gains=np.empty((nodes, nodes)),
        ceilings=np.empty(nodes),
        options=cells % nodes,
        first_options=cells.searchsorted(nodes * np.arange(nodes + 1)),
        ancestors=np.empty((nodes, nodes // 64 + 1), np.int64),
        frozen=np.zeros((nodes, nodes), np.int64),
        scratch=np.empty((2, nodes), np.int64),
        unscored=unscored,
        patience=patience,
        tenure=max(3, nodes // 2),
        max_steps=max_steps,
        step=-len(unscored),
    )
    while _walk(state, oracle.work + WORK_PER_CALL) and oracle.work < until:
        pass
    return state


@kernel
def _walk(state: Climb, pause_at: float) -> bool:
    """Walk until the work reaches `pause_at`, and return whether there is more to do."""
    oracle, edges = state.oracle, state.edges
    while oracle.work < pause_at:
        if state.step < 0:
            _rescore(state, state.unscored[len(state.unscored) + state.step])
            state.step += 1
            if state.step == 0:
                _find_ancestors(state)
            continue
        if state.step >= state.max_steps:
            return False
        gain, child, parent, reverse = _best_move(state)
        if oracle.failed or child < 0:
            return False
        improves = state.lead + gain > oracle.tolerance
        if state.idle == 0 and not improves:
            for node in range(len(edges)):
                for other in range(len(edges)):
                    state.best[node, other] = edges[node, other]
        state.idle = 0 if improves else state.idle + 1
        if state.idle > state.patience:
            return False
        if not edges[child, parent] and _is_better_reversed(state, child, parent):
            child, parent = parent, child
        state.lead = 0.0 if improves else state.lead + gain
        state.step += 1
        state.frozen[child, parent] = state.frozen[parent, child] = state.step + state.tenure
        _move(state, child, parent, reverse)
    return True


@helper
def _best_move(state: Climb) -> tuple[float, int, int, bool]:
    """The first of the best legal moves. A tabu move is legal only if it makes a new best."""
    gains, edges, frozen = state.gains, state.edges, state.frozen
    tolerance, step = state.oracle.tolerance, state.step
    record = tolerance - state.lead
    bar, gain, best_child, best_parent, reverse = -math.inf, -math.inf, -1, -1, False
    for child in range(len(edges)):
        if state.ceilings[child] > bar:
            for option in range(state.first_options[child], state.first_options[child + 1]):
                parent = state.options[option]
                value = gains[child, parent]
                if (
                    value > bar
                    and (value > record or frozen[child, parent] <= step)
                    and (edges[child, parent] or not _descends(state, parent, child))
                ):
                    bar, gain, best_child, best_parent = value + tolerance, value, child, parent
    for child in range(len(edges)):
        for index in range(state.counts[child]):
            parent = state.parents[child, index]
            value = gains[child, parent] + gains[parent, child]
            if value > bar and (value > record or frozen[child, parent] <= step):
                paths = 0
                for other in range(state.counts[child]):
                    paths += _descends(state, state.parents[child, other], parent)
                if paths == 1:
                    bar, gain, best_child, best_parent = value + tolerance, value, child, parent
                    reverse = True
    state.oracle.work += 40 * len(edges)
    return gain, best_child, best_parent, reverse


@helper
def _is_better_reversed(state: Climb, child: int, parent: int) -> bool:
    """Settle a tie between the two directions of a new edge: point it at the likelier collider."""
    tolerance = state.oracle.tolerance
    tied = state.gains[parent, child] > state.gains[child, parent] - tolerance
    if not tied or _descends(state, child, parent):
        return False
    return _synergy(state, parent, child) > _synergy(state, child, parent) + tolerance


@helper
def _synergy(state: Climb, child: int, parent: int) -> float:
    """The most that one new parent raises the gain of another."""
    oracle, gains, parents = state.oracle, state.gains[child], state.scratch[0]
    count = list_members(state.edges[child], parents) + 1
    parents[count - 1] = parent
    base, most = family_score(oracle, child, parents, count), 0.0
    for other in range(len(gains)):
        if other != parent and oracle.allowed[child, other] and not state.edges[child, other]:
            parents[count] = other
            gain = family_score(oracle, child, parents, count + 1) - base
            most = max(most, gain - max(gains[other], 0.0))
    return most


@helper
def _descends(state: Climb, node: int, ancestor: int) -> bool:
    return bool(state.ancestors[node, ancestor >> 6] >> (ancestor & 63) & 1)


@helper
def _move(state: Climb, child: int, parent: int, reverse: bool) -> None:
    state.edges[child, parent] = not state.edges[child, parent]
    _rescore(state, child)
    if reverse:
        state.edges[parent, child] = True
        _rescore(state, parent)
    if not state.edges[child, parent]:
        _find_ancestors(state)
        return
    ancestors = state.ancestors
    for node in range(len(ancestors)):
        if _descends(state, node, child):
            for word in range(ancestors.shape[1]):
                ancestors[node, word] |= ancestors[parent, word]


@helper
def _rescore(state: Climb, child: int) -> None:
    """Bring one node's parents and gains up to date with `edges`."""
    oracle, gains, parents = state.oracle, state.gains[child], state.parents[child]
    count = state.counts[child] = list_members(state.edges[child], parents)
    options = state.options[state.first_options[child] : state.first_options[child + 1]]
    foresee(oracle, child, parents, count, options)
    base = family_score(oracle, child, parents, count)
    for other in range(len(gains)):
        gains[other] = -math.inf
        if oracle.allowed[child, other] and not state.edges[child, other]:
            parents[count] = other
            gains[other] = family_score(oracle, child, parents, count + 1) - base
    rest = state.scratch[0]
    for dropped in range(count - 1, -1, -1):
        if not oracle.required[child, parents[dropped]]:
            for index in range(count - 1):
                rest[index] = parents[index + (index >= dropped)]
            gains[parents[dropped]] = family_score(oracle, child, rest, count - 1) - base
    ceiling = -math.inf
    for other in range(len(gains)):
        ceiling = max(ceiling, gains[other])
    state.ceilings[child] = ceiling


@helper
def _find_ancestors(state: Climb) -> None:
    """A depth-first search that finishes each node after its parents."""
    ancestors, stack, visited = state.ancestors, state.scratch[0], state.scratch[1]
    for node in range(len(ancestors)):
        visited[node] = -1
        for word in range(ancestors.shape[1]):
            ancestors[node, word] = 0
        ancestors[node, node >> 6] = 1 << (node & 63)
    for root in range(len(ancestors)):
        stack[0], depth = root, 0
        while depth >= 0:
            node = stack[depth]
            visited[node] = max(visited[node], 0)
            if visited[node] == state.counts[node]:
                depth -= 1
                continue
            parent = state.parents[node, visited[node]]
            if visited[parent] < 0:
                depth += 1
                stack[depth] = parent
            else:
                for word in range(ancestors.shape[1]):
                    ancestors[node, word] |= ancestors[parent, word]
                visited[node] += 1
