"""What the driver sends to workers. Worlds travel as numbers, and each worker draws its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lsfe.config.tables import FitnessSettings
from lsfe.discovery import SearchSettings
from lsfe.scores import Score
from lsfe.worlds import Family

# Roughly how many greedy searches one search is worth. This sizes tasks and their time limits.
_WORK = {"iterated": 32, "boss": 4, "grasp": 4}


def work_of(search: SearchSettings) -> float:
    return _WORK.get(search.name.removesuffix("+c"), 1) * max(search.effort, 1)


@dataclass(frozen=True)
class Setup:
    """What all of a run's tasks share. It holds nothing about the model."""

    families: tuple[Family, ...]
    seed: int
    fitness: FitnessSettings


@dataclass(frozen=True)
class Probe:
    """Answered with a digest of the score's values on a fixed set of families."""

    score: Score


@dataclass(frozen=True)
class Check:
    """Answered with the verdicts of `lsfe check`, by property."""

    score: Score


@dataclass(frozen=True)
class Trial:
    """Answered with a `Measurement` for each variant of the constants, then for each world."""

    score: Score
    search: SearchSettings
    split: str
    worlds: range
    variants: tuple[Mapping[str, float], ...] = ({},)
    machine_code: bytes = field(default=b"", repr=False)


class Measurement(NamedTuple):
    world: int
    family: str
    nodes: int
    rows: int
    edges: int
    loss: float
    shd: int
    missing: int
    extra: int
    reversed: int


class Answer(NamedTuple):
    """A task's value, or the exception in its place, and the CPU time that it took.

    A trial that came without machine code gets the score's, to send with its later trials.
    """

    value: Any
    cpu_seconds: float = 0.0
    machine_code: bytes = b""


Task = Probe | Check | Trial
