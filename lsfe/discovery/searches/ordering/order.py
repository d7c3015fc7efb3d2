"""An order of the nodes with its DAG, and the contract of the fitters that choose the parents.

A fitter is a callback `(state, ordering, node, other, mode) -> score`. It returns the score of the
best parents that it finds for `node` among the nodes whose `rank` is lower.
"""

from typing import Protocol

import numpy as np

from lsfe.discovery.compiler.native.compilation import Callback, helper, kernel
from lsfe.discovery.compiler.native.intrinsics import call
from lsfe.discovery.compiler.native.structure import (
    FlagMatrix,
    Flags,
    Floats,
    IntegerMatrix,
    Integers,
    Structure,
)
from lsfe.discovery.oracle import Oracle, scramble

PEEK, WALK, KEEP, RESET = range(4)
"""The modes of a fitter.

PEEK   `other` has just changed sides, relative to what the node last kept.
WALK   The same, but relative to the previous call, which was for this node.
KEEP   As PEEK, and the result is recorded with `keep`.
RESET  Anything may have changed. The node's recorded parents are only a hint. Ends with `keep`.
"""


class HasRandom(Protocol):
    random: int


class OrderedDag(Structure):
    """An order, and each node's parents and score in it."""

    order: Integers
    parents: IntegerMatrix
    counts: Integers
    scores: Floats
    total: float = -np.inf

    def graph(self) -> FlagMatrix:
        graph = np.zeros((len(self.order),) * 2, np.bool_)
        children, slots = np.nonzero(np.arange(self.parents.shape[1]) < self.counts[:, None])
        graph[self.parents[children, slots], children] = True
        return graph


class Ordering(Structure):
    """`rank` is twice a node's position, which leaves room to try a node between two others.

    A node is `pending` if an edge has changed near it since it was last tried in every position.
    Two nodes that are not `related` can pass each other without any change of parents.
    A node is `bound` if a required edge touches it.
    With `slack`, a node may move to a position that is about this much worse than its best.
    """

    oracle: Oracle
    fitter: int
    state: int
    now: OrderedDag
    rank: Integers
    related: FlagMatrix
    pending: Flags
    bound: Flags
    gains: Floats
    scratch: IntegerMatrix
    random: int
    slack: float = 0.0


def new_ordered_dag(nodes: int, max_parents: int) -> OrderedDag:
    parents = np.zeros((nodes, max_parents), np.int64)
    counts = np.zeros(nodes, np.int64)
    return OrderedDag(
        order=np.arange(nodes), parents=parents, counts=counts, scores=np.zeros(nodes)
    )


def new_ordering(
    oracle: Oracle,
    fitter: Callback,
    state: Structure,
    start: FlagMatrix,
    first: Integers,
    seed: int,
) -> Ordering:
    """Begin from a DAG, with the nodes as near to the order `first` as its edges allow."""
    nodes = len(start)
    dag = new_ordered_dag(nodes, oracle.max_parents)
    edges = start.T & (start.sum(axis=0) <= oracle.max_parents)[:, None] | oracle.required
    dag.order[:], dag.counts[:] = first, edges.sum(axis=1)
    dag.parents[np.arange(oracle.max_parents) < dag.counts[:, None]] = edges.nonzero()[1]
    ordering = Ordering(
        oracle=oracle,
        fitter=fitter.address,
        state=state.address,
        now=dag,
        rank=np.empty(nodes, np.int64),
        related=np.ones((nodes, nodes), np.bool_),
        pending=np.ones(nodes, np.bool_),
        bound=np.logical_or(oracle.required.any(axis=0), oracle.required.any(axis=1)),
        gains=np.empty(nodes),
        scratch=np.empty((3, nodes + 1), np.int64),
        random=seed % 2**31 << 32,
    )
    ordering.hold(state)
    _begin(ordering)
    return ordering


@kernel
def _begin(ordering: Ordering) -> None:
    sort_causally(ordering)
    refit_span(ordering, 0, len(ordering.rank))


@helper
def refit(ordering: Ordering, node: int, other: int, mode: int) -> float:
    score: float = call(ordering.fitter, (ordering.state, ordering, node, other, mode))
    return score


@helper
def keep(ordering: Ordering, node: int, parents: Integers, count: int, score: float) -> None:
    """Record a node's parents. Both ends of an edge that changes, and its spouses, are pending."""
    now, kept = ordering.now, ordering.now.parents[node]
    ordering.now.scores[node] = score
    difference = 0
    for index in range(count):
        difference ^= scramble(parents[index] + 1)
    for index in range(now.counts[node]):
        difference ^= scramble(kept[index] + 1)
    if difference:
        ordering.pending[node] = True
        for index in range(now.counts[node]):
            ordering.pending[kept[index]] = True
        for index in range(count):
            kept[index] = parents[index]
            ordering.pending[parents[index]] = True
        now.counts[node] = count


@helper
def is_parent(dag: OrderedDag, parent: int, child: int) -> bool:
    found = False
    for index in range(dag.counts[child]):
        if dag.parents[child, index] == parent:
            found = True
            break
    return found


@helper
def refit_span(ordering: Ordering, start: int, stop: int) -> None:
    """Bring the ranks, parents and total up to date after any change to `order[start:stop]`."""
    order = ordering.now.order
    for position in range(start, stop):
        ordering.rank[order[position]] = 2 * position
    for position in range(start, stop):
        refit(ordering, order[position], order[position], RESET)
    add_up(ordering)


@helper
def add_up(ordering: Ordering) -> None:
    total = 0.0
    for score in ordering.now.scores:
        total += score
    ordering.now.total = total


@helper
def sort_causally(ordering: Ordering) -> None:
    """Pull each node's recorded ancestors ahead of it, and otherwise leave the order as it is."""
    now = ordering.now
    wanted, stack, visited = ordering.scratch[0], ordering.scratch[1], ordering.scratch[2]
    for position in range(len(now.order)):
        wanted[position], visited[position] = now.order[position], -1
    placed = 0
    for position in range(len(now.order)):
        stack[0] = wanted[position]
        depth = 0 if visited[stack[0]] < 0 else -1
        while depth >= 0:
            node = stack[depth]
            visited[node] += 1
            if visited[node] == now.counts[node]:
                now.order[placed] = node
                placed += 1
                depth -= 1
            elif visited[now.parents[node, visited[node]]] < 0:
                depth += 1
                stack[depth] = now.parents[node, visited[node]]


@helper
def copy_dag(source: OrderedDag, target: OrderedDag) -> None:
    for node in range(len(source.order)):
        target.order[node], target.counts[node] = source.order[node], source.counts[node]
        target.scores[node] = source.scores[node]
        for index in range(source.counts[node]):
            target.parents[node, index] = source.parents[node, index]
    target.total = source.total


@helper
def restore(ordering: Ordering, saved: OrderedDag) -> None:
    """Go back to a saved DAG. Its nodes may find better parents than they had, but none worse."""
    now, changed = ordering.now, ordering.scratch[0]
    ahead = 0  # Zero exactly where both orders have had the same nodes so far.
    for position in range(len(now.order)):
        node = saved.order[position]
        changed[node] = ahead != 0 or node != now.order[position]
        changed[node] |= ordering.now.scores[node] != saved.scores[node]
        ahead ^= scramble(node + 1) ^ scramble(now.order[position] + 1)
        ordering.rank[node] = 2 * position
    copy_dag(saved, now)
    for node in range(len(now.order)):
        if changed[node]:
            refit(ordering, node, node, RESET)
    add_up(ordering)


@helper
def draw(state: HasRandom, limit: int) -> int:
    """A random number below the limit."""
    state.random += 1
    return (scramble(state.random) >> 1 & 0x3FFFFFFFFFFFFFFF) % limit


@helper
def shuffle(ordering: Ordering, values: Integers, count: int) -> None:
    for index in range(1, count):
        other = draw(ordering, index + 1)
        values[index], values[other] = values[other], values[index]
