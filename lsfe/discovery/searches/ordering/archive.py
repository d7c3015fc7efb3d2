"""The fitter of `iterated`: every good family met so far, sorted by score.

A node's parents are the first family in its list that fits the order, improved one parent at a
time. What is found under one order therefore serves all later ones, and most orders need no new
counting. A family is one word: a bit for each of the node's candidate parents.
"""

import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsfe.discovery.compiler.native.compilation import Callback, helper
from lsfe.discovery.compiler.native.intrinsics import BLOCK, disjoint_words, lowest_bit
from lsfe.discovery.compiler.native.structure import (
    FlagMatrix,
    FloatMatrix,
    IntegerMatrix,
    Integers,
    Structure,
)
from lsfe.discovery.oracle import Oracle, family_score, foresee
from lsfe.discovery.searches.ordering.order import KEEP, RESET, WALK, Ordering, keep

MAX_CANDIDATES = 63
_MAX_FAMILIES = 2**23


class Archive(Structure):
    """`bits[node, x]` is the bit of candidate x, or 0. Required parents are in every family.

    Each node has `sizes` families, best first, and the last is always the empty one. `tried`
    marks the candidates whose toggle has been scored. `open` marks those before the node in the
    kept order, and `trial` those before it in a walk. If `screened`, a parent is added only
    where that gains by the cheaper `guide` too.
    """

    candidates: IntegerMatrix
    bits: IntegerMatrix
    required: IntegerMatrix
    required_counts: Integers
    families: IntegerMatrix
    scores: FloatMatrix
    tried: IntegerMatrix
    sizes: Integers
    open: Integers
    parents: Integers
    toggled: Integers
    guide: Oracle
    screened: int
    trial: int = 0
    trial_family: int = 0
    trial_score: float = 0.0


def new_archive(oracle: Oracle, usable: FlagMatrix, guide: Oracle, screened: bool) -> Archive:
    """`usable[node]` marks the node's candidates, at most MAX_CANDIDATES and none required."""
    nodes = len(usable)
    capacity = max(_MAX_FAMILIES // max(nodes, 512) // BLOCK, 4) * BLOCK
    ranked = np.argsort(~usable, axis=1, kind="stable")[:, :MAX_CANDIDATES]
    return Archive(
        candidates=np.ascontiguousarray(ranked),
        bits=np.ascontiguousarray(np.where(usable, 1 << (usable.cumsum(axis=1) - 1), 0)),
        required=np.argsort(~oracle.required, axis=1, kind="stable"),
        required_counts=oracle.required.sum(axis=1),
        families=_seldom_filled(nodes, capacity + BLOCK, np.int64),
        scores=_seldom_filled(nodes, capacity, np.float64),
        tried=_seldom_filled(nodes, capacity, np.int64),
        sizes=np.zeros(nodes, np.int64),
        open=np.zeros(nodes, np.int64),
        parents=np.empty(nodes + 1, np.int64),
        toggled=np.empty(MAX_CANDIDATES, np.int64),
        guide=guide,
        screened=screened,
    )


def _seldom_filled(rows: int, columns: int, kind: type[np.number[Any]]) -> NDArray[Any]:
    """Zeros. NumPy would ask for huge pages, and the rows' first cells would claim them all."""
    memory = mmap.mmap(-1, rows * columns * np.dtype(kind).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(memory, kind).reshape(rows, columns)


@Callback
def fit_by_archive(archive: Archive, ordering: Ordering, node: int, other: int, mode: int) -> float:
    oracle, now, bit = ordering.oracle, ordering.now, archive.bits[node, other]
    oracle.work += 6
    if mode == RESET:
        _recall(archive, ordering, node)
    else:
        if mode != WALK:
            archive.trial, archive.trial_score = archive.open[node], now.scores[node]
            archive.trial_family = 0
            for index in range(now.counts[node] if bit or mode != KEEP else 0):
                archive.trial_family |= archive.bits[node, now.parents[node, index]]
        archive.trial ^= bit
        if mode == KEEP:
            archive.open[node] = archive.trial
        if not bit & (archive.trial | archive.trial_family):
            return archive.trial_score
    place = _first_within(archive, oracle, node, archive.trial)
    while archive.trial & ~archive.tried[node, place]:
        expand(archive, oracle, node, place, archive.trial)
        place = _first_within(archive, oracle, node, archive.trial)
    archive.trial_family = archive.families[node, place]
    archive.trial_score = archive.scores[node, place]
    if mode in (KEEP, RESET):
        count = spell(archive, node, archive.trial_family, archive.parents)
        keep(ordering, node, archive.parents, count, archive.trial_score)
    return float(archive.trial_score)


@helper
def _recall(archive: Archive, ordering: Ordering, node: int) -> None:
    """Find the node's open candidates, and see that its recorded parents are in the archive."""
    oracle, now, rank = ordering.oracle, ordering.now, ordering.rank
    if archive.sizes[node] == 0:
        consider(archive, oracle, node, 0)
    before, hint = 0, 0
    for other in archive.candidates[node]:
        before |= archive.bits[node, other] if rank[other] < rank[node] else 0
    for index in range(now.counts[node]):
        hint |= archive.bits[node, now.parents[node, index]]
    consider(archive, oracle, node, hint)
    archive.open[node] = archive.trial = before
    oracle.work += 100


@helper
def spell(archive: Archive, node: int, family: int, parents: Integers) -> int:
    """Write out a family's parents, and return how many there are."""
    count: int = archive.required_counts[node]
    for index in range(count):
        parents[index] = archive.required[node, index]
    while family:
        parents[count] = archive.candidates[node, lowest_bit(family)]
        family &= family - 1
        count += 1
    return count


@helper
def _first_within(archive: Archive, oracle: Oracle, node: int, permitted: int) -> int:
    families, barred, place = archive.families[node], ~permitted, 0
    while True:
        fitting = disjoint_words(families, place, barred)
        if fitting:
            oracle.work += 15 + 0.12 * place
            return int(place + lowest_bit(fitting))
        place += BLOCK


@helper
def expand(archive: Archive, oracle: Oracle, node: int, place: int, permitted: int) -> None:
    """Score the permitted toggles of one family. Keep the additions that gain, and all removals."""
    family, score = archive.families[node, place], archive.scores[node, place]
    toggles = permitted & ~archive.tried[node, place]
    archive.tried[node, place] |= permitted
    parents, count = archive.parents, spell(archive, node, family, archive.parents)
    bar = family_score(archive.guide, node, parents, count) if archive.screened else 0.0
    additions, toggled, listed = toggles & ~family, archive.toggled, 0
    while additions:
        parents[count] = toggled[listed] = archive.candidates[node, lowest_bit(additions)]
        additions &= additions - 1
        if not archive.screened or family_score(archive.guide, node, parents, count + 1) > bar:
            listed += 1
    foresee(oracle, node, parents, count, toggled[:listed])
    for index in range(listed):
        parents[count] = toggled[index]
        value = family_score(oracle, node, parents, count + 1)
        if value > score + oracle.tolerance:
            _insert(archive, oracle, node, family | archive.bits[node, toggled[index]], value)
    removals = toggles & family
    while removals:
        consider(archive, oracle, node, family ^ (removals & -removals))
        removals &= removals - 1


@helper
def consider(archive: Archive, oracle: Oracle, node: int, family: int) -> None:
    count = spell(archive, node, family, archive.parents)
    _insert(archive, oracle, node, family, family_score(oracle, node, archive.parents, count))


@helper
def _insert(archive: Archive, oracle: Oracle, node: int, family: int, score: float) -> None:
    """Add a family after its equals, unless it is there, or cannot beat the empty family."""
    families, scores, tried = archive.families[node], archive.scores[node], archive.tried[node]
    size, tolerance = archive.sizes[node], oracle.tolerance
    if size and not (family and score > scores[size - 1] + tolerance):
        return
    place, end = 0, size
    while place < end:
        middle = (place + end) >> 1
        place, end = (middle + 1, end) if scores[middle] > score + tolerance else (place, middle)
    while place < size and scores[place] >= score - tolerance:
        if families[place] == family:
            return
        place += 1
    if size == len(scores):  # The worst family but the empty one makes room.
        if place >= size - 1:
            return
        size -= 1
        families[size - 1], scores[size - 1], tried[size - 1] = 0, scores[size], tried[size]
    for index in range(size, place, -1):
        families[index] = families[index - 1]
        scores[index], tried[index] = scores[index - 1], tried[index - 1]
    families[place], scores[place], tried[place] = family, score, 0
    archive.sizes[node] = size + 1
    oracle.work += 50 + 0.7 * (size - place)
