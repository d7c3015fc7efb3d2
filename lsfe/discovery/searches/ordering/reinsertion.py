"""The move of the best order score search (Andrews et al. 2023): one node to its best position."""

import math

import numpy as np

from lsfe.discovery.compiler.native.compilation import helper, kernel
from lsfe.discovery.oracle import WORK_PER_CALL, score_families
from lsfe.discovery.searches.ordering.order import KEEP, PEEK, WALK, Ordering, add_up, draw, refit

# Chosen on published networks. Half or twice the heat does nearly as well.
_HEAT = 0.5
_PASSES = 30


def settle(ordering: Ordering, limit: float, patience: int) -> None:
    """Reinsert every node, until `patience` passes in a row gain nothing or work runs out."""
    oracle, idle = ordering.oracle, 0
    while idle < patience and oracle.work < limit:
        before = ordering.now.total
        ordering.pending.fill(True)
        while _descend(ordering, oracle.work + WORK_PER_CALL) and oracle.work < limit:
            pass
        idle = 0 if ordering.now.total > before + oracle.tolerance else idle + 1


def anneal(ordering: Ordering, limit: float) -> None:
    """Reinsert every node in each pass, at a nearly best position, with less and less slack.

    A score that is not score equivalent gives the orders of one pattern slightly different values.
    A strict descent cannot drift among them, and so never reaches the move that really gains.
    """
    oracle, hottest = ordering.oracle, _HEAT * _edge_cost(ordering)
    for done in range(_PASSES):
        ordering.slack = hottest * (1 - done / _PASSES)
        ordering.pending.fill(True)
        while oracle.work < limit and _descend(ordering, oracle.work + WORK_PER_CALL):
            pass
    ordering.slack = 0.0


def _edge_cost(ordering: Ordering) -> float:
    """What a needless parent typically loses, which gives the score a scale."""
    oracle, order = ordering.oracle, ordering.now.order
    parents, children = ordering.now.graph().T[order], np.arange(len(order))
    grown = parents.copy()
    grown[children, order[children // 2]] = True
    grown &= oracle.allowed[order]
    losses = score_families(oracle, order, parents) - score_families(oracle, order, grown)
    losses = losses[(losses > oracle.tolerance) & (losses < math.inf)]
    return float(np.sort(losses)[len(losses) // 4]) if len(losses) else 0.0


@kernel
def _descend(ordering: Ordering, pause_at: float) -> bool:
    return descend(ordering, pause_at)


@helper
def descend(ordering: Ordering, pause_at: float) -> bool:
    """Reinsert pending nodes while that gains. Returns True if it paused for work before then."""
    oracle, pending, nodes = ordering.oracle, ordering.pending, len(ordering.rank)
    while not oracle.failed:
        before, first = ordering.now.total, draw(ordering, nodes)
        for step in range(nodes):
            node = step + first - (nodes if step + first >= nodes else 0)
            if pending[node]:
                move(ordering, node, _best_position(ordering, node))
                pending[node] = False
                if oracle.work > pause_at:
                    add_up(ordering)
                    return True
        add_up(ordering)
        if not ordering.now.total > before + oracle.tolerance:
            break
    return False


@helper
def _best_position(ordering: Ordering, node: int) -> int:
    """Ties fall at random, so that the search drifts among the orders of equivalent graphs."""
    order, scores, rank = ordering.now.order, ordering.now.scores, ordering.rank
    gains, tolerance = ordering.gains, ordering.oracle.tolerance
    home, related = rank[node] >> 1, ordering.related[node]
    best, target, ties = _noise(ordering), home, 1
    for step in (-1, 1):
        stop = reach(ordering, node, step) + step
        mode = int(PEEK)
        for position in range(home + step, stop, step):
            if related[order[position]]:
                rank[node] = 2 * position + step
                gains[position] = refit(ordering, node, order[position], mode) - scores[node]
                mode = int(WALK)
        passed = 0.0
        for position in range(home + step, stop, step):
            other = order[position]
            if not related[other]:
                continue
            passed += refit(ordering, other, node, PEEK) - scores[other]
            gain = passed + gains[position] + _noise(ordering)
            if gain > best + tolerance:
                best, target, ties = gain, position, 1
            elif gain > best - tolerance:
                ties += 1
                if draw(ordering, ties) == 0:
                    target = position
        rank[node] = 2 * home
    return _anywhere_near(ordering, node, target)


@helper
def _anywhere_near(ordering: Ordering, node: int, target: int) -> int:
    """A random one of the positions that only unrelated nodes part from the target."""
    order, related, home = ordering.now.order, ordering.related[node], ordering.rank[node] >> 1
    low = high = target
    while 0 < low <= home and not related[order[low - 1]]:
        low -= 1
    while home <= high < len(order) - 1 and not related[order[high + 1]]:
        high += 1
    return low + draw(ordering, high - low + 1) if low < high else low


@helper
def reach(ordering: Ordering, node: int, step: int) -> int:
    """The last position in one direction that keeps the node's required edges forward."""
    order, required = ordering.now.order, ordering.oracle.required
    if not ordering.bound[node]:
        return 0 if step < 0 else len(order) - 1
    position: int = ordering.rank[node] >> 1
    while 0 <= position + step < len(order):
        other = order[position + step]
        if required[node, other] if step < 0 else required[other, node]:
            break
        position += step
    return position


@helper
def move(ordering: Ordering, node: int, target: int) -> None:
    """Swap a node with its neighbours until it is at the target."""
    order, rank = ordering.now.order, ordering.rank
    home = rank[node] >> 1
    step = 1 if target > home else -1
    for position in range(home, target, step):
        other = order[position + step]
        order[position], order[position + step] = other, node
        rank[other], rank[node] = rank[node], rank[other]
        if ordering.related[node, other]:
            refit(ordering, node, other, KEEP)
            refit(ordering, other, node, KEEP)


@helper
def _noise(ordering: Ordering) -> float:
    """Exponential, with the slack as its mean."""
    return -ordering.slack * math.log((1 + draw(ordering, 1024)) / 1024) if ordering.slack else 0.0
