"""Threads that score the families which a search is about to ask for.

The search announces some families, and then asks for them in turn, as it would alone. Aides start
from the last. An answer holds the very value and work that the search would have found, so it does
not matter who got there first. That needs no lock: a race can only make two threads score one
family, and an answer that is half written fails its check.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from lsfe.discovery.compiler.native.compilation import Callback, helper, kernel
from lsfe.discovery.compiler.native.intrinsics import fence
from lsfe.discovery.compiler.native.structure import IntegerMatrix, Integers, Structure
from lsfe.discovery.cost import family_work
from lsfe.discovery.oracle import Oracle, fresh_score, key_of, scramble, slot_of
from lsfe.discovery.problem import Problem
from lsfe.discovery.searches.threads import thread_count
from lsfe.discovery.statistics.family import Family
from lsfe.scores.statistics import sources_of

# A search seldom announces enough families at once for more.
_MOST_AIDES = 3
_LEAST_WORK_ON_ALL_PAIRS = 3e7
_SLOTS = 2**12
_IDLE_SPINS, _NAP_SECONDS = 20_000, 5e-4
_CLAIM, _CHECK, _VALUE, _WORK = range(4)


class Board(Structure):
    """On offer is `parents[:count]`, with each of `toggles[:offered]` added or removed.

    `edition` is odd while those change. A family's row of `answers` follows from its tag.
    The search waits `patience` spins for a family that an aide has claimed.
    """

    parents: Integers
    toggles: Integers
    answers: IntegerMatrix
    patience: int
    edition: int = 0
    child: int = 0
    count: int = 0
    offered: int = 0


@contextmanager
def aided(problem: Problem) -> Iterator[None]:
    """Within this block, spare cores help the problem's oracle, if that can pay."""
    count = min(thread_count() - 1, _MOST_AIDES)
    if not (count and _can_be_aided(problem) and _is_long(problem)):
        yield
        return
    oracle, nodes, done = problem.evaluation.oracle, problem.statistics.nodes, threading.Event()
    board = Board(
        parents=np.zeros(nodes, np.int64),
        toggles=np.zeros(nodes, np.int64),
        answers=np.zeros((_SLOTS, 8), np.int64),  # A cache line each.
        patience=int(family_work(problem.row_work)),
    )

    def assist(own: Oracle) -> None:
        while not done.wait(_NAP_SECONDS):
            _serve(board, own)

    with ThreadPoolExecutor(count) as pool:
        try:
            oracle.announce, oracle.consult = _announce.address, _consult.address
            aides = [pool.submit(assist, replace(problem).evaluation.oracle) for _ in range(count)]
            oracle.board = board.address
            yield
        finally:
            oracle.board = 0
            done.set()
    for aide in aides:
        aide.result()


def _can_be_aided(problem: Problem) -> bool:
    """The work of other statistics depends on what the same thread scored before."""
    statistics, sources = problem.statistics, sources_of(problem.scorer.score.statistics)
    return (
        problem.settings.name in ("iterated", "boss", "tabu", "hc")
        and problem.scorer.compiled
        and set(sources) - {"counts"} == {"blocks"}
        and statistics.dataset.kind != "discrete"
        # Each aide would need its own covariances for each experiment.
        and len(statistics.row_sets[0]) == 1
    )


def _is_long(problem: Problem) -> bool:
    """A search in another thread is one of many, as in a bootstrap, and those fill the cores."""
    work = problem.statistics.nodes**2 * family_work(problem.row_work)
    return (
        threading.current_thread() is threading.main_thread()
        and max(1, problem.settings.effort) * work >= _LEAST_WORK_ON_ALL_PAIRS
    )


@Callback
def _announce(
    board: Board, oracle: Oracle, child: int, parents: Integers, count: int, toggles: Integers
) -> float:
    """Offer the families that the oracle does not know yet."""
    board.edition += 1
    fence()
    base, offered = key_of(child, parents, count), 0
    for node in toggles:
        key = base ^ scramble(1 + node)
        if oracle.keys[slot_of(oracle, key)] != key:
            board.toggles[offered] = node
            offered += 1
    for index in range(count):
        board.parents[index] = parents[index]
    board.child, board.count, board.offered = child, count, offered
    fence()
    board.edition += 1
    return 0.0


@Callback
def _consult(board: Board, oracle: Oracle) -> float:
    """As `fresh_score`, but takes an aide's answer if there is one."""
    tag = _tag_of(oracle.family)
    answer = board.answers[tag & (_SLOTS - 1)]
    for _ in range(board.patience if answer[_CLAIM] == tag else 0):
        value, work = answer[_VALUE], answer[_WORK]
        if answer[_CHECK] == tag ^ scramble(value) ^ work:
            oracle.work += np.int64(work).view(np.float64)
            return float(np.int64(value).view(np.float64))
        fence()
    answer[_CLAIM] = tag
    return fresh_score(oracle)


@kernel
def _serve(board: Board, own: Oracle) -> None:
    """Answer what is offered, until nothing has been for a while."""
    seen, idle = -1, 0
    while idle < _IDLE_SPINS:
        fence()
        edition, idle = board.edition, idle + 1
        if edition == seen or edition & 1:
            continue
        seen = edition
        # The search takes the first itself.
        for place in range(board.offered - 1, 0, -1):
            _take(board, board.toggles[place], own.family)
            fence()
            if board.edition != edition:
                break
            _answer(board, own)
            idle = 0


@helper
def _take(board: Board, toggled: int, family: Family) -> None:
    """The parents come in the order in which the search will give them."""
    count, size = board.count, 0
    for index in range(count):
        family.parents[size] = board.parents[index]
        size += family.parents[size] != toggled
    family.parents[size] = toggled
    family.child, family.parent_count = board.child, size + (size == count)


@helper
def _answer(board: Board, own: Oracle) -> None:
    tag = _tag_of(own.family)
    answer = board.answers[tag & (_SLOTS - 1)]
    if answer[_CLAIM] == tag or own.family.parent_count > own.max_parents:
        return
    answer[_CLAIM], own.work, own.failed = tag, 0.0, 0
    value = int(np.float64(fresh_score(own)).view(np.int64))
    work = int(np.float64(own.work).view(np.int64))
    # The search must meet a failure itself, to name the family.
    if not own.failed:
        answer[_VALUE], answer[_WORK], answer[_CHECK] = value, work, tag ^ scramble(value) ^ work


@helper
def _tag_of(family: Family) -> int:
    """Unlike a key, it depends on the order of the parents, as a score's rounding does."""
    tag = scramble(-1 - family.child)
    for index in range(family.parent_count):
        tag = scramble(tag + 1 + family.parents[index])
    return tag
