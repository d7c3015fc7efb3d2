"""What the driver sends to workers. Worlds travel as numbers, and each worker draws its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lsfe.config.tables import FitnessSettings, WarmSearch
from lsfe.dataset import Kind
from lsfe.discovery import SearchSettings
from lsfe.discovery.searches.registry import CONSERVATIVE
from lsfe.graphs import Graph
from lsfe.scores import Score
from lsfe.worlds import WorldFamily

# Roughly how many greedy searches one search is worth. This sizes tasks and their time limits.
_WORK = {"iterated": 32, "boss": 4, "grasp": 4}
_LEAST_WORK = 3
WARMING_EFFORT = 0.25


def work_of(search: SearchSettings) -> float:
    usual = _WORK.get(search.name.removesuffix(CONSERVATIVE), 1)
    if search.name.startswith("iterated"):
        return max(usual * search.effort, _LEAST_WORK)
    return usual * max(search.effort, 1)


def cold(search: SearchSettings) -> SearchSettings:
    """The search that finds the graphs at which a warm one begins. Any other is its own."""
    return search.at_effort(WARMING_EFFORT) if isinstance(search, WarmSearch) else search


def label_of(search: SearchSettings) -> str:
    """The name under which a search's results are stored. It tells a run's searches apart."""
    effort = f":effort={search.effort:g}" if search.effort != 1 else ""
    alpha = f":alpha={search.alpha:g}" if search.name.endswith(CONSERVATIVE) else ""
    return search.name + effort + alpha + (",warm" if isinstance(search, WarmSearch) else "")


@dataclass(frozen=True)
class Setup:
    """What all of a run's tasks share. It holds nothing about the model."""

    families: tuple[WorldFamily, ...]
    kind: Kind
    seed: int
    fitness: FitnessSettings


@dataclass(frozen=True)
class Probe:
    """Answered with a digest of the score's values on a fixed set of families."""

    score: Score


@dataclass(frozen=True)
class Check:
    """Answered with a `Finding` for each property. Without any, with the lines of `lsfe check`."""

    score: Score
    properties: tuple[str, ...] = ()
    machine_code: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Diagnose:
    """Answered with a `Diagnosis`."""

    score: Score
    search: SearchSettings
    machine_code: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Trial:
    """Answered with a `WorldResult` for each variant of the constants, then for each world.

    A warm search has `starts`: a DAG for each world.
    """

    score: Score
    search: SearchSettings
    split: str
    worlds: range
    variants: tuple[Mapping[str, float], ...] = ({},)
    machine_code: bytes = field(default=b"", repr=False)
    starts: tuple[Graph, ...] = field(default=(), repr=False, compare=False)


class Warming(Trial):
    """Answered with the DAG that is found in each world."""


class WorldResult(NamedTuple):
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


class Diagnosis(NamedTuple):
    """In how many of some worlds a wrong graph was the score's fault, and in how many the search's.

    `not_compiled` is why the score ran in the interpreter, if it did.
    """

    worlds: int
    score_errors: int
    search_errors: int
    not_compiled: str = ""


class Answer(NamedTuple):
    """A task's value, or the exception in its place, and the CPU time that it took.

    A trial that came without machine code gets the score's, to send with its later trials.
    """

    value: Any
    cpu_seconds: float = 0.0
    machine_code: bytes = b""


Task = Probe | Check | Trial | Diagnose
