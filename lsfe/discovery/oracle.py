"""The local score as a compiled search sees it: cached, metered, and the same for any data."""

import math

import numpy as np

from lsfe.discovery.compiler.native.compilation import helper, kernel
from lsfe.discovery.compiler.native.intrinsics import call
from lsfe.discovery.compiler.native.structure import FlagMatrix, Flags, Floats, Integers, Structure
from lsfe.discovery.statistics.family import Family
from lsfe.discovery.statistics.measurer import Measurer, measure_family

WORK_PER_CALL = 2e8
"""A kernel returns after about this much work, since only Python sees Ctrl-C."""

_PROBES = 4


class Oracle(Structure):
    """Everything that a search may know. The matrices are indexed [child, parent].

    `allowed` includes the `required` edges. Gains within `tolerance` of each other are ties.
    `work` is in nominal nanoseconds and is a function of the calls alone, never of the clock;
    `overhead` is what a call of the score adds to it.
    Once the score has `failed`, `family` holds the culprit and every family scores -inf.
    While it has a `board`, `announce` and `consult` are the callbacks of `aides`.
    """

    allowed: FlagMatrix
    required: FlagMatrix
    max_parents: int
    family: Family
    measurer: Measurer
    evaluate: int
    keys: Integers
    values: Floats
    overhead: float
    tolerance: float = 0.0
    work: float = 0.0
    failed: int = 0
    board: int = 0
    announce: int = 0
    consult: int = 0


@helper
def scramble(value: int) -> int:
    """A hash of a number (the SplitMix64 finaliser)."""
    mixed = np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(mixed ^ (mixed >> np.uint64(31))))


@helper
def family_score(oracle: Oracle, child: int, parents: Integers, count: int) -> float:
    """The score of `child` given `parents[:count]`, or -inf if that family is not allowed.

    The parents may come in any order, but it is fastest when calls differ only in the last.
    The caller sees to `allowed` and `required`.
    """
    if count > oracle.max_parents or oracle.failed:
        return -math.inf
    oracle.work += 20
    key = key_of(child, parents, count)
    slot = slot_of(oracle, key)
    if oracle.keys[slot] != key:
        family = oracle.family
        family.child, family.parent_count = child, count
        for index in range(count):
            family.parents[index] = parents[index]
        value = (
            call(oracle.consult, (oracle.board, oracle)) if oracle.board else fresh_score(oracle)
        )
        oracle.keys[slot], oracle.values[slot] = key, value
    return float(oracle.values[slot])


@helper
def key_of(child: int, parents: Integers, count: int) -> int:
    key = scramble(-1 - child)
    for index in range(count):
        key ^= scramble(1 + parents[index])
    return key


@helper
def slot_of(oracle: Oracle, key: int) -> int:
    """Where the key is, or should go."""
    keys = oracle.keys
    bucket = key & (len(keys) - _PROBES)
    for probe in range(bucket, bucket + _PROBES):
        if keys[probe] == key or keys[probe] == 0:
            return probe
    # A full bucket forgets one of its families, so memory is bounded.
    return bucket + ((key >> 40) & (_PROBES - 1))


@helper
def fresh_score(oracle: Oracle) -> float:
    """Measure and score the child and parents that `oracle.family` holds now."""
    work = measure_family(oracle.measurer, oracle.family)
    if work < 0:
        return -math.inf
    oracle.work += work + oracle.overhead
    return evaluate_family(oracle)


@helper
def foresee(oracle: Oracle, child: int, parents: Integers, count: int, toggles: Integers) -> None:
    """Say that this family will be scored with each of these nodes removed, or else added last."""
    if oracle.board and len(toggles) > 1:
        call(oracle.announce, (oracle.board, oracle, child, parents, count, toggles))


@helper
def evaluate_family(oracle: Oracle) -> float:
    """Call the score on the statistics that `oracle.family` holds now."""
    value: float = call(oracle.evaluate, (oracle.family,))
    if value < math.inf:
        return value
    oracle.failed = 1
    return -math.inf


@kernel
def score_families(oracle: Oracle, children: Integers, members: FlagMatrix) -> Floats:
    """The score of each child, given the parents that its row of `members` marks."""
    scores, parents = np.empty(len(children)), np.empty(members.shape[1], np.int64)
    for index in range(len(children)):
        count = list_members(members[index], parents)
        scores[index] = family_score(oracle, children[index], parents, count)
    return scores


@helper
def list_members(flags: Flags, members: Integers) -> int:
    """Write the indices of the flags that are set, and return how many there are."""
    count = 0
    for index in range(len(flags)):
        if flags[index]:
            members[count] = index
            count += 1
    return count
